#pragma once

#include "replay/replay.hpp"

namespace ows::tools {

constexpr double tune_slowest_share = 1.0 / 64;

// The limits of a replay. Each answer has been replayed with no late frame, and one within 2% of it with some.
struct Tuning {
    ReplayResult given; // With the options as they are.
    std::optional<uint64_t> min_budget_bytes;
    std::optional<double> max_speed; // Nothing if even `tune_slowest_share` of the given speed is late.
    bool speed_unbounded = false;    // `max_speed` is the highest that was tried.
    std::vector<LateStretch> worst;  // Of `given` if that is late, or else just above `max_speed`...
    double worst_speed = 0;          // ...which is this.
    uint64_t replays = 0;
};

// Searches the budget at the given speed, and the speed at the given budget.
Tuning tune(const LatenessJudge &judge, const PlacedTracks &placed, const ReplayOptions &options, Feedback &feedback);

} // namespace ows::tools
