#pragma once

#include "core/locating.hpp"
#include "grid/frustum.hpp"

namespace ows::core {

// Calls visit(x, y, z) with the lowest cell of each brick in a box of whole bricks.
template <class Visit>
void for_each_brick(const CellBox &box, const BrickShape &shape, Visit &&visit) {
    for (auto z = box.min[2]; z <= box.max[2]; z += shape.mask(2) + 1) {
        for (auto y = box.min[1]; y <= box.max[1]; y += shape.mask(1) + 1) {
            for (auto x = box.min[0]; x <= box.max[0]; x += shape.mask(0) + 1) visit(x, y, z);
        }
    }
}

// The bricks under a box of cells, held and in an array, so that a cell is found without a hash.
class HeldBricks {
public:
    // Holds the bricks that meet `cells`, in the space, layer and level of `grid`; none may be held yet.
    // Those that do not meet `urgent` are only read ahead.
    void acquire(Locating &locating, const Key &grid, const BrickShape &shape, const CellBox &cells,
                 const CellBox &urgent, int priority);
    void release(Bricks &bricks) noexcept;

    // `cells` grown to whole bricks.
    static CellBox whole_bricks(CellBox cells, const BrickShape &shape) noexcept;
    [[nodiscard]] const BrickShape &shape() const noexcept { return shape_; }
    [[nodiscard]] const CellBox &box() const noexcept { return box_; }
    [[nodiscard]] std::span<const BrickId> ids() const noexcept { return ids_; }

    // no_id for a cell outside the box.
    [[nodiscard]] BrickId find(const Key &key) const noexcept {
        if (!box_.meets({{key.x, key.y, key.z}, {key.x, key.y, key.z}})) return no_id;
        return ids_[static_cast<std::size_t>(row_of(key.y, key.z) + ((key.x - box_.min[0]) >> shape_.bits(0)))];
    }

    // Calls visit(first id, part) for each brick's part of a run that lies in the box.
    template <class Visit>
    void for_each_part(const Run &run, Visit &&visit) const {
        const std::int64_t row = row_of(run.y, run.z);
        for (std::int64_t x = run.first; x <= run.last; x = (x | shape_.mask(0)) + 1) {
            const BrickId brick = ids_[static_cast<std::size_t>(row + ((x - box_.min[0]) >> shape_.bits(0)))];
            const std::uint32_t slot = shape_.slot_of(static_cast<std::int32_t>(x), static_cast<std::int32_t>(run.y),
                                                      static_cast<std::int32_t>(run.z));
            visit(chunk_id(brick, slot), Run{x, std::min(run.last, x | shape_.mask(0)), run.y, run.z});
        }
    }
    // Calls visit(id, cell, x) along such a run.
    template <class Visit>
    void for_each(const Bricks &bricks, const Run &run, Visit &&visit) const {
        for_each_part(run, [&](ChunkId id, const Run &part) {
            Cell *cell = &bricks.cell(id);
            for (std::int64_t x = part.first; x <= part.last; ++x) visit(id++, *cell++, x);
        });
    }
    // Hints that the array, or the start of any run, is about to be used.
    void expect() const noexcept { prefetch(ids_.data()); }
    void expect(const Bricks &bricks, const Run &run) const noexcept {
        if (!box_.meets({{run.first, run.y, run.z}, {run.first, run.y, run.z}})) return;
        for_each_part({run.first, run.first, run.y, run.z}, [&](ChunkId id, const Run &) {
            prefetch(&bricks[brick_of(id)].holders);
            prefetch(&bricks.cell(id));
        });
    }

private:
    [[nodiscard]] std::int64_t row_of(std::int64_t y, std::int64_t z) const noexcept {
        return ((((z - box_.min[2]) >> shape_.bits(2)) * count_[1]) + ((y - box_.min[1]) >> shape_.bits(1))) *
               count_[0];
    }

    BrickShape shape_;
    CellBox box_;
    std::array<std::int64_t, 2> count_{};
    std::vector<BrickId> ids_;
};

// An observer's radii in one layer. A negative one takes in nothing.
struct Reach {
    double radius = -1;
    double required = -1;
    std::uint32_t levels = 1;
    bool shows_levels = false; // It asked for several, whatever the layer has.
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
    // Under a coarser level, siblings come and go together, so all are measured as their parent, and so is `anchor`.
    bool under_coarser = false;
    // The coarsest of several levels is all that stands between the player and a hole, so it goes ahead of the rest.
    bool coarsest = false;

    [[nodiscard]] const Spans &required_part() const noexcept { return all_required ? wanted : required; }

    [[nodiscard]] bool is_in_view(const Frustum &view, const Vec3 &eye, std::int64_t x, std::int64_t y,
                                  std::int64_t z) const noexcept;
    [[nodiscard]] Need need_at(std::int64_t x, std::int64_t y, std::int64_t z) const noexcept {
        return all_required || required.contains(x, y, z) ? Need::required : Need::wanted;
    }
};

// Ranks the cells of one row of a window by need and distance.
class RankedRow {
public:
    RankedRow(const Window &window, int priority, std::int64_t y, std::int64_t z) noexcept
        : anchor_(window.anchor[0]), required_(window.required.row(y, z)), all_required_(window.all_required),
          up_(window.under_coarser ? 1 : 0), priority_(priority), scale_(window.coarsest ? 1e-18 : 1),
          tie_(((15U - window.grid.lod) << 28U) | (std::uint32_t{window.grid.layer} << 20U)) {
        const std::array<std::int64_t, 3> start{0, y, z};
        for (std::size_t axis = 3; axis-- > 0;) {
            const std::int64_t reach = window.tie_reach[axis];
            ordinal_ = (ordinal_ * ((2 * reach) + 1)) + (start[axis] - (window.anchor[axis].cell << up_) + reach);
            const double gap = axis > 0 ? window.anchor[axis].gap_to(start[axis] >> up_) : 0;
            across_ += gap * gap;
        }
    }

    [[nodiscard]] Urgency at(std::int64_t x) const noexcept {
        const bool required = all_required_ || (x >= required_.first && x <= required_.last);
        const double gap = anchor_.gap_to(x >> up_);
        return urgency_of(required ? Need::required : Need::wanted, priority_, (across_ + (gap * gap)) * scale_,
                          tie_ | (static_cast<std::uint32_t>(ordinal_ + x) & 0xFFFFFU));
    }

private:
    AxisPlace anchor_;
    Spans::Span required_;
    bool all_required_;
    int up_, priority_;
    double scale_;
    std::uint32_t tie_;
    double across_ = 0;        // The squared distance to the row.
    std::int64_t ordinal_ = 0; // Of x = 0.
};

} // namespace ows::core
