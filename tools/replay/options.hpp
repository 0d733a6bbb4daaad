#pragma once

#include "replay/device.hpp"
#include "replay/script/observer_setup.hpp"

namespace ows::tools {

// How to play. What is given here overrides what the script has.
struct ReplayOptions {
    WorldFiles files;
    std::optional<DeviceModel> device; // Nothing for the real one.

    // For every observer, in each layer that it wants.
    std::optional<double> radius, required_radius;
    double widening = 0; // Of the radius alone.
    std::optional<uint32_t> shape, lod_count;

    std::optional<uint64_t> budget_bytes;
    std::map<std::string, uint64_t> pool_bytes;
    bool lifts_total_limit = false;
    std::optional<bool> prefetch;
    bool route = false;

    std::optional<double> callback_cost_s; // For each load.
    // How many times as fast as in the script. Either may be infinite.
    double upload_speed = 1;
    double generator_speed = 1;

    std::string save;
    double churn = 0; // The share of the active entities that move each second.
    std::optional<double> fps;
    double speed = 1;
    std::optional<double> duration_s; // Of play, not of the path.

    uint32_t last_judged_lod = 0;
    bool until_late = false; // Ends with the first late frame.
    std::optional<uint64_t> last_frame;

    [[nodiscard]] ObserverSetup overridden(ObserverSetup setup) const {
        setup.shape = shape.value_or(setup.shape);
        for (auto &[layer, window] : setup.layers) {
            const bool is_all_required = window.required == window.radius;
            window.resize(radius.value_or(std::max(window.radius, required_radius.value_or(0))));
            if (required_radius || is_all_required) window.required = required_radius.value_or(window.radius);
            if (widening > 0) window.resize(window.radius + widening);
            window.lods = lod_count.value_or(window.lods);
        }
        return setup;
    }
};

} // namespace ows::tools
