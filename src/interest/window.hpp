#pragma once

#include "grid/spans.hpp"
#include "interest/bricks.hpp"

namespace ows::interest {

// The cells that a window should hold.
struct Outline {
    bool all_required = false;
    Spans wanted, kept;
    Spans required; // Empty if `all_required`.

    [[nodiscard]] const Spans &required_part() const noexcept { return all_required ? wanted : required; }
};

// A brick that a window holds, with its claim there if it has one.
struct Foothold {
    BrickId brick = no_id;
    std::uint32_t claim = no_id;
};

// Withdraws the claim, and lets go of the brick.
void leave(Bricks &bricks, Foothold foothold);

// The cells of one layer and level that one observer holds, and the bricks round them.
//
// A new outline marks the bricks in which it differs from the last, at the cost of its rows. Their claims are then
// brought up to date one at a time, so a large change can be spread over updates.
class Window {
public:
    // No brick may be dirty. `grid` gives the space, layer and level. The bricks within `lead_cells` are held too, so
    // that their index is read ahead, and those that are held no longer are appended to `left`.
    void reshape(const Outline &next, const Key &grid, const BrickShape &shape, std::int64_t lead_cells,
                 std::vector<Foothold> &left);
    // Moves one part by a little, and appends what that does to its claims, which must be carried out before the next
    // `reshape`. No brick may be dirty. It returns as `Spans::nudge` does: negative if the move takes a `reshape`.
    [[nodiscard]] double nudge(Part part, const Place &centre, double radius, Shape shape,
                               std::vector<Spans::Change> &scratch, std::vector<CellChange> &changes);
    [[nodiscard]] std::int64_t lead_cells() const noexcept { return lead_cells_; }
    void set_anchor(const Anchor &anchor, Bricks &bricks);

    [[nodiscard]] bool has_dirty_brick() const noexcept { return !dirty_.empty(); }
    void claim_dirty_brick(Bricks &bricks);

    // Calls visit(id) for each brick that it holds.
    template <class Visit>
    void for_each_held_brick(Visit &&visit) const {
        for (const Seat &seat : seats_) {
            if (seat.foothold.brick != no_id) visit(seat.foothold.brick);
        }
    }

    // How much of it an ordinary move looks at.
    static constexpr std::size_t hot_bytes = 192;
    // A hint that it is about to be moved.
    void expect() const noexcept {
        outline_.wanted.expect();
        prefetch_start(std::span(seats_));
    }
    [[nodiscard]] const Outline &outline() const noexcept { return outline_; }
    [[nodiscard]] std::size_t bytes() const noexcept;

private:
    struct Seat {
        Foothold foothold;
        bool is_dirty = false;
    };

    [[nodiscard]] std::size_t index_of(std::int64_t x, std::int64_t y, std::int64_t z) const noexcept;
    [[nodiscard]] Key brick_at(std::size_t index) const noexcept;
    void move_box(const CellBox &box, bool keeps_bricks, std::vector<Foothold> &left);
    void mark(std::size_t index);
    void replace(Spans &spans, const Spans &next);

    // What every move looks at comes first.
    std::int64_t lead_cells_ = 0;
    std::vector<Seat> seats_;
    CellBox box_;                          // Of whole bricks.
    std::array<std::uint32_t, 2> count_{}; // Of those, along x and y.
    BrickShape shape_;
    Outline outline_;
    Key grid_{};
    std::vector<std::uint32_t> dirty_;
    std::vector<Seat> former_seats_; // Scratch.
    std::shared_ptr<Anchor> anchor_;
};

} // namespace ows::interest
