#include "common/table/dates.hpp"

#include "common/text.hpp"

#define ONLY_C_LOCALE 1
#include <date/date.h>

#include <sstream>

namespace ows::tools {
namespace {

struct TimeFields {
    date::fields<std::chrono::duration<double>> fields;
    std::chrono::minutes offset{0};
    std::string rest;
};

std::optional<TimeFields> parse_time(const std::string &text, const char *format) {
    std::istringstream stream(text);
    TimeFields read;
    date::from_stream(stream, format, read.fields, static_cast<std::string *>(nullptr), &read.offset);
    if (stream.fail() || read.fields.tod.seconds().count() > 60) return std::nullopt;
    std::getline(stream, read.rest, '\0');
    return read;
}

// The time in UTC, if no more than a zone follows it.
std::optional<double> utc_seconds(const TimeFields &read) {
    const std::chrono::duration<double> time = read.fields.tod.to_duration() - read.offset;
    const std::string zone(trim(read.rest));
    if (is_one_of(zone, {"", "Z", "z", "UTC", "GMT"})) return time.count();
    for (const char *format : {"%Ez", "%z"})
        if (const auto ahead = parse_time(zone, format); ahead && ahead->rest.empty() && !is_digit(zone[0]))
            return (time - ahead->offset).count();
    return std::nullopt;
}

// Of what follows a date.
std::optional<double> time_of_day(std::string text) {
    const size_t start = text.find_first_not_of("Tt _-,");
    if (start == 0 || start == std::string::npos) return std::nullopt;
    text = replace_all(text.substr(start), ",", ".");
    // Unreal writes 12.00.00:000.
    if (text.find('.') <= 2 && std::ranges::count(text, '.') > 1)
        for (int mark = 0; mark < 2; ++mark) text[text.find('.')] = ':';
    if (text.size() == 12 && text.rfind(':') == 8 && is_digit(text[7]) && text[5] == ':') text[8] = '.';
    const size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
    for (const char *format : {"%H:%M:%18S", "%H:%M", "%I:%M:%18S %p", "%I:%M %p", "%H%M%18S", "%H%M"}) {
        const auto read = format[2] == ':' || digits == 4 || digits == 6 ? parse_time(text, format) : std::nullopt;
        if (!read || read->fields.tod.hours().count() > 24 || read->fields.tod.minutes().count() > 59) continue;
        if (const auto seconds = utc_seconds(*read)) return seconds;
    }
    return std::nullopt;
}

} // namespace

TimeFormat::TimeFormat(std::string_view format) : format_(replace_all(format, "%T", "%H:%M:%S")) {
    if (const size_t at = format_.find("%f"); at != std::string::npos && at > 0) {
        fraction_mark_ = format_[at - 1];
        format_.erase(at - 1, 3);
    }
    // The library takes two digits for a field that has no width. A stopwatch's first field may have more.
    if (format_.starts_with("%H:") || format_.starts_with("%M:")) format_.insert(1, "6");
    format_ = replace_all(format_, "%S", "%18S");
}

std::optional<double> TimeFormat::read(std::string_view field) const {
    std::string text(field);
    if (const auto seconds = read_plain(text)) return seconds;
    const size_t mark = text.rfind(fraction_mark_);
    if (mark == std::string::npos) return std::nullopt;
    text[mark] = '.';
    return read_plain(text);
}

std::optional<double> TimeFormat::read_plain(const std::string &text) const {
    if (format_.starts_with("%Y") && (text.size() < 4 || !to_integer(text.substr(0, 4)))) return std::nullopt;
    const auto read = parse_time(text, format_.c_str());
    if (!read || (read->fields.tod.minutes().count() > 59 && !format_.starts_with("%6M"))) return std::nullopt;
    date::year_month_day day = read->fields.ymd;
    if (!day.year().ok() && day.day() == date::day(0)) return utc_seconds(*read);
    // A leap year and a long month, so that every day of a format without them exists.
    if (!day.year().ok())
        day = date::year(2000) / (day.month() == date::month(0) ? date::January : day.month()) / day.day();
    const auto time = read->fields.has_tod || read->rest.empty() ? utc_seconds(*read) : time_of_day(read->rest);
    if (!day.ok() || !time) return std::nullopt;
    return static_cast<double>(date::sys_days(day).time_since_epoch().count()) * 86400 + *time;
}

std::optional<double> read_date(std::string_view field) {
    if (to_number(field)) return std::nullopt;
    for (const char *format : {"%Y-%m-%d", "%Y/%m/%d", "%Y%m%d"})
        if (const auto seconds = TimeFormat(format).read(field)) return seconds;
    return std::nullopt;
}

} // namespace ows::tools
