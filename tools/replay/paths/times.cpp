#include "replay/paths/times.hpp"

#include "common/text.hpp"

#include <cmath>
#include <limits>

namespace ows::tools {
namespace {

using Origins = std::vector<std::vector<SampleOrigin>>;

constexpr const char *pace_advice = "Give it a speed with --pace, in units a second.";

void set_pace(Path &path, const Origins &origins, double pace) {
    for (size_t track = 0; track < path.tracks.size(); ++track) {
        double covered = 0;
        for (size_t i = 0; i < origins[track].size(); ++i) {
            covered += origins[track][i].step;
            path.tracks[track].samples[i].time_s = covered / pace;
        }
        path.duration_s = std::max(path.duration_s, covered / pace);
    }
    if (!std::isfinite(path.duration_s)) refuse("--pace {} is too slow for {} ever to end.", pace, path.file);
}

// Spreads samples without a time, by distance, between the timed ones of their segment. False if some are left.
bool fill_times(std::vector<Sample> &samples, const std::vector<SampleOrigin> &origins) {
    if (std::isnan(samples.front().time_s) || std::isnan(samples.back().time_s)) return false;
    size_t from = 0;
    for (size_t to = 1; to < samples.size(); ++to) {
        if (samples[to].teleport && (to > from + 1 || std::isnan(samples[to].time_s))) return false;
        if (std::isnan(samples[to].time_s)) continue;
        double length = 0;
        for (size_t i = from + 1; i <= to; ++i) length += origins[i].step;
        const double seconds_per_unit = length > 0 ? (samples[to].time_s - samples[from].time_s) / length : 0;
        for (size_t i = from + 1; i < to; ++i)
            samples[i].time_s =
                std::min(samples[i - 1].time_s + origins[i].step * seconds_per_unit, samples[to].time_s);
        from = to;
    }
    return true;
}

void check_order(Path &path, const Origins &origins, const PathTable &table, Feedback &feedback) {
    uint64_t instant_moves = 0;
    std::optional<SampleOrigin> leap; // The first step over the globe that is long, and faster than an orbit.
    for (size_t track = 0; track < path.tracks.size(); ++track) {
        const std::vector<Sample> &samples = path.tracks[track].samples;
        for (size_t i = 1; i < samples.size(); ++i) {
            const double step_s = samples[i].time_s - samples[i - 1].time_s;
            if (step_s == 0 && origins[track][i].step > 0) ++instant_moves;
            const double step = origins[track][i].step;
            if (path.geographic && !leap && step > 1e5 && step > 1e4 * step_s) leap = origins[track][i];
            if (step_s >= 0) continue;
            const std::string fault =
                fmt::format("{}: the time goes back by {}.", table.place(origins[track][i].row), seconds_text(-step_s));
            if (!table.is_track)
                refuse(
                    "{} {}Sort the rows by time, part several observers with --observer-column, or replace the times "
                    "with --pace. {}",
                    fault,
                    step_s < -43200 && step_s > -86400 ? "If midnight has passed, give the times their dates. " : "",
                    table.columns.advice());
            path.unplayable = fault + " " + pace_advice;
            return;
        }
    }
    if (leap)
        feedback.warn(fmt::format("{}: the path leaps {:.0f} km, as after a bad fix. Correct or remove the point.",
                                  table.place(leap->row), leap->step / 1000));
    if (instant_moves * 4 > path.samples)
        feedback.warn(fmt::format("{}: {} of its {} samples move without time passing. If it holds several observers, "
                                  "part them with --observer-column; if its times are coarse, use --pace.",
                                  path.file, grouped(instant_moves), grouped(path.samples)));
}

} // namespace

void set_times(Path &path, const Origins &origins, const PathTable &table, DecimalMark mark, const PathOptions &options,
               Feedback &feedback) {
    if (options.pace) return set_pace(path, origins, *options.pace);
    if (path.time_column.empty()) {
        path.untimed = path.samples;
        path.unplayable =
            fmt::format("{} has no column of times. {} Or name the column with --columns{}.", path.file, pace_advice,
                        table.is_log ? ", or print the time in the position's line, as in t=1.5" : "");
        return;
    }
    std::vector<size_t> rows;
    rows.reserve(path.samples);
    for (const auto &track : origins)
        for (const SampleOrigin &origin : track) rows.push_back(origin.row);
    std::ranges::sort(rows);
    const std::vector<double> seconds = read_times(table, rows, mark, options, feedback);
    path.first_time_s = std::numeric_limits<double>::infinity();
    for (const size_t row : rows) path.first_time_s = std::fmin(path.first_time_s, seconds[row]);
    for (const size_t row : rows) {
        path.untimed += std::isnan(seconds[row]) ? 1 : 0;
        path.duration_s = std::fmax(path.duration_s, seconds[row] - path.first_time_s);
    }
    bool all_timed = true;
    for (size_t track = 0; track < path.tracks.size(); ++track) {
        std::vector<Sample> &samples = path.tracks[track].samples;
        for (size_t i = 0; i < samples.size(); ++i)
            samples[i].time_s = seconds[origins[track][i].row] - path.first_time_s;
        all_timed = fill_times(samples, origins[track]) && all_timed;
    }
    if (!all_timed)
        path.unplayable = fmt::format("{}: {} of its {} samples have no time. {}", path.file, grouped(path.untimed),
                                      grouped(path.samples), pace_advice);
    else if (path.duration_s < 1e-3 && path.length > 0 && !table.has_setup)
        path.unplayable = fmt::format("{}: all its samples have the same time. {}", path.file, pace_advice);
    else
        check_order(path, origins, table, feedback);
}

} // namespace ows::tools
