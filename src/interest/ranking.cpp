#include "interest/ranking.hpp"

namespace ows::interest {
namespace {

// Measures from one anchor to the cells of one brick, by their coordinates in it.
class Ruler {
public:
    Ruler(const Brick &brick, const Anchor &anchor) noexcept
        : brick_(brick), anchor_(anchor), apron_steps_(steps_of(anchor.apron * anchor.apron)) {
        const std::array<std::int32_t, 3> origin{brick.key.x, brick.key.y, brick.key.z};
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const AxisPlace &place = anchor.place[axis];
            if (place.size == 0) continue;
            const auto cells = static_cast<double>(place.cell - (origin[axis] >> anchor.levels_up));
            at_[axis] = static_cast<float>(cells + (place.offset / place.size));
            side_[axis] = static_cast<float>(place.size);
        }
    }

    // Calls visit(slot, urgency).
    template <class Visit>
    void measure(const Mask &cells, Need need, Visit &&visit) const {
        const BrickShape shape = brick_.shape;
        std::uint32_t row = no_id;
        float across = 0;
        cells.for_each([&](std::uint32_t slot) {
            if (row != slot >> shape.bits(0)) {
                row = slot >> shape.bits(0);
                const Key cell = shape.cell_at({}, slot);
                across = squared_gap(1, cell.y, cell.y) + squared_gap(2, cell.z, cell.z);
            }
            const std::int32_t x = static_cast<std::int32_t>(slot) & shape.mask(0);
            visit(slot, urgency(need, squared_gap(0, x, x) + across));
        });
    }
    [[nodiscard]] Urgency nearest(Need need) const noexcept {
        const BrickShape &shape = brick_.shape;
        return urgency(need, squared_gap(0, 0, shape.mask(0)) +
                                 (squared_gap(1, 0, shape.mask(1)) + squared_gap(2, 0, shape.mask(2))));
    }
    [[nodiscard]] Urgency furthest(Need need) const noexcept {
        const BrickShape &shape = brick_.shape;
        return urgency(need, squared_gap(0, shape.mask(0), 0) +
                                 (squared_gap(1, shape.mask(1), 0) + squared_gap(2, shape.mask(2), 0)));
    }

    // On an unsliced axis a cell has no end, and no tilted plane would cut it off. There it counts as a cell's size
    // round the eye.
    [[nodiscard]] bool is_in_view(std::uint32_t slot) const noexcept {
        const Key key = brick_.cell_at(slot);
        const std::array<std::int32_t, 3> cell{key.x, key.y, key.z};
        const double side = std::ranges::max(side_);
        Vec3 min{}, max{};
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const double size = anchor_.place[axis].size;
            min[axis] = size > 0 ? (cell[axis] >> anchor_.levels_up) * size : anchor_.eye[axis] - side;
            max[axis] = size > 0 ? min[axis] + size : anchor_.eye[axis] + side;
        }
        return anchor_.view->meets(min, max);
    }

private:
    // To the cells from `first` to `last`. With the two swapped, to the further of them.
    [[nodiscard]] float squared_gap(std::size_t axis, std::int32_t first, std::int32_t last) const noexcept {
        const float below = static_cast<float>(first >> anchor_.levels_up) - at_[axis];
        const float above = at_[axis] - static_cast<float>((last >> anchor_.levels_up) + 1);
        const float gap = std::max(std::max(below, above), 0.0F) * side_[axis];
        return gap * gap;
    }
    [[nodiscard]] Urgency urgency(Need need, float squared_distance) const noexcept {
        const std::uint32_t steps = steps_of(squared_distance);
        const bool is_next = need == Need::wanted && steps <= apron_steps_;
        const Urgency base = with_need(anchor_.base, need);
        return steps == 0 ? base : measured(base, is_next ? Measure::time : anchor_.measure, steps);
    }

    const Brick &brick_;
    const Anchor &anchor_;
    const std::uint32_t apron_steps_;
    std::array<float, 3> at_{}, side_{};
};

void rank_by_claim(const Brick &brick, const Claim &claim, const Mask &cells, RankRules rules, Ranks &ranks) noexcept {
    const Ruler ruler(brick, *claim.anchor);
    const auto rank_part = [&](const Mask &part, Need need, bool by_view) {
        if (!by_view || !claim.anchor->view)
            return ruler.measure(part, need, [&](auto slot, Urgency own) { ranks[slot] = std::min(ranks[slot], own); });
        ruler.measure(part, need, [&](std::uint32_t slot, Urgency own) {
            ranks[slot] = std::min(ranks[slot], is_underfoot(own) || ruler.is_in_view(slot) ? own : unlikely(own));
        });
    };
    rank_part(cells & claim.required, Need::required, rules.required_by_view);
    rank_part((cells & claim.wanted) - claim.required, Need::wanted, true);
    rank_part((cells & claim.kept) - brick.wanted, Need::margin, false);
}

