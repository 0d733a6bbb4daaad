#include "replay/replay.hpp"

#include "common/text.hpp"
#include "replay/judge.hpp"

#include <chrono>
#include <cmath>
#include <limits>
#include <map>

namespace ows::tools {
namespace {

constexpr double max_replay_frames = 1e8;
constexpr double max_first_window_s = 3600;
constexpr double real_loading_step_s = 200e-6;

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

uint64_t count_frames(const PlacedTracks &placed, const ReplayOptions &options) {
    const double played_s = std::min(placed.duration_s / options.speed, options.duration_s.value_or(1e300));
    const double last = std::floor(played_s * options.fps + 1e-6);
    if (last >= max_replay_frames)
        refuse("The replay would have {:.3g} frames, and the limit is 100 million. Shorten it with --speed or "
               "--duration, or check the path's --time-unit.",
               last);
    return static_cast<uint64_t>(last) + 1;
}

// A world that streams from a device, with its observers and the events of its current frame.
class Stage {
public:
    explicit Stage(const ReplayOptions &options)
        : options_(options), device_(make_device(options.device)), world_(options.files, world_desc()) {}
    ~Stage() { device_->drain(); }
    Stage(const Stage &) = delete;
    Stage &operator=(const Stage &) = delete;

    [[nodiscard]] const World &world() const { return world_; }
    [[nodiscard]] std::vector<ows_event> &events() { return events_; }
    [[nodiscard]] const std::string &first_failure() const { return first_failure_; }
    [[nodiscard]] double now_s() const { return device_->now_s(); }

    // Adds the observers and loads their whole windows, as behind a loading screen.
    void load_first_window(std::span<const Sample> starts, Feedback &feedback) {
        ows_error error{};
        for (const Sample &start : starts) {
            const ows_observer_desc desc = observer_desc(start, options_.radius);
            check(ows_observer_add(world_.get(), &desc, &observers_.emplace_back(), &error), error);
        }
        update_while_pending(feedback);
        if (options_.required_radius == options_.radius) return;
        for (size_t i = 0; i < starts.size(); ++i) {
            const ows_observer_desc desc = observer_desc(starts[i], options_.required_radius);
            check(ows_observer_set(world_.get(), observers_[i], &desc, &error), error);
        }
        update_while_pending(feedback);
    }

    void run_until(double time_s) { device_->run_until(world_.get(), time_s); }

    void move(size_t observer, const Sample &to) {
        const auto [x, y, z] = to.position;
        check(to.teleport ? ows_observer_teleport(world_.get(), observers_[observer], to.space, x, y, z, &error_)
                          : ows_observer_move(world_.get(), observers_[observer], x, y, z, &error_),
              error_);
    }

    std::chrono::nanoseconds update() {
        const double time_s = now_s();
        const auto start = std::chrono::steady_clock::now();
        const ows_status status = ows_world_update(world_.get(), time_s, &error_);
        const auto taken = std::chrono::steady_clock::now() - start;
        check(status, error_);
        return taken;
    }

    [[nodiscard]] ows_observer_info observer_info(size_t observer) const {
        auto info = sized<ows_observer_info>();
        check(ows_observer_get_info(world_.get(), observers_[observer], &info));
        return info;
    }

private:
    ows_world_desc world_desc() {
        auto desc = sized<ows_world_desc>();
        desc.budget_bytes = options_.budget_bytes;
        desc.user = this;
        desc.on_event = [](void *user, ows_world *, const ows_event *event) {
            auto &stage = *static_cast<Stage *>(user);
            stage.events_.push_back(*event);
            if (event->kind == OWS_EVENT_FAIL && stage.first_failure_.empty()) stage.first_failure_ = event->text;
        };
        device_->attach(desc, [](void *user) { return static_cast<Stage *>(user)->now_s(); });
        return desc;
    }

    [[nodiscard]] ows_observer_desc observer_desc(const Sample &at, double required_radius) const {
        auto desc = sized<ows_observer_desc>();
        desc.space = at.space;
        std::copy(at.position.begin(), at.position.end(), desc.position);
        desc.radius = options_.radius;
        // To the library, a required radius of 0 means the whole window.
        if (required_radius < options_.radius)
            desc.required_radius = std::max(required_radius, std::numeric_limits<double>::min());
        desc.shape = options_.shape;
        return desc;
    }

