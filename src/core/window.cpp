#include "core/window.hpp"

namespace ows::core {

CellBox HeldBricks::whole_bricks(CellBox cells, const BrickShape &shape) noexcept {
    if (cells.empty()) return {};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        cells.min[axis] = std::max(cells.min[axis], lowest_cell) & ~std::int64_t{shape.mask(axis)};
        cells.max[axis] = std::min(cells.max[axis], highest_cell) | shape.mask(axis);
    }
    return cells;
}

void HeldBricks::acquire(Locating &locating, const Key &grid, const BrickShape &shape, const CellBox &cells,
                         const Place &centre, int priority) {
    shape_ = shape;
    box_ = whole_bricks(cells, shape);
    for (std::size_t axis = 0; axis < 2; ++axis)
        count_[axis] = (box_.max[axis] - box_.min[axis] + 1) >> shape.bits(axis);
    const auto squared_gap = [&](std::size_t axis, std::int64_t first) {
        const double gap = centre[axis].gap_to(std::clamp(centre[axis].cell, first, first + shape.mask(axis)));
        return gap * gap;
    };
    Key key = grid;
    for (auto z = box_.min[2]; z <= box_.max[2]; z += shape.mask(2) + 1) {
        for (auto y = box_.min[1]; y <= box_.max[1]; y += shape.mask(1) + 1) {
            for (auto x = box_.min[0]; x <= box_.max[0]; x += shape.mask(0) + 1) {
                key.x = static_cast<std::int32_t>(x);
                key.y = static_cast<std::int32_t>(y);
                key.z = static_cast<std::int32_t>(z);
                const double distance = squared_gap(0, x) + squared_gap(1, y) + squared_gap(2, z);
                ids_.push_back(locating.acquire(key, shape, urgency_of(Need::required, priority, distance, 0)));
            }
        }
    }
}

void HeldBricks::release(Bricks &bricks) noexcept {
    for (const BrickId id : ids_) bricks.release(id);
    ids_.clear();
    box_ = {};
}

} // namespace ows::core
