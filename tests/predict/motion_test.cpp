#include "predict/motion.hpp"

#include <doctest/doctest.h>

#include <random>

namespace {

// Follows three seconds at `speed` along x, with a tremble of this size. Returns the worst error of velocity in the
// last.
double worst_velocity_error(double speed, double tremble) {
    constexpr double frame_s = 1.0 / 60;
    std::mt19937 random(1);
    const auto noise = [&] { return tremble * ((static_cast<double>(random() % 2001) / 1000) - 1); };
    ows::predict::Motion motion;
    motion.reset({}, 0);
    double worst = 0;
    for (int frame = 1; frame <= 180; ++frame) {
        const double time_s = frame * frame_s;
        REQUIRE(motion.observe({(speed * time_s) + noise(), noise(), 0}, time_s, frame_s, 1000, 10));
        if (frame > 120) worst = std::max(worst, std::hypot(motion.velocity()[0] - speed, motion.velocity()[1]));
    }
    return worst;
}

} // namespace

TEST_CASE("a steady motion is followed exactly") { CHECK(worst_velocity_error(30, 0) < 1e-6); }

TEST_CASE("a tremble is not taken for speed") {
    // From one frame to the next it makes up to 60 a second.
    CHECK(worst_velocity_error(0, 0.5) < 10);
    CHECK(worst_velocity_error(30, 0.5) < 10);
}

TEST_CASE("an observer paces only while it keeps to the small box that it has covered") {
    constexpr double frame_s = 1.0 / 60;
    ows::predict::Motion motion;
    motion.reset({}, 0);
    int frame = 0;
    // Sways by this much along y for five seconds, while it goes at this speed along x. Cells are 10 wide.
    const auto paces = [&](double sway, double speed) {
        for (int step = 1; step <= 300; ++step) {
            const double time_s = ++frame * frame_s;
            REQUIRE(
                motion.observe({speed * step * frame_s, sway * std::sin(5 * time_s), 0}, time_s, frame_s, 1000, 10));
        }
        return motion.pacing_box() != nullptr;
    };
    SUBCASE("until it walks off") {
        CHECK(paces(5, 0));
        CHECK_FALSE(paces(5, 10));
    }
    SUBCASE("and not over several cells") { CHECK_FALSE(paces(30, 0)); }
    SUBCASE("and not once the host has given a velocity") {
        CHECK(paces(5, 0));
        motion.give_velocity(ows::Vec3{10, 0, 0});
        CHECK(motion.pacing_box() == nullptr);
    }
}
