#include "residency/brick_heap.hpp"

#include <doctest/doctest.h>

#include <map>
#include <random>

TEST_CASE("the heap of bricks gives the first that a search of all would") {
    std::mt19937 random(1);
    ows::residency::BrickHeap heap;
    std::map<ows::BrickId, ows::Urgency> keys;
    for (int step = 0; step < 5000; ++step) {
        const auto id = static_cast<ows::BrickId>(random() % 60);
        if (random() % 3 == 0) {
            heap.remove(id);
            keys.erase(id);
        } else {
            keys[id] = static_cast<ows::Urgency>(random() % 20);
            heap.set({keys[id], id});
        }
        REQUIRE(heap.contains(id) == keys.contains(id));
        REQUIRE(heap.entries().size() == keys.size());
        if (keys.empty()) continue;
        const auto first = std::ranges::min_element(keys, {}, [](const auto &entry) { return entry.second; });
        REQUIRE(heap.top().id == first->first);
    }
}
