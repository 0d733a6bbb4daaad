// What is read and delivered first, and what becomes of stale work.

#include "support/host.hpp"
#include "support/temp_dir.hpp"

#include <algorithm>

using namespace ows::test;

TEST_CASE("ten thousand teleports, with observers removed in mid-load, leave nothing behind") {
    const TempDir dir;
    Packer(dir.path("w.ows")).layer("ground", {10, 10, 0}).chunks(square(0, 99), 40).finish();
    Host host;
    host.desc.index_cache_bytes = 1;
    host.holds = true;
    host.use_prepare();
    host.use_file_reader();
    host.open(dir.path("w.ows"));
    ows_observer player = host.add({0, 0, 0}, 10);
    for (int jump = 0; jump < 10000; ++jump) {
        const Point to{(jump / 4 * 377) % 3000 * 1.0, (jump / 4 * 91) % 1000 * 1.0 + (jump % 4 * 15), 0};
        if (jump % 7 == 0) {
            host.remove(player);
            player = host.add(to, 10);
        } else {
            host.teleport(player, to);
        }
        host.frame();
        for (int answers = 0; answers < 3 && !host.held.empty(); ++answers) host.answer();
    }
    CHECK(host.count(OWS_EVENT_LOAD) > 100);
    host.remove(player);
    host.answer_all();
    host.settle();
    host.frame(10);
    host.settle();
    const ows_stats stats = host.stats();
    CHECK(host.shown.empty());
    CHECK(stats.used_bytes + stats.staging_bytes + stats.window_bytes + stats.index_cache_bytes == 0);
    CHECK(stats.observers + stats.loading_chunks + stats.pending_jobs + stats.cached_chunks == 0);
}

TEST_CASE("another observer's own cell takes the next slot, ahead of a long queue") {
    Host host;
    host.holds = true;
    host.desc.max_requests = 4;
    host.open_source();
    const ows_observer greedy = host.add({5, 5, 0}, 350);
    host.frame();
    REQUIRE(host.held.size() == 4);
    bool leaves = true;
    SUBCASE("whose observer has left, and of which nothing more starts") { host.remove(greedy); }
    SUBCASE("whose observer is still there") { leaves = false; }
    host.add({10005, 5, 0}, 10);
    host.frame();
    host.answer();
    CHECK(host.asked.at(4) == Id{1000, 0});

    host.answer_all();
    host.settle();
    CHECK(host.asked.size() == (leaves ? 4 + 9 : (71 * 71) + 9));
    CHECK(host.shown.size() == (leaves ? 9 : (71 * 71) + 9));
}

TEST_CASE("a read that waits for a slot moves up when its chunk becomes required") {
    Host host;
    host.holds = true;
    host.desc.max_requests = 1;
    host.open_source({10, 0, 0});
    ows_observer_desc wide = Host::observer({5, 0, 0}, 200);
    wide.required_radius = 1;
    const ows_observer player = host.add(wide);
    host.frame();
    host.move(player, {155, 0, 0});
    host.frame();
    host.answer();
    CHECK(host.asked == std::vector<Id>{{0}, {15}});
}

TEST_CASE("required chunks load first, then by priority, then by distance") {
    Host host;
    host.open_source({10, 0, 0});
    ows_observer_desc low = Host::observer({4, 0, 0}, 20);
    low.required_radius = 5;
    ows_observer_desc high = low;
    high.position[0] = 1004;
    high.priority = 5;
    host.add(low);
    host.add(high);
    host.settle();
    const std::vector<Id> expected{{100}, {99}, {0}, {-1}, {101}, {98}, {102}, {1}, {-2}, {2}};
    CHECK(host.asked == expected);
    std::vector<Id> delivered(host.seen.size());
    std::ranges::transform(host.seen, delivered.begin(), &Host::Seen::id);
    CHECK(delivered == expected);
}

TEST_CASE("an observer is not ready until its last callback has run") {
    Host host;
    ows_observer player = 0;
    double progress = 0;
    host.on_event = [&](const ows_event &) {
        CHECK(host.info(player).readiness == OWS_READINESS_PENDING);
        CHECK(host.info(player).progress >= progress);
        progress = host.info(player).progress;
    };
    host.open_source();
    player = host.add({5, 5, 0}, 10);
    CHECK(host.info(player).readiness == OWS_READINESS_PENDING);
    host.settle();
    CHECK(progress == doctest::Approx(8.0 / 9));
    CHECK(host.info(player).readiness == OWS_READINESS_READY);
    CHECK(host.info(player).progress == 1);
}

TEST_CASE("a polling host is told to poll by wait and by close") {
    Host host;
    host.polls = true;
    host.open_source();
    const ows_observer player = host.add({5, 5, 0}, 10);
    ows_status status = OWS_OK;
    while ((status = ows_observer_wait(host.world, player, 30, nullptr)) == OWS_POLL_FIRST) host.drain();
    CHECK(status == OWS_OK);
    CHECK(host.resident() == square(-1, 1));
    CHECK(ows_world_close(host.world, 30, nullptr) == OWS_POLL_FIRST);
    host.drain();
    CHECK(host.shown.empty());
}

TEST_CASE("a burst of completions overruns the frame budget by at most one callback") {
    const TempDir dir;
    Packer(dir.path("w.ows")).layer("ground", {10, 10, 0}).chunks(square(-11, 11), 40).finish();
    Host host;
    host.desc.frame_budget_s = 0.002;
    host.on_event = [&](const ows_event &) { host.time_s = host.time_s + 0.001; };
    host.open(dir.path("w.ows"));
    host.add({5, 5, 0}, 110);
    std::uint64_t most_waiting = 0;
    for (int frame = 0; frame < 400; ++frame) {
        const std::size_t before = host.seen.size();
        host.frame();
        CHECK(host.seen.size() - before <= 3);
        const ows_stats stats = host.stats();
        most_waiting = std::max(most_waiting, (stats.used_bytes / 40) - stats.loading_chunks - stats.resident_chunks);
    }
    CHECK(most_waiting >= 500);
    CHECK(host.shown.size() == 23 * 23);
}

TEST_CASE("the result of a cancelled load is freed and never shown, though the chunk is wanted again") {
    Host host;
    host.no_hysteresis();
    host.holds = true;
    host.use_prepare();
    int version = 0;
    host.content = [&](const Id &id) { return bytes_for(id, 100, version); };
    host.open_source();
    const ows_observer player = host.add({5, 5, 0}, 0);
    host.frame();
    SUBCASE("by leaving") {
        host.remove(player);
        host.frame();
        host.add({5, 5, 0}, 0);
    }
    SUBCASE("by invalidating") { host.invalidate({0, 0}, {0, 0}); }
    host.frame();
    REQUIRE(host.held.size() == 2);

    host.answer();
    host.frame();
    CHECK(host.seen.empty());
    CHECK(host.stats().used_bytes == 100);
    version = 1;
    host.answer();
    host.frame();
    CHECK(host.shown.at({0, 0}).bytes == bytes_for({0, 0}, 100, 1));
}

TEST_CASE("reads of neighbouring chunks are merged") {
    const TempDir dir;
    Packer(dir.path("w.ows")).layer("ground", {10, 10, 0}).chunks(square(0, 99), 200).finish();
    Host host;
    host.open(dir.path("w.ows"));
    host.add({505, 505, 0}, 160);
    host.settle();
    CHECK(host.shown.size() == 33 * 33);
    CHECK(host.stats().reads < 40);
}
