#include "replay/device.hpp"

#include "common/failure.hpp"
#include "common/file.hpp"
#include "common/text.hpp"
#include "common/units.hpp"

#include <array>
#include <chrono>
#include <cmath>
#include <deque>
#include <map>
#include <system_error>
#include <thread>

namespace ows::tools {
namespace {

constexpr double mib = 1024.0 * 1024;
constexpr uint32_t library_max_requests = 64;
constexpr double busy_memory_s = 1;
constexpr double saturated_share = 0.7;

constexpr std::array<std::pair<std::string_view, DeviceModel>, 5> device_presets{{
    {"nvme", {100e-6, 2000 * mib, 64}},
    {"sata", {200e-6, 500 * mib, 32}},
    {"hdd", {12e-3, 120 * mib, 1}},
    {"sdcard", {1e-3, 40 * mib, 1}},
    {"broadband", {40e-3, 6 * mib, 16}},
}};

class RealDevice final : public Device {
public:
    void attach(ows_world_desc &, double (*)(void *)) override {}

    [[nodiscard]] double now_s() const override { return std::chrono::duration<double>(Clock::now() - start_).count(); }

    void run_until(ows_world *, double time_s) override {
        std::this_thread::sleep_for(std::chrono::duration<double>(time_s - now_s()));
    }

    void spend(double seconds) override {
        if (seconds > 0) std::this_thread::sleep_for(std::chrono::duration<double>(seconds));
    }

    [[nodiscard]] bool is_short_of_bandwidth(const ows_stats &stats) const override {
        return seems_short_of_bandwidth(stats);
    }

    void after(double delay_s, std::function<void()> work) override {
        spend(delay_s);
        work();
    }

    [[nodiscard]] bool is_saturated() const override { return false; }

    std::vector<DeviceRead> take_reads() override { return {}; }

    void drain() noexcept override {}

private:
    using Clock = std::chrono::steady_clock;
    Clock::time_point start_ = Clock::now();
};

// Reads the real bytes, and hands them over at the model's time. Everything runs on the caller's thread.
class SimulatedDevice final : public Device {
public:
    explicit SimulatedDevice(const DeviceModel &model) : model_(model), slots_free_s_(model.depth, 0.0) {
        reader_.user = this;
        reader_.open = [](void *user, const char *path, uint64_t *file, uint64_t *size) {
            return static_cast<SimulatedDevice *>(user)->open(path, *file, *size);
        };
        reader_.read = [](void *user, const ows_request *request) {
            static_cast<SimulatedDevice *>(user)->accept(*request);
        };
        reader_.close = [](void *user, uint64_t file) { static_cast<SimulatedDevice *>(user)->files_.erase(file); };
        http_.user = this;
        http_.pace = reader_.read;
    }

    void attach(ows_world_desc &desc, double (*clock)(void *)) override {
        desc.file_reader = &reader_;
        desc.http = &http_;
        desc.workers = OWS_NONE;
        desc.clock = clock;
        if (model_.depth > library_max_requests) desc.max_requests = std::max(desc.max_requests, model_.depth);
    }

    [[nodiscard]] double now_s() const override { return now_s_; }

    // The world learns the device from when reads finish, and starts others then, so time stops at each.
    void run_until(ows_world *world, double time_s) override {
        check(ows_world_run_jobs(world, 0, nullptr, nullptr));
        while (next_end_s() <= time_s) {
            now_s_ = std::max(now_s_, next_end_s());
            end_next();
            check(ows_world_run_jobs(world, 0, nullptr, nullptr));
        }
        now_s_ = std::max(now_s_, time_s);
    }

    void spend(double seconds) override { now_s_ += seconds; }

    void after(double delay_s, std::function<void()> work) override {
        if (draining_ || delay_s <= 0) return work();
        timers_.emplace(now_s_ + delay_s, std::move(work));
    }

    [[nodiscard]] bool is_saturated() const override { return busy_share() > saturated_share; }

    [[nodiscard]] bool is_short_of_bandwidth(const ows_stats &) const override { return short_of_bandwidth_; }

    std::vector<DeviceRead> take_reads() override { return std::exchange(reads_, {}); }

    void drain() noexcept override {
        draining_ = true;
        while (!pending_.empty() || !timers_.empty()) end_next();
    }

private:
    struct PendingRead {
        ows_request request;
        double done_s;
    };

    ows_status open(const char *path, uint64_t &file, uint64_t &size) {
        std::error_code error;
        const auto status = std::filesystem::status(to_path(path), error);
        if (status.type() == std::filesystem::file_type::not_found || is_directory(status)) return OWS_ERROR_ABSENT;
        try {
            file = ++opened_;
            size = files_.try_emplace(file, path).first->second.size();
            return OWS_OK;
        } catch (const Failure &) {
            return OWS_ERROR_UNAVAILABLE;
        }
    }

