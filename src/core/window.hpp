#pragma once

#include "core/locating.hpp"

namespace ows::core {

// The bricks under a box of cells, held and in an array, so that a cell is found without a hash.
class HeldBricks {
public:
    // Holds the bricks that meet `cells`, in the space, layer and level of `grid`; none may be held yet.
    void acquire(Locating &locating, const Key &grid, const BrickShape &shape, const CellBox &cells,
                 const Place &centre, int priority);
    void release(Bricks &bricks) noexcept;

    // `cells` grown to whole bricks.
    static CellBox whole_bricks(CellBox cells, const BrickShape &shape) noexcept;
    [[nodiscard]] const CellBox &box() const noexcept { return box_; }

    // Calls visit(id, cell, x) along a run that lies in the box.
    template <class Visit>
    void for_each(const Bricks &bricks, const Run &run, Visit &&visit) const {
        const std::int64_t row =
            ((((run.z - box_.min[2]) >> shape_.bits(2)) * count_[1]) + ((run.y - box_.min[1]) >> shape_.bits(1))) *
            count_[0];
        for (std::int64_t x = run.first; x <= run.last;) {
            const BrickId brick = ids_[static_cast<std::size_t>(row + ((x - box_.min[0]) >> shape_.bits(0)))];
            const std::uint32_t slot = shape_.slot_of(static_cast<std::int32_t>(x), static_cast<std::int32_t>(run.y),
                                                      static_cast<std::int32_t>(run.z));
            Cell *cell = &bricks[brick].cells[slot];
            ChunkId id = chunk_id(brick, slot);
            for (const std::int64_t end = std::min(run.last, x | shape_.mask(0)); x <= end; ++x)
                visit(id++, *cell++, x);
        }
    }

private:
    BrickShape shape_;
    CellBox box_;
    std::array<std::int64_t, 2> count_{};
    std::vector<BrickId> ids_;
};

// An observer's radii in one layer. A negative one takes in nothing.
struct Reach {
    double radius = -1;
    double required = -1;
};

// The cells of one layer that one observer holds.
struct Window {
    Key grid{}; // Its space, layer and level.
    Spans required, wanted, kept;
    bool all_required = false;
    HeldBricks bricks;

    // Where distances are measured from. It follows the observer in steps, so that a tremble reorders nothing.
    Place anchor;
    std::array<std::int64_t, 3> tie_reach{};

    [[nodiscard]] Urgency urgency_at(Need need, int priority, std::int64_t x, std::int64_t y,
                                     std::int64_t z) const noexcept {
        const std::array<std::int64_t, 3> cell{x, y, z};
        double squared_distance = 0;
        std::int64_t ordinal = 0;
        for (std::size_t axis = 3; axis-- > 0;) {
            const double gap = anchor[axis].gap_to(cell[axis]);
            squared_distance += gap * gap;
            ordinal = (ordinal * ((2 * tie_reach[axis]) + 1)) + (cell[axis] - anchor[axis].cell + tie_reach[axis]);
        }
        const auto tie = (std::uint32_t{grid.layer} << 24U) | (static_cast<std::uint32_t>(ordinal) & 0xFFFFFFU);
        return urgency_of(need, priority, squared_distance, tie);
    }
    [[nodiscard]] Need need_at(std::int64_t x, std::int64_t y, std::int64_t z) const noexcept {
        return all_required || required.contains(x, y, z) ? Need::required : Need::wanted;
    }
};

} // namespace ows::core
