#pragma once

#include "base/prefetch.hpp"
#include "grid/mask.hpp"
#include "grid/place.hpp"

#include <algorithm>
#include <cstring>
#include <vector>

namespace ows {

enum class Shape : std::uint8_t { sphere, box };

// An inclusive box of cells; empty by default.
struct CellBox {
    std::array<std::int64_t, 3> min{0, 0, 0};
    std::array<std::int64_t, 3> max{-1, -1, -1};

    [[nodiscard]] bool empty() const noexcept { return min[0] > max[0]; }
    [[nodiscard]] bool meets(const CellBox &other) const noexcept {
        for (std::size_t axis = 0; axis < 3; ++axis) {
            if (std::max(min[axis], other.min[axis]) > std::min(max[axis], other.max[axis])) return false;
        }
        return true;
    }
    friend bool operator==(const CellBox &, const CellBox &) = default;
};

// `cells` grown to whole bricks, and clipped to the grid.
[[nodiscard]] CellBox whole_bricks(CellBox cells, const BrickShape &shape) noexcept;

// The cells of a box that lie in one brick.
[[nodiscard]] Mask mask_of(const CellBox &cells, const Key &brick, const BrickShape &shape) noexcept;

// The same for the keys from `min` to `max`, inclusive in each field.
[[nodiscard]] inline Mask cells_between(const Key &brick, const BrickShape &shape, const Key &min,
                                        const Key &max) noexcept {
    const bool meets = brick.space >= min.space && brick.space <= max.space && brick.layer >= min.layer &&
                       brick.layer <= max.layer && brick.lod >= min.lod && brick.lod <= max.lod;
    return meets ? mask_of({{min.x, min.y, min.z}, {max.x, max.y, max.z}}, brick, shape) : Mask{};
}

// Calls visit(key) for each brick that meets `cells`, in key order. `grid` gives the space, layer and level.
template <class Visit>
void for_each_brick(const CellBox &cells, Key grid, const BrickShape &shape, Visit &&visit) {
    const CellBox box = whole_bricks(cells, shape);
    for (auto z = box.min[2]; z <= box.max[2]; z += shape.mask(2) + 1) {
        for (auto y = box.min[1]; y <= box.max[1]; y += shape.mask(1) + 1) {
            for (auto x = box.min[0]; x <= box.max[0]; x += shape.mask(0) + 1) {
                grid.x = static_cast<std::int32_t>(x);
                grid.y = static_cast<std::int32_t>(y);
                grid.z = static_cast<std::int32_t>(z);
                visit(grid);
            }
        }
    }
}

// Cells `first` to `last` along x, inclusive.
struct Run {
    std::int64_t first, last, y, z;
};

// A convex set of cells as one span of x for each row, so that two sets differ in time by their rows alone.
class Spans {
public:
    // The cells within `radius` of `centre`, clipped to int32. A negative radius gives none.
    void assign(const Place &centre, double radius, Shape shape);
    // A cell that has come or gone.
    struct Change {
        std::int32_t x, y, z;
        bool has_come;
    };
    // Does what `assign` would, for a centre that has moved a little, and appends the changes. It is several times
    // quicker. It returns how far the centre can go on with no change, or with nothing done, a negative number if the
    // bounds would change.
    [[nodiscard]] double nudge(const Place &centre, double radius, Shape shape, std::vector<Change> &changes);
    // The children of the cells of `coarse`, in a layer with these sliced axes.
    void assign_children(const Spans &coarse, const Vec3 &cell_size);
    void clear() noexcept;
    // A hint that it is about to be used.
    void expect() const noexcept { prefetch_start(std::span(rows_)); }

    // At least the cells in the box round such a set, wherever its centre is.
    static double most_cells(const Vec3 &cell_size, double radius) noexcept;

    [[nodiscard]] const CellBox &bounds() const noexcept { return bounds_; }
    [[nodiscard]] bool contains(std::int64_t x, std::int64_t y, std::int64_t z) const noexcept {
        const Span span = row(y, z);
        return x >= span.first && x <= span.last;
    }
    friend bool operator==(const Spans &a, const Spans &b) noexcept {
        return a.bounds_ == b.bounds_ &&
               (a.rows_.empty() || std::memcmp(a.rows_.data(), b.rows_.data(), a.rows_.size() * sizeof(Span)) == 0);
    }

    // Its cells in one brick.
    [[nodiscard]] Mask mask_in(const Key &brick, const BrickShape &shape) const noexcept;
    [[nodiscard]] std::size_t bytes() const noexcept { return rows_.capacity() * sizeof(Span); }

    // Calls visit(Run) in key order.
    template <class Visit>
    void for_each_not_in(const Spans &other, Visit &&visit) const {
        const Span *span = rows_.data();
        for (auto z = bounds_.min[2]; z <= bounds_.max[2]; ++z) {
            for (auto y = bounds_.min[1]; y <= bounds_.max[1]; ++y, ++span) {
                if (span->first > span->last) continue;
                const Span cut = other.row(y, z);
                if (cut.first > cut.last) {
                    visit(Run{span->first, span->last, y, z});
                    continue;
                }
                if (span->first < cut.first) visit(Run{span->first, std::min(span->last, cut.first - 1), y, z});
                if (span->last > cut.last) visit(Run{std::max(span->first, cut.last + 1), span->last, y, z});
            }
        }
    }

private:
    struct Span {
        std::int32_t first = 0, last = -1;
    };
    [[nodiscard]] Span row(std::int64_t y, std::int64_t z) const noexcept {
        if (y < bounds_.min[1] || y > bounds_.max[1] || z < bounds_.min[2] || z > bounds_.max[2]) return {};
        const std::int64_t height = bounds_.max[1] - bounds_.min[1] + 1;
        return rows_[static_cast<std::size_t>(((z - bounds_.min[2]) * height) + (y - bounds_.min[1]))];
    }

    [[nodiscard]] double clearance_of_bounds(const Place &centre, double radius) const noexcept;
    [[nodiscard]] Span refit(Span span, const AxisPlace &x, double across, double limit) const noexcept;
    static void list_difference(Span span, Span other, Change change, std::vector<Change> &changes);
    void round_off(const Place &centre, double radius) noexcept;

    CellBox bounds_;
    std::vector<Span> rows_;
};

} // namespace ows
