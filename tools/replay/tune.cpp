#include "replay/tune.hpp"

#include "common/text.hpp"

#include <cmath>

namespace ows::tools {
namespace {

constexpr double tune_closeness = 1.02;
constexpr double tune_fastest_factor = 1024;
constexpr double tune_most_budget_bytes = 64.0 * (1 << 30);
constexpr double tune_fewest_frames = 10;

class Tuner final : public Feedback {
public:
    Tuner(const LatenessJudge &judge, const PlacedTracks &placed, const ReplayOptions &options, Feedback &feedback)
        : judge_(judge), placed_(placed), options_(options), feedback_(feedback) {}

    Tuning run() {
        tuning_.given = play(options_);
        tuning_.worst = tuning_.given.worst;
        tuning_.worst_speed = options_.speed;
        if (!tuning_.given.first_failure.empty() || (tuning_.given.stats.loads == 0 && tuning_.given.late_frames == 0))
            return tuning_;
        find_budget();
        find_speed();
        return tuning_;
    }

    void warn(const std::string &message) override { feedback_.warn(message); }
    void progress(std::string_view, uint64_t done, uint64_t total) override { feedback_.progress(stage_, done, total); }

private:
    ReplayResult play(const ReplayOptions &options) {
        stage_ = fmt::format("Replay {}", ++tuning_.replays);
        return replay(judge_, placed_, options, {}, *this);
    }

    bool is_on_time(ReplayOptions options) {
        options.until_late = true;
        return play(options).late_frames == 0;
    }

    bool budget_serves(double bytes) {
        ReplayOptions options = options_;
        options.budget_bytes = static_cast<uint64_t>(bytes);
        return is_on_time(options);
    }

    // The same part of the path, whatever the speed.
    [[nodiscard]] ReplayOptions at_speed(double speed) const {
        ReplayOptions options = options_;
        options.speed = speed;
        if (options.duration_s) *options.duration_s *= options_.speed / speed;
        return options;
    }

    // Narrows the gap between a value that serves and one that does not. `round` gives those that may be tried.
    template <class Round, class Serves>
    static void bisect(double &good, double &bad, Round round, Serves serves) {
        while (std::max(good / bad, bad / good) > tune_closeness) {
            const double middle = round(std::sqrt(good * bad));
            if (middle <= std::min(good, bad) || middle >= std::max(good, bad)) return;
            (serves(middle) ? good : bad) = middle;
        }
    }

    void find_budget() {
        const ows_stats &stats = tuning_.given.stats;
        auto good = static_cast<double>(stats.budget_bytes);
        double bad = 1;
        if (tuning_.given.late_frames > 0) {
            if (good >= tune_most_budget_bytes || !budget_serves(tune_most_budget_bytes)) return;
            bad = std::exchange(good, tune_most_budget_bytes);
        }
        const auto whole = [](double bytes) {
            return bytes < 100 * 1024 ? std::ceil(bytes) : std::ceil(bytes / 1024) * 1024;
        };
        bisect(good, bad, whole, [&](double bytes) { return budget_serves(bytes); });
        tuning_.min_budget_bytes = static_cast<uint64_t>(good);
    }

    void find_speed() {
        const auto serves = [&](double speed) { return is_on_time(at_speed(speed)); };
        double good = options_.speed;
        double bad = options_.speed;
        if (tuning_.given.late_frames > 0) {
            for (good /= 2; !serves(good); good /= 2) {
                if (good <= options_.speed * tune_slowest_share) return;
                bad = good;
            }
        } else {
            // A path that is over in a few frames shows nothing.
            const double factor =
                std::min(tune_fastest_factor, static_cast<double>(tuning_.given.frames) / tune_fewest_frames);
            for (bad *= 2; bad <= options_.speed * factor && serves(bad); bad *= 2) good = bad;
            tuning_.speed_unbounded = bad > options_.speed * factor;
        }
        const auto three_digits = [](double speed) { return to_number(fmt::format("{:.3g}", speed)).value_or(speed); };
        if (!tuning_.speed_unbounded) bisect(good, bad, three_digits, serves);
        tuning_.max_speed = good;
        if (tuning_.speed_unbounded || tuning_.given.late_frames > 0) return;
        tuning_.worst = play(at_speed(bad)).worst;
        tuning_.worst_speed = bad;
    }

    const LatenessJudge &judge_;
    const PlacedTracks &placed_;
    const ReplayOptions &options_;
    Feedback &feedback_;
    std::string stage_;
    Tuning tuning_;
};

} // namespace

Tuning tune(const LatenessJudge &judge, const PlacedTracks &placed, const ReplayOptions &options, Feedback &feedback) {
    return Tuner(judge, placed, options, feedback).run();
}

} // namespace ows::tools
