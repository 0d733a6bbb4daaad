// The budget is a hard cap, and a short one never thrashes.

#include "support/host.hpp"
#include "support/temp_dir.hpp"

#include <algorithm>

using namespace ows::test;

namespace {

// The world is quiet if ten seconds of frames read and deliver nothing.
void check_quiet(Host &host) {
    host.settle();
    const ows_stats before = host.stats();
    const std::size_t events = host.seen.size();
    for (int frame = 0; frame < 600; ++frame) host.frame();
    CHECK(host.stats().reads == before.reads);
    CHECK(host.seen.size() == events);
}

void declare(Host &host, const ows_key &key, std::uint64_t bytes, std::uint32_t flags = 0) {
    CHECK(ows_chunk_set_cost(host.world, &key, bytes, flags, nullptr) == OWS_OK);
    if (flags != 0) host.shown.at(Id::of(key)).data = nullptr;
}

} // namespace

TEST_CASE("a window of three budgets stays within one, near cells win, and the shortfall is reported") {
    const TempDir dir;
    Packer(dir.path("w.ows")).layer("ground", {10, 10, 0}).chunks(square(-20, 20), 100).finish();
    Host host;
    host.desc.budget_bytes = 2700;
    SUBCASE("with callbacks") {}
    SUBCASE("polled") { host.polls = true; }
    host.open(dir.path("w.ows"));
    const ows_observer player = host.add({5, 5, 0}, 40);
    host.settle();

    CHECK(host.shown.size() == 27);
    CHECK(std::ranges::includes(host.resident(), brute_window({5, 5, 0}, 24, {10, 10, 0})));
    CHECK(host.info(player).readiness == OWS_READINESS_CANNOT_FIT);
    CHECK(host.info(Id{4, 4}).state == OWS_CHUNK_NO_ROOM);
    CHECK(host.stats().shortfall_bytes == 5400);
    CHECK(host.count(OWS_EVENT_OVER_BUDGET) == 1);
    CHECK(ows_observer_wait(host.world, player, 30, &host.error) == OWS_ERROR_BUDGET);
    CHECK(mentions(host.error.message, "5400"));
    check_quiet(host);

    host.move(player, {35, 5, 0});
    host.settle();
    CHECK(std::ranges::includes(host.resident(), brute_window({35, 5, 0}, 24, {10, 10, 0})));
    CHECK(host.stats().peak_bytes <= 2700);

    REQUIRE(ows_world_set_budget(host.world, 8100, nullptr) == OWS_OK);
    host.settle();
    CHECK(host.info(player).readiness == OWS_READINESS_READY);
    CHECK(host.stats().shortfall_bytes == 0);
}

TEST_CASE("with the budget full, a still or trembling observer causes no I/O") {
    Host host;
    host.desc.budget_bytes = 2050;
    host.content = [](const Id &id) {
        return bytes_for(id, 20 + (static_cast<std::size_t>((id.x * 7) + (id.y * 13) + 900) % 80));
    };
    host.open_source();
    const ows_observer player = host.add({5, 5, 0}, 42);
    check_quiet(host);
    const std::size_t requests = host.asked.size();
    for (int frame = 0; frame < 200; ++frame) {
        host.move(player, {5 + (frame % 3) - 1.0, 5 + (frame % 2) - 0.5, 0});
        host.frame();
    }
    CHECK(host.asked.size() == requests);
    CHECK(host.stats().peak_bytes <= 2050);
}

TEST_CASE("when evicts are slow, loading slows and memory stays within the cap") {
    Host host;
    host.desc.budget_bytes = 6000;
    host.desc.frame_budget_s = 0.001;
    host.on_event = [&](const ows_event &event) {
        host.time_s = host.time_s + (event.kind == OWS_EVENT_EVICT ? 0.002 : 0.0002);
        CHECK(host.shown.size() <= 60);
    };
    host.open_source();
    const ows_observer player = host.add({5, 5, 0}, 30);
    for (int frame = 0; frame < 300; ++frame) {
        host.move(player, {5 + (frame * 10.0), 5, 0});
        host.frame();
    }
    CHECK(host.count(OWS_EVENT_LOAD) > 200);
    CHECK(host.count(OWS_EVENT_LOAD) < 400);
    CHECK(host.stats().peak_bytes <= 6000);
    host.settle();
    CHECK(host.info(player).readiness == OWS_READINESS_READY);
}

