#pragma once

#include "platform/clock.hpp"

#include <algorithm>
#include <limits>

namespace ows::exec {

// Tells a loop of small steps when to leave the rest for a later update.
class TimeSlice {
public:
    // One that is never over.
    TimeSlice() = default;
    explicit TimeSlice(double until_s) noexcept : until_s_(until_s) {}

    [[nodiscard]] bool is_limited() const noexcept { return until_s_ < std::numeric_limits<double>::infinity(); }

    // Begins the next part of the update, which gets this much more, and a few steps even if the last part overran.
    TimeSlice &extend(double seconds) noexcept {
        until_s_ += seconds;
        free_steps_ = least_steps;
        return *this;
    }

    // By how much the steps so far have gone past its end.
    [[nodiscard]] double overrun_s() const {
        return is_limited() ? std::max(0.0, platform::Clock().now_s() - until_s_) : 0;
    }

    // To be asked once a step.
    [[nodiscard]] bool is_over() {
        if (free_steps_ == 0) return is_limited() && platform::Clock().now_s() >= until_s_;
        --free_steps_;
        return false;
    }

private:
    static constexpr int least_steps = 12;

    double until_s_ = std::numeric_limits<double>::infinity(); // On the real clock.
    int free_steps_ = least_steps;
};

} // namespace ows::exec
