#pragma once

// What a run looks like to its listeners, whether it is a replay or the trace of a real game.

#include "replay/device.hpp"
#include "replay/paths/placement.hpp"

#include <owstream/inspect.h>

#include <span>

namespace ows::tools {

// Why a frame was late.
enum Cause : uint8_t {
    cause_latency,
    cause_bandwidth,
    cause_budget,
    cause_callbacks,
    cause_damage,
    cause_saturation,
    cause_uploads,
    cause_generation,
    cause_count
};
constexpr std::array<const char *, cause_count> cause_names{"latency", "bandwidth",  "budget",  "callbacks",
                                                            "damage",  "saturation", "uploads", "generation"};

// What stays the same through a run. Keys are numbered as its layers, spaces and assets are.
struct Scene {
    struct Layer {
        std::string name;
        Vec3 cell_size{};
        uint32_t lod_count = 1;
    };

    std::string world_name;
    std::vector<Layer> layers;
    std::vector<std::string> spaces;
    std::vector<std::string> assets;
    std::vector<std::string> observers; // One without a name of its own is "observer 7".
    std::map<uint16_t, Extent> visited; // By space.
    double reach = 0;                   // The largest radius of any observer, at level 0.
    uint64_t frames = 0;
    double fps = 60; // On average.
    double speed = 1;
    std::string device_name;
    std::optional<DeviceModel> device; // Nothing for a real one.
    // The packs, for blocking reads, whose layers and spaces are the first of those above. Null for a trace.
    const World *packs = nullptr;

    // With the name, layers, spaces and assets of a world.
    [[nodiscard]] static Scene of(const World &world);

    // The longest side of the smallest cells; 0 without layers.
    [[nodiscard]] double finest_cell() const;
};

struct ReplayObserver {
    Sample at;
    bool present = false;
    bool late = false;
    // Its largest in any layer.
    double radius = 0;
    double required_radius = 0;
    uint32_t shape = OWS_SHAPE_SPHERE;
};

// A chunk or an asset that an observer waits for. One that several wait for has an entry for each.
struct Missing {
    ows_cell_entry cell;
    uint32_t observer;
};

// Tells about the cells as they are in one frame. Asking takes time, so a listener does not ask in every frame.
class CellView {
public:
    virtual ~CellView() = default;

    // The chunks and assets that are wanted or in memory. A trace has only those that are not resident, which its
    // events tell, and has them only from a moment ago.
    [[nodiscard]] virtual std::vector<ows_cell_entry> in_play() const = 0;
    // As ows_chunk_info has it. Empty if it is not known.
    [[nodiscard]] virtual std::string reason(const ows_key &key) const = 0;
};

struct ReplayFrame {
    uint64_t number;
    double time_s;   // On the device's clock, as its update began...
    double update_s; // ...and how long that took: the real time, and simulated callbacks.
    double path_s;
    std::span<const ReplayObserver> observers; // As in the scene.
    std::span<const Missing> missing;          // Perhaps not all of them, if there are thousands...
    uint64_t missing_count;                    // ...but this counts each cell once, and leaves none out.
    Cause cause;                               // Of a late frame.
    // Frame 0 has those of the first window too. The events' `data` and `text` are no longer valid.
    std::span<const ows_event> events;
    std::span<const DeviceRead> reads; // Those that were asked for. Only a simulated device knows them.
    const ows_stats &stats;
    const CellView &cells;

    [[nodiscard]] bool late() const { return missing_count > 0; }
};

// Late frames in a row.
struct LateStretch {
    uint64_t first_frame = 0;
    uint64_t frames = 0;
    Sample place; // Of an observer that was late, as it began.
    std::array<uint64_t, cause_count> frames_by_cause{};

    [[nodiscard]] Cause cause() const;
};

constexpr size_t max_worst_places = 10;

struct ReplayResult {
    uint64_t frames = 0;
    uint64_t late_frames = 0;
    std::array<uint64_t, cause_count> late_by_cause{};
    std::vector<LateStretch> worst; // The longest, longest first.
    uint64_t late_warnings = 0;
    uint64_t outside_frames = 0;  // With an observer outside the world.
    uint64_t shortfall_bytes = 0; // The most that the required chunks exceeded the budget by.
    uint64_t asset_loads = 0;
    uint64_t asset_evictions = 0;
    uint64_t asset_bytes = 0; // Of the loads.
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

// What the terminal says of a run, in its own words.
struct Conclusion {
    std::string headline;
    std::string failure; // Why the command exits with 1; empty if it does not.
    std::vector<std::string> warnings;
    std::vector<std::string> advice;
};

// Follows a run. It is called after each frame's update, outside the time that is measured.
class ReplayListener {
public:
    virtual ~ReplayListener() = default;

    virtual void on_frame(const ReplayFrame &frame) = 0;
    virtual void on_end(const ReplayResult &result, const Conclusion &conclusion) = 0;
};

} // namespace ows::tools
