#pragma once

#include "residency/residency.hpp"

namespace ows::residency {

enum class Hold : std::uint8_t {
    order,  // It ends with other evicts that are due, so its chunk's memory counts as coming.
    lock,   // It ends at a time that nobody knows, so its chunk gives way last.
    freeze, // The host's copy is the newest, so its chunk is neither changed nor given up.
};

// Counted holds, each of which keeps a resident chunk from leaving. The chunk ages as any other does.
class Holds {
public:
    explicit Holds(Residency &residency) noexcept : residency_(residency) {}

    void add(ChunkId id, Hold kind) {
        Counts &counts = counts_[id];
        if (counts[static_cast<std::size_t>(kind)]++ == 0) apply(id, counts);
    }

    void release(ChunkId id, Hold kind) {
        Counts &counts = *counts_.find(id);
        if (--counts[static_cast<std::size_t>(kind)] == 0) apply(id, counts);
    }

    [[nodiscard]] std::size_t bytes() const noexcept { return counts_.bytes(); }

private:
    using Counts = std::array<std::uint32_t, 3>;

    void apply(ChunkId id, Counts counts) {
        RareState &rare = residency_.edit_rare(brick_of(id));
        rare.held.set(slot_of(id), counts != Counts{});
        rare.locked.set(slot_of(id), counts[static_cast<std::size_t>(Hold::lock)] > 0);
        rare.frozen.set(slot_of(id), counts[static_cast<std::size_t>(Hold::freeze)] > 0);
        if (counts == Counts{}) counts_.erase(id);
        residency_.settle(brick_of(id));
    }

    Residency &residency_;
    FlatMap<ChunkId, Counts, NumberHash> counts_;
};

} // namespace ows::residency
