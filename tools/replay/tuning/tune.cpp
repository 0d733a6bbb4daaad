#include "replay/tuning/tune.hpp"

#include "common/text.hpp"
#include "replay/tuning/trials.hpp"

#include <cmath>

namespace ows::tools {
namespace {

constexpr double tune_closeness = 1.02;
constexpr double tune_fastest_factor = 1024;
constexpr double tune_most_budget_bytes = 64.0 * (1 << 30);
constexpr double tune_fewest_frames = 10;

class Tuner {
public:
    Tuner(Replayer &replayer, const ReplayOptions &options, Feedback &feedback)
        : replayer_(replayer), options_(options), feedback_(feedback, "Replay") {
        tuning_.given = replayer_.replay(options_, feedback_.next());
    }

    std::optional<uint64_t> find_budget() {
        return find_least(given().stats.budget_bytes,
                          [](ReplayOptions &options, uint64_t bytes) { options.budget_bytes = bytes; });
    }

    Tuning run() {
        tuning_.worst_speed = options_.speed;
        if (given().first_failure.empty() && (given().stats.loads > 0 || given().late_frames > 0)) {
            tuning_.min_budget_bytes =
                find_least(given().stats.budget_bytes,
                           [](ReplayOptions &options, uint64_t bytes) { options.budget_bytes = bytes; });
            for (const Replayed::Pool &pool : tuning_.given.pools) {
                if (pool.budget_bytes == 0) continue;
                tuning_.min_pool_bytes[pool.name] =
                    find_least(pool.budget_bytes,
                               [&](ReplayOptions &options, uint64_t bytes) { options.pool_bytes[pool.name] = bytes; });
            }
            find_speed();
        }
        if (given().late_frames > 0) tuning_.given = with_tried_causes(options_, std::move(tuning_.given));
        if (given().late_frames > 0) tuning_.worst = given().worst;
        tuning_.replays = feedback_.count();
        return tuning_;
    }

private:
    [[nodiscard]] const ReplayResult &given() const { return tuning_.given.result; }

    Replayed with_tried_causes(const ReplayOptions &options, Replayed guessed) {
        const std::vector<LateFrame> causes = try_causes(replayer_, options, guessed, feedback_);
        return causes == guessed.late ? std::move(guessed) : replayer_.replay(options, feedback_.next(), {}, causes);
    }

    bool is_on_time(ReplayOptions options) {
        options.until_late = true;
        return replayer_.replay(options, feedback_.next()).result.late_frames == 0;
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

    // The smallest size that `set` can give the options with no late frame.
    template <class Set>
    std::optional<uint64_t> find_least(uint64_t given_bytes, Set set) {
        const auto serves = [&](double bytes) {
            ReplayOptions options = options_;
            set(options, static_cast<uint64_t>(bytes));
            return is_on_time(options);
        };
        auto good = static_cast<double>(given_bytes);
        double bad = 1;
        if (given().late_frames > 0) {
            if (good >= tune_most_budget_bytes || !serves(tune_most_budget_bytes)) return std::nullopt;
            bad = std::exchange(good, tune_most_budget_bytes);
        }
        const auto whole = [](double bytes) {
            return bytes < 100 * 1024 ? std::ceil(bytes) : std::ceil(bytes / 1024) * 1024;
        };
        bisect(good, bad, whole, serves);
        return static_cast<uint64_t>(good);
    }

    void find_speed() {
        const auto serves = [&](double speed) { return is_on_time(at_speed(speed)); };
        double good = options_.speed;
        double bad = options_.speed;
        if (given().late_frames > 0) {
            for (good /= 2; !serves(good); good /= 2) {
                if (good <= options_.speed * tune_slowest_share) return;
                bad = good;
            }
        } else {
            // A path that is over in a few frames shows nothing.
            const double factor =
                std::min(tune_fastest_factor, static_cast<double>(given().frames) / tune_fewest_frames);
            for (bad *= 2; bad <= options_.speed * factor && serves(bad); bad *= 2) good = bad;
            tuning_.speed_unbounded = bad > options_.speed * factor;
        }
        const auto three_digits = [](double speed) { return to_number(fmt::format("{:.3g}", speed)).value_or(speed); };
        if (!tuning_.speed_unbounded) bisect(good, bad, three_digits, serves);
        tuning_.max_speed = good;
        if (tuning_.speed_unbounded || given().late_frames > 0) return;
        tuning_.worst =
            with_tried_causes(at_speed(bad), replayer_.replay(at_speed(bad), feedback_.next())).result.worst;
        tuning_.worst_speed = bad;
    }

    Replayer &replayer_;
    const ReplayOptions &options_;
    NumberedFeedback feedback_;
    Tuning tuning_;
};

} // namespace

std::optional<uint64_t> least_budget(Replayer &replayer, const ReplayOptions &options, Feedback &feedback) {
    return Tuner(replayer, options, feedback).find_budget();
}

Tuning tune(Replayer &replayer, const ReplayOptions &options, Feedback &feedback) {
    return Tuner(replayer, options, feedback).run();
}

} // namespace ows::tools
