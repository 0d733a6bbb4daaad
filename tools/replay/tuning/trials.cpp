#include "replay/tuning/trials.hpp"

#include <cmath>

namespace ows::tools {
namespace {

constexpr uint64_t ample_bytes = uint64_t{64} << 30;
constexpr uint32_t ample_depth = 1024;
constexpr double ample_factor = 1000;

// Nothing if the game has no such limit, or if damage is the cause.
std::optional<ReplayOptions> without(Cause cause, ReplayOptions options, const Script &script, const Replayed &given) {
    const auto any_layer = [&](auto has) { return std::ranges::any_of(script.layers, has); };
    DeviceModel device = options.device.value_or(DeviceModel{});
    bool is_limit = true;
    switch (cause) {
    case cause_latency: device.latency_s /= ample_factor; break;
    case cause_bandwidth: device.bytes_per_s *= ample_factor; break;
    case cause_saturation: is_limit = std::exchange(device.depth, ample_depth) < ample_depth; break;
    case cause_budget:
        is_limit = given.result.stats.peak_bytes > given.result.stats.budget_bytes / 2 ||
                   given.result.shortfall_bytes > 0 || script.world.desc.total_limit_bytes > 0 ||
                   std::ranges::any_of(given.pools, &Replayed::Pool::budget_bytes);
        options.budget_bytes = std::max(ample_bytes, given.result.stats.budget_bytes);
        options.lifts_total_limit = true;
        for (const Replayed::Pool &pool : given.pools) options.pool_bytes[pool.name] = ample_bytes;
        break;
    case cause_callbacks:
        is_limit = options.callback_cost_s ? *options.callback_cost_s > 0 : script.habits.spends_on_callbacks();
        options.callback_cost_s = 0;
        break;
    case cause_uploads:
        is_limit = script.world.asset_uploads || any_layer(&LayerSetup::uploads);
        options.upload_speed = INFINITY;
        break;
    case cause_generation:
        is_limit = script.is_endless();
        options.generator_speed = INFINITY;
        break;
    default: is_limit = false;
    }
    options.device = device;
    return is_limit ? std::optional(options) : std::nullopt;
}

class Trials {
public:
    Trials(Replayer &replayer, const ReplayOptions &options, const Replayed &given, Feedback &feedback)
        : replayer_(replayer), options_(options), given_(given), feedback_(feedback, "Trying cause") {}

    // How many cells the frame lacks without that limit. Each limit is tried once, when it is first asked about.
    uint32_t missing_without(Cause cause, const LateFrame &frame) {
        if (!std::exchange(is_tried_[cause], true)) late_[cause] = replay_without(cause);
        if (!late_[cause]) return frame.missing;
        const auto found = std::ranges::lower_bound(*late_[cause], frame.number, {}, &LateFrame::number);
        return found != late_[cause]->end() && found->number == frame.number ? found->missing : 0;
    }

private:
    std::optional<std::vector<LateFrame>> replay_without(Cause cause) {
        std::optional<ReplayOptions> options = without(cause, options_, replayer_.play().script, given_);
        if (!options) return std::nullopt;
        options->last_frame = given_.late.back().number;
        return replayer_.replay(*options, feedback_.next()).late;
    }

    Replayer &replayer_;
    const ReplayOptions &options_;
    const Replayed &given_;
    NumberedFeedback feedback_;
    std::array<bool, cause_count> is_tried_{};
    std::array<std::optional<std::vector<LateFrame>>, cause_count> late_;
};

} // namespace

bool can_be_tried(const ReplayOptions &options) { return options.device && options.save.empty(); }

std::vector<LateFrame> try_causes(Replayer &replayer, const ReplayOptions &options, const Replayed &given,
                                  Feedback &feedback) {
    // Where several would do, the game's own limits come before the device's, and its latency, which helps in every
    // queue, comes last.
    constexpr std::array others{cause_budget,    cause_callbacks, cause_uploads,   cause_generation,
                                cause_bandwidth, cause_latency,   cause_saturation};
    Trials trials(replayer, options, given, feedback);
    std::vector<LateFrame> tried = given.late;
    for (LateFrame &frame : tried) {
        if (frame.cause == cause_damage) continue;
        uint32_t least = std::min(frame.missing, trials.missing_without(frame.cause, frame));
        for (auto other = others.begin(); least > 0 && other != others.end(); ++other) {
            const uint32_t missing = trials.missing_without(*other, frame);
            if (missing >= least) continue;
            least = missing;
            frame.cause = *other;
        }
    }
    return tried;
}

} // namespace ows::tools