TEST_CASE("the cache goes first, then hysteresis, then the least urgent of the windows") {
    Host host;
    host.desc.budget_bytes = 400;
    host.desc.hysteresis_cells = OWS_NONE;
    host.open_source();
    const ows_observer rover = host.add({105, 5, 0}, 0);
    host.settle();
    host.teleport(rover, {205, 5, 0});
    host.settle();
    host.frame(10);
    ows_observer_desc optional = Host::observer({305, 5, 0}, 0);
    optional.required_radius = OWS_NONE;
    host.add(optional);
    host.teleport(rover, {405, 5, 0});
    host.settle();
    const auto states = [&] {
        std::vector<std::uint32_t> all;
        for (const int x : {10, 20, 30, 40}) all.push_back(host.info(Id{x}).state);
        return all;
    };
    using States = std::vector<std::uint32_t>;
    CHECK(states() == States{OWS_CHUNK_CACHED, OWS_CHUNK_LINGERING, OWS_CHUNK_RESIDENT, OWS_CHUNK_RESIDENT});

    const std::array<States, 4> expected{{
        {OWS_CHUNK_UNWANTED, OWS_CHUNK_LINGERING, OWS_CHUNK_RESIDENT, OWS_CHUNK_RESIDENT},
        {OWS_CHUNK_UNWANTED, OWS_CHUNK_UNWANTED, OWS_CHUNK_RESIDENT, OWS_CHUNK_RESIDENT},
        {OWS_CHUNK_UNWANTED, OWS_CHUNK_UNWANTED, OWS_CHUNK_NO_ROOM, OWS_CHUNK_RESIDENT},
        {OWS_CHUNK_UNWANTED, OWS_CHUNK_UNWANTED, OWS_CHUNK_NO_ROOM, OWS_CHUNK_NO_ROOM},
    }};
    for (int i = 0; i < 4; ++i) {
        ows_observer_desc urgent = Host::observer({5, 1005 + (i * 100.0), 0}, 0);
        urgent.priority = 1;
        host.add(urgent);
        host.settle();
        CHECK(states() == expected[static_cast<std::size_t>(i)]);
    }
}

TEST_CASE("a declared cost is accepted past the budget, reported, and remembered so that it cannot thrash") {
    Host host;
    host.desc.budget_bytes = 5000;
    std::uint32_t flags = 0;
    SUBCASE("beside the bytes") {}
    SUBCASE("in place of the bytes") { flags = OWS_COST_DROP_BYTES; }
    host.on_event = [&](const ows_event &event) {
        if (event.kind == OWS_EVENT_LOAD) declare(host, event.key, 900, flags);
    };
    host.open_source();
    const ows_observer player = host.add({5, 5, 0}, 20);
    check_quiet(host);
    CHECK(host.resident() == Ids{{0, 0}, {1, 0}, {-1, 0}, {0, 1}, {0, -1}});
    CHECK(host.stats().host_bytes == 4500);
    CHECK(host.stats().used_bytes == (flags != 0 ? 4500 : 5000));
    CHECK(host.count(OWS_EVENT_OVER_BUDGET) == 1);
    CHECK(host.info(player).readiness == OWS_READINESS_CANNOT_FIT);
    CHECK(host.info(Id{1, 1}).host_bytes == 900);
}

TEST_CASE("retained bytes outlive their evict, and stay in the budget until released") {
    Host host;
    host.no_hysteresis();
    host.desc.budget_bytes = 100;
    std::uint64_t handle = 0;
    const void *data = nullptr;
    std::uint32_t when = OWS_EVENT_LOAD;
    SUBCASE("from the load") {}
    SUBCASE("from the evict") { when = OWS_EVENT_EVICT; }
    host.on_event = [&](const ows_event &event) {
        if (event.kind != when || handle != 0) return;
        CHECK(ows_chunk_retain(host.world, &event.key, &handle, nullptr) == OWS_OK);
        data = event.data;
    };
    host.open_source();
    const ows_observer player = host.add({5, 5, 0}, 0);
    host.settle();
    host.teleport(player, {105, 5, 0});
    host.settle();
    CHECK(host.shown.empty());
    CHECK(std::string(static_cast<const char *>(data), 100) == bytes_for({0, 0}, 100));
    CHECK(host.stats().retained_bytes == 100);

    CHECK(ows_handle_release(host.world, handle, nullptr) == OWS_OK);
    CHECK(ows_handle_release(host.world, handle, nullptr) == OWS_ERROR_STALE_HANDLE);
    host.settle();
    CHECK(host.resident() == Ids{{10, 0}});
}

