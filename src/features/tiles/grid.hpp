#pragma once

#include "format/bytes.hpp"
#include "grid/key.hpp"

#include <algorithm>
#include <optional>
#include <string_view>

namespace ows::tiles {

constexpr std::string_view layer_format = "owstream.tiles";
constexpr std::uint32_t max_chunk_side = 65535;
constexpr std::uint32_t max_chunk_positions = 1U << 22U;

// Tile coordinates are 32 bits, and wider here so that sums of them cannot overflow.
using Point = std::array<std::int64_t, 3>;

// From `min` up to `end`, which is outside it.
struct Box {
    Point min{}, end{};

    [[nodiscard]] std::size_t size(std::size_t axis) const noexcept {
        return static_cast<std::size_t>(end[axis] - min[axis]);
    }
    [[nodiscard]] bool empty() const noexcept { return end[0] <= min[0] || end[1] <= min[1] || end[2] <= min[2]; }
    [[nodiscard]] std::size_t volume() const noexcept { return size(0) * size(1) * size(2); }
    bool operator==(const Box &) const = default;
};

// A rectangle that a box shares with one chunk, at one z.
struct Slab {
    std::size_t width, height;
    std::size_t position, position_step; // In the chunk: of its first row, and from one row to the next.
    std::size_t column, row;             // In the box, whose rows are numbered on through z.
};

// How a layer is cut into chunks. These bytes are the layer's parameters in a pack.
struct Grid {
    std::uint32_t version = 1;
    std::array<std::uint32_t, 3> chunk_tiles{};
    Vec3 tile_size{};

    // Fills in the defaults, and throws for sizes that are out of range.
    [[nodiscard]] static Grid make(std::array<std::uint32_t, 3> chunk_tiles, const Vec3 &tile_size);
    // Empty unless these are the bytes of a grid that `make` gives.
    [[nodiscard]] static std::optional<Grid> parse(format::ByteView parameters);
    [[nodiscard]] format::ByteView parameters() const noexcept { return std::as_bytes(std::span(this, 1)); }
    // "chunks of 32 x 32 x 1 tiles of (16, 16, 0)", for messages.
    [[nodiscard]] std::string text() const;
    bool operator==(const Grid &) const = default;

    [[nodiscard]] std::uint32_t positions() const noexcept { return chunk_tiles[0] * chunk_tiles[1] * chunk_tiles[2]; }
    [[nodiscard]] Vec3 cell_size() const noexcept;

    // The part of a box that lies on the grid: an unsliced axis has one chunk, and the others end with 32 bits.
    [[nodiscard]] Box clip(Box box) const noexcept {
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const bool sliced = tile_size[axis] != 0;
            box.min[axis] = std::max<std::int64_t>(box.min[axis], sliced ? INT32_MIN : 0);
            box.end[axis] = std::min<std::int64_t>(box.end[axis], sliced ? INT32_MAX + 1LL : chunk_tiles[axis]);
        }
        return box;
    }
    [[nodiscard]] bool holds(const Point &at) const noexcept {
        return !clip({at, {at[0] + 1, at[1] + 1, at[2] + 1}}).empty();
    }

    // For a point on the grid. `key` gives the space and the layer.
    [[nodiscard]] Key cell_of(const Point &at, Key key) const noexcept {
        const auto along = [&](std::size_t axis) {
            const auto tile = static_cast<std::int32_t>(at[axis]);
            const auto side = static_cast<std::int32_t>(chunk_tiles[axis]);
            return (tile / side) - (tile % side < 0 ? 1 : 0);
        };
        return {along(0), along(1), along(2), key.space, key.layer, 0};
    }
    [[nodiscard]] Box box_of(const Key &cell) const noexcept {
        const Point min{std::int64_t{cell.x} * chunk_tiles[0], std::int64_t{cell.y} * chunk_tiles[1],
                        std::int64_t{cell.z} * chunk_tiles[2]};
        return {min, {min[0] + chunk_tiles[0], min[1] + chunk_tiles[1], min[2] + chunk_tiles[2]}};
    }
    // The number of a point within the chunk that holds it.
    [[nodiscard]] std::uint32_t position_of(const Point &at, const Key &cell) const noexcept {
        const Point corner = box_of(cell).min;
        return static_cast<std::uint32_t>(
            ((((at[2] - corner[2]) * chunk_tiles[1]) + at[1] - corner[1]) * chunk_tiles[0]) + at[0] - corner[0]);
    }

    // Calls visit(cell) for each chunk that the box touches.
    template <class Visit>
    void for_each_cell(const Box &box, const Key &key, Visit &&visit) const {
        const Box on_grid = clip(box);
        if (on_grid.empty()) return;
        const Key first = cell_of(on_grid.min, key);
        for (std::int64_t z = first.z; z * chunk_tiles[2] < on_grid.end[2]; ++z) {
            for (std::int64_t y = first.y; y * chunk_tiles[1] < on_grid.end[1]; ++y) {
                for (std::int64_t x = first.x; x * chunk_tiles[0] < on_grid.end[0]; ++x) {
                    visit(Key{static_cast<std::int32_t>(x), static_cast<std::int32_t>(y), static_cast<std::int32_t>(z),
                              key.space, key.layer, 0});
                }
            }
        }
    }

    // Calls visit(slab) for what the box shares with one of those chunks, in the order of the chunk's positions.
    template <class Visit>
    void for_each_slab(const Box &box, const Key &cell, Visit &&visit) const {
        Box shared = box_of(cell);
        for (std::size_t axis = 0; axis < 3; ++axis) {
            shared.min[axis] = std::max(shared.min[axis], box.min[axis]);
            shared.end[axis] = std::min(shared.end[axis], box.end[axis]);
        }
        const auto skipped = [&](std::size_t axis) {
            return static_cast<std::size_t>(shared.min[axis] - box.min[axis]);
        };
        Slab slab{shared.size(0), shared.size(1), position_of(shared.min, cell),
                  chunk_tiles[0], skipped(0),     (skipped(2) * box.size(1)) + skipped(1)};
        for (std::size_t z = 0; z < shared.size(2); ++z) {
            visit(slab);
            slab.position += std::size_t{chunk_tiles[0]} * chunk_tiles[1];
            slab.row += box.size(1);
        }
    }
};
static_assert(sizeof(Grid) == 40, "Its bytes are stored, so it has no padding.");

} // namespace ows::tiles
