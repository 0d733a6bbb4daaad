#pragma once

#include "grid/key.hpp"

#include <cmath>
#include <limits>

namespace ows {

constexpr std::int64_t lowest_cell = std::numeric_limits<std::int32_t>::min();
constexpr std::int64_t highest_cell = std::numeric_limits<std::int32_t>::max();

// True if the coordinate is finite and its cell has an int32 number.
inline bool on_grid(double coordinate, double cell_size) noexcept {
    if (cell_size == 0) return std::isfinite(coordinate);
    const double cells = coordinate / cell_size;
    return cells >= static_cast<double>(lowest_cell) && cells < static_cast<double>(highest_cell + 1);
}

inline bool on_grid(const Vec3 &position, const Vec3 &cell_size) noexcept {
    return on_grid(position[0], cell_size[0]) && on_grid(position[1], cell_size[1]) &&
           on_grid(position[2], cell_size[2]);
}

// A coordinate as a cell and an offset in it. Distances are worked out from the offset, so that they are
// the same in every cell, however far from zero.
struct AxisPlace {
    std::int64_t cell = 0;
    double offset = 0;
    double size = 0;

    AxisPlace() = default;
    // The coordinate must be on the grid.
    AxisPlace(double coordinate, double cell_size) noexcept : size(cell_size) {
        if (size == 0) return;
        const double whole = std::floor(coordinate / size);
        cell = static_cast<std::int64_t>(whole);
        offset = coordinate - (whole * size);
        // The quotient rounds up to a whole number for a coordinate just below a border.
        if (offset < 0 && cell > lowest_cell) {
            --cell;
            offset += size;
        }
    }

    // The distance to the closed cell that lies `steps` (1 or more) above or below.
    [[nodiscard]] double gap_above(std::int64_t steps) const noexcept {
        return (static_cast<double>(steps) * size) - offset;
    }
    [[nodiscard]] double gap_below(std::int64_t steps) const noexcept {
        return offset + (static_cast<double>(steps - 1) * size);
    }
    [[nodiscard]] double gap_to(std::int64_t other) const noexcept {
        if (other == cell) return 0;
        return other > cell ? gap_above(other - cell) : gap_below(cell - other);
    }
};

using Place = std::array<AxisPlace, 3>;

inline Place place_of(const Vec3 &position, const Vec3 &cell_size) noexcept {
    return {AxisPlace(position[0], cell_size[0]), AxisPlace(position[1], cell_size[1]),
            AxisPlace(position[2], cell_size[2])};
}

// The smallest sliced side of a cell; infinite if no axis is sliced.
inline double shortest_side(const Vec3 &cell_size) noexcept {
    double side = std::numeric_limits<double>::infinity();
    for (const double size : cell_size) {
        if (size > 0 && size < side) side = size;
    }
    return side;
}

} // namespace ows
