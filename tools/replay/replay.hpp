#pragma once

#include "replay/device.hpp"
#include "replay/placement.hpp"

#include <span>

namespace ows::tools {

struct ReplayOptions {
    WorldFiles files;
    std::optional<DeviceModel> device; // Nothing for the real one.
    double radius = 0;
    double required_radius = 0;
    uint32_t shape = OWS_SHAPE_SPHERE;
    uint64_t budget_bytes = 0; // 0 for the library's default.
    double fps = 60;
    double speed = 1;
    std::optional<double> duration_s; // Of play, not of the path.
};

struct ReplayFrame {
    uint64_t number;
    bool late;
    std::span<const Sample> observers;
    // Frame 0 has those of the first window too. Their `data` and `text` are no longer valid.
    std::span<const ows_event> events;
};

// Follows a replay. It is called after each frame's update, outside the time that is measured.
class ReplayListener {
public:
    virtual ~ReplayListener() = default;

    virtual void on_frame(const ReplayFrame &frame) = 0;
};

struct ReplayResult {
    uint64_t frames = 0;
    uint64_t late_frames = 0;
    uint64_t longest_late_frames = 0; // In a row...
    uint64_t longest_late_start = 0;  // ...from this frame.
    uint64_t outside_frames = 0;      // With an observer outside the world.
    uint64_t shortfall_bytes = 0;     // The most that the required chunks exceeded the budget by.
    std::string first_failure;
    double first_window_s = 0;
    double update_p50_us = 0;
    double update_p99_us = 0;
    double update_max_us = 0;
    ows_stats stats{}; // After the last frame.
};

// Streams the world along the tracks, one observer each. `catalogue` is the same world, opened plainly.
ReplayResult replay(const World &catalogue, const PlacedTracks &placed, const ReplayOptions &options,
                    std::span<ReplayListener *const> listeners, Feedback &feedback);

} // namespace ows::tools
