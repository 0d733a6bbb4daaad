// A program of its own, since it replaces operator new.

#include "support/api.hpp"
#include "support/temp_dir.hpp"

#include <cstdlib>
#include <new>

namespace {

thread_local std::size_t allocations = 0;

void *counted(std::size_t size) {
    ++allocations;
    return std::malloc(size > 0 ? size : 1);
}

} // namespace

void *operator new(std::size_t size) {
    if (void *block = counted(size)) return block;
    throw std::bad_alloc();
}
void *operator new(std::size_t size, const std::nothrow_t &) noexcept { return counted(size); }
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
        REQUIRE((moved == OWS_OK && updated == OWS_OK && ows_world_run_jobs(world, 0, nullptr) == OWS_OK));
    }
    auto stats = sized<ows_stats>();
    REQUIRE(ows_world_get_stats(world, &stats) == OWS_OK);
    CHECK(stats.reads > 3000);
    CHECK(in_last_lap == 0);
    CHECK(ows_world_close(world, 0, nullptr) == OWS_OK);
}
