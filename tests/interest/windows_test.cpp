// Which chunks an observer gets, and when they leave.

#include "support/host.hpp"
#include "support/temp_dir.hpp"

#include <limits>
#include <ranges>

using namespace ows::test;

TEST_CASE("nothing reloads within the hysteresis") {
    Host host;
    host.open_source();
    const ows_observer player = host.add({9.9, 5, 0}, 20);
    host.settle();
    host.move(player, {10.1, 5, 0});
    host.settle();
    const std::size_t events = host.seen.size();
    const std::size_t requests = host.asked.size();

    SUBCASE("stepping back and forth over a border for longer than the hysteresis time") {
        for (int step = 0; step < 1000; ++step) {
            host.move(player, {step % 2 == 0 ? 9.9 : 10.1, 5, 0});
            host.frame();
        }
        CHECK(host.seen.size() == events);
        CHECK(host.asked.size() == requests);
    }
    SUBCASE("teleporting away and back") {
        const Ids home = host.resident();
        host.teleport(player, {5000, 0, 0});
        for (int frame = 0; frame < 60; ++frame) host.frame();
        host.teleport(player, {10.1, 5, 0});
        for (int frame = 0; frame < 600; ++frame) host.frame();
        CHECK(host.resident() == home);
        for (std::size_t i = events; i < host.seen.size(); ++i) CHECK_FALSE(home.contains(host.seen[i].id));
    }
    SUBCASE("removing the observer and adding it again") {
        host.remove(player);
        for (int frame = 0; frame < 60; ++frame) host.frame();
        host.add({10.1, 5, 0}, 20);
        for (int frame = 0; frame < 600; ++frame) host.frame();
        CHECK(host.seen.size() == events);
    }
}

TEST_CASE("a chunk leaves once it is past the hysteresis in both distance and time, and comes back from the cache") {
    Host host;
    host.desc.hysteresis_s = 1;
    host.open_source();
    const ows_observer player = host.add({5, 5, 0}, 0);
    host.settle();

    host.move(player, {19, 5, 0});
    host.frame(0);
    host.frame(100);
    CHECK(host.info(Id{0, 0}).state == OWS_CHUNK_LINGERING);

    host.move(player, {25, 5, 0});
    host.frame(0);
    host.frame(0.9);
    CHECK(host.info(Id{0, 0}).state == OWS_CHUNK_LINGERING);
    host.frame(0.2);
    CHECK(host.info(Id{0, 0}).state == OWS_CHUNK_CACHED);
    CHECK(host.stats().cached_bytes == 100);

    const std::size_t requests = host.asked.size();
    host.teleport(player, {5, 5, 0});
    host.frame(0);
    CHECK(host.resident().contains({0, 0}));
    CHECK(host.asked.size() == requests);
}

TEST_CASE("cells are found by floor division, and windows include what they touch") {
    const double just_below = std::nextafter(0.0, -1.0);
    const std::vector<std::pair<double, Ids>> cases{{-10, {{-2}, {-1}}}, {-5, {{-1}}},     {just_below, {{-1}}},
                                                    {-0.0, {{-1}, {0}}}, {0, {{-1}, {0}}}, {5, {{0}}},
                                                    {10, {{0}, {1}}}};
    for (const auto &[x, expected] : cases) {
        Host host;
        host.open_source({10, 0, 0});
        host.add({x == just_below ? -1e-9 : x, 77, -3}, 0);
        host.settle();
        CHECK(host.resident() == expected);
    }
    Host host;
    host.open_source({10, 0, 0});
    host.add({just_below, 0, 0}, 0);
    host.settle();
    CHECK(host.resident().contains({-1}));
}

TEST_CASE("a path shifted by whole cells gives the same events, shifted") {
    const auto events_at = [](int dx, int dy) {
        Host host;
        host.desc.hysteresis_s = 0.1;
        host.open_source();
        const ows_observer player = host.add(Host::observer({dx * 10.0, dy * 10.0, 0}, 32, OWS_SHAPE_SPHERE));
        for (int step = 0; step < 200; ++step) {
            host.move(player, {(dx * 10.0) + (step * 1.25), (dy * 10.0) - (step * 0.75), 0});
            const auto before = std::ssize(host.seen);
            host.frame();
            // Equally urgent chunks come in no promised order.
            std::ranges::sort(host.seen | std::views::drop(before), {}, &Host::Seen::id);
        }
        std::vector<std::pair<std::uint32_t, Id>> events;
        events.reserve(host.seen.size());
        for (const auto &seen : host.seen) events.emplace_back(seen.kind, Id{seen.id.x - dx, seen.id.y - dy});
        return events;
    };
    const auto at_zero = events_at(0, 0);
    CHECK(at_zero.size() > 400);
    CHECK(events_at(-13, 7) == at_zero);
    CHECK(events_at(2000000001, -1999999997) == at_zero);
}

