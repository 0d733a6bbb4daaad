// Motion, routes, portals and the view decide what is read ahead and what comes first.

#include "support/host.hpp"
#include "support/temp_dir.hpp"

#include <fstream>
#include <sstream>

using namespace ows::test;

namespace {

// A host whose source answers every request a fixed time later.
struct SlowHost : Host {
    explicit SlowHost(double answer_after_s) : latency_s(answer_after_s) {
        holds = true;
        desc.lookahead_s = 0;
    }

    // True if the frame is late.
    bool play(ows_observer player) {
        frame();
        while (due.size() < held.size()) due.push_back(time_s + latency_s);
        const double now_s = time_s;
        for (; !due.empty() && due.front() <= now_s + (1.0 / 60); due.pop_front()) {
            time_s = due.front();
            answer();
        }
        time_s = now_s;
        return info(player).readiness != OWS_READINESS_READY;
    }
    void load(ows_observer player) {
        for (int frames = 0; play(player); ++frames) REQUIRE(frames < 1000);
    }
    // Follows `course` from frame `first` up to `last`, and returns the late frames.
    int follow(ows_observer player, int first, int last, const std::function<Point(double)> &course) {
        int late = 0;
        for (int number = first; number < last; ++number) {
            move(player, course(number / 60.0));
            late += play(player) ? 1 : 0;
        }
        return late;
    }

    double latency_s;
    std::deque<double> due;
};

Point along_road(double time_s) { return {100 * time_s, 20, 0}; }

// Right angles at full speed, which no estimate can see coming.
Point round_corners(double time_s) {
    const double legs = std::floor(time_s / 3);
    const double along = 100 * (time_s - (3 * legs));
    const bool east = std::fmod(legs, 2) == 0;
    return {(300 * std::ceil(legs / 2)) + (east ? along : 0), (300 * std::floor(legs / 2)) + (east ? 0 : along), 0};
}

} // namespace

TEST_CASE("at 100 m/s on a straight road with 800 ms of latency, no frame is late once under way") {
    SlowHost host(0.8);
    bool predicts = true;
    SUBCASE("by estimate") {}
    SUBCASE("in a budget with little to spare") { host.desc.budget_bytes = 4200; }
    SUBCASE("which they are without prediction") {
        host.desc.lookahead_s = OWS_NONE;
        predicts = false;
    }
    host.open_source({64, 64, 0});
    const ows_observer player = host.add(Host::observer(along_road(0), 128, OWS_SHAPE_SPHERE));
    host.load(player);
    host.follow(player, 1, 120, along_road);
    host.seen.clear();
    CHECK((host.follow(player, 120, 1200, along_road) == 0) == predicts);
    CHECK(host.count(OWS_EVENT_LATE_WARNING) == 0);
    CHECK(host.info(player).velocity[0] == doctest::Approx(100));
    CHECK(host.stats().latency_s == doctest::Approx(0.8));
    for (const auto &seen : host.seen) CHECK(seen.id.y <= 2);
}

TEST_CASE("a teleport implies no velocity") {
    SlowHost host(0.1);
    host.open_source({64, 64, 0});
    const ows_observer player = host.add(along_road(0), 100);
    host.load(player);
    host.follow(player, 1, 60, along_road);
    host.asked.clear();
    SUBCASE("through teleport") { host.teleport(player, {5000, 20, 0}); }
    SUBCASE("through a move that leaves the window behind") { host.move(player, {5000, 20, 0}); }
    for (int frame = 0; frame < 120; ++frame) host.play(player);
    CHECK(host.info(player).velocity[0] == 0);

    // What it asks for is the window and an even rim: no cell is left out that is as near as one that was asked for.
    const Ids asked(host.asked.begin(), host.asked.end());
    const auto window = [](double radius) { return brute_window({5000, 20, 0}, radius, {64, 64, 0}, true); };
    int radius = 100;
    while (radius < 200 && window(radius) != asked) ++radius;
    CHECK(asked == window(radius));
}

