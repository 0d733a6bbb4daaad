#include "grid/spans.hpp"

namespace ows {
namespace {

// The most steps, up to `limit`, for which `fits` holds, searched from a near guess.
template <class Fits>
std::int64_t furthest_step(std::int64_t guess, std::int64_t limit, Fits fits) noexcept {
    std::int64_t steps = std::min(guess, limit);
    while (steps < limit && fits(steps + 1)) ++steps;
    while (steps > 0 && !fits(steps)) --steps;
    return steps;
}

template <class Fits>
std::int64_t settled_step(double estimate, std::int64_t limit, Fits fits) noexcept {
    // The root of a difference is least exact where a row is shortest, and even there it is well within this.
    constexpr double doubt = 1e-3;
    const auto least = static_cast<std::int64_t>(estimate - doubt);
    const auto most = static_cast<std::int64_t>(estimate + doubt);
    return least == most && limit < 4096 ? std::min(least, limit) : furthest_step(most, limit, fits);
}

double squared(double value) noexcept { return value * value; }

} // namespace

CellBox whole_bricks(CellBox cells, const BrickShape &shape) noexcept {
    if (cells.empty()) return {};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        cells.min[axis] = std::max(cells.min[axis], lowest_cell) & ~std::int64_t{shape.mask(axis)};
        cells.max[axis] = std::min(cells.max[axis], highest_cell) | shape.mask(axis);
    }
    return cells;
}

Mask mask_of(const CellBox &cells, const Key &brick, const BrickShape &shape) noexcept {
    const std::array<std::int32_t, 3> origin{brick.x, brick.y, brick.z};
    std::array<std::int32_t, 3> first{}, last{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (cells.min[axis] > (origin[axis] | shape.mask(axis)) || cells.max[axis] < origin[axis]) return {};
        first[axis] = static_cast<std::int32_t>(std::max<std::int64_t>(cells.min[axis] - origin[axis], 0));
        last[axis] =
            static_cast<std::int32_t>(std::min<std::int64_t>(cells.max[axis] - origin[axis], shape.mask(axis)));
    }
    Mask mask;
    for (std::int32_t z = first[2]; z <= last[2]; ++z) {
        for (std::int32_t y = first[1]; y <= last[1]; ++y)
            mask.add_run(shape.slot_of(first[0], y, z), static_cast<std::uint32_t>(last[0] - first[0] + 1));
    }
    return mask;
}

Mask Spans::mask_in(const Key &brick, const BrickShape &shape) const noexcept {
    Mask mask;
    const std::int64_t first_y = std::max<std::int64_t>(bounds_.min[1], brick.y);
    const std::int64_t last_y = std::min<std::int64_t>(bounds_.max[1], brick.y | shape.mask(1));
    const std::int64_t last_z = std::min<std::int64_t>(bounds_.max[2], brick.z | shape.mask(2));
    const std::int64_t height = bounds_.max[1] - bounds_.min[1] + 1;
    const std::int64_t width = shape.mask(0) + 1;
    for (std::int64_t z = std::max<std::int64_t>(bounds_.min[2], brick.z); z <= last_z; ++z) {
        const std::int64_t row_zero = ((z - bounds_.min[2]) * height) - bounds_.min[1];
        std::uint32_t slot = shape.slot_of(0, static_cast<std::int32_t>(first_y), static_cast<std::int32_t>(z));
        for (std::int64_t y = first_y; y <= last_y; ++y, slot += static_cast<std::uint32_t>(width)) {
            const Span span = rows_[static_cast<std::size_t>(row_zero + y)];
            const auto first =
                static_cast<std::uint32_t>(std::clamp<std::int64_t>(std::int64_t{span.first} - brick.x, 0, width));
            const auto end =
                static_cast<std::uint32_t>(std::clamp<std::int64_t>(std::int64_t{span.last} + 1 - brick.x, 0, width));
            // On a window's rim, a branch on whether a row is empty would often be mispredicted.
            if (width < 64) {
                mask.add_bits(slot, ((std::uint64_t{1} << end) - 1) & (~std::uint64_t{0} << first));
            } else if (first < end) {
                mask.add_run(slot + first, end - first);
            }
        }
    }
    return mask;
}

