#pragma once

#include "replay/replay.hpp"

namespace ows::tools {

constexpr double tune_slowest_share = 1.0 / 64;

// The limits of a replay. Each answer has been replayed with no late frame, and one within 2% of it with some.
struct Tuning {
    Replayed given; // With the options as they are.
    std::optional<uint64_t> min_budget_bytes;
    std::map<std::string, std::optional<uint64_t>> min_pool_bytes; // Of each pool that has a budget.
    std::optional<double> max_speed; // Nothing if even `tune_slowest_share` of the given speed is late.
    bool speed_unbounded = false;    // `max_speed` is the highest that was tried.
    std::vector<LateStretch> worst;  // Of `given` if that is late, or else just above `max_speed`...
    double worst_speed = 0;          // ...which is this.
    uint64_t replays = 0;
};

// The first of the searches below, by itself.
std::optional<uint64_t> least_budget(Replayer &replayer, const ReplayOptions &options, Feedback &feedback);

// Searches the budget, each pool's budget and the speed, each with the others as they are given.
Tuning tune(Replayer &replayer, const ReplayOptions &options, Feedback &feedback);

} // namespace ows::tools
