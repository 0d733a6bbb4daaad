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
                         const CellBox &urgent, int priority) {
    shape_ = shape;
    box_ = whole_bricks(cells, shape);
    for (std::size_t axis = 0; axis < 2; ++axis)
        count_[axis] = (box_.max[axis] - box_.min[axis] + 1) >> shape.bits(axis);
    for_each_brick(box_, shape, [&](std::int64_t x, std::int64_t y, std::int64_t z) {
        const CellBox brick{{x, y, z}, {x | shape.mask(0), y | shape.mask(1), z | shape.mask(2)}};
        double squared_cells = 0;
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const std::int64_t middle = (urgent.min[axis] + urgent.max[axis]) >> 1;
            const auto gap = static_cast<double>(std::clamp(middle, brick.min[axis], brick.max[axis]) - middle);
            squared_cells += gap * gap;
        }
        const Key key{static_cast<std::int32_t>(x),
                      static_cast<std::int32_t>(y),
                      static_cast<std::int32_t>(z),
                      grid.space,
                      grid.layer,
                      grid.lod};
        const Need need = brick.meets(urgent) ? Need::required : Need::foreseen;
        ids_.push_back(locating.acquire(key, shape, urgency_in(need, priority, std::sqrt(squared_cells), 0)));
    });
}

// On an unsliced axis a cell has no end, and no tilted plane would cut it off; it counts as a cell's size round the
// eye.
bool Window::is_in_view(const Frustum &view, const Vec3 &eye, std::int64_t x, std::int64_t y,
                        std::int64_t z) const noexcept {
    const std::array<std::int64_t, 3> cell{x, y, z};
    const double side = std::max({anchor[0].size, anchor[1].size, anchor[2].size});
    Vec3 min{}, max{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const double size = anchor[axis].size;
        min[axis] = size > 0 ? static_cast<double>(cell[axis] >> (under_coarser ? 1 : 0)) * size : eye[axis] - side;
        max[axis] = size > 0 ? min[axis] + size : eye[axis] + side;
    }
    return coarsest || view.meets(min, max);
}

void HeldBricks::release(Bricks &bricks) noexcept {
    for (const BrickId id : ids_) bricks.release(id);
    ids_.clear();
    box_ = {};
}

} // namespace ows::core
