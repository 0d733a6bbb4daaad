#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

// What the names of a path's columns say of them.
namespace ows::tools {

// The name without its case, punctuation and units, and without the "properties" of GeoJSON.
std::string bare_name(std::string_view name);

// Lower is more surely the time.
std::optional<int> time_rank(const std::string &name);

// The seconds in the unit that a name gives, as in "time_ms" or "t [us]".
std::optional<double> time_unit_of(std::string_view name);

// The last unit of length or angle in a name, or nothing.
std::string length_unit_of(std::string_view name);

// 0 if a word of the name means longitude, and 1 for latitude.
std::optional<size_t> globe_axis(std::string_view name);

// Of the bare name of a vector. Most names are neither.
bool is_like_a_position(const std::string &stem);
bool is_not_a_position(const std::string &stem);

// Columns whose names differ only in their axis.
struct AxisGroup {
    std::array<std::optional<size_t>, 3> axes;
    bool repeated = false;
    int rank = 0;
};

// The groups that are most surely the position: more than one is a tie.
std::vector<AxisGroup> best_axis_groups(const std::vector<std::string> &names);

} // namespace ows::tools
