#pragma once

#include "core/cell.hpp"

#include <span>
#include <vector>

namespace ows::core {

// What the core asks of the world outside it. Results come back through Chunks.
class Commands {
public:
    Commands() = default;
    Commands(const Commands &) = delete;
    Commands &operator=(const Commands &) = delete;
    virtual ~Commands() = default;

    // Find out which of a brick's chunks exist, and their sizes. It may be answered at once.
    virtual void locate(BrickId brick, Urgency urgency) = 0;
    // The brick holds no bytes any more, and its id is free for another.
    virtual void forget(BrickId brick) = 0;

    // False while enough is in flight to keep the device busy.
    [[nodiscard]] virtual bool has_slot(Urgency urgency) const = 0;
    // The same for generators, with one more that reserves `bytes`.
    [[nodiscard]] virtual bool has_generator_slot(Urgency urgency, std::uint64_t bytes) const = 0;
    // What the save adds to a generated chunk.
    [[nodiscard]] virtual std::uint32_t bytes_beside_source(ChunkId id) const noexcept = 0;
    // A hint that these will soon be delivered or discarded, so that their cache misses can overlap. Ids may be stale.
    virtual void expect(std::span<const ChunkId> ids) const noexcept = 0;
    // The same for those that will soon be loaded.
    virtual void expect_loads(std::span<const ChunkId> ids) const noexcept = 0;
    static constexpr std::size_t hint_batch = 16;
    // Take `bytes` from the budget, which has room, and load the chunk.
    virtual void load(ChunkId id, std::uint32_t bytes, Urgency urgency) = 0;
    virtual void prepare(ChunkId id, Urgency urgency) = 0;
    // Let go of the chunk's newest bytes. If they are in flight, no result may come back.
    virtual void discard(ChunkId id, bool in_flight) = 0;

    // Append the assets that an asset, or a chunk's newest bytes, need.
    virtual void list_needs(ChunkId id, std::vector<std::uint32_t> &assets) = 0;
    // The chunk has failed because an asset that it needs is corrupt.
    virtual void blame(ChunkId id, ChunkId asset) = 0;
};

} // namespace ows::core
