#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

// The values of options. Each function refuses a bad one with a message that names `option`.
namespace ows::tools {

double parse_number(std::string_view option, std::string_view text);
double parse_positive(std::string_view option, std::string_view text);
int64_t parse_integer(std::string_view option, std::string_view text, int64_t least, int64_t most);

// "1,2" or "1x2": from `fewest` to `most` values.
std::vector<double> parse_numbers(std::string_view option, std::string_view text, size_t fewest, size_t most);
std::vector<int32_t> parse_integers(std::string_view option, std::string_view text, size_t fewest, size_t most,
                                    int32_t least);

// "64MiB", "1.5 GB" or "4096".
uint64_t parse_bytes(std::string_view option, std::string_view text);

// "250ms", "2min" or "1.5".
double parse_seconds(std::string_view option, std::string_view text);

// The seconds in a unit of time such as "ms" or "minutes", given in lower case.
std::optional<double> seconds_in(std::string_view unit);

} // namespace ows::tools
