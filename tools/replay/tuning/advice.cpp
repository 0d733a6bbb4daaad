#include "replay/tuning/advice.hpp"

#include "common/stable_order.hpp"
#include "common/text.hpp"
#include "replay/tuning/trials.hpp"

#include <fmt/ranges.h>

#include <cmath>

namespace ows::tools {
namespace {

// A remedy is tried at this many strengths, each twice the one before, until no frame is late.
constexpr int most_strengths = 3;

using Words = std::vector<std::string>;

Words option(const char *name, double value) { return {name, fmt::format("{}", value)}; }

Words operator+(Words first, const Words &second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

struct Remedy {
    std::string text;
    // Changes the options, at a strength of 1, 2, 4..., and returns them as they are typed.
    std::function<Words(ReplayOptions &, double strength)> apply;
    bool has_strengths = true;
};

uint64_t whole_kib(double bytes) { return static_cast<uint64_t>(std::ceil(bytes / 1024)) * 1024; }

// So that what is tried is exactly what is printed.
double rounded(double value) { return to_number(fmt::format("{:.4g}", value)).value_or(value); }

Words device_option(const DeviceModel &device) {
    return {"--device", fmt::format("latency={}s,bandwidth={},depth={}", device.latency_s,
                                    size_option(static_cast<uint64_t>(device.bytes_per_s)), device.depth)};
}

class Remedies {
public:
    Remedies(Replayer &replayer, const ReplayOptions &options, const Replayed &given)
        : replayer_(replayer), script_(replayer.play().script), options_(options), given_(given) {}

    std::vector<Remedy> list() {
        const bool falls_short = given_.result.shortfall_bytes > 0;
        if (falls_short || matters(cause_budget)) for_memory();
        if (falls_short) return all_;
        if (matters(cause_callbacks)) for_callbacks();
        if (matters(cause_uploads))
            faster("Chunks are delivered, but wait for their uploads: upload more in each frame.", "--upload-speed",
                   &ReplayOptions::upload_speed);
        if (matters(cause_generation))
            faster("Chunks wait for a generator or a source: make that faster, or give it more workers.",
                   "--generator-speed", &ReplayOptions::generator_speed);
        if (matters(cause_bandwidth)) for_device("The device cannot carry the bytes in time", "smaller chunks");
        if (matters(cause_saturation))
            for_device("The device is busy all the time, with more reads than it can serve",
                       "larger cells, which take fewer reads,");
        if (matters(cause_latency) || matters(cause_callbacks) || matters(cause_uploads) || matters(cause_generation))
            for_earlier_loads();
        return all_;
    }

private:
    [[nodiscard]] bool matters(Cause cause) const {
        return given_.result.late_by_cause[cause] * 5 >= given_.result.late_frames;
    }

    void for_memory() {
        const ows_stats &stats = given_.result.stats;
        const auto is_full = [](uint64_t peak, uint64_t budget) { return budget > 0 && peak >= budget / 2; };
        const uint64_t shortfall = given_.result.shortfall_bytes;
        std::vector<Replayed::Pool> pools = given_.pools;
        std::erase_if(pools, [&](const Replayed::Pool &pool) { return pool.budget_bytes == 0; });
        for (const Replayed::Pool &pool : pools) {
            if (!is_full(pool.peak_bytes + shortfall, pool.budget_bytes)) continue;
            all_.push_back(
                {fmt::format("The pool {} is full.", excerpt(pool.name)), [=](ReplayOptions &options, double strength) {
                     const uint64_t bytes = options.pool_bytes[pool.name] =
                         whole_kib(1.5 * strength * static_cast<double>(pool.budget_bytes + shortfall));
                     return Words{"--pool", pool.name + "=" + size_option(bytes)};
                 }});
        }
        if (!pools.empty() && !is_full(stats.peak_bytes + shortfall, stats.budget_bytes)) return;
        const uint64_t needed = stats.budget_bytes + shortfall;
        all_.push_back({shortfall > 0 ? fmt::format("The required chunks need about {}, which is over the budget.",
                                                    bytes_text(needed))
                                      : "The budget is full, which leaves no room to read ahead.",
                        [=](ReplayOptions &options, double strength) {
                            options.budget_bytes = whole_kib(1.5 * strength * static_cast<double>(needed));
                            return Words{"--budget", size_option(*options.budget_bytes)};
                        }});
    }

    void for_callbacks() {
        all_.push_back(
            {"Chunks are in memory, but their callbacks do not fit in the frame: move that work to the prepare hook.",
             [](ReplayOptions &options, double) {
                 options.callback_cost_s = 0;
                 return option("--callback-cost", 0);
             },
             false});
    }

    void faster(const char *text, const char *name, double ReplayOptions::*speed) {
        all_.push_back({text, [=](ReplayOptions &options, double strength) {
                            return option(name, options.*speed *= 2 * strength);
                        }});
    }

    void for_device(const std::string &trouble, const std::string &cure) {
        all_.push_back({trouble + ": move more slowly.",
                        [](ReplayOptions &options, double strength) {
                            const Words slower = option("--speed", options.speed /= 2 * strength);
                            return options.duration_s
                                       ? slower + option("--duration", *options.duration_s *= 2 * strength)
                                       : slower;
                        },
                        false});
        if (!options_.device) return;
        all_.push_back({fmt::format("{}: {} would help as a faster device does.", trouble, cure),
                        [is_of_bytes = cure.starts_with("smaller")](ReplayOptions &options, double strength) {
                            DeviceModel &device = options.device.emplace(options.device.value_or(DeviceModel{}));
                            if (is_of_bytes) device.bytes_per_s = std::ceil(device.bytes_per_s * 2 * strength);
                            if (!is_of_bytes) device.latency_s /= 2 * strength;
                            return device_option(device);
                        }});
    }

    void for_earlier_loads() {
        const bool reads_ahead = options_.prefetch.value_or(script_.world.desc.lookahead_s >= 0);
        if (!reads_ahead) {
            all_.push_back({"Prediction is off.",
                            [](ReplayOptions &options, double) {
                                options.prefetch = true;
                                return Words{"--prefetch"};
                            },
                            false});
        }
        const char *reason =
            !matters(cause_latency) || !reads_ahead ? "Load before it is due: keep a margin round the required part."
            : options_.route ? "Reads began too late, as they do just after the start. Keep a margin loaded."
                             : "Prediction cannot foresee sudden starts and turns. Keep a margin loaded.";
        all_.push_back({reason, [this](ReplayOptions &options, double strength) { return widen(options, strength); }});
        if (!reads_ahead || options_.route || !matters(cause_latency)) return;
        const uint64_t teleports = replayer_.play().placed.teleports;
        all_.push_back({teleports == 0 ? "If the game knows the way ahead, give it as a route."
                                       : fmt::format("The path has {}. A portal or a route has the far side read "
                                                     "ahead; otherwise a game needs a loading screen there.",
                                                     counted(teleports, "teleport")),
                        [](ReplayOptions &options, double) {
                            options.route = true;
                            return Words{"--route"};
                        },
                        false});
    }

    Words widen(ReplayOptions &options, double strength) const {
        const auto [radius, required] = replayer_.radius_and_required(options_);
        const double cells = 2 * replayer_.scene(options_).finest_cell() * strength;
        if (!script_.has_one_window || options_.widening > 0)
            return option("--widen", options.widening = rounded(options_.widening + cells));
        options.required_radius = required;
        options.radius = rounded(required + std::max(2 * strength * (radius - required), cells));
        return option("--radius", *options.radius) + option("--required", required);
    }

    Replayer &replayer_;
    const Script &script_;
    const ReplayOptions &options_;
    const Replayed &given_;
    std::vector<Remedy> all_;
};

// The weakest strength that does as well as any. Nothing if none helps.
std::optional<Advice> try_remedy(const Remedy &remedy, Replayer &replayer, const ReplayOptions &given,
                                 uint64_t late_frames, NumberedFeedback &feedback) {
    std::optional<Advice> best;
    for (int doublings = 0; late_frames > 0 && doublings < (remedy.has_strengths ? most_strengths : 1); ++doublings) {
        ReplayOptions options = given;
        const Words typed = remedy.apply(options, 1 << doublings);
        try {
            const uint64_t late = replayer.replay(options, feedback.next()).result.late_frames;
            if (late >= late_frames && best) break;
            if (late < late_frames) best = {remedy.text, typed, late_frames = late};
        } catch (const Failure &) {
            // It has taken a window or the replay past a limit.
            break;
        }
    }
    return best;
}

} // namespace

std::string size_option(uint64_t bytes) {
    if (bytes % (1 << 20) == 0) return fmt::format("{}MiB", bytes >> 20);
    return bytes % 1024 == 0 ? fmt::format("{}KiB", bytes / 1024) : std::to_string(bytes);
}

std::string Advice::sentence() const {
    if (options.empty()) return text;
    if (!late_frames) return fmt::format("{} Try {}.", text, fmt::join(options, " "));
    return fmt::format("{} With {}: {}.", text, fmt::join(options, " "),
                       *late_frames == 0 ? "no late frame" : counted(*late_frames, "late frame"));
}

std::vector<Advice> advise(Replayer &replayer, const ReplayOptions &options, const Replayed &given, bool tries,
                           Feedback &feedback) {
    if (given.result.late_frames == 0) return {};
    if (given.result.stats.failures > 0)
        return {{"Some chunks cannot be read. \"owstream verify\" names them all.", {}, {}}};
    NumberedFeedback numbered(feedback, "Trying remedy");
    std::vector<Advice> advice;
    Remedies remedies(replayer, options, given);
    for (const Remedy &remedy : remedies.list()) {
        if (ReplayOptions changed = options; !tries) {
            advice.push_back({remedy.text, remedy.apply(changed, 1), {}});
        } else if (std::optional<Advice> tried =
                       try_remedy(remedy, replayer, options, given.result.late_frames, numbered)) {
            advice.push_back(std::move(*tried));
        }
    }
    order_stably(advice, &Advice::late_frames);
    if (advice.empty()) advice.push_back({"No single change that was tried makes fewer frames late.", {}, {}});
    return advice;
}

} // namespace ows::tools
