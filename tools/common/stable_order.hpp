#pragma once

#include <map>
#include <ranges>

namespace ows::tools {

// Sorts by a member, and keeps equals in their order. Clang warns of a deprecated call in libstdc++ 12's stable_sort.
template <std::ranges::range Items, class Key, class Item>
void order_stably(Items &&items, Key Item::*key) {
    std::multimap<Key, Item> ordered;
    for (Item &item : items) {
        const Key place = item.*key;
        ordered.emplace_hint(ordered.end(), place, std::move(item));
    }
    auto next = ordered.begin();
    for (Item &item : std::forward<Items>(items)) item = std::move(next++->second);
}

} // namespace ows::tools
