#pragma once

#include "replay/frame.hpp"

#include <chrono>

namespace ows::tools {

// What a frame's missing cells seem to wait for, before any trial.
struct Symptoms {
    const ows_stats &stats;
    Cause of_device;
    std::function<bool(uint8_t layer)> is_generated;
};
Cause guess_cause(std::span<const Missing> missing, const Symptoms &symptoms);

// Adds up the frames of a replay or a trace.
class Tally {
public:
    // `bounds` is the world that the observers should keep within. It may be null.
    Tally(ReplayResult &result, const World *bounds) : result_(result), bounds_(bounds) {}

    void add(const ReplayFrame &frame, std::chrono::nanoseconds update);
    void end();

private:
    void count(const ows_event &event);
    void end_stretch();
    [[nodiscard]] double update_quantile_us(double share) const;

    ReplayResult &result_;
    const World *const bounds_;
    LateStretch stretch_;
    // Durations to three digits, so that a long replay takes no more memory than a short one.
    std::map<int64_t, uint64_t> updates_ns_;
};

} // namespace ows::tools
