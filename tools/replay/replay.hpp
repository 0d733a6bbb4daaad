#pragma once

#include "replay/device.hpp"
#include "replay/judge.hpp"
#include "replay/placement.hpp"

#include <span>

namespace ows::tools {

struct ReplayOptions {
    WorldFiles files;
    std::optional<DeviceModel> device; // Nothing for the real one.
    double radius = 0;
    double required_radius = 0;
    uint32_t shape = OWS_SHAPE_SPHERE;
    uint32_t lod_count = 1;
    uint64_t budget_bytes = 0; // 0 for the library's default.
    bool prefetch = true;
    bool route = false;
    double callback_cost_s = 0; // For each load.
    std::string save;
    double churn = 0; // The share of the active entities that move each second.
    double fps = 60;
    double speed = 1;
    std::optional<double> duration_s; // Of play, not of the path.
    bool until_late = false;          // Ends with the first late frame.
};

// Why a frame was late.
enum Cause : uint8_t { cause_latency, cause_bandwidth, cause_budget, cause_callbacks, cause_damage, cause_count };
constexpr std::array<const char *, cause_count> cause_names{"latency", "bandwidth", "budget", "callbacks", "damage"};

struct ReplayObserver {
    Sample at;
    bool present = false;
    bool late = false;
};

struct ReplayFrame {
    uint64_t number;
    double time_s;   // On the device's clock, as its update began...
    double update_s; // ...and how long that took: the real time, and simulated callbacks.
    std::span<const ReplayObserver> observers;
    std::span<const ows_key> missing; // Required and not delivered; perhaps not all of them, if there are thousands.
    Cause cause;                      // Of a late frame.
    // Frame 0 has those of the first window too. The events' `data` and `text` are no longer valid.
    std::span<const ows_event> events;
    std::span<const DeviceRead> reads;
    const ows_stats &stats;
    const World &world;
    const LatenessJudge &judge;

    [[nodiscard]] bool late() const { return !missing.empty(); }
};

// Late frames in a row.
struct LateStretch {
    uint64_t first_frame = 0;
    uint64_t frames = 0;
    Sample place; // Of an observer that was late, as it began.
    std::array<uint64_t, cause_count> frames_by_cause{};

    [[nodiscard]] Cause cause() const;
};

struct ReplayResult {
    uint64_t frames = 0;
    uint64_t late_frames = 0;
    std::array<uint64_t, cause_count> late_by_cause{};
    std::vector<LateStretch> worst; // The longest, longest first.
    uint64_t late_warnings = 0;
    uint64_t outside_frames = 0;  // With an observer outside the world.
    uint64_t shortfall_bytes = 0; // The most that the required chunks exceeded the budget by.
    std::string first_failure;
    uint64_t entity_moves = 0;
    uint64_t save_failures = 0;
    std::string first_save_failure;
    double first_window_s = 0;
    double update_p50_us = 0;
    double update_p99_us = 0;
    double update_max_us = 0;
    ows_stats stats{}; // After the last frame; but `commits` counts the final one too.
};

// Follows a replay. It is called after each frame's update, outside the time that is measured.
class ReplayListener {
public:
    virtual ~ReplayListener() = default;

    virtual void on_frame(const ReplayFrame &frame) = 0;
    virtual void on_end(const ReplayResult &result) = 0;
};

uint64_t count_frames(const PlacedTracks &placed, const ReplayOptions &options);

// Streams the world along the tracks, one observer each. `judge` has listed that world and seen no event.
ReplayResult replay(LatenessJudge judge, const PlacedTracks &placed, const ReplayOptions &options,
                    std::span<ReplayListener *const> listeners, Feedback &feedback);

} // namespace ows::tools
