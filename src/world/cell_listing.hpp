#pragma once

#include "interest/observers.hpp"
#include "world/chunks.hpp"

#include <owstream/inspect.h>

#include <span>

namespace ows::world {

// Fills an array with the cells that are in play, and counts those that do not fit.
class CellListing {
public:
    // `flags` are those of ows_cell_query.
    CellListing(const Chunks &chunks, const Key &min, const Key &max, std::uint32_t flags,
                std::span<ows_cell_entry> entries) noexcept
        : chunks_(chunks), min_(min), max_(max), flags_(flags), entries_(entries) {}

    void add_all();
    // The answer is for where the observer is now, even if its windows are out of date.
    void add_windows(const interest::Observer &observer);
    void add(ChunkId id);

    [[nodiscard]] std::uint64_t count() const noexcept { return count_; }

private:
    // `id` may be no_id.
    void add(BrickId id, const Key &brick, const BrickShape &shape, Mask cells);

    const Chunks &chunks_;
    const Key min_, max_;
    const std::uint32_t flags_;
    const std::span<ows_cell_entry> entries_;
    std::uint64_t count_ = 0;
};

} // namespace ows::world