    // Every read waits equally long, so reads leave their slots, and the pipe, in the order that they came.
    void accept(const ows_request &request) {
        if (draining_ || (request.flags & OWS_REQUEST_BLOCKING) != 0) return complete(request);
        const double start_s = std::max(now_s_, slots_free_s_.front());
        const double done_s = std::max(start_s + model_.latency_s, slots_free_s_.back()) +
                              static_cast<double>(request.size) / model_.bytes_per_s;
        slots_free_s_.pop_front();
        slots_free_s_.push_back(done_s);
        pending_.push_back({request, done_s});
        pending_bytes_ += request.size;
        busy_share_ = busy_share() + (done_s - start_s) / model_.depth / busy_memory_s;
        busy_at_s_ = now_s_;
        short_of_bandwidth_ = 2 * static_cast<double>(pending_bytes_) / model_.bytes_per_s > done_s - now_s_;
        reads_.push_back({now_s_, start_s, done_s, request.size, next_slot_});
        next_slot_ = (next_slot_ + 1) % model_.depth;
    }

    // It fades, so that it is the share of the slots' time that has been taken of late.
    [[nodiscard]] double busy_share() const { return busy_share_ * std::exp((busy_at_s_ - now_s_) / busy_memory_s); }

    [[nodiscard]] double next_end_s() const {
        return std::min(pending_.empty() ? INFINITY : pending_.front().done_s,
                        timers_.empty() ? INFINITY : timers_.begin()->first);
    }

    void end_next() noexcept {
        if (!timers_.empty() && timers_.begin()->first == next_end_s())
            return timers_.extract(timers_.begin()).mapped()();
        const ows_request request = pending_.front().request;
        pending_.pop_front();
        pending_bytes_ -= request.size;
        complete(request);
    }

    void complete(const ows_request &request) noexcept {
        ows_status status = OWS_OK;
        size_t size = 0;
        try {
            // The library fetches a URL's bytes itself, once it is told that the time has come.
            if (request.file != 0)
                size = files_.at(request.file)
                           .read_some(request.offset, request.buffer, static_cast<size_t>(request.size));
        } catch (const std::exception &) {
            status = OWS_ERROR_UNAVAILABLE;
        }
        ows_request_complete(request.world, request.id, status, request.buffer, size, nullptr);
    }

    DeviceModel model_;
    ows_file_reader reader_ = sized<ows_file_reader>();
    ows_http_desc http_ = sized<ows_http_desc>();
    std::map<uint64_t, InputFile> files_;
    uint64_t opened_ = 0;
    std::deque<double> slots_free_s_;
    std::deque<PendingRead> pending_;
    std::multimap<double, std::function<void()>> timers_;
    double busy_share_ = 0, busy_at_s_ = 0;
    uint64_t pending_bytes_ = 0;
    bool short_of_bandwidth_ = false;
    std::vector<DeviceRead> reads_;
    uint32_t next_slot_ = 0;
    double now_s_ = 0;
    bool draining_ = false;
};

void apply_device_setting(DeviceModel &model, std::string_view setting) {
    for (const auto &[name, preset] : device_presets)
        if (setting == name) {
            model = preset;
            return;
        }
    const size_t equals = setting.find('=');
    const std::string_view name = trim(setting.substr(0, equals));
    if (equals == std::string_view::npos || !is_one_of(name, {"latency", "bandwidth", "depth"}))
        refuse("--device: {} is not known. Give nvme, sata, hdd, sdcard, broadband, real, or a model such as "
               "latency=250ms,bandwidth=960KiB,depth=64.",
               excerpt(setting));
    std::string_view value = trim(setting.substr(equals + 1));
    if (name == "latency") {
        model.latency_s = parse_seconds("--device latency", value);
    } else if (name == "depth") {
        model.depth = static_cast<uint32_t>(parse_integer("--device depth", value, 1, 4096));
    } else {
        if (value.ends_with("/s")) value.remove_suffix(2);
        model.bytes_per_s = static_cast<double>(parse_bytes("--device bandwidth", value));
    }
}

} // namespace

std::optional<DeviceModel> parse_device(std::string_view text) {
    const std::string settings = lower(trim(text));
    if (settings == "real") return std::nullopt;
    DeviceModel model = device_presets[0].second;
    for (const std::string_view setting : split(settings, ',')) apply_device_setting(model, trim(setting));
    return model;
}

bool seems_short_of_bandwidth(const ows_stats &stats) {
    if (stats.bytes_per_s == 0 || stats.reads == 0) return false;
    const double waiting_bytes = static_cast<double>(stats.read_bytes) / static_cast<double>(stats.reads) *
                                 static_cast<double>(stats.pending_jobs);
    return waiting_bytes / stats.bytes_per_s > stats.latency_s;
}

std::unique_ptr<Device> make_device(const std::optional<DeviceModel> &model) {
    if (model) return std::make_unique<SimulatedDevice>(*model);
    return std::make_unique<RealDevice>();
}

} // namespace ows::tools
