#include "replay/report/device_meter.hpp"

namespace ows::tools {

void DeviceMeter::measure(const ReplayFrame &frame, DeviceWork &work) {
    unfinished_.insert(unfinished_.end(), frame.reads.begin(), frame.reads.end());
    if (last_s_) {
        work.seconds += frame.time_s - *last_s_;
        work.reads += frame.stats.reads - last_stats_.reads;
        if (model_)
            measure_model(*model_, *last_s_, frame.time_s, work);
        else
            work.bytes += static_cast<double>(frame.stats.read_bytes - last_stats_.read_bytes);
    }
    std::erase_if(unfinished_, [&](const DeviceRead &read) { return read.done_s <= frame.time_s; });
    last_s_ = frame.time_s;
    last_stats_ = frame.stats;
}

void DeviceMeter::measure_model(const DeviceModel &model, double from_s, double to_s, DeviceWork &work) const {
    for (const DeviceRead &read : unfinished_) {
        const auto seconds_since = [&](double start_s) {
            return std::max(std::min(read.done_s, to_s) - std::max(start_s, from_s), 0.0);
        };
        const double passing_s = static_cast<double>(read.bytes) / model.bytes_per_s;
        work.bytes += seconds_since(read.done_s - passing_s) * model.bytes_per_s;
        work.slot_seconds += seconds_since(read.start_s);
    }
}

} // namespace ows::tools
