#pragma once

#include "grid/brick.hpp"

#include <array>
#include <cstddef>
#include <cstdint>

namespace ows {

constexpr std::size_t most_pools = OWS_MAX_POOLS;
// A bit for each of the host's pools, by number.
using PoolSet = std::uint8_t;

// What the packs say that the cells of one brick take in each pool.
struct BrickCosts {
    PoolSet pools = 0; // The other pools' rows are void.
    std::array<std::array<std::uint32_t, brick_cells>, most_pools> bytes;

    [[nodiscard]] bool has(std::size_t pool) const noexcept { return (pools >> pool & 1U) != 0; }
};

} // namespace ows
