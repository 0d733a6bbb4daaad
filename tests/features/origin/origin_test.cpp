#include "support/host.hpp"

using namespace ows::test;

TEST_CASE("the origin follows an observer by whole cells, and its shifts add up to where it is") {
    Host host;
    Point origin{};
    host.on_event = [&](const ows_event &event) {
        if (event.kind != OWS_EVENT_ORIGIN_SHIFT) return;
        for (std::size_t axis = 0; axis < 3; ++axis) origin[axis] += static_cast<const double *>(event.data)[axis];
    };
    SUBCASE("with callbacks") {}
    SUBCASE("polled") { host.polls = true; }
    host.open_source({64, 0, 64});
    Point at{1e9, 12, -1e9};
    const ows_observer player = host.add(at, 10);
    REQUIRE(ows_origin_follow(host.world, player, 0, 0, nullptr) == OWS_OK);
    for (int step = 0; step < 500; ++step) {
        at = {at[0] + 7.001, at[1], at[2] - 3.003};
        host.move(player, at);
        const std::size_t before = host.seen.size();
        host.frame();
        for (std::size_t i = before + 1; i < host.seen.size(); ++i) CHECK(host.seen[i].kind != OWS_EVENT_ORIGIN_SHIFT);

        std::array<float, 3> local{};
        Point back{};
        REQUIRE(ows_origin_to_local(host.world, at.data(), local.data(), 1, nullptr) == OWS_OK);
        REQUIRE(ows_origin_to_world(host.world, local.data(), back.data(), 1, nullptr) == OWS_OK);
        for (std::size_t axis = 0; axis < 3; ++axis) {
            REQUIRE(std::abs(local[axis]) <= 128);
            REQUIRE(std::abs(origin[axis] + local[axis] - at[axis]) < 1e-4);
            REQUIRE(std::abs(back[axis] - at[axis]) < 1e-4);
            REQUIRE(std::fmod(origin[axis], 64) == 0);
        }
    }
    const std::size_t shifts = host.count(OWS_EVENT_ORIGIN_SHIFT);
    CHECK(shifts > 20);
    CHECK(origin[1] == 0);

    for (int step = 0; step < 100; ++step) {
        host.move(player, {at[0] + (step % 2 * 90), at[1], at[2]});
        host.frame();
    }
    CHECK(host.count(OWS_EVENT_ORIGIN_SHIFT) <= shifts + 1);
    CHECK(ows_origin_follow(host.world, player, 0, 10, nullptr) == OWS_ERROR_ARGUMENT);
}
