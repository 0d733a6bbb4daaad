// A program of its own, since it replaces operator new.

#include "support/api.hpp"
#include "support/temp_dir.hpp"

#include <owstream/entities.h>
#include <owstream/inspect.h>
#include <owstream/visibility.h>

#include <cstdlib>
#include <new>

namespace {

thread_local std::size_t allocations = 0;

void *counted(std::size_t size) {
    ++allocations;
    return std::malloc(size > 0 ? size : 1);
}

} // namespace

[[gnu::noinline]] void *operator new(std::size_t size) {
    if (void *block = counted(size)) return block;
    throw std::bad_alloc();
}
[[gnu::noinline]] void *operator new(std::size_t size, const std::nothrow_t &) noexcept { return counted(size); }
[[gnu::noinline]] void operator delete(void *block) noexcept { std::free(block); }
[[gnu::noinline]] void operator delete(void *block, std::size_t) noexcept { std::free(block); }

using namespace ows::test;

TEST_CASE("a walk in its steady state allocates nothing on the update thread") {
    const TempDir dir;
    Packer(dir.path("w.ows")).layer("ground", {10, 10, 0}).chunks(square(-60, 60), 200).finish();
    const std::string path = dir.path("w.ows");
    auto allocator = sized<ows_allocator>();
    allocator.allocate = [](void *, std::uint64_t size) { return counted(size); };
    allocator.deallocate = [](void *, void *block, std::uint64_t) { std::free(block); };
    auto desc = sized<ows_world_desc>();
    desc.path = path.c_str();
    desc.allocator = &allocator;
    desc.budget_bytes = 200000;
    desc.index_cache_bytes = 200000;
    desc.on_event = [](void *, ows_world *, const ows_event *) {};
    desc.workers = OWS_NONE;
    desc.clock = [](void *) { return 0.0; };
    ows_world *world = nullptr;
    REQUIRE(ows_world_open(&desc, &world, nullptr) == OWS_OK);
    auto observer = sized<ows_observer_desc>();
    observer.radius = 100;
    ows_observer player = 0;
    REQUIRE(ows_observer_add(world, &observer, &player, nullptr) == OWS_OK);

    constexpr int lap = 1000;
    std::size_t in_last_lap = 0;
    for (int frame = 0; frame < 6 * lap; ++frame) {
        const double angle = (frame % lap) * 6.283185307179586 / lap;
        const std::size_t before = allocations;
        const ows_status moved =
            ows_observer_move(world, player, 450 * std::cos(angle), 450 * std::sin(angle), 0, nullptr);
        const ows_status updated = ows_world_update(world, frame / 64.0, nullptr);
        if (frame >= 5 * lap) in_last_lap += allocations - before;
        REQUIRE((moved == OWS_OK && updated == OWS_OK && ows_world_run_jobs(world, 0, nullptr, nullptr) == OWS_OK));
    }
    auto stats = sized<ows_stats>();
    REQUIRE(ows_world_get_stats(world, &stats, nullptr) == OWS_OK);
    CHECK(stats.reads > 3000);
    CHECK(in_last_lap == 0);
    CHECK(ows_world_close(world, 30, nullptr) == OWS_OK);
}

