#include "residency/arrivals.hpp"

namespace ows::residency {
namespace {

// A brick with more cells to deliver than this gives, in one turn, all up to twice the distance of its nearest.
constexpr std::uint32_t most_exactly_ordered = 8;
constexpr Urgency twice_as_far = (2 * steps_per_doubling) << 4U;

} // namespace

bool Arrivals::has_loads() {
    while (residency_.feed().has(ChangeFeed::arrivals)) {
        const BrickId id = residency_.feed().take(ChangeFeed::arrivals);
        if (const Mask &cells = residency_[id].to_deliver; cells.any()) {
            waiting_.set({interest::most_urgent_bound(bricks_[id], cells, {true, true}), id});
        } else {
            waiting_.remove(id);
        }
    }
    while (!waiting_.empty() && residency_[waiting_.top().id].to_deliver.none()) waiting_.remove(waiting_.top().id);
    return !waiting_.empty();
}

bool Arrivals::has_evicts() {
    if (evicts_are_paused_) return false;
    while (residency_.feed().has(ChangeFeed::evicts)) leaving_.push(residency_.feed().take(ChangeFeed::evicts));
    while (!leaving_.empty() && residency_[leaving_.front()].to_evict().none()) leaving_.pop();
    return !leaving_.empty();
}

// Empty if the first brick was less urgent than its bound said, and has been moved back.
Mask Arrivals::take_first_loads(BrickId id) {
    const Mask &all = residency_[id].to_deliver;
    const Mask cells = interest::most_needed(bricks_[id], all);
    const std::uint32_t count = cells.count();
    waiting_.remove(id);

    std::uint32_t ranked = 0;
    const interest::Ranks &ranks = ranks_.of(bricks_[id], id, cells, {true, true}, ranked);
    residency_.count_cells(ranked);
    turn_ranks_ = &ranks;
    Urgency first = least_urgent;
    cells.for_each([&](std::uint32_t slot) { first = std::min(first, ranks[slot]); });
    const Urgency last = count > most_exactly_ordered ? first + twice_as_far : first;
    // A wide turn may go ahead of a brick that it reaches past anyway.
    if (!waiting_.empty() && waiting_.top().key + (last - first) < first) {
        waiting_.set({first, id});
        return {};
    }
    Urgency next = least_urgent;
    const Mask taken = cells.where([&](std::uint32_t slot) {
        next = std::min(next, ranks[slot] <= last ? least_urgent : ranks[slot]);
        return ranks[slot] <= last;
    });
    if (next == least_urgent && cells != all)
        next = interest::most_urgent_bound(bricks_[id], all - cells, {true, true});
    if (next != least_urgent) waiting_.set({next, id});
    return taken;
}

bool Arrivals::begin_turn() {
    BrickId id = no_id;
    for (cells_ = {}; cells_.none();) {
        const bool any_loads = has_loads();
        evicts_ = !(any_loads && need_of(waiting_.top().key) == Need::required) && has_evicts();
        if (!evicts_ && !any_loads) return false;
        id = evicts_ ? leaving_.pop() : waiting_.top().id;
        cells_ = evicts_ ? residency_[id].to_evict() : take_first_loads(id);
    }
    brick_ = id;
    state_ = &residency_.edit(id);
    is_prepared_ = residency_.layer_of(id).is_prepared;
    is_usable_at_load_ = residency_.layer_of(id).is_usable_at_load;
    count_ = cells_.list(slots_);
    return true;
}

bool Arrivals::end_turn() {
    const BrickId id = std::exchange(brick_, no_id);
    if (id == no_id) return false;
    const bool is_cut_short = std::exchange(next_, 0) < std::exchange(count_, 0);
    if (evicts_) {
        // Its cache is now the newest.
        residency_.cache().remove(id);
        residency_.settle(id);
    } else if (is_cut_short) {
        residency_.feed().note(id, ChangeFeed::bit(ChangeFeed::arrivals));
    }
    return true;
}

void Arrivals::end_round() {
    end_turn();
    ranks_.clear();
}

bool Arrivals::has_event() {
    for (; next_ < count_; ++next_) {
        if (is_due(slots_[next_])) return true;
    }
    end_turn();
    return has_evicts() || has_loads();
}

} // namespace ows::residency