TEST_CASE("a velocity that the host gives is read ahead for before the observer moves") {
    SlowHost host(0.5);
    host.open_source({64, 64, 0});
    const ows_observer player = host.add(along_road(0), 100);
    const Point velocity{100, 0, 0};
    REQUIRE(ows_observer_set_velocity(host.world, player, velocity.data(), nullptr) == OWS_OK);
    for (int frame = 0; frame < 120; ++frame) host.play(player);
    CHECK(host.info(Id{2, 0}).state == OWS_CHUNK_CACHED);
    CHECK(host.follow(player, 1, 300, along_road) == 0);
}

TEST_CASE("what is read ahead never keeps a required chunk waiting") {
    SlowHost host(0.5);
    host.no_hysteresis();
    host.desc.budget_bytes = 1200;
    host.open_source({10, 0, 0});
    const ows_observer runner = host.add({5, 0, 0}, 10);
    host.load(runner);
    const Point velocity{200, 0, 0};
    REQUIRE(ows_observer_set_velocity(host.world, runner, velocity.data(), nullptr) == OWS_OK);
    SUBCASE("while it is in flight") { host.play(runner); }
    SUBCASE("once it has come") {
        for (int frame = 0; frame < 60; ++frame) host.play(runner);
    }
    REQUIRE(host.stats().used_bytes == 1200);

    host.asked.clear();
    host.add({-995, 0, 0}, 40);
    host.play(runner);
    CHECK(Ids(host.asked.begin(), host.asked.end()) == brute_window({-995, 0, 0}, 40, {10, 0, 0}));
    CHECK(host.stats().peak_bytes == 1200);
}

TEST_CASE("the host is warned before a miss") {
    SlowHost host(0.8);
    ows_observer player = 0;
    double within_s = 0;
    host.on_event = [&](const ows_event &event) {
        if (event.kind == OWS_EVENT_LATE_WARNING && event.handle == player)
            within_s = *static_cast<const double *>(event.data);
    };
    host.open_source({64, 64, 0});
    player = host.add(along_road(0), 80);
    host.load(player);
    int frame = 1;
    for (; host.count(OWS_EVENT_LATE_WARNING) == 0; ++frame) {
        REQUIRE(host.follow(player, frame, frame + 1, along_road) == 0);
    }
    CHECK(host.follow(player, frame, frame + 20, along_road) == 0);
    CHECK(host.follow(player, frame + 20, frame + static_cast<int>(within_s * 60), along_road) > 0);
}

TEST_CASE("a route is followed round corners that motion cannot foresee") {
    SlowHost host(1.5);
    host.open_source({32, 32, 0});
    const ows_observer player = host.add(Host::observer(round_corners(0), 40, OWS_SHAPE_SPHERE));
    host.load(player);
    host.follow(player, 1, 60, round_corners);
    std::vector<ows_waypoint> route;
    const auto give = [&](bool timed) {
        for (int corner = 0; corner <= 10; ++corner) {
            const Point at = round_corners(3 * corner);
            route.push_back({{at[0], at[1], 0}, timed ? host.time_s + (3 * corner) - 1 : 0, 0, 0, {}});
        }
    };
    SUBCASE("with times") { give(true); }
    SUBCASE("without") { give(false); }
    SUBCASE("and is needed") {}
    REQUIRE(ows_observer_set_route(host.world, player, route.data(), static_cast<std::uint32_t>(route.size()),
                                   nullptr) == OWS_OK);
    host.follow(player, 60, 170, round_corners);
    CHECK((host.follow(player, 170, 1500, round_corners) == 0) == !route.empty());
}

TEST_CASE("nearing a portal reads its far side, so that stepping through takes one update") {
    const TempDir dir;
    const ows_portal door{{200, 20, 0}, {-505, 5, 0}, 0, 1, 0, {}};
    Packer packer(dir.path("w.ows"));
    packer.layer("ground", {10, 10, 0}).space("cave");
    SlowHost host(0.2);
    std::uint64_t handle = 0;
    bool removes = false;
    const auto open = [&] {
        packer.finish();
        host.open(dir.path("w.ows"));
        host.add_source("ground", {10, 10, 0});
    };
    SUBCASE("from the pack") {
        REQUIRE(ows_pack_add_portal(packer.get(), &door, nullptr) == OWS_OK);
        open();
    }
    SUBCASE("added at run time") {
        open();
        REQUIRE(ows_portal_add(host.world, &door, &handle, nullptr) == OWS_OK);
        SUBCASE("") {}
        SUBCASE("unless it is removed") { removes = ows_handle_release(host.world, handle, nullptr) == OWS_OK; }
    }
    const auto walk = [](double time_s) { return Point{20 * time_s, 20, 0}; };
    const ows_observer player = host.add(walk(0), 30);
    host.load(player);
    host.follow(player, 1, 120, walk);
    CHECK(std::ranges::count(host.asked, 1, &Id::space) == 0);
    host.follow(player, 120, 600, walk);
    CHECK(std::ranges::count(host.resident(), 1, &Id::space) == 0);
    host.teleport(player, {-505, 5, 0}, 1);
    CHECK(host.play(player) == removes);
}

