#include "residency/arrivals.hpp"

namespace ows::residency {
namespace {

// A brick with more cells to deliver than this gives, in one turn, all up to twice the distance of its nearest.
constexpr std::uint32_t most_exactly_ordered = 8;
constexpr Urgency twice_as_far = (2 * steps_per_doubling) << 4U;

} // namespace

Urgency Arrivals::rank(BrickId id, const Mask &cells) {
    interest::rank(bricks_[id], cells, {true, true}, ranks_);
    Urgency first = least_urgent;
    std::uint32_t count = 0;
    cells.for_each([&](std::uint32_t slot) {
        first = std::min(first, ranks_[slot]);
        ++count;
    });
    residency_.count_cells(count);
    return first;
}

void Arrivals::catch_up() {
    while (residency_.feed().has(ChangeFeed::arrivals)) {
        const BrickId id = residency_.feed().take(ChangeFeed::arrivals);
        if (const Mask &cells = residency_[id].to_deliver; cells.any()) {
            waiting_.set({interest::most_urgent_bound(bricks_[id], cells, {true, true}), id});
        } else {
            waiting_.remove(id);
        }
    }
}

void Arrivals::begin_load_turn() {
    const BrickId id = waiting_.top().id;
    const Mask &all = residency_[id].to_deliver;
    if (all.none()) return waiting_.remove(id);
    const Mask cells = interest::most_needed(bricks_[id], all);
    const Urgency first = rank(id, cells);
    const Urgency last = cells.count() > most_exactly_ordered ? first + twice_as_far : first;
    // A wide turn may go ahead of a brick that it reaches past anyway.
    waiting_.remove(id);
    if (!waiting_.empty() && waiting_.top().key + (last - first) < first) return waiting_.set({first, id});

    loads_ = {id, {}};
    Urgency next = least_urgent;
    cells.for_each([&](std::uint32_t slot) {
        if (ranks_[slot] <= last) return loads_.cells.add(slot);
        next = std::min(next, ranks_[slot]);
    });
    if (next == least_urgent && cells != all)
        next = interest::most_urgent_bound(bricks_[id], all - cells, {true, true});
    if (next != least_urgent) waiting_.set({next, id});
    turn_urgency_ = first;
    new_turn_ = &loads_;
}

void Arrivals::end_evict_turn() {
    const BrickId id = std::exchange(evicts_, {}).brick;
    if (id == no_id) return;
    // Its cache is now the newest.
    residency_.cache().remove(id);
    residency_.settle(id);
}

void Arrivals::end_turns() {
    if (loads_.cells.any()) residency_.feed().note(loads_.brick, ChangeFeed::bit(ChangeFeed::arrivals));
    loads_ = {};
    new_turn_ = nullptr;
    end_evict_turn();
}

bool Arrivals::has_evict() {
    if (evicts_are_paused_) return false;
    if (evicts_.cells.any()) {
        const BrickState &state = residency_[evicts_.brick];
        if (const auto slot = evicts_.cells.first(); state.leaving.has(slot) && !state.rare().held.has(slot))
            return true;
    }
    while ((evicts_.cells &= residency_[evicts_.brick].to_evict()).none()) {
        end_evict_turn();
        while (residency_.feed().has(ChangeFeed::evicts)) leaving_.push(residency_.feed().take(ChangeFeed::evicts));
        if (leaving_.empty()) return false;
        const BrickId id = leaving_.pop();
        if (const Mask cells = residency_[id].to_evict(); cells.any()) {
            evicts_ = {id, cells};
            new_turn_ = &evicts_;
        }
    }
    return true;
}

bool Arrivals::has_event() {
    if (has_evict()) return true;
    if ((loads_.cells & residency_[loads_.brick].to_deliver).any()) return true;
    for (catch_up(); !waiting_.empty(); waiting_.remove(waiting_.top().id)) {
        if (residency_[waiting_.top().id].to_deliver.any()) return true;
    }
    return false;
}

Event Arrivals::next() {
    // Most events only go on with a turn, and one bit tells that.
    if (loads_.cells.any() && need_of(turn_urgency_) == Need::required &&
        residency_[loads_.brick].to_deliver.has(loads_.cells.first()))
        return deliver();
    while ((loads_.cells &= residency_[loads_.brick].to_deliver).none()) {
        catch_up();
        if (waiting_.empty() || need_of(waiting_.top().key) != Need::required) {
            if (has_evict()) return evict();
            // The end of a turn of evicts may have brought a failure to light.
            catch_up();
            if (waiting_.empty()) return {};
        }
        begin_load_turn();
    }
    return need_of(turn_urgency_) != Need::required && has_evict() ? evict() : deliver();
}

Event Arrivals::deliver() {
    const std::uint32_t slot = loads_.cells.first();
    const ChunkId id = chunk_id(loads_.brick, slot);
    BrickState &state = residency_.edit(loads_.brick);
    state.to_deliver.remove(slot);
    loads_.cells.remove(slot);
    if (state.rare().failed.has(slot)) {
        state.rare_state->failure_told.add(slot);
        return {Event::Kind::fail, id};
    }
    const bool is_change = state.resident.has(slot);
    state.resident.add(slot);
    state.unprepared.set(slot, residency_.layer_of(loads_.brick).is_prepared);
    if (state.rare_state != nullptr) {
        for (Mask *mask : {&state.rare_state->outdated, &state.rare_state->examined, &state.rare_state->opened})
            mask->remove(slot);
    }
    residency_.feed().note(loads_.brick, ChangeFeed::lazy_readers);
    return {is_change ? Event::Kind::change : Event::Kind::load, id};
}

Event Arrivals::evict() {
    const std::uint32_t slot = evicts_.cells.first();
    BrickState &state = residency_.edit(evicts_.brick);
    evicts_.cells.remove(slot);
    const bool drops = state.rare().displaced.has(slot);
    for (Mask *mask : {&state.resident, &state.leaving, &state.expired, &state.lingering}) mask->remove(slot);
    if (state.rare_state != nullptr) {
        RareState &rare = *state.rare_state;
        for (Mask *mask : {&rare.outdated, &rare.displaced, &rare.given_up}) mask->remove(slot);
        residency_.set_charged(evicts_.brick, Mask::of(slot) & rare.charged, false);
        if (drops) residency_.drop(evicts_.brick, Mask::of(slot));
    }
    residency_.feed().note(evicts_.brick, ChangeFeed::lazy_readers);
    return {Event::Kind::evict, chunk_id(evicts_.brick, slot)};
}

} // namespace ows::residency
