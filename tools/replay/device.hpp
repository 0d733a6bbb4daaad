#pragma once

#include <owstream/owstream.h>

#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace ows::tools {

// A read takes one of `depth` slots, waits `latency_s`, then has the one pipe to itself.
struct DeviceModel {
    double latency_s = 0;
    double bytes_per_s = 0;
    uint32_t depth = 0;
};

// A preset, or settings such as "latency=250ms,bandwidth=960KiB,depth=64", or a preset and then settings.
// Nothing for "real".
std::optional<DeviceModel> parse_device(std::string_view text);

// Where a replay's reads and its time come from.
class Device {
public:
    virtual ~Device() = default;

    // Has a world read and tell the time through this device, which must outlive it.
    // A world has one `user` for all its callbacks, so `clock` must find `now_s` through it.
    virtual void attach(ows_world_desc &desc, double (*clock)(void *user)) = 0;

    [[nodiscard]] virtual double now_s() const = 0;

    // Lets the world's work go on until then.
    virtual void run_until(ows_world *world, double time_s) = 0;

    // Finishes every read, so that the world can close.
    virtual void drain() noexcept = 0;
};

// Without a model: the machine's own disk, threads and clock.
std::unique_ptr<Device> make_device(const std::optional<DeviceModel> &model);

} // namespace ows::tools
