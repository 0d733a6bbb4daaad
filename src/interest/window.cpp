#include "interest/window.hpp"

#include "base/paged_vector.hpp"

namespace ows::interest {

void leave(Bricks &bricks, Foothold foothold) {
    bricks.set_claim(foothold.brick, foothold.claim, nullptr, {}, {}, {});
    bricks.release(foothold.brick);
}

std::size_t Window::index_of(std::int64_t x, std::int64_t y, std::int64_t z) const noexcept {
    const std::int64_t row =
        (((z - box_.min[2]) >> shape_.bits(2)) * count_[1]) + ((y - box_.min[1]) >> shape_.bits(1));
    return static_cast<std::size_t>((row * count_[0]) + ((x - box_.min[0]) >> shape_.bits(0)));
}

Key Window::brick_at(std::size_t index) const noexcept {
    const auto place = static_cast<std::uint32_t>(index);
    const std::uint32_t row = place / count_[0];
    const auto start = [this](std::size_t axis, std::int64_t steps) {
        return static_cast<std::int32_t>(box_.min[axis] + (steps << shape_.bits(axis)));
    };
    return {start(0, place % count_[0]),
            start(1, row % count_[1]),
            start(2, row / count_[1]),
            grid_.space,
            grid_.layer,
            grid_.lod};
}

void Window::mark(std::size_t index) {
    if (!std::exchange(seats_[index].is_dirty, true)) dirty_.push_back(static_cast<std::uint32_t>(index));
}

void Window::move_box(const CellBox &box, bool keeps_bricks, std::vector<Foothold> &left) {
    former_seats_.clear();
    for_each_brick(box, grid_, shape_, [&](const Key &key) {
        const bool stays = keeps_bricks && box_.meets({{key.x, key.y, key.z}, {key.x, key.y, key.z}});
        former_seats_.push_back(stays ? std::exchange(seats_[index_of(key.x, key.y, key.z)], {}) : Seat{});
    });
    seats_.swap(former_seats_);
    for (const Seat &seat : former_seats_) {
        if (seat.foothold.brick != no_id) left.push_back(seat.foothold);
    }
    box_ = box;
    for (std::size_t axis = 0; axis < 2; ++axis)
        count_[axis] = static_cast<std::uint32_t>((box.max[axis] - box.min[axis] + 1) >> shape_.bits(axis));
    for (std::size_t index = seats_.size(); index-- > 0;) {
        if (seats_[index].foothold.brick == no_id) mark(index);
    }
}

void Window::replace(Spans &spans, const Spans &next) {
    if (spans == next) return;
    const auto mark_run = [this](const Run &run) {
        if (!box_.meets({{run.first, run.y, run.z}, {run.last, run.y, run.z}})) return;
        const std::size_t last = index_of(std::min(run.last, box_.max[0]), run.y, run.z);
        for (std::size_t index = index_of(std::max(run.first, box_.min[0]), run.y, run.z); index <= last; ++index)
            mark(index);
    };
    if (dirty_.size() < seats_.size()) {
        spans.for_each_not_in(next, mark_run);
        next.for_each_not_in(spans, mark_run);
    }
    spans = next;
}

void Window::reshape(const Outline &next, const Key &grid, const BrickShape &shape, std::int64_t lead_cells,
                     std::vector<Foothold> &left) {
    const bool is_same_grid = std::exchange(grid_, grid) == grid;
    shape_ = shape;
    lead_cells_ = lead_cells;
    CellBox cells = next.kept.bounds().empty() ? next.wanted.bounds() : next.kept.bounds();
    for (std::size_t axis = 0; axis < 3 && !cells.empty(); ++axis) {
        const std::int64_t lead = std::min<std::int64_t>(shape.mask(axis) / 2, lead_cells);
        cells.min[axis] -= lead;
        cells.max[axis] += lead;
    }
    if (const CellBox box = whole_bricks(cells, shape); !is_same_grid || box != box_) move_box(box, is_same_grid, left);
    if (std::exchange(outline_.all_required, next.all_required) != next.all_required) {
        for (std::size_t index = 0; index < seats_.size(); ++index) mark(index);
    }
    replace(outline_.wanted, next.wanted);
    replace(outline_.kept, next.kept);
    replace(outline_.required, next.required);
}

double Window::nudge(Part part, const Place &centre, double radius, Shape shape, std::vector<Spans::Change> &scratch,
                     std::vector<CellChange> &changes) {
    Spans &spans = part == Part::wanted ? outline_.wanted : part == Part::kept ? outline_.kept : outline_.required;
    scratch.clear();
    const double clearance = spans.nudge(centre, radius, shape, scratch);
    for (const auto &[x, y, z, has_come] : scratch) {
        if (!box_.meets({{x, y, z}, {x, y, z}})) continue;
        Foothold &foothold = seats_[index_of(x, y, z)].foothold;
        const Part first = part == Part::wanted && outline_.all_required ? Part::required : part;
        changes.push_back(
            {&foothold.claim, &anchor_, chunk_id(foothold.brick, shape_.slot_of(x, y, z)), first, part, has_come});
    }
    return clearance;
}

void Window::set_anchor(const Anchor &anchor, Bricks &bricks) {
    if (anchor_ == nullptr) anchor_ = std::make_shared<Anchor>();
    *anchor_ = anchor;
    for (const Seat &seat : seats_) {
        if (seat.foothold.claim != no_id) bricks.note_reranked(seat.foothold.brick);
    }
}

void Window::claim_dirty_brick(Bricks &bricks) {
    Seat &seat = seats_[dirty_.back()];
    const Key key = brick_at(dirty_.back());
    dirty_.pop_back();
    seat.is_dirty = false;
    if (seat.foothold.brick == no_id) seat.foothold.brick = bricks.acquire(key, shape_);
    const Mask wanted = outline_.wanted.mask_in(key, shape_);
    bricks.set_claim(seat.foothold.brick, seat.foothold.claim, anchor_,
                     outline_.all_required ? wanted : outline_.required.mask_in(key, shape_), wanted,
                     outline_.kept.mask_in(key, shape_));
}

std::size_t Window::bytes() const noexcept {
    return sizeof(Window) + sizeof(Anchor) + outline_.wanted.bytes() + outline_.kept.bytes() +
           outline_.required.bytes() + bytes_of(seats_) + bytes_of(former_seats_) + bytes_of(dirty_);
}

} // namespace ows::interest
