#include "replay/replay.hpp"

#include "replay/churn.hpp"
#include "replay/stage.hpp"

#include <chrono>
#include <cmath>
#include <map>

namespace ows::tools {
namespace {

constexpr double max_replay_frames = 1e8;
constexpr size_t max_worst_places = 10;
constexpr size_t max_missing_listed = 4096;

// Durations to three digits, so that a long replay takes no more memory than a short one.
class DurationHistogram {
public:
    void add(std::chrono::nanoseconds duration) {
        int64_t unit = 1;
        while (duration.count() / unit >= 1000) unit *= 10;
        ++counts_[duration.count() / unit * unit];
        ++total_;
    }

    [[nodiscard]] double quantile_us(double share) const {
        double seen = 0;
        for (const auto &[ns, count] : counts_) {
            seen += static_cast<double>(count);
            if (seen >= share * static_cast<double>(total_)) return static_cast<double>(ns) / 1000;
        }
        return 0;
    }

private:
    std::map<int64_t, uint64_t> counts_;
    uint64_t total_ = 0;
};

template <class Count>
Cause commonest(const std::array<Count, cause_count> &counts) {
    return static_cast<Cause>(std::max_element(counts.begin(), counts.end()) - counts.begin());
}

// Adds up the frames.
class Tally {
public:
    explicit Tally(ReplayResult &result) : result_(result) {}

    void add(const ReplayFrame &frame) {
        ++result_.frames;
        const auto outside = [&](const ReplayObserver &one) { return one.present && !is_inside(frame.world, one.at); };
        if (std::any_of(frame.observers.begin(), frame.observers.end(), outside)) ++result_.outside_frames;
        if (!frame.late()) return end_stretch();
        ++result_.late_frames;
        ++result_.late_by_cause[frame.cause];
        result_.shortfall_bytes = std::max(result_.shortfall_bytes, frame.stats.shortfall_bytes);
        ++stretch_.frames_by_cause[frame.cause];
        if (stretch_.frames++ > 0) return;
        stretch_.first_frame = frame.number;
        stretch_.place =
            std::find_if(frame.observers.begin(), frame.observers.end(), std::mem_fn(&ReplayObserver::late))->at;
    }