    void update_while_pending(Feedback &feedback) {
        const double step_s = options_.device ? 1 / options_.fps : real_loading_step_s;
        for (;;) {
            update();
            size_t settled = 0;
            while (settled < observers_.size() && observer_info(settled).readiness != OWS_READINESS_PENDING) ++settled;
            if (settled == observers_.size()) return;
            feedback.progress("Loading the first window", events_.size(), 0);
            if (now_s() > max_first_window_s)
                throw Failure(exit_failed, "The first window has not loaded after an hour. " +
                                               (first_failure_.empty() ? "Try a smaller --radius or a faster --device."
                                                                       : first_failure_));
            run_until(now_s() + step_s);
        }
    }

    const ReplayOptions &options_;
    std::vector<ows_event> events_;
    std::string first_failure_;
    std::vector<ows_observer> observers_;
    ows_error error_{};
    std::unique_ptr<Device> device_;
    World world_; // Last, because closing it calls back into the rest.
};

// Adds up the frames.
class Tally final : public ReplayListener {
public:
    Tally(const World &streamed, ReplayResult &result) : world_(streamed), result_(result) {}

    void on_frame(const ReplayFrame &frame) override {
        ++result_.frames;
        const auto inside = [&](const Sample &observer) { return is_inside(world_, observer); };
        if (!std::all_of(frame.observers.begin(), frame.observers.end(), inside)) ++result_.outside_frames;
        late_run_ = frame.late ? late_run_ + 1 : 0;
        if (!frame.late) return;
        ++result_.late_frames;
        result_.shortfall_bytes = std::max(result_.shortfall_bytes, world_.stats().shortfall_bytes);
        if (late_run_ <= result_.longest_late_frames) return;
        result_.longest_late_frames = late_run_;
        result_.longest_late_start = frame.number + 1 - late_run_;
    }

private:
    const World &world_;
    ReplayResult &result_;
    uint64_t late_run_ = 0;
};

bool is_late(const Stage &stage, const LatenessJudge &judge, std::span<const Sample> observers,
             const ReplayOptions &options) {
    // An observer that is not ready may only be waiting to learn that a cell is empty.
    for (size_t i = 0; i < observers.size(); ++i)
        if (stage.observer_info(i).readiness != OWS_READINESS_READY &&
            judge.misses_chunk(observers[i], options.required_radius, options.shape))
            return true;
    return false;
}

} // namespace

ReplayResult replay(const World &catalogue, const PlacedTracks &placed, const ReplayOptions &options,
                    std::span<ReplayListener *const> listeners, Feedback &feedback) {
    const uint64_t frames = count_frames(placed, options);
    LatenessJudge judge(catalogue, feedback);
    std::vector<TrackCursor> cursors(placed.tracks.begin(), placed.tracks.end());
    std::vector<Sample> observers;
    observers.reserve(cursors.size());
    for (TrackCursor &cursor : cursors) observers.push_back(cursor.at(0));

    ReplayResult result;
    Stage stage(options);
    stage.load_first_window(observers, feedback);
    result.first_window_s = stage.now_s();

    Tally tally(stage.world(), result);
    DurationHistogram updates;
    double start_s = result.first_window_s;
    for (uint64_t number = 0; number < frames; ++number) {
        feedback.progress("Replaying", number, frames);
        const double played_s = static_cast<double>(number) / options.fps;
        // After a stall of the real machine, frames go on at their pace: a rush to catch up would make them late.
        if (stage.now_s() > start_s + played_s + 1 / options.fps) start_s = stage.now_s() - played_s;
        stage.run_until(start_s + played_s);
        for (size_t i = 0; i < cursors.size(); ++i) {
            observers[i] = cursors[i].at(played_s * options.speed);
            stage.move(i, observers[i]);
        }
        updates.add(stage.update());

        for (const ows_event &event : stage.events()) judge.note(event);
        const ReplayFrame frame{number, is_late(stage, judge, observers, options), observers, stage.events()};
        tally.on_frame(frame);
        for (ReplayListener *listener : listeners) listener->on_frame(frame);
        stage.events().clear();
    }
    result.stats = stage.world().stats();
    result.first_failure = stage.first_failure();
    result.update_p50_us = updates.quantile_us(0.5);
    result.update_p99_us = updates.quantile_us(0.99);
    result.update_max_us = updates.quantile_us(1);
    return result;
}

} // namespace ows::tools