double Spans::most_cells(const Vec3 &cell_size, double radius) noexcept {
    double cells = 1;
    for (const double size : cell_size) {
        if (size > 0) cells *= std::floor(2 * radius / size) + 2;
    }
    return cells;
}

void Spans::clear() noexcept {
    bounds_ = {};
    rows_.clear();
}

void Spans::assign(const Place &centre, double radius, Shape shape) {
    clear();
    if (radius < 0) return;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const AxisPlace &at = centre[axis];
        bounds_.min[axis] = bounds_.max[axis] = at.cell;
        if (at.size == 0) continue;
        const auto guess = static_cast<std::int64_t>(radius / at.size);
        bounds_.min[axis] -=
            furthest_step(guess, at.cell - lowest_cell, [&](auto steps) { return at.gap_below(steps) <= radius; });
        bounds_.max[axis] +=
            furthest_step(guess, highest_cell - at.cell, [&](auto steps) { return at.gap_above(steps) <= radius; });
    }
    const std::int64_t rows = (bounds_.max[1] - bounds_.min[1] + 1) * (bounds_.max[2] - bounds_.min[2] + 1);
    rows_.assign(static_cast<std::size_t>(rows),
                 Span{static_cast<std::int32_t>(bounds_.min[0]), static_cast<std::int32_t>(bounds_.max[0])});
    if (shape == Shape::sphere) round_off(centre, radius);
}

// Negative if these are not its bounds.
double Spans::clearance_of_bounds(const Place &centre, double radius) const noexcept {
    double clearance = std::numeric_limits<double>::infinity();
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const AxisPlace &at = centre[axis];
        const std::int64_t below = at.cell - bounds_.min[axis], above = bounds_.max[axis] - at.cell;
        if (at.size == 0) continue;
        const double inner = std::max(at.gap_below(below), at.gap_above(above));
        const double outer = std::min(at.gap_below(below + 1), at.gap_above(above + 1));
        if (below < 0 || above < 0 || inner > radius || outer <= radius) return -1;
        clearance = std::min({clearance, radius - inner, outer - radius});
    }
    return clearance;
}

// The cells of a row that are within a squared distance of `limit`, searched from where its ends were.
Spans::Span Spans::refit(Span span, const AxisPlace &x, double across, double limit) const noexcept {
    const bool had_cells = span.first <= span.last;
    const std::int64_t below =
        furthest_step(had_cells ? std::max<std::int64_t>(x.cell - span.first, 0) : 0, x.cell - bounds_.min[0],
                      [&](auto steps) { return squared(x.gap_below(steps)) + across <= limit; });
    const std::int64_t above =
        furthest_step(had_cells ? std::max<std::int64_t>(span.last - x.cell, 0) : 0, bounds_.max[0] - x.cell,
                      [&](auto steps) { return squared(x.gap_above(steps)) + across <= limit; });
    return {static_cast<std::int32_t>(x.cell - below), static_cast<std::int32_t>(x.cell + above)};
}

double Spans::nudge(const Place &centre, double radius, Shape shape, std::vector<Change> &changes) {
    if (radius < 0 || rows_.empty()) return radius < 0 && rows_.empty() ? std::numeric_limits<double>::infinity() : -1;
    const double of_bounds = clearance_of_bounds(centre, radius);
    if (of_bounds < 0 || shape == Shape::box) return of_bounds;
    const AxisPlace x = centre[0];
    const double limit = squared(radius);
    // In squared distance: how far a row's end cells are inside, or the cells beyond them outside, whichever is less.
    const auto leeway_of = [&](Span span, double across) {
        const auto under = static_cast<double>(x.cell - span.first), over = static_cast<double>(span.last - x.cell);
        const double inner = std::max(x.offset + ((under - 1) * x.size), (over * x.size) - x.offset);
        const double outer = std::max(0.0, std::min(x.offset + (under * x.size), ((over + 1) * x.size) - x.offset));
        return std::min(limit - (squared(inner) + across), (squared(outer) + across) - limit);
    };
    double least_leeway = std::numeric_limits<double>::infinity();
    Span *span = rows_.data();
    for (auto z = bounds_.min[2]; z <= bounds_.max[2]; ++z) {
        const double across_z = squared(centre[2].gap_to(z));
        for (auto y = bounds_.min[1]; y <= bounds_.max[1]; ++y, ++span) {
            const double across = squared(centre[1].gap_to(y)) + across_z;
            if (const double leeway = leeway_of(*span, across); leeway > 0) {
                least_leeway = std::min(least_leeway, leeway);
                continue;
            }
            const Span next = across <= limit ? refit(*span, x, across, limit) : Span{};
            least_leeway = std::min(least_leeway, across <= limit ? leeway_of(next, across) : across - limit);
            if (next.first == span->first && next.last == span->last) continue;
            list_difference(*span, next, {0, static_cast<std::int32_t>(y), static_cast<std::int32_t>(z), false},
                            changes);
            list_difference(next, *span, {0, static_cast<std::int32_t>(y), static_cast<std::int32_t>(z), true},
                            changes);
            *span = next;
        }
    }
    return least_leeway > 0 ? std::min(of_bounds, std::max(0.0, std::sqrt(limit + least_leeway) - radius)) : 0;
}

