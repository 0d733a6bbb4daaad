#pragma once

#include "platform/clock.hpp"

#include <algorithm>
#include <cstdint>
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
        free_steps_ = least_steps_;
        return *this;
    }
    // For the parts that are still to begin.
    void multiply_least_steps(std::uint32_t factor) noexcept { least_steps_ *= factor; }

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
    double until_s_ = std::numeric_limits<double>::infinity(); // On the real clock.
    std::uint64_t least_steps_ = 12, free_steps_ = least_steps_;
};

} // namespace ows::exec
