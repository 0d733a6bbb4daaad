#pragma once

#include "import/names/named_cell.hpp"

#include <optional>
#include <vector>

// The namings that need no pattern. Each takes a file's name without its folder, in lower case.
namespace ows::tools {

struct DigitRun {
    size_t begin = 0;
    size_t end = 0;
};

std::vector<DigitRun> digit_runs(std::string_view text);

constexpr bool is_lower_letter(char c) { return c >= 'a' && c <= 'z'; }

std::optional<NamedCell> read_engine_name(std::string_view name);
std::optional<NamedCell> read_plain_name(std::string_view name);
// The last numbers that have labels. There are three only if they come as x, y and z, and `most` is 3.
std::optional<NamedCell> read_labelled_name(std::string_view name, size_t most);
std::optional<NamedCell> read_loose_name(std::string_view name);

} // namespace ows::tools
