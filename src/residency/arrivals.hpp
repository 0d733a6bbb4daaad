#pragma once

#include "interest/ranking.hpp"
#include "residency/brick_heap.hpp"
#include "residency/rank_cache.hpp"
#include "residency/residency.hpp"

namespace ows::residency {

struct Event {
    enum class Kind : std::uint8_t { none, load, change, evict, fail };
    Kind kind = Kind::none;
    ChunkId id = no_id;
    Urgency urgency = 0; // Of a load or a change.
};

// The order of events: required chunks, then evicts, which free memory, then the rest of the windows.
//
// Bricks take turns, each with a batch of its cells. The host may change anything between two events, so each cell is
// looked at again when its moment comes.
class Arrivals {
public:
    explicit Arrivals(Residency &residency) noexcept : residency_(residency), bricks_(residency.bricks()) {}

    // No turn may be under way. False if no event is due.
    [[nodiscard]] bool begin_turn();
    [[nodiscard]] BrickId turn_brick() const noexcept { return brick_; }
    [[nodiscard]] const Mask &turn_cells() const noexcept { return cells_; }
    // The turn's next event, which now counts as delivered. Its kind is `none` when the turn has no more.
    [[nodiscard]] Event next() {
        while (next_ < count_) {
            if (const std::uint32_t slot = slots_[next_++]; is_due(slot)) return evicts_ ? evict(slot) : deliver(slot);
        }
        return {};
    }
    // Leaves every brick settled. False if no turn was under way.
    bool end_turn();
    // The same, before the windows or the forecasts change.
    void end_round();

    [[nodiscard]] bool has_event();
    // What the last evict has given back to the pools.
    [[nodiscard]] const Weight &last_freed() const noexcept { return last_freed_; }
    // While the windows are half merged, a chunk that seems unwanted may not be.
    void pause_evicts(bool is_paused) noexcept { evicts_are_paused_ = is_paused; }
    [[nodiscard]] std::size_t bytes() const noexcept { return waiting_.bytes() + leaving_.bytes() + ranks_.bytes(); }

private:
    [[nodiscard]] bool has_loads();
    [[nodiscard]] bool has_evicts();
    [[nodiscard]] Mask take_first_loads(BrickId id);

    [[nodiscard]] bool is_due(std::uint32_t slot) const noexcept {
        return evicts_ ? state_->leaving.has(slot) && !state_->rare().held.has(slot) : state_->to_deliver.has(slot);
    }

    [[nodiscard]] Event deliver(std::uint32_t slot) {
        state_->to_deliver.remove(slot);
        if (RareState *rare = state_->rare_state.get()) {
            if (rare->failed.has(slot)) {
                rare->failure_told.add(slot);
                return {Event::Kind::fail, chunk_id(brick_, slot)};
            }
            rare->outdated.remove(slot);
            rare->examined.remove(slot);
            rare->opened.remove(slot);
        }
        const bool is_change = state_->resident.has(slot);
        state_->resident.add(slot);
        if (is_prepared_) state_->unprepared.add(slot);
        if (!is_usable_at_load_ && !is_change) residency_.set_usable(chunk_id(brick_, slot), false);
        residency_.feed().note(brick_, ChangeFeed::lazy_readers);
        return {is_change ? Event::Kind::change : Event::Kind::load, chunk_id(brick_, slot), (*turn_ranks_)[slot]};
    }

    [[nodiscard]] Event evict(std::uint32_t slot) {
        last_freed_ = {};
        state_->resident.remove(slot);
        state_->leaving.remove(slot);
        state_->expired.remove(slot);
        state_->lingering.remove(slot);
        if (RareState *rare = state_->rare_state.get()) {
            const bool drops = rare->displaced.has(slot);
            for (Mask *mask : {&rare->outdated, &rare->displaced, &rare->given_up, &rare->withheld, &rare->prolonged})
                mask->remove(slot);
            if (rare->unusable.has(slot)) residency_.set_usable(chunk_id(brick_, slot), true);
            if (rare->pools.holding().has(slot)) {
                last_freed_ = rare->pools.held(Mask::of(slot));
                rare->pools.release(Mask::of(slot), residency_.budget());
            }
            if (rare->charged.has(slot)) residency_.set_charged(brick_, Mask::of(slot), false);
            if (drops) residency_.drop(brick_, Mask::of(slot));
        }
        residency_.feed().note(brick_, ChangeFeed::lazy_readers);
        return {Event::Kind::evict, chunk_id(brick_, slot)};
    }

    Residency &residency_;
    const interest::Bricks &bricks_;
    BrickHeap waiting_;
    Ring<BrickId> leaving_; // May be stale, or doubled.
    RankCache ranks_{16};
    bool evicts_are_paused_ = false;
    Weight last_freed_;
    // Of the turn.
    BrickId brick_ = no_id;
    BrickState *state_ = nullptr;
    const interest::Ranks *turn_ranks_ = nullptr;
    bool evicts_ = false, is_prepared_ = false, is_usable_at_load_ = true;
    std::uint32_t next_ = 0, count_ = 0;
    Mask cells_;
    std::array<std::uint8_t, brick_cells> slots_{};
};

} // namespace ows::residency