// Appends `change` for each cell of `span` that is not in `other`.
void Spans::list_difference(Span span, Span other, Change change, std::vector<Change> &changes) {
    for (std::int64_t x = span.first; x <= span.last; ++x) {
        if (x >= other.first && x <= other.last) {
            x = other.last;
            continue;
        }
        change.x = static_cast<std::int32_t>(x);
        changes.push_back(change);
    }
}

void Spans::assign_children(const Spans &coarse, const Vec3 &cell_size) {
    clear();
    if (coarse.bounds_.empty()) return;
    const auto first_child = [&](std::size_t axis, std::int64_t cell) {
        return cell_size[axis] > 0 ? std::max(2 * cell, lowest_cell) : 0;
    };
    const auto last_child = [&](std::size_t axis, std::int64_t cell) {
        return cell_size[axis] > 0 ? std::min((2 * cell) + 1, highest_cell) : 0;
    };
    for (std::size_t axis = 0; axis < 3; ++axis) {
        bounds_.min[axis] = first_child(axis, coarse.bounds_.min[axis]);
        bounds_.max[axis] = last_child(axis, coarse.bounds_.max[axis]);
    }
    for (auto z = bounds_.min[2]; z <= bounds_.max[2]; ++z) {
        for (auto y = bounds_.min[1]; y <= bounds_.max[1]; ++y) {
            const Span above = coarse.row(y >> 1, z >> 1);
            const std::int64_t first = first_child(0, above.first);
            const std::int64_t last = last_child(0, above.last);
            const bool any = above.first <= above.last && first <= last;
            rows_.push_back(any ? Span{static_cast<std::int32_t>(first), static_cast<std::int32_t>(last)} : Span{});
        }
    }
}

// A square root guesses each row's ends, and the exact test settles those that it leaves near a border.
void Spans::round_off(const Place &centre, double radius) noexcept {
    const AxisPlace &x = centre[0];
    const double limit = squared(radius);
    const double per_cell = x.size > 0 ? 1 / x.size : 0;
    Span *span = rows_.data();
    for (auto z = bounds_.min[2]; z <= bounds_.max[2]; ++z) {
        const double across_z = squared(centre[2].gap_to(z));
        for (auto y = bounds_.min[1]; y <= bounds_.max[1]; ++y, ++span) {
            const double across = squared(centre[1].gap_to(y)) + across_z;
            if (across > limit) {
                *span = {};
                continue;
            }
            const double half_width = std::sqrt(limit - across);
            const std::int64_t below =
                settled_step(((half_width - x.offset) * per_cell) + 1, x.cell - bounds_.min[0],
                             [&](auto steps) { return squared(x.gap_below(steps)) + across <= limit; });
            const std::int64_t above =
                settled_step((half_width + x.offset) * per_cell, bounds_.max[0] - x.cell,
                             [&](auto steps) { return squared(x.gap_above(steps)) + across <= limit; });
            *span = {static_cast<std::int32_t>(x.cell - below), static_cast<std::int32_t>(x.cell + above)};
        }
    }
}

} // namespace ows