TEST_CASE("queries in their steady state allocate nothing, and write no more than there is room for") {
    const TempDir dir;
    Packer(dir.path("w.ows")).layer("ground", {10, 10, 0}).chunks(square(-30, 30), 8).finish();
    const std::string path = dir.path("w.ows");
    auto desc = sized<ows_world_desc>();
    desc.path = path.c_str();
    desc.on_event = [](void *, ows_world *, const ows_event *) {};
    desc.hysteresis_s = OWS_NONE;
    desc.frame_budget_s = INFINITY;
    desc.workers = OWS_NONE;
    ows_world *world = nullptr;
    REQUIRE(ows_world_open(&desc, &world, nullptr) == OWS_OK);
    constexpr std::uint32_t count = 500;
    ows_entity entity{};
    entity.cell.layer = 1;
    std::vector<std::uint64_t> ids(count);
    const ows_entity_layer_desc things{sizeof things, 0, "things", {10, 10, 0}, 0, 0, 0};
    REQUIRE(ows_entity_layer_add(world, &things, nullptr, nullptr) == OWS_OK);
    REQUIRE(ows_entity_spawn(world, std::vector(count, entity).data(), count, ids.data(), nullptr) == OWS_OK);
    auto observer = sized<ows_observer_desc>();
    observer.radius = 120;
    ows_observer player = 0;
    REQUIRE(ows_observer_add(world, &observer, &player, nullptr) == OWS_OK);
    REQUIRE(ows_observer_wait(world, player, 30, nullptr) == OWS_OK);

    // Sees x and y from -100 to 100, and z from 0 to 100, with depth along z.
    const std::array<float, 16> matrix{0.01F, 0, 0, 0, 0, 0.01F, 0, 0, 0, 0, 0.01F, 0, 0, 0, 0, 1};
    auto query = sized<ows_query_desc>();
    query.order = OWS_ORDER_FAR_FIRST;
    REQUIRE(ows_frustum_from_matrix(matrix.data(), OWS_MATRIX_ZERO_TO_ONE, nullptr, query.planes, nullptr) == OWS_OK);
    constexpr int lap = 40;
    std::size_t in_last_lap = 0;
    for (int frame = 0; frame < 5 * lap; ++frame) {
        const double angle = (frame % lap) * 6.283185307179586 / lap;
        std::vector<double> positions;
        for (std::uint32_t i = 0; i < count; ++i)
            positions.insert(positions.end(),
                             {0.1 * i * std::cos(angle), 0.1 * i * std::sin(angle + i), 1 + (0.1 * i)});
        REQUIRE(ows_entity_move(world, ids.data(), positions.data(), count, nullptr) == OWS_OK);
        REQUIRE(ows_observer_move(world, player, 50 * std::cos(angle), 50 * std::sin(angle), 0, nullptr) == OWS_OK);
        REQUIRE(ows_observer_wait(world, player, 30, nullptr) == OWS_OK);

        std::array<std::uint64_t, 3> farthest{};
        std::uint32_t entities = 0, chunks = 0;
        const std::size_t before = allocations;
        const ows_status of_entities = ows_query_entities(world, &query, farthest.data(), 2, &entities, nullptr);
        const ows_status of_chunks = ows_query_chunks(world, &query, nullptr, 0, &chunks, nullptr);
        if (frame >= 4 * lap) in_last_lap += allocations - before;
        REQUIRE((of_entities == OWS_OK && of_chunks == OWS_OK && entities == count && chunks > 200));
        REQUIRE(farthest == std::array<std::uint64_t, 3>{ids[count - 1], ids[count - 2], 0});
    }
    CHECK(in_last_lap == 0);

    std::uint32_t found = 0;
    CHECK(ows_query_chunks(world, &query, nullptr, 1, &found, nullptr) == OWS_ERROR_ARGUMENT);
    CHECK(ows_query_entities(world, nullptr, ids.data(), 1, &found, nullptr) == OWS_ERROR_ARGUMENT);
    CHECK(ows_query_entities(world, &query, ids.data(), 1, nullptr, nullptr) == OWS_ERROR_ARGUMENT);
    CHECK(ows_frustum_from_matrix(nullptr, 0, nullptr, query.planes, nullptr) == OWS_ERROR_ARGUMENT);
    CHECK(ows_frustum_from_matrix(matrix.data(), 0, nullptr, nullptr, nullptr) == OWS_ERROR_ARGUMENT);
    CHECK(ows_world_close(world, 30, nullptr) == OWS_OK);
}

TEST_CASE("asking for reasons, statistics and the observers in every frame allocates nothing") {
    const TempDir dir;
    const std::string path = dir.path("w.ows");
    Packer packer(path);
    packer.layer("a layer with a long name", {10, 10, 0}).asset("an asset with a long name", "bytes");
    packer.chunk({100000, 100000}, "bytes", {"an asset with a long name"}).finish();
    auto desc = sized<ows_world_desc>();
    desc.path = path.c_str();
    desc.on_event = [](void *, ows_world *, const ows_event *) {};
    desc.workers = OWS_NONE;
    ows_world *world = nullptr;
    REQUIRE(ows_world_open(&desc, &world, nullptr) == OWS_OK);
    auto observer = sized<ows_observer_desc>();
    observer.position[0] = observer.position[1] = 1e6;
    observer.radius = 100;
    observer.name = "an observer with a long name";
    ows_observer last = 0;
    for (int count = 0; count < 20; ++count) REQUIRE(ows_observer_add(world, &observer, &last, nullptr) == OWS_OK);
    REQUIRE(ows_observer_wait(world, last, 30, nullptr) == OWS_OK);

    auto info = sized<ows_chunk_info>();
    auto stats = sized<ows_layer_stats>();
    std::array<ows_observer_entry, 20> entries{};
    std::uint32_t count = 0;
    const std::array keys{Id{100000, 100000}.key(), Id{0, 0, 0, OWS_ASSET_LAYER}.key()};
    const auto ask = [&] {
        const std::size_t before = allocations;
        const std::array statuses{ows_layer_get_stats(world, 0, &stats, nullptr),
                                  ows_observer_list(world, entries.data(), 20, &count, nullptr),
                                  ows_chunk_get_info(world, &keys[0], &info, nullptr),
                                  ows_chunk_get_info(world, &keys[1], &info, nullptr)};
        return statuses == std::array<ows_status, 4>{} ? allocations - before : SIZE_MAX;
    };
    REQUIRE(ask() < SIZE_MAX);
    CHECK(ask() == 0);
    CHECK(mentions(info.reason, "chunk (100000, 100000, 0) of layer \"a layer with a long name\""));
    CHECK((count == 20 && entries[19].usable_chunks == 1 && stats.resident_chunks == 1));
    CHECK(ows_world_close(world, 30, nullptr) == OWS_OK);
}
