#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

namespace ows::tools {

// The formats that a column of times is tried with. Several may fit one value.
inline constexpr std::array usual_time_formats{
    "%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y%m%d",   "%d/%m/%Y",    "%m/%d/%Y", "%y/%m/%d",  "%d.%m.%Y",
    "%d-%m-%Y", "%m-%d-%Y", "%y-%m-%d", "%d %b %Y", "%d-%b-%Y",    "%b %d %Y", "%b %d, %Y", "%y%m%d",
    "%d%m%y",   "%H:%M:%S", "%H:%M",    "%M:%S",    "%I:%M:%S %p", "%I:%M %p"};

// A format with the fields of strptime. Its seconds may have a fraction, and a zone may follow it. If it has only a
// date, any usual time of day may follow too.
class TimeFormat {
public:
    explicit TimeFormat(std::string_view format);

    // Seconds since 1970 in UTC, or since 0:00 without a date.
    [[nodiscard]] std::optional<double> read(std::string_view field) const;

private:
    // The library knows only a point before the fraction of a second.
    [[nodiscard]] std::optional<double> read_plain(const std::string &text) const;

    std::string format_;
    char fraction_mark_ = ',';
};

// Seconds since 1970 for an ISO 8601 date, or date and time (UTC unless it says otherwise).
std::optional<double> read_date(std::string_view field);

} // namespace ows::tools