TEST_CASE("cells at the ends of int16 and int32 stream from a pack") {
    const TempDir dir;
    const Ids cells{
        {32767, -32768}, {32768, -32769}, {INT32_MAX, INT32_MAX}, {INT32_MIN, INT32_MIN}, {INT32_MIN, INT32_MAX}};
    Packer(dir.path("w.ows")).layer("ground", {10, 10, 0}).chunks(cells, 60).finish();
    Host host;
    host.open(dir.path("w.ows"));
    for (const Id &id : cells) {
        const ows_observer player = host.add({(id.x * 10.0) + 5, (id.y * 10.0) + 5, 0}, 200);
        host.frame();
        host.move(player, {(id.x * 10.0) + 9, (id.y * 10.0) + 1, 0});
    }
    host.settle();
    CHECK(host.resident() == cells);
    for (const auto &[id, shown] : host.shown) CHECK(shown.bytes == bytes_for(id, 60));
}

TEST_CASE("impossible positions and radii are refused at once, and change nothing") {
    Host host;
    host.open_source();
    const ows_observer player = host.add({5, 5, 0}, 0);
    const double infinity = std::numeric_limits<double>::infinity();
    ows_observer other = 0;
    for (const double bad : {std::nan(""), infinity, -infinity, 21474836480.0, -21474836481.0, 1e300}) {
        CHECK(ows_observer_move(host.world, player, bad, 0, 0, &host.error) == OWS_ERROR_ARGUMENT);
        CHECK(ows_observer_teleport(host.world, player, 0, 0, bad, 0, &host.error) == OWS_ERROR_ARGUMENT);
        const ows_observer_desc desc = Host::observer({bad, 0, 0}, 10);
        CHECK(ows_observer_add(host.world, &desc, &other, &host.error) == OWS_ERROR_ARGUMENT);
    }
    CHECK(ows_observer_move(host.world, player, 0, 0, std::nan(""), &host.error) == OWS_ERROR_ARGUMENT);
    for (const double bad : {std::nan(""), infinity, -3.0, 1e10}) {
        const ows_observer_desc desc = Host::observer({0, 0, 0}, bad);
        CHECK(ows_observer_add(host.world, &desc, &other, &host.error) == OWS_ERROR_ARGUMENT);
        CHECK(ows_observer_set(host.world, player, &desc, &host.error) == OWS_ERROR_ARGUMENT);
    }
    CHECK(mentions(host.error.message, "8388608"));
    CHECK(ows_world_update(host.world, std::nan(""), &host.error) == OWS_ERROR_ARGUMENT);
    host.settle();
    CHECK(host.resident() == Ids{{0, 0}});
}

TEST_CASE("handing an area from one observer to another in one frame reloads nothing") {
    Host host;
    host.no_hysteresis();
    host.open_source();
    const ows_observer player = host.add({5, 5, 0}, 20);
    const ows_observer scout = host.add({1005, 5, 0}, 20);
    REQUIRE(ows_observer_wait(host.world, scout, 30, nullptr) == OWS_OK);
    host.settle();
    host.seen.clear();

    SUBCASE("moving first") {
        host.teleport(player, {1005, 5, 0});
        host.remove(scout);
    }
    SUBCASE("removing first") {
        host.remove(scout);
        host.teleport(player, {1005, 5, 0});
    }
    CHECK(host.info(player).readiness == OWS_READINESS_READY);
    host.settle();
    CHECK(host.count(OWS_EVENT_LOAD) == 0);
    CHECK(host.count(OWS_EVENT_EVICT) == 25);
    CHECK(host.resident() == brute_window({1005, 5, 0}, 20, {10, 10, 0}, true));
}

TEST_CASE("each layer has its own radius, and each space its own chunks") {
    Host host;
    host.no_hysteresis();
    host.open_source();
    host.add_source("props", {4, 0, 4});
    host.add_source("sound", {8, 8, 8});
    std::uint32_t cave = 0;
    REQUIRE(ows_space_add(host.world, "cave", &cave, nullptr) == OWS_OK);
    const std::array<ows_layer_radius, 2> layers{{{1, 0, 6, 1, 0, 0, {}}, {2, OWS_LAYER_SKIP, 0, 0, 0, 0, {}}}};
    ows_observer_desc desc = Host::observer({1, 2, 3}, 25, OWS_SHAPE_SPHERE);
    desc.layers = layers.data();
    desc.layer_count = 2;
    const ows_observer player = host.add(desc);
    for (const int space : {0, 1}) {
        host.teleport(player, {1, 2, 3}, static_cast<std::uint32_t>(space));
        CHECK(host.info(player).readiness == OWS_READINESS_PENDING);
        host.settle();
        Ids expected = brute_window({1, 2, 3}, 25, {10, 10, 0}, false, 0, space);
        CHECK(host.info(player).required_cells == expected.size() + brute_window({1, 2, 3}, 1, {4, 0, 4}).size());
        expected.merge(brute_window({1, 2, 3}, 6, {4, 0, 4}, false, 1, space));
        CHECK(host.resident() == expected);
    }
}
