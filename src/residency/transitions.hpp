#pragma once

// What each result, decision and call of the host does to the state of a brick. Each leaves the brick settled.

#include "residency/residency.hpp"

namespace ows::residency {

// What the index and the save say of the cells of one brick that are not located yet.
struct Findings {
    Mask exists, sourced, saved, awaited;
    // For a sourced cell, the size is what the save adds to it.
    Sizes sizes, transfers;
    BrickCosts costs;
};

// ---- Results.
void located(Residency &residency, BrickId id, const Findings &findings);
void not_located(Residency &residency, BrickId id, bool is_corrupt);
// `gated` are those of the cells that have a gate. With `goes_on`, they stay in flight, to be prepared.
void loaded(Residency &residency, BrickId id, const Mask &cells, const Mask &gated, bool goes_on = false);
// Before `loaded`: a chunk in flight has turned out to have another size than was reserved. This does not settle.
void resize(Residency &residency, ChunkId id, std::uint32_t size);
enum class Failure : std::uint8_t { absent, unavailable, corrupt };
// A load has ended without bytes, or the bytes have turned out to be of no use.
void fail(Residency &residency, ChunkId id, Failure failure);
// What a generator made of the cell comes from the save from now on.
void kept(Residency &residency, ChunkId id);

// ---- Decisions.
// Takes the cells' weight from the budget, and returns those that need a job.
Mask start(Residency &residency, BrickId id, const Mask &cells);
// Jobs are about to be made for these cells. Returns those that have not been dropped since they started.
[[nodiscard]] Mask hand_over(Residency &residency, BrickId id, const Mask &cells);
// Gives the cells up: undelivered ones at once, and the rest by an evict.
void displace(Residency &residency, BrickId id, const Mask &cells);

// ---- The host's calls.
// Forgets what is known of the cells' content, so that they are located again.
void invalidate(Residency &residency, BrickId id, const Mask &cells);
// The same for resident cells and absent ones, but the host hears nothing of it until `reveal`.
void refresh(Residency &residency, BrickId id, const Mask &cells);
void reveal(Residency &residency, BrickId id, const Mask &cells);
// The cells' content is the same, but it lies elsewhere now.
void relocate(Residency &residency, BrickId id, const Mask &cells);
// After invalidate: here are the cell's bytes, prepared, though it has not been located yet.
void offered(Residency &residency, ChunkId id, std::uint32_t size, bool is_gated);
// After invalidate: the host has given the cell's bytes, or deleted it.
void written(Residency &residency, ChunkId id, std::optional<std::uint32_t> size, bool is_gated);
// The chunk is resident. With `drops`, the library's copy of its bytes goes.
void set_cost(Residency &residency, ChunkId id, std::uint32_t bytes, bool drops);
// The same in a pool. False if it does not fit, and then it waits for room.
bool set_pool_cost(Residency &residency, ChunkId id, std::size_t pool, std::uint32_t bytes);
void prolong(Residency &residency, BrickId id, const Mask &cells, bool is_prolonged);
// What evicting a resident chunk would free, where that is more than its own bytes. It only grows.
void set_resident_size(Residency &residency, ChunkId id, std::uint32_t size);

// ---- For the keeper of gates.
// From now on the keeper hears of each change to the brick.
void follow(Residency &residency, BrickId id);
void examine(Residency &residency, BrickId id, const Mask &cells, const Mask &opened);
// Giving the cell up may free memory in these pools, through what its gate waits for.
void set_indirect_pools(Residency &residency, ChunkId id, PoolSet pools);

} // namespace ows::residency
