#pragma once

// How urgent the cells of a brick are. A cell is as urgent as whoever asks for it most finds it.

#include "interest/bricks.hpp"

namespace ows::interest {

// What may put a cell ahead of a nearer one. Both change from frame to frame, so neither decides who keeps memory.
struct RankRules {
    bool required_by_view = false; // Among required cells too, those in view go first.
    bool wanted_by_time = false;   // A window's cells that will soon be required go ahead of the rest of it.

    friend bool operator==(const RankRules &, const RankRules &) = default;
};

using Ranks = std::array<Urgency, brick_cells>;

// Fills in the ranks of `cells`, and no others.
void rank(const Brick &brick, const Mask &cells, RankRules rules, Ranks &ranks) noexcept;

// Those of `cells` that have the greatest need among them, and the least.
[[nodiscard]] Mask most_needed(const Brick &brick, const Mask &cells) noexcept;
[[nodiscard]] Mask least_needed(const Brick &brick, const Mask &cells) noexcept;

// These look at the brick's box and not at each cell. No cell is more urgent than the first, or less than the second.
[[nodiscard]] Urgency most_urgent_bound(const Brick &brick, const Mask &cells, RankRules rules) noexcept;
[[nodiscard]] Urgency least_urgent_bound(const Brick &brick, const Mask &cells) noexcept;

} // namespace ows::interest
