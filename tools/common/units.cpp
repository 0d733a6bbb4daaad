#include "common/units.hpp"

#include "common/failure.hpp"
#include "common/text.hpp"

#include <cmath>
#include <limits>

namespace ows::tools {
namespace {

struct Quantity {
    std::optional<double> amount;
    std::string unit;
};

Quantity split_quantity(std::string_view text) {
    const size_t unit_start = text.find_last_of("0123456789.") + 1;
    return {to_number(trim(text.substr(0, unit_start))), lower(trim(text.substr(unit_start)))};
}

std::optional<double> bytes_in(std::string_view unit) {
    if (unit.empty() || unit == "b") return 1;
    const size_t power = std::string_view("kmgt").find(unit[0]);
    const std::string_view rest = unit.substr(1);
    if (power == std::string_view::npos || !is_one_of(rest, {"", "b", "ib"})) return std::nullopt;
    return std::pow(rest == "b" ? 1000.0 : 1024.0, static_cast<double>(power + 1));
}

std::vector<std::string> list_items(std::string_view option, std::string_view text, size_t fewest, size_t most) {
    const std::string list = replace_all(replace_all(lower(text), "\xC3\x97", ","), "x", ",");
    std::vector<std::string> items;
    for (const std::string_view item : split(list, ',')) items.emplace_back(trim(item));
    if (items.size() < fewest || items.size() > most)
        refuse("{} takes {} numbers, and {} has {}.", option,
               fewest == most ? std::to_string(most) : fmt::format("{} to {}", fewest, most), excerpt(text),
               items.size());
    return items;
}

} // namespace

double parse_number(std::string_view option, std::string_view text) {
    const auto value = to_number(trim(text));
    if (!value) refuse("{}: {} is not a number.", option, excerpt(text));
    return *value;
}

double parse_positive(std::string_view option, std::string_view text) {
    const double value = parse_number(option, text);
    if (value <= 0) refuse("{} must be above 0, and is {}.", option, text);
    return value;
}

int64_t parse_integer(std::string_view option, std::string_view text, int64_t least, int64_t most) {
    const auto value = to_integer(trim(text));
    if (!value || *value < least || *value > most)
        refuse("{}: {} is not a whole number from {} to {}.", option, excerpt(text), least, most);
    return *value;
}

std::vector<double> parse_numbers(std::string_view option, std::string_view text, size_t fewest, size_t most) {
    std::vector<double> values;
    for (const std::string &item : list_items(option, text, fewest, most)) values.push_back(parse_number(option, item));
    return values;
}

std::vector<int32_t> parse_integers(std::string_view option, std::string_view text, size_t fewest, size_t most,
                                    int32_t least) {
    std::vector<int32_t> values;
    for (const std::string &item : list_items(option, text, fewest, most))
        values.push_back(static_cast<int32_t>(parse_integer(option, item, least, std::numeric_limits<int32_t>::max())));
    return values;
}

uint64_t parse_bytes(std::string_view option, std::string_view text) {
    const auto [amount, unit] = split_quantity(text);
    const double bytes = amount.value_or(0) * bytes_in(unit).value_or(0);
    if (bytes < 1 || bytes > 1e18)
        refuse("{}: {} is not a size from 1 byte up, such as 4096, 960KiB or 1.5GiB.", option, excerpt(text));
    return static_cast<uint64_t>(bytes);
}

double parse_seconds(std::string_view option, std::string_view text) {
    const auto [amount, unit] = split_quantity(text);
    const auto scale = unit.empty() ? std::optional(1.0) : seconds_in(unit);
    if (!amount || !scale || *amount < 0 || *amount > 1e18)
        refuse("{}: {} is not a time such as 250ms, 30s or 2min.", option, excerpt(text));
    return *amount * *scale;
}

std::optional<double> seconds_in(std::string_view unit) {
    if (is_one_of(unit, {"ns", "nsec", "nanos", "nanoseconds"})) return 1e-9;
    if (is_one_of(unit, {"us", "\xC2\xB5s", "\xCE\xBCs", "usec", "micros", "microseconds"})) return 1e-6;
    if (is_one_of(unit, {"ms", "msec", "msecs", "milli", "millis", "millisecond", "milliseconds"})) return 1e-3;
    if (is_one_of(unit, {"s", "sec", "secs", "second", "seconds"})) return 1;
    if (is_one_of(unit, {"min", "mins", "minutes"})) return 60;
    if (is_one_of(unit, {"h", "hours"})) return 3600;
    if (is_one_of(unit, {"d", "days"})) return 86400;
    return std::nullopt;
}

} // namespace ows::tools
