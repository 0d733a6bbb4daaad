#include "replay/paths/times.hpp"

#include "common/table/values.hpp"
#include "common/text.hpp"

#include <cmath>
#include <limits>

namespace ows::tools {
namespace {

using Origins = std::vector<std::vector<SampleOrigin>>;

constexpr const char *pace_advice = "Give it a speed with --pace, in units a second.";

struct RowTimes {
    std::vector<double> seconds; // NaN for a row without a time.
    double earliest = std::numeric_limits<double>::infinity();
    double latest = -std::numeric_limits<double>::infinity();
};

// Refuses plain numbers that are unlikely to be seconds.
void doubt_seconds(const PathTable &table, const RowTimes &times) {
    const char *likely = nullptr;
    if (times.earliest > 1e11) likely = times.earliest > 1e17 ? "ns" : times.earliest > 1e14 ? "us" : "ms";
    const double span = times.latest - times.earliest;
    const bool serial_dates = times.earliest > 30000 && times.latest < 60000 && span > 0 && span < 1;
    if (serial_dates) likely = "d";
    if (likely != nullptr)
        refuse("{}: the time {} looks like {}, not like seconds. Say which with --time-unit {} or --time-unit s.",
               table.place(0), excerpt(table.field(0, role_time)),
               serial_dates ? "a spreadsheet's count of days" : "a count of smaller units", likely);
}

RowTimes read_times(const PathTable &table, const std::string &column, DecimalMark mark, const PathOptions &options) {
    auto unit_s = options.time_unit_s ? options.time_unit_s : table.time_unit_s;
    if (!unit_s) unit_s = time_unit_of(column);
    RowTimes times;
    std::optional<bool> as_numbers;
    for (size_t row = 0; row < table.size(); ++row) {
        const std::string_view field = table.field(row, role_time);
        if (field.empty() && table.times_optional) {
            times.seconds.push_back(std::nan(""));
            continue;
        }
        const auto number = read_decimal(field, mark);
        if (!as_numbers) as_numbers = number.has_value();
        const auto value = *as_numbers ? number : read_clock(field);
        if (!value || std::abs(*value) > 1e20)
            refuse("{}: {} is not a time{}. Times are numbers, or ISO 8601 such as 2024-01-31T12:00:05; --pace does "
                   "without them.{}",
                   table.place(row), excerpt(field), row > 0 ? " like those before it" : "",
                   table.times_optional ? "" : " " + table.columns.advice());
        times.seconds.push_back(*as_numbers ? *value * unit_s.value_or(1) : *value);
        times.earliest = std::min(times.earliest, times.seconds.back());
        times.latest = std::max(times.latest, times.seconds.back());
    }
    if (as_numbers.value_or(false) && !unit_s) doubt_seconds(table, times);
    return times;
}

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
    for (size_t track = 0; track < path.tracks.size(); ++track) {
        const std::vector<Sample> &samples = path.tracks[track].samples;
        for (size_t i = 1; i < samples.size(); ++i) {
            const double step_s = samples[i].time_s - samples[i - 1].time_s;
            if (step_s == 0 && origins[track][i].step > 0) ++instant_moves;
            if (step_s >= 0) continue;
            const std::string fault =
                fmt::format("{}: the time goes back by {}.", table.place(origins[track][i].row), seconds_text(-step_s));
            if (!table.times_optional)
                refuse("{} Sort the rows by time, part several observers with --observer-column, or replace the times "
                       "with --pace. {}",
                       fault, table.columns.advice());
            path.unplayable = fault + " " + pace_advice;
            return;
        }
    }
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
            fmt::format("{} has no column of times. {} Or name the column with --columns.", path.file, pace_advice);
        return;
    }
    const RowTimes times = read_times(table, path.time_column, mark, options);
    path.untimed = static_cast<uint64_t>(
        std::count_if(times.seconds.begin(), times.seconds.end(), [](double time) { return std::isnan(time); }));
    path.duration_s = std::max(times.latest - times.earliest, 0.0);
    path.first_time_s = times.earliest;
    bool all_timed = true;
    for (size_t track = 0; track < path.tracks.size(); ++track) {
        std::vector<Sample> &samples = path.tracks[track].samples;
        for (size_t i = 0; i < samples.size(); ++i)
            samples[i].time_s = times.seconds[origins[track][i].row] - times.earliest;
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
