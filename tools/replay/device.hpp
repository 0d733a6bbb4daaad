#pragma once

#include <owstream/owstream.h>

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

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

struct DeviceRead {
    double asked_s;
    double start_s; // When it got its slot.
    double done_s;
    uint64_t bytes;
    uint32_t slot;
};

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

    // Keeps the calling thread busy, as a callback's work would.
    virtual void spend(double seconds) = 0;

    // Has `work` done after a delay, as a source would. On the real device, the calling thread waits for that.
    virtual void after(double delay_s, std::function<void()> work) = 0;

    // Whether its slots have been taken for most of the last seconds. Only a simulated device knows.
    [[nodiscard]] virtual bool is_saturated() const = 0;

    // Whether the latest reads waited longer for their bytes to pass than for the latency.
    [[nodiscard]] virtual bool is_short_of_bandwidth(const ows_stats &stats) const = 0;

    // The reads that were asked for since the last call. Only a simulated device knows them.
    virtual std::vector<DeviceRead> take_reads() = 0;

    // Finishes every read, so that the world can close.
    virtual void drain() noexcept = 0;
};

// What the statistics of a real device say of that.
bool seems_short_of_bandwidth(const ows_stats &stats);

// Without a model: the machine's own disk, threads and clock.
std::unique_ptr<Device> make_device(const std::optional<DeviceModel> &model);

} // namespace ows::tools
