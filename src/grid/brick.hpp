#pragma once

#include "grid/key.hpp"

namespace ows {

// A brick is an aligned block of 256 cells: the unit of the pack index and of the engine's work.
// It is named by the key of its lowest cell.
constexpr std::uint32_t brick_cells = 256;

// How one layer's cells fall into bricks: 256 in a row, 16 x 16, or 8 x 8 x 4 over the sliced axes.
class BrickShape {
public:
    constexpr BrickShape() = default;
    constexpr explicit BrickShape(const Vec3 &cell_size) noexcept {
        constexpr std::array<std::array<std::uint8_t, 3>, 4> by_dimensions{{{}, {8}, {4, 4}, {3, 3, 2}}};
        std::size_t dimensions = 0;
        for (const double size : cell_size) dimensions += size > 0 ? 1 : 0;
        std::size_t next = 0;
        for (std::size_t axis = 0; axis < 3; ++axis) {
            if (cell_size[axis] > 0) bits_[axis] = by_dimensions[dimensions][next++];
            masks_[axis] = static_cast<std::uint8_t>((1U << bits_[axis]) - 1);
        }
    }

    friend constexpr bool operator==(const BrickShape &, const BrickShape &) = default;

    // A brick is 2^bits cells long; 0 on an unsliced axis.
    [[nodiscard]] constexpr int bits(std::size_t axis) const noexcept { return bits_[axis]; }
    [[nodiscard]] constexpr std::int32_t mask(std::size_t axis) const noexcept { return masks_[axis]; }

    // False for a key with a coordinate other than 0 on an unsliced axis.
    [[nodiscard]] constexpr bool holds(const Key &key) const noexcept {
        return (bits_[0] != 0 || key.x == 0) && (bits_[1] != 0 || key.y == 0) && (bits_[2] != 0 || key.z == 0);
    }

    [[nodiscard]] constexpr Key brick_of(Key key) const noexcept {
        key.x &= ~mask(0);
        key.y &= ~mask(1);
        key.z &= ~mask(2);
        return key;
    }

    // A cell's place in its brick: x runs fastest, then y, then z.
    [[nodiscard]] constexpr std::uint32_t slot_of(std::int32_t x, std::int32_t y, std::int32_t z) const noexcept {
        return static_cast<std::uint32_t>((x & mask(0)) | (((y & mask(1)) | ((z & mask(2)) << bits_[1])) << bits_[0]));
    }
    [[nodiscard]] constexpr std::uint32_t slot_of(const Key &key) const noexcept {
        return slot_of(key.x, key.y, key.z);
    }

    [[nodiscard]] constexpr Key cell_at(Key brick, std::uint32_t slot) const noexcept {
        const auto place = static_cast<std::int32_t>(slot);
        brick.x |= place & mask(0);
        brick.y |= (place >> bits_[0]) & mask(1);
        brick.z |= ((place >> bits_[0]) >> bits_[1]) & mask(2);
        return brick;
    }

private:
    std::array<std::uint8_t, 3> bits_{}, masks_{};
};

} // namespace ows
