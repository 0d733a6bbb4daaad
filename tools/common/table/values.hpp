#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// Numbers and flags as people write them in a table.
namespace ows::tools {

enum class DecimalMark : uint8_t { unknown, point, comma };

// Thousands may be set off by the other mark, by spaces or by apostrophes.
std::optional<double> read_decimal(std::string_view field, DecimalMark mark);

struct Measure {
    std::string_view number;
    std::string unit; // In lower case.
};

// Parts "374.8 m" after its last digit.
Measure split_unit(std::string_view field);

std::optional<bool> read_flag(std::string_view field);

// Whether it is empty, or a word for that, such as "null" or "NaN".
bool is_missing(std::string_view field);

// Whether it is a time, or a number with either mark and perhaps a unit or a hemisphere.
bool is_value(std::string_view field);

} // namespace ows::tools
