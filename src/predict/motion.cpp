#include "predict/motion.hpp"

#include <algorithm>

namespace ows::predict {
namespace {

// How long each estimate remembers.
constexpr double velocity_memory_s = 0.02;
constexpr double turn_memory_s = 0.2;
constexpr double expectation_memory_s = 0.4;
constexpr double tremble_memory_s = 1;
constexpr double stray_memory_s = 2;
constexpr double speed_memory_s = 4;

constexpr double longest_interval_s = 1;
constexpr double shortest_stop_s = 0.25;
// In radians a second.
constexpr double fastest_turn = 8;

// In cells: a tremble that is too small to matter, and what a tremble may add to the velocity in a second.
constexpr double least_tremble = 0.001;
constexpr double tolerated_speed = 0.15;
// It takes a few steps to tell a tremble from a start.
constexpr std::uint32_t steps_to_settle = 12;
constexpr double doubtful_start_s = 0.06;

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
    position_ = smoothed_ = position;
    moved_at_s_ = time_s;
}

bool Motion::may_be_trembling(double time_s) const noexcept {
    return !given_ && steps_ > 0 && time_s - started_at_s_ < doubtful_start_s;
}

// For white noise, the mean product of two successive second differences is -4 times the variance. Two smoothings with
// a memory of t leave a velocity of noise * sqrt(step / t^3) / 2.
void Motion::measure_tremble(const Vec3 &raw_velocity, double step_s, double cell_side) noexcept {
    const Vec3 swerve = steps_ > 0 ? scaled(minus(raw_velocity, raw_velocity_), step_s) : Vec3{};
    const double share = std::max(weight(step_s, tremble_memory_s), steps_ < steps_to_settle ? 1.0 / (steps_ + 1) : 0);
    tremble_squared_ = std::max(0.0, tremble_squared_ + (((-dot(swerve, swerve_) / 4) - tremble_squared_) * share));
    raw_velocity_ = raw_velocity;
    swerve_ = swerve;
    steps_ = std::min(steps_ + 1, steps_to_settle);

    const double in_cells = tremble_squared_ / (cell_side * cell_side);
    const bool matters = in_cells > least_tremble * least_tremble;
    smoothing_s_ = matters ? std::cbrt(in_cells * step_s / (4 * tolerated_speed * tolerated_speed)) : 0;
}

void Motion::take_sample(const Vec3 &sample, double step_s) noexcept {
    const Vec3 before = velocity_;
    const bool starts = before == Vec3{} && smoothing_s_ == 0;
    velocity_ = starts ? sample : blend(before, sample, weight(step_s, std::max(velocity_memory_s, smoothing_s_)));

    const double speed = length(velocity_);
    const double both = speed * length(before);
    Vec3 turn = both > 0 ? scaled(cross(before, velocity_), 1 / (both * step_s)) : Vec3{};
    if (dot(turn, turn) > fastest_turn * fastest_turn) turn = scaled(turn, fastest_turn / length(turn));
    const Vec3 change = minus(turn, turn_);
    turned_for_s_ = 4 * dot(change, change) < dot(turn_, turn_) ? turned_for_s_ + step_s : 0;
    turn_ = blend(turn_, turn, weight(step_s, turn_memory_s + (4 * smoothing_s_)));

    expected_ =
        starts ? velocity_ : blend(turned(expected_, turn_, step_s), velocity_, weight(step_s, expectation_memory_s));
    stray_speed_ += (length(minus(velocity_, expected_)) - stray_speed_) * weight(step_s, stray_memory_s);
    recent_speed_ = std::max(speed, recent_speed_ * (1 - weight(step_s, speed_memory_s)));
}

bool Motion::observe(const Vec3 &position, double time_s, double frame_s, double jump_distance,
                     double cell_side) noexcept {
    const double waited_s = time_s - moved_at_s_;
    if (position == position_) {
        if (waited_s <= std::max(shortest_stop_s, 2 * interval_s_)) return true;
        velocity_ = turn_ = {};
        smoothed_ = position;
        smoothing_s_ = tremble_squared_ = 0;
        steps_ = 0;
        return true;
    }
    // A pause was a stop, unless it is the host's rate of moving.
    const bool regular = waited_s <= shortest_stop_s || (waited_s <= 2 * interval_s_ && waited_s <= longest_interval_s);
    const double step_s = regular || frame_s <= 0 ? waited_s : frame_s;
    const Vec3 step = minus(position, position_);
    if (!(length(step) <= std::max(jump_distance, 4 * length(velocity()) * step_s))) {
        reset(position, time_s);
        return false;
    }
    if (step_s < 1e-6) return true;

    recent_speed_ *= 1 - weight(waited_s - step_s, speed_memory_s);
    if (steps_ == 0) started_at_s_ = time_s;
    const bool trembled = smoothing_s_ > 0;
    measure_tremble(scaled(step, 1 / step_s), step_s, cell_side);
    if (!trembled && smoothing_s_ > 0 && steps_ < steps_to_settle) {
        // What it has seemed to do so far was the tremble.
        velocity_ = expected_ = turn_ = {};
        stray_speed_ = recent_speed_ = 0;
    }
    const Vec3 smoothed = smoothing_s_ > 0 ? blend(smoothed_, position, weight(step_s, smoothing_s_)) : position;
    take_sample(given_.value_or(scaled(minus(smoothed, smoothed_), 1 / step_s)), step_s);
    pacing_.observe(smoothed, step_s, cell_side);
    smoothed_ = smoothed;
    position_ = position;
    moved_at_s_ = time_s;
    interval_s_ = waited_s <= longest_interval_s ? waited_s : step_s;
    return true;
}

} // namespace ows::predict