TEST_CASE("what the camera sees comes first, and turning round evicts nothing that is required") {
    Host host;
    host.no_hysteresis();
    ows_observer_desc desc = Host::observer({5, 5, 0}, 40);
    SUBCASE("with room for all") {}
    SUBCASE("with room for the required part and a little more") {
        desc.required_radius = 20;
        host.desc.budget_bytes = 3500;
    }
    SUBCASE("with too little room for that") { host.desc.budget_bytes = 2500; }
    host.open_source();
    const ows_observer player = host.add(desc);
    const auto look = [&](double way) {
        const std::array<double, 24> planes{way, 1, 0, (-5 * way) - 5, way, -1, 0, (-5 * way) + 5};
        REQUIRE(ows_observer_set_view(host.world, player, planes.data(), nullptr) == OWS_OK);
        host.settle();
    };
    look(1);
    CHECK(host.asked.at(0) == Id{0, 0});
    const auto place = [&](const Id &id) { return std::ranges::find(host.asked, id) - host.asked.begin(); };
    CHECK(place({2, 0}) < place({-2, 0}));
    CHECK(place({2, 2}) < place({0, 2}));

    look(-1);
    host.seen.clear();
    for (const double way : {1, -1, 1}) look(way);
    for (const auto &seen : host.seen) CHECK(host.info(seen.id).required_by == 0);
    if (desc.required_radius > 0) CHECK((host.shown.contains({3, 0}) && !host.shown.contains({-3, 0})));
}

TEST_CASE("a recording holds each observer's moves, and is on the disk long before close") {
    const TempDir dir;
    const auto recorded = [&] {
        std::ifstream file(dir.path("walk.csv"), std::ios::binary);
        std::string samples;
        for (std::string line; std::getline(file, line);) samples += line.starts_with("#[") ? "" : line + "\n";
        return samples;
    };
    Host host;
    host.open_source();
    std::uint32_t cave = 0;
    REQUIRE(ows_space_add(host.world, "the \"deep\", cave", &cave, nullptr) == OWS_OK);
    CHECK(ows_world_set_recording(host.world, dir.path("no/walk.csv").c_str(), &host.error) != OWS_OK);
    CHECK(mentions(host.error.message, "walk.csv"));
    REQUIRE(ows_world_set_recording(host.world, dir.path("walk.csv").c_str(), nullptr) == OWS_OK);
    const ows_observer player = host.add({1, 2, 3}, 0);
    for (int frame = 0; frame < 3; ++frame) host.frame(0.25);
    host.move(player, {0.1, -1e9, 3});
    const ows_observer guest = host.add({7, 7, 7}, 0);
    host.frame(0.25);
    host.teleport(player, {4, 5, 6}, cave);
    host.remove(guest);
    host.frame(0.25);
    const std::string lines = "# owstream recording 1\ntime,observer,space,x,y,z,teleport\n"
                              "0,1,\"main\",1,2,3,0\n0.5,1,\"main\",1,2,3,0\n0.75,1,\"main\",0.1,-1e+09,3,0\n"
                              "0.75,2,\"main\",7,7,7,0\n1,1,\"the \"\"deep\"\", cave\",4,5,6,1\n1,2,\"main\",7,7,7,0\n";
    CHECK(recorded() == lines);
    host.frame(0.25);
    host.close();
    CHECK(recorded() == lines + "1.25,1,\"the \"\"deep\"\", cave\",4,5,6,0\n");
}
