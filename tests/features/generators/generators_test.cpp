#include "support/rig.hpp"
#include "support/temp_dir.hpp"

#include <atomic>
#include <random>

namespace ows::test {
namespace {

constexpr std::uint64_t forest_seed = 77;

// A tree's id depends on the terrain of all nine cells round it.
template <class Terrain>
std::int32_t tree_for(const ows_key &cell, const Terrain &terrain) {
    std::uint64_t sum = 0;
    for (int i = 0; i < 9; ++i) sum = blend(sum, terrain(Id{cell.x + (i % 3) - 1, cell.y + (i / 3) - 1}.key()));
    return static_cast<std::int32_t>(sum % 1000);
}

// Terrain, trees that read it, and birds that read those.
void add_forest(Rig &rig) {
    rig.desc.seed = forest_seed;
    rig.open();
    rig.add_generator(rig.add_layer("terrain"), generate_number);
    rig.add_generator(rig.add_tile_layer("trees", {5, 5, 0}, 2),
                      [](ows_scope *scope, const ows_key &key, std::uint64_t) {
                          const std::int32_t id =
                              tree_for(key, [&](const ows_key &near) { return get(scope, near).value_or(0); });
                          const ows_tile_edit edit{key.x * 2, key.y * 2, 0, OWS_TILE_REPLACE, {id, 0, {}, 0, 0}, 0};
                          return ows_scope_set_tiles(scope, 0, 1, &edit, 1, nullptr);
                      },
                      {{0, 1, {}}});
    rig.add_generator(rig.add_entity_layer("birds"),
                      [](ows_scope *scope, const ows_key &key, std::uint64_t) {
                          ows_tile tree{};
                          std::uint32_t depth = 0;
                          const ows_status status =
                              ows_scope_get_tile(scope, 0, 1, (key.x + 1) * 2, key.y * 2, 0, &tree, 1, &depth, nullptr);
                          const std::array birds{entity_in(key, 1), entity_in(key, 2)};
                          return status != OWS_OK
                                     ? status
                                     : ows_scope_spawn_entities(scope, birds.data(),
                                                                static_cast<std::uint32_t>(tree.id % 3), nullptr);
                      },
                      {{1, 1, {}}});
}

std::int32_t expected_tree(const Id &cell) {
    return tree_for(cell.key(), [](const ows_key &near) { return number_for(near, forest_seed); });
}

TEST_CASE("generated chunks are the same with 0, 1 and 8 workers, in any order of visit") {
    std::optional<std::map<std::uint64_t, Point>> first_birds;
    for (const int workers : {int{OWS_NONE}, 1, 8}) {
        CAPTURE(workers);
        Rig rig;
        rig.desc.workers = workers;
        add_forest(rig);
        const Ids all = square(-4, 4);
        std::vector<Id> order(all.begin(), all.end());
        std::ranges::shuffle(order, std::mt19937(static_cast<unsigned>(workers)));
        const ows_observer observer = rig.observe({}, 12);
        std::map<std::uint64_t, Point> birds;
        for (const Id &cell : order) {
            // What this starts is cancelled, perhaps in the middle of a neighbour that others need.
            rig.move(observer, {(cell.x * 10.0) + 25, cell.y * 10.0, 0});
            rig.update();
            rig.move(observer, {(cell.x * 10.0) + 5, (cell.y * 10.0) + 5, 0});
            rig.wait(observer);
            CHECK(value_at(rig.info(cell).data) == number_for(cell.key(), forest_seed));
            ows_tile tree{};
            std::uint32_t depth = 0;
            rig.ok(ows_tile_get(rig.world, 0, 1, cell.x * 2, cell.y * 2, 0, &tree, 1, &depth, nullptr));
            CHECK(tree.id == expected_tree(cell));
            birds.merge(rig.entity_positions());
        }
        std::size_t expected_birds = 0;
        for (const Id &cell : square(-5, 5))
            expected_birds += static_cast<std::size_t>(expected_tree({cell.x + 1, cell.y}) % 3);
        CHECK(birds.size() == expected_birds);
        CHECK((birds == first_birds.value_or(birds)));
        first_birds = birds;
    }
}

TEST_CASE("generators that never end hold up no read, and stop when they are cancelled") {
    const TempDir dir;
    const std::string pack = dir.path("world.ows");
    Packer(pack).layer("packed", {10, 10, 0}).chunks(square(-20, 20), 50).finish();
    std::atomic<int> running = 0;
    Rig rig;
    rig.desc.path = pack.c_str();
    rig.desc.workers = 3;
    rig.open();
    rig.add_generator(rig.add_layer("slow"), [&](ows_scope *scope, const ows_key &key, std::uint64_t seed) {
        ++running;
        while (ows_scope_check(scope, nullptr) == OWS_OK) std::this_thread::sleep_for(std::chrono::milliseconds(1));
        --running;
        return generate_number(scope, key, seed);
    });
    const ows_observer observer = rig.observe({5, 5, 0}, 200);
    rig.update_until([&] { return rig.stats().loads == 41 * 41 && running == 2; });
    CHECK(rig.stats().generated_chunks == 2);
    CHECK(rig.info({20, 20, 0, 1}).state == OWS_CHUNK_QUEUED);

    rig.ok(ows_observer_remove(rig.world, observer, nullptr));
    rig.update_until([&] { return rig.stats().pending_jobs == 0; });
    CHECK(running == 0);
    CHECK(rig.stats().loads == 41 * 41);
    CHECK(rig.stats().failures == 0);
}

TEST_CASE("generation keeps to the budget, nearest first, and then goes quiet") {
    Rig rig;
    rig.desc.workers = OWS_NONE;
    rig.desc.budget_bytes = 30000;
    rig.open();
    rig.add_generator(
        rig.add_layer("big"),
        [](ows_scope *scope, const ows_key &key, std::uint64_t) { return put(scope, key, std::array<char, 1000>{}); },
        {}, 2000);
    const ows_observer observer = rig.observe({5, 5, 0}, 50);
    CHECK(ows_observer_wait(rig.world, observer, 300, nullptr) == OWS_ERROR_BUDGET);
    const ows_stats full = rig.stats();
    CHECK(full.peak_bytes <= 30000);
    CHECK(full.resident_chunks == 29);
    for (const Id &near : square(-2, 2)) CHECK(rig.info(near).state == OWS_CHUNK_RESIDENT);
    for (int frame = 0; frame < 20; ++frame) {
        rig.update();
        rig.ok(ows_world_run_jobs(rig.world, 0, nullptr, nullptr));
    }
    CHECK(rig.stats().generated_chunks == full.generated_chunks);
}

TEST_CASE("abandoning a world cancels its generators") {
    std::atomic<bool> started = false;
    std::atomic<bool> released = false;
    Rig rig;
    rig.open();
    rig.add_generator(rig.add_layer("slow"), [&](ows_scope *scope, const ows_key &, std::uint64_t) {
        for (started = true; ows_scope_check(scope, nullptr) == OWS_OK;) std::this_thread::yield();
        return OWS_ERROR_CANCELLED;
    });
    rig.observe({5, 5, 0}, 1);
    rig.update_until([&] { return started.load(); });
    const auto note = [](void *flag) { *static_cast<std::atomic<bool> *>(flag) = true; };
    CHECK(ows_world_abandon(std::exchange(rig.world, nullptr), note, &released, nullptr) == OWS_OK);
    while (!released) std::this_thread::yield();
}

constexpr std::int32_t strata_side = 32;

// Stone up to a surface that rises from one corner of the world to the other, so that the crossing follows it.
ows_status generate_strata(ows_scope *scope, const ows_key &key, std::uint64_t) {
    const ows_tile_box box{0,
                           0,
                           {key.x * strata_side, key.y * strata_side, key.z * strata_side},
                           {strata_side, strata_side, strata_side},
                           {}};
    const bool outside = std::min({key.x, key.y, key.z}) < 0 || std::max(box.min[0], box.min[1]) >= 100000;
    const int filled = std::clamp(std::min(1 + (box.min[0] / 100), 1000) - box.min[2], 0, strata_side);
    if (outside || filled == 0) return OWS_OK;
    std::vector<std::int32_t> ids(std::size_t{strata_side} * strata_side * strata_side, OWS_TILE_EMPTY);
    std::fill_n(ids.begin(), filled * strata_side * strata_side, 1);
    return ows_scope_fill_tiles(scope, &box, ids.data(), nullptr, nullptr);
}

TEST_CASE("a generated world of 100,000 x 100,000 x 1,000 tiles is crossed in flat memory" *
          doctest::test_suite("long")) {
    const TempDir dir;
    const std::string save = dir.path("world.save");
    Ids edited;
    {
        Rig rig;
        rig.desc.save = save.c_str();
        rig.desc.budget_bytes = 16U << 20U;
        rig.open();
        rig.add_generator(rig.add_tile_layer("strata", {1, 1, 1}, strata_side), generate_strata);
        const ows_observer observer = rig.observe({}, 16);
        std::array<std::uint64_t, 2> most_bytes{}; // In the first tenth, and in the rest.
        for (std::int32_t at = 0; at < 100000; at += 41) {
            rig.move(observer, {at + 0.5, at + 0.5, at / 100.0});
            rig.wait(observer);
            const ows_tile_edit edit{at, at, at / 100, OWS_TILE_REPLACE, {2, 0, {}, 0, 0}, 0};
            if (at % 123 == 0 && at % 100 == 0) {
                rig.ok(ows_tile_set(rig.world, 0, 0, &edit, 1, &rig.error));
                edited.insert({edit.x / strata_side, edit.y / strata_side, edit.z / strata_side});
            }
            const ows_stats now = rig.stats();
            std::uint64_t &most = most_bytes[at < 10000 ? 0 : 1];
            most = std::max(most, now.used_bytes + now.slack_bytes + now.staging_bytes + now.index_cache_bytes +
                                      now.window_bytes + now.generator_cache_bytes);
        }
        CHECK(rig.stats().loads > 5000);
        CHECK(rig.info({3124, 3124, 31}).state == OWS_CHUNK_RESIDENT);
        CHECK(most_bytes[1] <= most_bytes[0] * 3 / 2);
    }
    Rig rig;
    rig.desc.save = save.c_str();
    rig.open();
    rig.add_tile_layer("strata", {1, 1, 1}, strata_side);
    std::array<ows_chunk_entry, 64> entries{};
    std::uint32_t count = 0;
    rig.ok(ows_chunk_list(rig.world, nullptr, entries.data(), entries.size(), &count, &rig.error));
    Ids saved;
    for (std::uint32_t i = 0; i < count; ++i) saved.insert(Id::of(entries[i].key));
    CHECK(edited.size() == 9);
    CHECK(saved == edited);
}

} // namespace
} // namespace ows::test
