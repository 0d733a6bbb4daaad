#pragma once

#include "replay/paths/path_table.hpp"

namespace ows::tools {

// Turns the text of a path's coordinates into positions of one unit. Degrees become metres from the first point.
class PositionReader {
public:
    PositionReader(const PathTable &table, DecimalMark mark, const PathOptions &options);

    // As the file has it, but in one unit. Nothing for a row without a position. A missing height is NaN.
    std::optional<Vec3> read(size_t row);

    // Whether a receiver without a fix wrote this: latitude and longitude 0, far from the rest of the path.
    bool is_without_fix(const Vec3 &written);

    // These take what `read` gave.
    Vec3 project(const Vec3 &written);
    [[nodiscard]] double distance(const Vec3 &from, const Vec3 &to) const;

    // Warns where the positions may not be in the world's unit.
    void doubt_unit(const Path &path, Feedback &feedback) const;

private:
    double coordinate(size_t row, Role role);
    [[nodiscard]] std::optional<double> degrees(std::string_view field, Role role) const;
    std::optional<double> length(std::string_view field, Role role);

    const PathTable &table_;
    DecimalMark mark_;
    bool is_unit_stated_;
    std::array<std::string, role_count> units_; // Of the columns. A value may have its own.
    std::string unit_;                          // Of the result: the first that a length has.
    std::optional<bool> is_far_from_zero_;
    std::optional<Vec3> first_;
    double up_m_ = 0;
};

} // namespace ows::tools
