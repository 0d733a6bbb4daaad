#pragma once

#include "grid/brick.hpp"

#include <compare>
#include <span>

namespace ows {

// A cell's place in storage order, as one 128-bit number. From the top: space (16 bits), layer (8), level of
// detail (4), the Hilbert code of its brick over the sliced axes (92), and its Hilbert rank in that brick (8).
struct Order {
    std::uint64_t high = 0;
    std::uint64_t low = 0;

    friend auto operator<=>(const Order &, const Order &) = default;

    // Space, layer and level together, ordered like the cells.
    [[nodiscard]] constexpr std::uint32_t grid() const noexcept { return static_cast<std::uint32_t>(high >> 36U); }
    [[nodiscard]] constexpr Order in_grid(std::uint32_t grid) const noexcept {
        return {(std::uint64_t{grid} << 36U) | (high & 0xFFFFFFFFFULL), low};
    }
    [[nodiscard]] constexpr std::uint32_t rank() const noexcept { return static_cast<std::uint32_t>(low & 0xFFU); }
    [[nodiscard]] constexpr Order brick() const noexcept { return {high, low & ~std::uint64_t{0xFF}}; }
};

// Follows every cell.
constexpr Order end_order{~std::uint64_t{0}, ~std::uint64_t{0}};

// `key.lod` must be below OWS_MAX_LODS, here and in order_of.
constexpr std::uint32_t grid_of(const Key &key) noexcept {
    return (std::uint32_t{key.space} << 12U) | (std::uint32_t{key.layer} << 4U) | key.lod;
}

// Cell (0, 0, 0) of a grid.
constexpr Key grid_origin(std::uint32_t grid) noexcept {
    Key key{};
    key.space = static_cast<std::uint16_t>(grid >> 12U);
    key.layer = static_cast<std::uint8_t>(grid >> 4U);
    key.lod = static_cast<std::uint8_t>(grid & 15U);
    return key;
}

[[nodiscard]] Order order_of(const Key &key, const BrickShape &shape) noexcept;

// The inverse of order_of. A number that no cell has gives some cell of its grid.
[[nodiscard]] Key key_at(const Order &order, const BrickShape &shape) noexcept;

// A brick's slots by rank. There is only one when no axis is sliced.
[[nodiscard]] std::span<const std::uint8_t> slots_in_order(const BrickShape &shape) noexcept;
// The inverse: the rank of each slot.
[[nodiscard]] std::span<const std::uint8_t> ranks_in_order(const BrickShape &shape) noexcept;

} // namespace ows