Need greatest_need(const Brick &brick, const Mask &cells) noexcept {
    if ((cells & brick.required).any()) return Need::required;
    return (cells & brick.wanted).any() ? Need::wanted : Need::foreseen;
}

// True if some of these cells are only foreseen, and may rank as wanted all the same.
bool may_be_pressing(const Brick &brick, const Mask &cells) noexcept {
    const Mask foreseen = cells - brick.wanted;
    return foreseen.any() && std::ranges::any_of(brick.outlooks, [&](const Outlook &outlook) {
               return outlook.soonest < outlook.pressing_code && (outlook.cells & foreseen).any();
           });
}

} // namespace

void rank(const Brick &brick, const Mask &cells, RankRules rules, Ranks &ranks) noexcept {
    cells.for_each([&](std::uint32_t slot) { ranks[slot] = urgency_of(Need::lingering); });
    for (const Claim &claim : brick.claims) {
        if ((cells & (claim.wanted | (claim.kept - brick.wanted))).any())
            rank_by_claim(brick, claim, cells, rules, ranks);
    }
    const Mask timed = (cells & brick.foreseen) - (rules.wanted_by_time ? brick.required : brick.wanted);
    for (auto outlook = brick.outlooks.begin(); timed.any() && outlook != brick.outlooks.end(); ++outlook) {
        (timed & outlook->cells).for_each([&](std::uint32_t slot) {
            const Urgency urgency = outlook->urgency_at(outlook->times[slot]);
            ranks[slot] = std::min(ranks[slot], brick.wanted.has(slot) ? with_need(urgency, Need::wanted) : urgency);
        });
    }
    if (brick.demand == nullptr) return;
    (cells & brick.demand->cells).for_each([&](std::uint32_t slot) {
        ranks[slot] = std::min(ranks[slot], brick.demand->urgencies[slot]);
    });
}

Mask most_needed(const Brick &brick, const Mask &cells) noexcept {
    const Need need = greatest_need(brick, cells);
    if (need == Need::required) return cells & brick.required;
    return need == Need::foreseen || may_be_pressing(brick, cells) ? cells : cells & brick.wanted;
}

Mask least_needed(const Brick &brick, const Mask &cells) noexcept {
    for (const Mask &rest : {cells - brick.wanted - brick.foreseen, cells - brick.wanted, cells - brick.required}) {
        if (rest.any()) return rest;
    }
    return cells;
}

Urgency most_urgent_bound(const Brick &brick, const Mask &cells, RankRules rules) noexcept {
    const Need need = greatest_need(brick, cells);
    const Mask first = most_needed(brick, cells);
    Urgency bound = urgency_of(Need::margin);
    for (auto claim = brick.claims.begin(); need != Need::foreseen && claim != brick.claims.end(); ++claim) {
        if ((first & (need == Need::required ? claim->required : claim->wanted)).any())
            bound = std::min(bound, Ruler(brick, *claim->anchor).nearest(need));
    }
    const bool is_timed = (first - brick.wanted).any() || (need == Need::wanted && rules.wanted_by_time);
    for (auto outlook = brick.outlooks.begin(); is_timed && outlook != brick.outlooks.end(); ++outlook) {
        if ((first & outlook->cells).any()) {
            const Urgency soonest = outlook->urgency_at(outlook->soonest);
            bound = std::min({bound, soonest, with_need(soonest, need)});
        }
    }
    if (brick.demand == nullptr) return bound;
    (first & brick.demand->cells).for_each([&](std::uint32_t slot) {
        bound = std::min(bound, brick.demand->urgencies[slot]);
    });
    return bound;
}

Urgency least_urgent_bound(const Brick &brick, const Mask &cells) noexcept {
    const Mask last = least_needed(brick, cells);
    if ((last & brick.wanted).none()) return last_of((last & brick.foreseen).any() ? Need::foreseen : Need::lingering);
    const Need need = (last & brick.required).any() ? Need::required : Need::wanted;
    Urgency bound = 0;
    for (const Claim &claim : brick.claims) {
        if ((last & claim.wanted).none()) continue;
        const Urgency furthest = Ruler(brick, *claim.anchor).furthest(need);
        bound = std::max(bound, need == Need::wanted && claim.anchor->view ? unlikely(furthest) : furthest);
    }
    return brick.demand != nullptr && (last & brick.demand->cells).any() ? last_of(need) : bound;
}

} // namespace ows::interest
