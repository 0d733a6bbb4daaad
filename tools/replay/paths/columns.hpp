#pragma once

#include "common/table/kind.hpp"
#include "replay/paths/path.hpp"

#include <array>

namespace ows::tools {

// What a column is for. That of `role_day` has days that are not joined to the times, and is only watched.
enum Role : uint8_t {
    role_time,
    role_x,
    role_y,
    role_z,
    role_observer,
    role_space,
    role_teleport,
    role_day,
    role_count
};

// The text of one sample, for each role.
using PathRow = std::array<std::string, role_count>;

// A field of each row, or one part of the vector in that field.
struct Column {
    std::string name;    // Its number, in a file without a header.
    std::string unit;    // From a row of units.
    std::string example; // Its first value.
    size_t field = 0;
    size_t part = 0;
    size_t parts = 0; // 0 for a whole field.
};

// Which column has each role.
struct Columns {
    std::array<std::optional<Column>, role_count> of;
    // What is put before a role's own text: a date before a time of day, or a hemisphere before degrees.
    std::array<std::vector<Column>, role_count> prefixes;
    std::optional<Column> height_unit; // What is put after a height beside degrees.
    bool geographic = false;           // x, y and z are longitude, latitude and height.

    // "Columns were read as time=t, x=PosX, y=PosZ; choose others with --columns."
    [[nodiscard]] std::string advice() const;

    [[nodiscard]] PathRow chosen(const std::vector<std::string> &fields) const;
};

// The result refers to `options`.
TableKind path_kind(const PathOptions &options);

// Gives each role its column, or says which option would settle it.
Columns choose_columns(const std::string &file, const Heading &heading, const PathOptions &options, Feedback &feedback);

// The heading's columns in their order, and then the parts of its vectors, such as "Position.x".
std::vector<Column> list_columns(const Heading &heading);

// Finds the date that belongs to a time of day, and the hemispheres and the unit of height that belong to degrees.
void add_prefixes(Columns &columns, const std::vector<Column> &all, const PathOptions &options);

} // namespace ows::tools
