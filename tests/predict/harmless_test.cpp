// Reading ahead does no harm, however an observer moves.

#include "support/journey.hpp"

#include <numbers>

using namespace ows::test;

namespace {

constexpr Device far_server{0.2, 256 * 1024, 64};
constexpr Device near_server{0.05, 2 * 1024 * 1024, 8};
// The first holds about one and a half required windows.
constexpr std::array<std::uint64_t, 2> journey_budgets{416 * 1024, 32 * 1024 * 1024};

const std::string &plain_pack() {
    static const std::string pack = ground_pack({60, 48, 1}, 4096);
    return pack;
}

// Noise from -1 to 1 that differs in each frame and on each axis, and is the same in each run.
double noise_at(double time_s, std::uint64_t axis) {
    std::uint64_t bits = (static_cast<std::uint64_t>(std::llround(time_s * 60)) * 2) + axis + 1;
    for (int round = 0; round < 3; ++round) bits = (bits ^ (bits >> 29U)) * 0x9E3779B97F4A7C15U;
    return (static_cast<double>(bits >> 11U) * 0x1p-52) - 1;
}

Point shaken(const Point &at, double time_s, double cells) {
    return {at[0] + (cells * noise_at(time_s, 0)), at[1] + (cells * noise_at(time_s, 1)), 0};
}

// Late frames in 20 s. A radius of 0 is the default, which reads ahead. Any other is a window that does not.
int late_frames_with(double fixed_radius, const std::string &pack, const Course &course, const Device &device,
                     std::uint64_t budget_bytes) {
    Journey journey(pack, device);
    journey.desc.budget_bytes = budget_bytes;
    if (fixed_radius > 0) {
        journey.desc.lookahead_s = OWS_NONE;
        journey.view.radius = fixed_radius;
    }
    journey.open();
    journey.set_out(course);
    return journey.late_frames_in(20);
}

void check_against_fixed_windows(const std::string &pack, const Course &course) {
    for (const Device &device : {far_server, near_server}) {
        for (const std::uint64_t budget_bytes : journey_budgets) {
            const auto late = [&](double radius) {
                return late_frames_with(radius, pack, course, device, budget_bytes);
            };
            const int by_default = late(0);
            const int none_ahead = late(4);
            const int wider = std::min(late(5), late(6));
            INFO("latency ", device.latency_s, " s, budget ", budget_bytes, ": ", none_ahead,
                 " frames are late with no reading ahead, and ", wider, " with the best wider window");
            CHECK(by_default <= (1.1 * std::min(none_ahead, wider)) + 12);
        }
    }
}

} // namespace

TEST_CASE("the default is never clearly later than no reading ahead, or than a wider window") {
    Course course;
    SUBCASE("steady") {
        course = [](double t) { return Point{8.4 + (1.7 * t), 16.3 + (0.6 * t), 0}; };
    }
    SUBCASE("circling") {
        course = [](double t) { return Point{30 + (7 * std::sin(0.45 * t)), 24 - (7 * std::cos(0.45 * t)), 0}; };
    }
    SUBCASE("in tight loops") {
        course = [](double t) { return Point{12.4 + (0.8 * t) + std::sin(4 * t), 24.3 + std::cos(4 * t), 0}; };
    }
    SUBCASE("stop and go") {
        course = [](double t) {
            const double moved_s = (1.5 * std::floor(t / 5)) + std::min(std::fmod(t, 5), 1.5);
            return Point{9.4 + (3.5 * moved_s), 24.3, 0};
        };
    }
    SUBCASE("noisy") {
        course = [](double t) { return shaken({9.4 + (1.6 * t), 24.3, 0}, t, 0.3); };
    }
    SUBCASE("trembling on the spot") {
        course = [](double t) { return shaken({30.1, 23.9, 0}, t, 0.3); };
    }
    SUBCASE("in steps of a network tick") {
        course = [](double t) { return Point{9.4 + (std::floor(8 * t) / 4), 24.3, 0}; };
    }
    SUBCASE("in steps of a cell") {
        course = [](double t) { return Point{30.5, 8.5 + std::floor(1.5 * t), 0}; };
    }
    SUBCASE("zigzag") {
        course = [](double t) { return Point{9.4 + (1.3 * t), 22.3 + (3.5 * std::abs(std::fmod(t, 2.5) - 1.25)), 0}; };
    }
    SUBCASE("with teleports") {
        course = [](double t) {
            const double jumps = std::floor(t / 4.5);
            return Point{8.4 + std::fmod(19 * jumps, 35) + (1.6 * std::fmod(t, 4.5)), 8.3 + std::fmod(13 * jumps, 32),
                         0};
        };
    }
    check_against_fixed_windows(plain_pack(), course);
}

TEST_CASE("in a 3D flight, the default is never clearly later than no reading ahead, or than a wider window") {
    check_against_fixed_windows(ground_pack({38, 24, 20}, 512), [](double t) {
        return Point{7.4 + (1.1 * t), 12.3 + (5 * std::sin(0.3 * t)), 10.2 - (3 * std::sin(0.4 * t))};
    });
}

TEST_CASE("on a quick device a steady walk is never late, even while the cache is giving way") {
    for (const double speed : {0.3, 0.8, 2.0}) {
        CAPTURE(speed);
        Journey journey(plain_pack(), {1e-4, 2e9, 64});
        journey.desc.budget_bytes = 160 * 1024;
        journey.view.shape = OWS_SHAPE_BOX;
        journey.view.radius = journey.view.required_radius = 0.8;
        journey.open();
        journey.set_out([speed](double t) { return Point{4.5 + (speed * t), 8.5 + (0.11 * speed * t), 0}; });
        CHECK(journey.late_frames_in(50 / speed) == 0);
    }
}

TEST_CASE("an observer that trembles or sways in one place goes quiet") {
    constexpr Point spot{30.4, 24.3, 0};
    Course course;
    SUBCASE("a slight tremble") {
        course = [&](double t) { return shaken(spot, t, 0.02); };
    }
    SUBCASE("a strong tremble") {
        course = [&](double t) { return shaken(spot, t, 0.15); };
    }
    SUBCASE("a sway") {
        course = [&](double t) { return Point{spot[0], spot[1] + (0.4 * std::sin(1.5 * std::numbers::pi * t)), 0}; };
    }
    for (const Device &device : {far_server, near_server}) {
        for (const std::uint64_t budget_bytes : journey_budgets) {
            CAPTURE(device.latency_s);
            CAPTURE(budget_bytes);
            Journey journey(plain_pack(), device);
            journey.desc.budget_bytes = budget_bytes;
            journey.open();
            journey.set_out(course);
            journey.late_frames_in(20);
            const std::uint64_t read_bytes = journey.stats().read_bytes;
            CHECK(journey.late_frames_in(20) == 0);
            CHECK(journey.stats().read_bytes - read_bytes == 0);
        }
    }
}
