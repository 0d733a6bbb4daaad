#pragma once

#include "replay/frame.hpp"

namespace ows::tools {

// What a device did in some time.
struct DeviceWork {
    double seconds = 0;
    double bytes = 0;
    double slot_seconds = 0; // Summed over the slots. Only a simulated device knows it.
    uint64_t reads = 0;
};

// Tells what the device did between frames. A simulated read's bytes count while they pass, and not when they are asked
// for or arrive, so no rate exceeds the model's. For a real device it has only the statistics.
class DeviceMeter {
public:
    explicit DeviceMeter(const std::optional<DeviceModel> &model) : model_(model) {}

    // Adds the work since the frame before. The first frame has none.
    void measure(const ReplayFrame &frame, DeviceWork &work);

private:
    void measure_model(const DeviceModel &model, double from_s, double to_s, DeviceWork &work) const;

    std::optional<DeviceModel> model_;
    std::vector<DeviceRead> unfinished_;
    std::optional<double> last_s_;
    ows_stats last_stats_{};
};

} // namespace ows::tools
