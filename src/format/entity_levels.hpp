#pragma once

#include "format/entity_cell.hpp"
#include "grid/vector.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>

// A layer that streams by bounds is a loose grid. An entity lies in the cell of its position, at the first level whose
// margin covers its bounds and its own distance, and the window of each level is wider by that margin.
namespace ows::entities {

// The `parameters` of such a layer.
constexpr std::array by_bounds_parameters{std::byte{1}};
constexpr std::uint32_t by_bounds_levels = 10;

[[nodiscard]] inline bool is_by_bounds(std::string_view format, std::span<const std::byte> parameters) noexcept {
    return format == layer_format && std::ranges::equal(parameters, by_bounds_parameters);
}

// Most entities are small, so the first margin is.
[[nodiscard]] inline double margin_at(std::uint32_t level, const Vec3 &cell_size) noexcept {
    return std::ranges::max(cell_size) * (level == 0 ? 0.5 : 1U << level);
}

[[nodiscard]] inline std::uint8_t level_for(const std::array<float, 6> &bounds, float distance,
                                            const Vec3 &cell_size) noexcept {
    Vec3 corner{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (cell_size[axis] > 0) corner[axis] = std::max(std::abs(bounds[axis]), std::abs(bounds[axis + 3]));
    }
    std::uint8_t level = 0;
    while (level + 1U < by_bounds_levels && margin_at(level, cell_size) < length(corner) + distance) ++level;
    return level;
}

} // namespace ows::entities
