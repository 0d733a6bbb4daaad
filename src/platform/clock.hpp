#pragma once

#include <chrono>

namespace ows::platform {

// Seconds on the steady clock, or on the host's own.
class Clock {
public:
    Clock() = default;
    Clock(double (*read)(void *), void *user) noexcept : read_(read), user_(user) {}

    [[nodiscard]] bool is_simulated() const noexcept { return read_ != nullptr; }
    [[nodiscard]] double now_s() const {
        if (read_ != nullptr) return read_(user_);
        return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
    }

private:
    double (*read_)(void *) = nullptr;
    void *user_ = nullptr;
};

// The end of a time-out, on the real clock.
class Deadline {
public:
    using TimePoint = std::chrono::steady_clock::time_point;

    // A year stands for no limit, and keeps the sum from overflowing.
    explicit Deadline(double timeout_s) noexcept
        : end_(std::chrono::steady_clock::now() +
               std::chrono::duration_cast<TimePoint::duration>(
                   std::chrono::duration<double>(timeout_s < 3e7 ? timeout_s : 3e7))) {}

    [[nodiscard]] bool passed() const noexcept { return std::chrono::steady_clock::now() >= end_; }
    [[nodiscard]] TimePoint end() const noexcept { return end_; }

private:
    TimePoint end_;
};

} // namespace ows::platform