TEST_CASE("one chunk that is larger than the budget does not hold up the others") {
    const TempDir dir;
    Ids others = square(-1, 1);
    others.erase({0, 0});
    Packer(dir.path("w.ows")).layer("ground", {10, 10, 0}).chunks(others, 100).chunks({{0, 0}}, 5000).finish();
    Host host;
    host.desc.budget_bytes = 1000;
    host.open(dir.path("w.ows"));
    const ows_observer player = host.add({5, 5, 0}, 10);
    check_quiet(host);
    CHECK(host.resident() == others);
    CHECK(host.info(player).readiness == OWS_READINESS_CANNOT_FIT);
    CHECK(host.stats().shortfall_bytes == 4800);

    REQUIRE(ows_world_set_budget(host.world, 5800, nullptr) == OWS_OK);
    host.settle();
    CHECK(host.resident() == square(-1, 1));

    REQUIRE(ows_world_set_budget(host.world, 5400, nullptr) == OWS_OK);
    check_quiet(host);
    CHECK(host.shown.size() == 5);
    CHECK(host.stats().used_bytes == 5400);
}

TEST_CASE("what the allocator holds is the budget and the overheads that the statistics show") {
    const TempDir dir;
    Packer packer(dir.path("w.ows"));
    packer.layer("ground", {10, 0, 0});
    for (int x = 0; x < 600; ++x) packer.chunk({x}, bytes_for({x}, 1000 + (static_cast<std::size_t>(x) * 150)));
    packer.finish();
    Host host;
    host.desc.budget_bytes = 1 << 20;
    host.open(dir.path("w.ows"));
    const ows_observer player = host.add({5, 0, 0}, 30);
    for (int x = 0; x < 600; ++x) {
        host.move(player, {5 + (x * 10.0), 0, 0});
        host.frame();
        const ows_stats stats = host.stats();
        const auto accounted = stats.used_bytes + stats.slack_bytes + stats.staging_bytes + stats.index_cache_bytes;
        REQUIRE(static_cast<std::uint64_t>(host.allocated_bytes) <= accounted);
        REQUIRE(stats.slack_bytes <= (1 << 20) + ((stats.used_bytes + stats.staging_bytes) / 8) + (64 << 10));
    }
}

TEST_CASE("when the allocator has no memory, loads fail, and succeed when it has again") {
    const TempDir dir;
    Packer(dir.path("w.ows")).layer("ground", {10, 10, 0}).chunks(square(-30, 30), 100).finish();
    Host host;
    host.open(dir.path("w.ows"));
    const ows_observer player = host.add({5, 5, 0}, 20);
    SUBCASE("before the index is read") {}
    SUBCASE("after it") {
        host.settle();
        host.move(player, {65, 5, 0});
    }
    host.out_of_memory = true;
    host.settle();
    CHECK(host.count(OWS_EVENT_FAIL) == 25);
    CHECK(mentions(host.seen.back().text, "no memory"));
    host.out_of_memory = false;
    host.frame(1);
    host.settle();
    CHECK(host.info(player).readiness == OWS_READINESS_READY);
}

TEST_CASE("a budget below what is retained gives up all the rest") {
    Host host;
    host.open_source();
    const ows_observer first = host.add({5, 5, 0}, 10);
    host.settle();
    const ows_key key{};
    std::uint64_t handle = 0;
    REQUIRE(ows_chunk_retain(host.world, &key, &handle, nullptr) == OWS_OK);
    host.add({505, 5, 0}, 10);
    host.remove(first);
    for (int frames = 0; frames < 5; ++frames) host.frame(1);
    REQUIRE(host.resident().size() == 9);
    REQUIRE(ows_world_set_budget(host.world, 50, nullptr) == OWS_OK);
    host.settle();
    CHECK(host.stats().used_bytes == 100);
}

TEST_CASE("a still observer with a route goes quiet in a window that does not fit, and is warned once") {
    Host host;
    host.desc.budget_bytes = 1000;
    host.desc.lookahead_s = 3;
    host.open_source();
    ows_observer_desc wide = Host::observer({5, 5, 0}, 40);
    wide.required_radius = 4;
    const ows_observer player = host.add(wide);
    const std::array<ows_waypoint, 2> route{{{{5, 5, 0}, 0, 0, 0, {}}, {{500, 300, 0}, 0, 0, 0, {}}}};
    const Point velocity{50, 30, 0};
    REQUIRE(ows_observer_set_route(host.world, player, route.data(), route.size(), nullptr) == OWS_OK);
    REQUIRE(ows_observer_set_velocity(host.world, player, velocity.data(), nullptr) == OWS_OK);
    for (int frames = 0; frames < 30; ++frames) host.frame(2);
    const std::size_t events = host.seen.size();
    for (int frames = 0; frames < 30; ++frames) host.frame(2);
    CHECK(host.seen.size() == events);
}
