#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// The names of a table's columns, however they are spelt.
namespace ows::tools {

// "PPosX (m)" gives p, pos, x and m.
std::vector<std::string> words_of(std::string_view name);

// These take a word in lower case. Degrees count as a length, since they measure positions on the globe.
std::optional<double> metres_in(std::string_view unit);
bool is_degrees_unit(std::string_view word);
bool is_length_unit(std::string_view word);

// "PPosX (m)" gives "pposx".
std::string joined_without_units(std::string_view name);

// The columns of exactly this name, or else of this name in any case and with any unit.
std::vector<size_t> columns_named(const std::vector<std::string> &names, const std::string &wanted);

} // namespace ows::tools
