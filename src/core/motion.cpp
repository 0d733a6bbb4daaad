#include "core/motion.hpp"

#include <algorithm>

namespace ows::core {
namespace {

// How long each estimate remembers.
constexpr double velocity_memory_s = 0.02;
constexpr double turn_memory_s = 0.2;
constexpr double expectation_memory_s = 0.4;
constexpr double stray_memory_s = 2;
constexpr double speed_memory_s = 4;

constexpr double longest_interval_s = 1;
constexpr double shortest_stop_s = 0.25;
// By then the recent speed has faded to a twentieth.
constexpr double rest_after_s = 3 * speed_memory_s;
constexpr double fastest_turn = 4;

// The share of a new sample in a running mean; it stands in for 1 - exp(-step / memory).
double weight(double step_s, double memory_s) noexcept { return step_s / (step_s + memory_s); }

} // namespace

Vec3 turned(const Vec3 &velocity, const Vec3 &turn, double step_s) noexcept {
    const Vec3 next = plus(velocity, cross(turn, velocity), step_s);
    const double squared = dot(next, next);
    return squared > 0 ? scaled(next, std::sqrt(dot(velocity, velocity) / squared)) : next;
}

void Motion::reset(const Vec3 &position, double time_s) noexcept {
    const std::optional<Vec3> given = given_;
    *this = {};
    given_ = given;
    position_ = position;
    moved_at_s_ = time_s;
}

void Motion::take_sample(const Vec3 &sample, double step_s) noexcept {
    const Vec3 before = velocity_;
    const bool starts = before == Vec3{};
    velocity_ = starts ? sample : blend(before, sample, weight(step_s, velocity_memory_s));
    const double speed = length(velocity_);
    if (speed > 0) heading_ = scaled(velocity_, 1 / speed);
    const double both = speed * length(before);
    Vec3 turn = both > 0 ? scaled(cross(before, velocity_), 1 / (both * step_s)) : Vec3{};
    if (const double rate = length(turn); rate > fastest_turn) turn = scaled(turn, fastest_turn / rate);
    turn_ = blend(turn_, turn, weight(step_s, turn_memory_s));

    expected_ =
        starts ? velocity_ : blend(turned(expected_, turn_, step_s), velocity_, weight(step_s, expectation_memory_s));
    stray_speed_ += (length(minus(velocity_, expected_)) - stray_speed_) * weight(step_s, stray_memory_s);
    recent_speed_ = std::max(speed, recent_speed_ * (1 - weight(step_s, speed_memory_s)));
}

void Motion::observe(const Vec3 &position, double time_s, double frame_s, double jump_distance) noexcept {
    const double waited_s = time_s - moved_at_s_;
    if (position == position_) {
        if (waited_s <= std::max(shortest_stop_s, 2 * interval_s_)) return;
        velocity_ = turn_ = {};
        recent_speed_ = waited_s < rest_after_s ? recent_speed_ * (1 - weight(frame_s, speed_memory_s)) : 0;
        return;
    }
    // A pause was a stop, unless it is the host's rate of moving.
    const bool regular = waited_s <= shortest_stop_s || (waited_s <= 2 * interval_s_ && waited_s <= longest_interval_s);
    const double step_s = regular || frame_s <= 0 ? waited_s : frame_s;
    const Vec3 step = minus(position, position_);
    const double distance = length(step);
    if (!(distance <= std::max(jump_distance, 4 * length(velocity()) * step_s))) return reset(position, time_s);
    if (step_s < 1e-6) return;
    take_sample(given_.value_or(scaled(step, 1 / step_s)), step_s);
    position_ = position;
    moved_at_s_ = time_s;
    interval_s_ = waited_s <= longest_interval_s ? waited_s : step_s;
}

} // namespace ows::core
