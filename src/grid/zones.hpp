#pragma once

#include "grid/brick.hpp"
#include "grid/mask.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace ows {

// How a world is cut into the zones that servers lease. A zone is named by a key whose layer and level are 0.
class ZoneGrid {
public:
    // The cells of one brick that lie in one zone.
    struct Part {
        Key zone;
        Mask cells;
    };

    ZoneGrid() = default;
    // 0 on an axis that is not cut.
    explicit ZoneGrid(const Vec3 &size) noexcept : size_(size) {}

    [[nodiscard]] const Vec3 &size() const noexcept { return size_; }

    // It goes by the cell's centre, which no rounding can put over a border that the cell lies along.
    [[nodiscard]] Key zone_of(const Key &cell, const Vec3 &cell_size) const noexcept {
        const auto along = [&](std::size_t axis, std::int32_t place) {
            if (size_[axis] == 0) return 0;
            const double centre = (place + 0.5) * cell_size[axis] * (1U << cell.lod);
            return static_cast<std::int32_t>(
                std::clamp<double>(std::floor(centre / size_[axis]), INT32_MIN, INT32_MAX));
        };
        return {along(0, cell.x), along(1, cell.y), along(2, cell.z), cell.space, 0, 0};
    }

    [[nodiscard]] std::vector<Part> parts_of(const Key &brick, const Vec3 &cell_size) const {
        const BrickShape shape(cell_size);
        std::vector<Part> parts{{zone_of(brick, cell_size), Mask::all()}};
        if (zone_of(shape.cell_at(brick, brick_cells - 1), cell_size) == parts[0].zone) return parts;
        parts.clear();
        for (std::uint32_t slot = 0; slot < brick_cells; ++slot) {
            const Key zone = zone_of(shape.cell_at(brick, slot), cell_size);
            const auto known =
                std::find_if(parts.rbegin(), parts.rend(), [&](const Part &p) { return p.zone == zone; });
            (known != parts.rend() ? *known : parts.emplace_back(Part{zone, {}})).cells.add(slot);
        }
        return parts;
    }

private:
    Vec3 size_{};
};

} // namespace ows
