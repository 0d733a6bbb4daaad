// The work of an update follows what has changed, and not the size of the windows or of the crowd.

#include "capi/world.hpp"
#include "support/host.hpp"

using namespace ows::test;

namespace {

using Visits = ows::residency::Residency::Visits;

// The most that one frame visits, of `frames` that each begin with act(frame).
Visits worst_frame(Host &host, int frames, const std::function<void(int)> &act) {
    Visits worst;
    for (int frame = 0; frame < frames; ++frame) {
        const Visits before = host.world->streamer().visits();
        act(frame);
        host.frame();
        const Visits after = host.world->streamer().visits();
        worst = {std::max(worst.bricks, after.bricks - before.bricks),
                 std::max(worst.cells, after.cells - before.cells)};
    }
    return worst;
}

// A small observer walks a cell every fourth frame.
Visits walk(Host &host, ows_observer walker) {
    return worst_frame(host, 200, [&](int frame) { host.move(walker, {5 + (2.5 * frame), 5, 0}); });
}

// A window of this radius in cells, with room for half of it, walks as `walk` does.
Visits walk_short_of_room(int radius) {
    Host host;
    host.desc.budget_bytes = host.chunk_bytes * 2 * static_cast<std::uint64_t>(radius * radius);
    host.open_source();
    ows_observer_desc desc = Host::observer({5, 5, 0}, 10.0 * radius);
    desc.required_radius = 20;
    const ows_observer walker = host.add(desc);
    host.settle();
    REQUIRE(host.stats().resident_chunks < static_cast<std::uint64_t>(3 * radius * radius));

    const Visits still = worst_frame(host, 10, [](int) {});
    // The chunk that waits for room is compared with the one that would give it up.
    CHECK(still.bricks == 0);
    CHECK(still.cells <= 3 * ows::brick_cells);
    return walk(host, walker);
}

Visits walk_in_a_still_crowd(int crowd) {
    Host host;
    host.chunk_bytes = 8;
    host.desc.lookahead_s = 0;
    host.open_source();
    for (int index = 0; index < crowd; ++index) {
        const int row = index / 100;
        host.add({5.0 + (10 * (index % 100)), 5005.0 + (10 * row), 0}, 20);
    }
    const ows_observer walker = host.add({5, 5, 0}, 30);
    host.settle();
    for (int second = 0; second < 10; ++second) host.frame(1);
    host.settle();

    const Visits still = worst_frame(host, 10, [](int) {});
    CHECK(still.bricks + still.cells == 0);
    return walk(host, walker);
}

} // namespace

TEST_CASE("under a short budget a step visits the rim of the window, and not its area") {
    const Visits small = walk_short_of_room(32);
    const Visits large = walk_short_of_room(128);
    // The rim is 4 times as long, and the area 16 times as large.
    CHECK(small.cells > 0);
    CHECK(large.cells < 6 * small.cells);
    CHECK(large.bricks < 6 * small.bricks);
}

TEST_CASE("10,000 still observers add nothing to what a step visits") {
    const Visits alone = walk_in_a_still_crowd(0);
    const Visits among = walk_in_a_still_crowd(10'000);
    CHECK(alone.bricks > 0);
    CHECK(among.bricks <= alone.bricks + 2);
    CHECK(among.cells <= alone.cells + 16);
}

TEST_CASE("with no time to spare, a teleport and a hand-over are spread over updates") {
    constexpr double radius = 1400;
    Host host;
    host.no_hysteresis();
    // The real clock, since a host's own spreads nothing. Each part of an update then takes only its first few steps.
    host.desc.clock = nullptr;
    host.desc.frame_budget_s = 1e-9;
    host.content = [](const Id &id) {
        return id.x % 50 == 0 && id.y % 50 == 0 ? std::optional(bytes_for(id, 8)) : std::nullopt;
    };
    host.open_source();
    const auto play_until_ready = [&](ows_observer observer) {
        for (int frame = 0; host.info(observer).readiness != OWS_READINESS_READY; ++frame) {
            REQUIRE(frame < 100'000);
            host.frame();
        }
    };
    const ows_observer first = host.add({5, 5, 0}, radius);
    host.frame();
    CHECK_FALSE(host.world->streamer().observers().find(first)->is_merged());
    CHECK(host.info(first).readiness == OWS_READINESS_PENDING);
    play_until_ready(first);
    CHECK(host.resident().size() == 25);

    host.remove(first);
    const ows_observer second = host.add({5, 5, 0}, radius);
    play_until_ready(second);
    for (int frame = 0; frame < 100; ++frame) host.frame();
    CHECK(host.count(OWS_EVENT_EVICT) == 0);

    host.teleport(second, {50'005, 5, 0});
    play_until_ready(second);
    for (int frame = 0; frame < 100; ++frame) host.frame();
    CHECK(host.count(OWS_EVENT_EVICT) == 25);
    CHECK(host.resident().size() == 25);
}

TEST_CASE("with no time to spare, a crowd that moves under a short budget never stops the loading") {
    constexpr int crowd = 400;
    Host host;
    host.polls = true;
    host.desc.clock = nullptr;
    host.desc.frame_budget_s = 1e-9;
    host.desc.budget_bytes = host.chunk_bytes * crowd * 30;
    host.open_source();
    std::vector<ows_observer> walkers;
    const auto place = [](int index, int frame) {
        const int row = index / 20;
        return Point{(320.0 * (index % 20)) + (index % 10) + frame, 320.0 * row, 0};
    };
    for (int index = 0; index < crowd; ++index) {
        ows_observer_desc desc = Host::observer(place(index, 0), 40);
        desc.required_radius = 5;
        walkers.push_back(host.add(desc));
    }
    for (int frame = 0; host.stats().resident_chunks < crowd * 29; ++frame) {
        REQUIRE(frame < 100'000);
        host.frame();
    }

    int idle = 0, longest_idle = 0;
    for (int frame = 1; frame <= 120; ++frame) {
        const std::size_t asked = host.asked.size();
        for (int index = 0; index < crowd; ++index) host.move(walkers[index], place(index, frame));
        host.frame();
        idle = host.asked.size() > asked ? 0 : idle + 1;
        longest_idle = std::max(longest_idle, idle);
    }
    CHECK(longest_idle <= 10);
}