    void end_stretch() {
        if (stretch_.frames == 0) return;
        std::vector<LateStretch> &worst = result_.worst;
        const auto shorter = [&](const LateStretch &other) { return other.frames < stretch_.frames; };
        worst.insert(std::find_if(worst.begin(), worst.end(), shorter), stretch_);
        if (worst.size() > max_worst_places) worst.pop_back();
        stretch_ = {};
    }

private:
    ReplayResult &result_;
    LateStretch stretch_;
};

// Also marks the observers that are late.
std::vector<ows_key> find_missing(Stage &stage, const LatenessJudge &judge, const ReplayOptions &options) {
    const World &world = stage.world();
    // A cell that its last entity has left has no load to come.
    const auto is_emptied = [&](const ows_key &key) {
        if (!world.holds_entities(key.layer)) return false;
        const uint32_t state = world.state_of(key);
        return state == OWS_CHUNK_ABSENT || state == OWS_CHUNK_RESIDENT;
    };
    std::vector<ows_key> missing;
    for (size_t i = 0; i < stage.observers().size(); ++i) {
        ReplayObserver &observer = stage.observers()[i];
        std::vector<ows_key> own;
        // An observer that is not ready may only be waiting to learn that a cell is empty.
        if (stage.may_be_late(i))
            judge.find_missing(observer.at, options.required_radius, options.shape, max_missing_listed, own);
        std::erase_if(own, is_emptied);
        observer.late = !own.empty();
        if (missing.size() < max_missing_listed) missing.insert(missing.end(), own.begin(), own.end());
    }
    return missing;
}

// What most of the missing chunks wait for, judged from a few.
Cause diagnose(Stage &stage, std::span<const ows_key> missing, const ows_stats &stats) {
    constexpr size_t samples = 8;
    // What is delivered may also leave no room to read ahead.
    const bool is_full = stats.shortfall_bytes > 0 || stats.resident_bytes > stats.budget_bytes / 20 * 19;
    const Cause of_reads = is_full                                       ? cause_budget
                           : stage.device().is_short_of_bandwidth(stats) ? cause_bandwidth
                                                                         : cause_latency;
    std::array<size_t, cause_count> votes{};
    for (size_t i = 0; i < missing.size(); i += missing.size() / samples + 1) {
        switch (stage.world().state_of(missing[i])) {
        case OWS_CHUNK_NO_ROOM: ++votes[cause_budget]; break;
        case OWS_CHUNK_UNDELIVERED:
        case OWS_CHUNK_CACHED: ++votes[cause_callbacks]; break;
        case OWS_CHUNK_RETRYING:
        case OWS_CHUNK_CORRUPT: ++votes[cause_damage]; break;
        default: ++votes[of_reads]; break;
        }
    }
    return commonest(votes);
}

} // namespace

Cause LateStretch::cause() const { return commonest(frames_by_cause); }

uint64_t count_frames(const PlacedTracks &placed, const ReplayOptions &options) {
    const double played_s = std::min(placed.duration_s / options.speed, options.duration_s.value_or(1e300));
    const double last = std::floor(played_s * options.fps + 1e-6);
    if (last >= max_replay_frames)
        refuse("The replay would have {:.3g} frames, and the limit is 100 million. Shorten it with --speed or "
               "--duration, or check the path's --time-unit.",
               last);
    return static_cast<uint64_t>(last) + 1;
}

ReplayResult replay(LatenessJudge judge, const PlacedTracks &placed, const ReplayOptions &options,
                    std::span<ReplayListener *const> listeners, Feedback &feedback) {
    const uint64_t frames = count_frames(placed, options);
    ReplayResult result;
    Stage stage(placed, options, result);
    Device &device = stage.device();
    stage.load_first_window(feedback);
    result.first_window_s = device.now_s();
    stage.finish_reading_ahead();

    Tally tally(result);
    DurationHistogram updates;
    Churn churn(options.churn);
    double next_churn_s = 1;
    double start_s = device.now_s();
    for (uint64_t number = 0; number < frames && !(options.until_late && result.late_frames > 0); ++number) {
        feedback.progress("Replaying", number, frames);
        const double played_s = static_cast<double>(number) / options.fps;
        // After a stall, frames go on at their pace: a rush to catch up would make them late.
        if (device.now_s() > start_s + played_s + 1 / options.fps) start_s = device.now_s() - played_s;
        device.run_until(stage.world().get(), start_s + played_s);
        stage.move_to(played_s * options.speed);
        if (options.route) stage.give_routes(start_s);
        for (; options.churn > 0 && next_churn_s <= played_s; next_churn_s += 1)
            result.entity_moves += churn.stir(stage.world());

        const double time_s = device.now_s();
        const std::chrono::nanoseconds taken = stage.update();
        updates.add(taken);
        const double update_s = std::max(device.now_s() - time_s, std::chrono::duration<double>(taken).count());
        for (const ows_event &event : stage.events()) judge.note(event);
        result.stats = stage.world().stats();
        const std::vector<ows_key> missing = find_missing(stage, judge, options);
        const std::vector<DeviceRead> reads = device.take_reads();
        const ReplayFrame frame{
            number,         time_s, update_s,     stage.observers(), missing, diagnose(stage, missing, result.stats),
            stage.events(), reads,  result.stats, stage.world(),     judge};
        tally.add(frame);
        for (ReplayListener *listener : listeners) listener->on_frame(frame);
        stage.events().clear();
    }
    tally.end_stretch();
    if (!options.save.empty()) stage.flush();
    result.stats.commits = stage.world().stats().commits;
    result.update_p50_us = updates.quantile_us(0.5);
    result.update_p99_us = updates.quantile_us(0.99);
    result.update_max_us = updates.quantile_us(1);
    for (ReplayListener *listener : listeners) listener->on_end(result);
    return result;
}

} // namespace ows::tools
