#pragma once

#include "interest/ranking.hpp"
#include "residency/brick_heap.hpp"
#include "residency/residency.hpp"

namespace ows::residency {

struct Event {
    enum class Kind : std::uint8_t { none, load, change, evict, fail };
    Kind kind = Kind::none;
    ChunkId id = no_id;
};

// The order of events: required chunks, then evicts, which free memory, then the rest of the windows.
//
// Bricks take turns, each with a batch of its cells. The host may change anything between two events, so each cell is
// looked at again when its moment comes.
class Arrivals {
public:
    explicit Arrivals(Residency &residency) noexcept : residency_(residency), bricks_(residency.bricks()) {}

    // The next event, which now counts as delivered.
    [[nodiscard]] Event next();
    [[nodiscard]] bool has_event();
    // Ends the turns under way, and leaves every brick settled.
    void end_turns();
    // While the windows are half merged, a chunk that seems unwanted may not be.
    void pause_evicts(bool is_paused) noexcept { evicts_are_paused_ = is_paused; }

    // The cells of a turn that has begun since the last call, whose memory is about to be touched.
    struct Turn {
        BrickId brick = no_id;
        Mask cells;
    };
    [[nodiscard]] const Turn *take_new_turn() noexcept { return std::exchange(new_turn_, nullptr); }

    [[nodiscard]] std::size_t bytes() const noexcept { return waiting_.bytes() + leaving_.bytes(); }

private:
    void catch_up();
    [[nodiscard]] Urgency rank(BrickId id, const Mask &cells);
    [[nodiscard]] bool has_evict();
    void end_evict_turn();
    void begin_load_turn();
    [[nodiscard]] Event deliver();
    [[nodiscard]] Event evict();

    Residency &residency_;
    const interest::Bricks &bricks_;
    BrickHeap waiting_;
    Ring<BrickId> leaving_; // May be stale, or doubled.
    Turn loads_, evicts_;
    const Turn *new_turn_ = nullptr;
    Urgency turn_urgency_ = least_urgent;
    bool evicts_are_paused_ = false;
    interest::Ranks ranks_{};
};

} // namespace ows::residency
