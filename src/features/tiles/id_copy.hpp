#pragma once

// Copying the ids of bottom tiles, which is what a game does most.

#include "features/tiles/chunk.hpp"

namespace ows::tiles {

// The host's array, from the first value of a slab.
struct Rows {
    std::int32_t *first;
    std::size_t step;
};

void fill_rows(const Slab &slab, Rows rows, std::int32_t value) noexcept;
void copy_ids(const Plane &ids, const Slab &slab, Rows rows) noexcept;

} // namespace ows::tiles
