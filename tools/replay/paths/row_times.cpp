// Turns the text of a path's times into seconds.

#include "common/table/dates.hpp"
#include "common/text.hpp"
#include "common/units.hpp"
#include "replay/paths/column_names.hpp"
#include "replay/paths/times.hpp"

#include <cmath>

namespace ows::tools {
namespace {

using Rows = std::vector<size_t>;
using Seconds = std::vector<double>;

// As far as `read` can go.
template <class Read>
Seconds read_each(const PathTable &table, const Rows &rows, const Read &read) {
    Seconds seconds;
    for (const size_t row : rows) {
        const std::optional<double> value = read(table.field(row, role_time));
        if (!value || std::abs(*value) > 1e20) break;
        seconds.push_back(*value);
    }
    return seconds;
}

// As in 95958, 95959, 100000: no minute or second is past 59, and the steps are longest where the minute changes.
bool look_like_clock_digits(const Seconds &times) {
    const auto fits = [](double time) {
        return time >= 10000 && time < 240000 && std::fmod(time, 100) < 60 && std::fmod(time, 10000) < 6000;
    };
    bool skips_forty = false, has_short_step = false;
    for (size_t i = 1; i < times.size(); ++i) {
        skips_forty = skips_forty || std::floor(times[i] / 100) > std::floor(times[i - 1] / 100);
        has_short_step = has_short_step || (times[i] > times[i - 1] && times[i] - times[i - 1] < 40);
    }
    return skips_forty && has_short_step && std::ranges::all_of(times, fits);
}

// Refuses plain numbers that are unlikely to be seconds, and warns of those that need not be.
void doubt_seconds(const PathTable &table, size_t first_row, const Seconds &seconds, Feedback &feedback) {
    const auto [earliest, latest] = std::ranges::minmax(seconds);
    const char *likely = nullptr;
    if (earliest > 1e11) likely = earliest > 1e17 ? "ns" : earliest > 1e14 ? "us" : "ms";
    const bool serial_dates = earliest > 30000 && latest < 60000 && latest > earliest && latest - earliest < 1;
    if (serial_dates) likely = "d";
    if (likely != nullptr)
        refuse(
            "{}: the time {} looks like {}, not like seconds. Say which with --time-unit {} or --time-unit s, or give "
            "--time-format if it is a date.",
            table.place(first_row), excerpt(table.field(first_row, role_time)),
            serial_dates ? "a spreadsheet's count of days" : "a count of smaller units", likely);
    if (look_like_clock_digits(seconds))
        feedback.warn(
            fmt::format("{}: times such as {} were read as seconds, but may be hours, minutes and seconds. If so, "
                        "write them with six digits and give --time-format %H%M%S. --time-unit s silences this.",
                        table.file, excerpt(table.field(first_row, role_time))));
    const auto is_whole = [](double time) { return time == std::floor(time); };
    if (table.is_log && table.field(first_row, role_time).find_first_of(".,") == std::string_view::npos &&
        std::ranges::all_of(seconds, is_whole))
        feedback.warn(fmt::format("{}: its times are whole numbers, and were read as seconds. Say what they count with "
                                  "--time-unit: s, ms, or 16.67ms for frames at 60 a second.",
                                  table.file));
}

Seconds read_counts(const PathTable &table, const Rows &rows, DecimalMark mark, const PathOptions &options,
                    Feedback &feedback) {
    const Column &column = *table.columns.of[role_time];
    auto unit_s = options.time_unit_s ? options.time_unit_s : time_unit_of(column.unit);
    if (!unit_s) unit_s = table.recorded ? 1 : time_unit_of(column.name);
    bool has_unit = unit_s.has_value();
    Seconds seconds = read_each(table, rows, [&](std::string_view field) {
        const auto [number, unit] = split_unit(field);
        const auto value = read_decimal(number, mark);
        const auto scale = unit.empty() ? unit_s.value_or(1) : seconds_in(unit);
        has_unit = has_unit || (value && !unit.empty());
        return value && scale ? std::optional(*value * *scale) : std::nullopt;
    });
    if (seconds.size() == rows.size() && !has_unit) doubt_seconds(table, rows[0], seconds, feedback);
    return seconds;
}

Seconds read_formatted(const PathTable &table, const Rows &rows, std::string_view format) {
    return read_each(table, rows, [reader = TimeFormat(format)](std::string_view field) { return reader.read(field); });
}

// Formats that all fit may disagree on the day, and still agree on the time between the samples, which is all that
// counts.
Seconds read_usual_formats(const PathTable &table, const Rows &rows) {
    Seconds best;
    const char *best_format = nullptr;
    for (const char *format : usual_time_formats) {
        Seconds seconds = read_formatted(table, rows, format);
        for (size_t i = 0; best.size() == rows.size() && seconds.size() == rows.size() && i < rows.size(); ++i)
            if (std::abs((seconds[i] - seconds[0]) - (best[i] - best[0])) > 1e-3)
                refuse(
                    "{}: {} can be read in two ways. Say which with --time-format {} or --time-format {}, or replace "
                    "the times with --pace.",
                    table.place(rows[i]), excerpt(table.field(rows[i], role_time)), best_format, format);
        if (seconds.size() <= best.size()) continue;
        best = std::move(seconds);
        best_format = format;
    }
    return best;
}

// A time of less than a day may start again with each day.
void doubt_days(const PathTable &table, const Rows &rows, const Seconds &seconds, Feedback &feedback) {
    for (size_t i = 1; i < rows.size(); ++i) {
        const bool is_new_day = table.field(rows[i], role_day) != table.field(rows[i - 1], role_day);
        if (!is_new_day || seconds[i] >= 86400) continue;
        const std::string &day = table.columns.of[role_day]->name;
        return feedback.warn(fmt::format("{}: {} changes, and is no part of the time. If it should be, give --columns "
                                         "{}+{},X,Y and a --time-format such as '%d %H:%M:%S'.",
                                         table.place(rows[i]), excerpt(day), day, table.columns.of[role_time]->name));
    }
}

} // namespace

std::vector<double> read_times(const PathTable &table, std::vector<size_t> rows, DecimalMark mark,
                               const PathOptions &options, Feedback &feedback) {
    Seconds by_row(table.size(), std::nan(""));
    if (table.is_track) std::erase_if(rows, [&](size_t row) { return table.field(row, role_time).empty(); });
    if (rows.empty()) return by_row;
    const bool has_format = !options.time_format.empty();
    Seconds seconds = has_format ? read_formatted(table, rows, options.time_format)
                                 : read_counts(table, rows, mark, options, feedback);
    if (seconds.empty() && !has_format) seconds = read_usual_formats(table, rows);
    if (seconds.size() < rows.size())
        refuse("{}: {} is not a time{}. Times are numbers, or dates such as 2024-01-31T12:00:05. --time-format reads "
               "others, as in '%d/%m/%Y %H:%M:%S', and --pace does without them. {}",
               table.place(rows[seconds.size()]), excerpt(table.field(rows[seconds.size()], role_time)),
               has_format        ? " of the format " + excerpt(options.time_format)
               : seconds.empty() ? ""
                                 : " like those before it",
               table.advice());
    doubt_days(table, rows, seconds, feedback);
    for (size_t i = 0; i < rows.size(); ++i) by_row[rows[i]] = seconds[i];
    return by_row;
}

} // namespace ows::tools
