#pragma once

#include "base/prefetch.hpp"
#include "base/recycler.hpp"
#include "core/cell.hpp"
#include "pack/location.hpp"
#include "runtime/payload.hpp"

#include <map>
#include <string>

namespace ows::runtime {

// The bytes of one cell. Each pointer is a reference.
struct Held {
    Payload *newest = nullptr; // Loaded or in flight.
    Payload *shown = nullptr;  // What the host was last given.
};

// The runtime's half of a brick: what the core knows only as states and sizes.
struct BrickSlots {
    std::array<pack::Location, brick_cells> locations;
    std::array<Held, brick_cells> held;
    std::string index_failure;
    std::map<std::uint32_t, std::string> failures; // By slot.
};

class Slots {
public:
    BrickSlots &open(core::BrickId brick) {
        if (brick >= bricks_.size()) bricks_.resize(brick + 1);
        if (bricks_[brick] == nullptr) bricks_[brick] = recycler_.take();
        return *bricks_[brick];
    }

    // The brick must hold no payload.
    void forget(core::BrickId brick) {
        if (brick >= bricks_.size() || bricks_[brick] == nullptr) return;
        bricks_[brick]->index_failure.clear();
        bricks_[brick]->failures.clear();
        recycler_.give(std::move(bricks_[brick]));
    }

    // For a cell whose brick has been opened, as that of any cell with content has.
    [[nodiscard]] Held &held(core::ChunkId id) const noexcept { return of(id).held[core::slot_of(id)]; }
    [[nodiscard]] pack::Location &location(core::ChunkId id) const noexcept {
        return of(id).locations[core::slot_of(id)];
    }
    // For any ids.
    void warm_slots(std::span<const core::ChunkId> ids) const noexcept {
        for (const core::ChunkId id : ids) {
            if (!is_open(id)) continue;
            prefetch(&location(id));
            prefetch(&held(id));
        }
    }
    void warm_payloads(std::span<const core::ChunkId> ids) const noexcept {
        for (const core::ChunkId id : ids) {
            if (is_open(id) && held(id).newest != nullptr) held(id).newest->expect();
        }
    }
    // As in Recycler.
    void stock() { recycler_.stock(); }
    void set_failure(core::ChunkId id, std::string message) { of(id).failures[core::slot_of(id)] = std::move(message); }
    [[nodiscard]] const std::string &failure(core::ChunkId id) const {
        const auto found = of(id).failures.find(core::slot_of(id));
        return found != of(id).failures.end() ? found->second : of(id).index_failure;
    }

    // Calls visit(id, held) for each cell that holds a payload.
    template <class Visit>
    void for_each_held(Visit &&visit) {
        for (core::BrickId brick = 0; brick < bricks_.size(); ++brick) {
            for (std::uint32_t slot = 0; bricks_[brick] != nullptr && slot < brick_cells; ++slot) {
                Held &held = bricks_[brick]->held[slot];
                if (held.newest != nullptr || held.shown != nullptr) visit(core::chunk_id(brick, slot), held);
            }
        }
    }

private:
    [[nodiscard]] bool is_open(core::ChunkId id) const noexcept {
        return core::brick_of(id) < bricks_.size() && bricks_[core::brick_of(id)] != nullptr;
    }
    [[nodiscard]] BrickSlots &of(core::ChunkId id) const noexcept { return *bricks_[core::brick_of(id)]; }

    std::vector<std::unique_ptr<BrickSlots>> bricks_;
    Recycler<BrickSlots> recycler_;
};

} // namespace ows::runtime
