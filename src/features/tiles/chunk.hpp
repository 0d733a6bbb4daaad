#pragma once

// A chunk of tiles, read in place. Its bytes are described in docs/pack-format.md.

#include "features/tiles/grid.hpp"

#include <owstream/tiles.h>

namespace ows::tiles {

// A tile as it is stored: six numbers that are small for an ordinary tile, and all 0 for none.
enum Field : std::uint8_t { id_field, flags_field, flips_field, offset_field, field_count = offset_field + 3 };
using Stored = std::array<std::uint32_t, field_count>;

constexpr std::uint32_t all_flags = INT32_MAX;
constexpr std::uint32_t all_flips = 15;
constexpr Stored largest_stored{1U << 31U, all_flags, all_flips, UINT16_MAX, UINT16_MAX, UINT16_MAX};

[[nodiscard]] Stored to_stored(const ows_tile &tile) noexcept;
[[nodiscard]] ows_tile to_tile(const Stored &stored) noexcept;

// What the host sees of one stored number.
[[nodiscard]] constexpr std::int32_t value_of(std::size_t field, std::uint32_t stored) noexcept {
    if (field >= offset_field) return static_cast<std::int32_t>((stored >> 1U) ^ (0U - (stored & 1U)));
    return static_cast<std::int32_t>(field == id_field ? stored - 1 : stored);
}

// A list of unsigned numbers.
struct Plane {
    // A dense plane's kind is the bytes of each number.
    enum Kind : std::uint8_t { zeros = 0, narrow = 1, medium = 2, uniform = 3, wide = 4 };

    const std::byte *data = nullptr;
    Kind kind = zeros;

    [[nodiscard]] bool dense() const noexcept { return kind != zeros && kind != uniform; }
    [[nodiscard]] std::uint64_t bytes(std::uint64_t count) const noexcept { return kind == uniform ? 4 : kind * count; }

    [[nodiscard]] std::uint32_t operator[](std::size_t at) const noexcept {
        switch (kind) {
        case narrow: return format::load<std::uint8_t>(data + at);
        case medium: return format::load<std::uint16_t>(data + (2 * at));
        case wide: return format::load<std::uint32_t>(data + (4 * at));
        case uniform: return format::load<std::uint32_t>(data);
        default: return 0;
        }
    }

    void read(std::size_t first, std::span<std::uint32_t> out) const noexcept;
};

using Planes = std::array<Plane, field_count>;

[[nodiscard]] Stored stored_at(const Planes &planes, std::size_t at) noexcept;

// By default it is empty.
struct Chunk {
    Planes bottom{}; // By position. Where the id is 0, the others mean nothing.
    // The tiles above those, by position and then from the bottom up.
    std::uint32_t extra_count = 0;
    Plane extra_leads{}; // Each position less the number of its extra, so that a run of them is equal and compresses.
    Planes extras{};

    // Finds the planes in constant time. Returns the fault, as a phrase, or null. After that no read leaves the
    // bytes, whatever numbers they hold.
    [[nodiscard]] const char *open(const Grid &grid, format::ByteView bytes) noexcept;
    // The fault in those numbers, or null.
    [[nodiscard]] const char *check(const Grid &grid) const noexcept;

    [[nodiscard]] std::uint32_t extra_position(std::uint32_t extra) const noexcept {
        const std::uint32_t position = extra_leads[extra] + extra;
        return extra_leads.kind == Plane::medium ? position & UINT16_MAX : position;
    }
    // The first extra that is not before this position.
    [[nodiscard]] std::uint32_t first_extra(std::size_t position) const noexcept;

    // Calls visit(offset from `first`, depth, number of the extra) for the extras of `count` positions.
    template <class Visit>
    void for_each_extra(std::size_t first, std::size_t count, Visit &&visit) const {
        if (extra_count == 0) return;
        std::size_t previous = count;
        std::uint32_t depth = 0;
        for (std::uint32_t extra = first_extra(first); extra < extra_count; ++extra) {
            const std::size_t offset = extra_position(extra) - first;
            if (offset >= count) return;
            depth = offset == previous ? depth + 1 : 1;
            previous = offset;
            visit(offset, depth, extra);
        }
    }
};

[[nodiscard]] inline Plane::Kind leads_kind_of(const Grid &grid) noexcept {
    return grid.positions() - 1 <= UINT16_MAX ? Plane::medium : Plane::wide;
}

// As Chunk::open, for the ids of the bottom tiles alone.
[[nodiscard]] const char *open_ids(const Grid &grid, format::ByteView bytes, Plane &ids) noexcept;

// The first bytes of a chunk that is not empty.
using Sides = std::array<std::uint16_t, 3>;
[[nodiscard]] inline Sides sides_of(const Grid &grid) noexcept {
    const auto side = [&](std::size_t axis) { return static_cast<std::uint16_t>(grid.chunk_tiles[axis]); };
    return {side(0), side(1), side(2)};
}

// The most that a chunk takes with one tile at each position.
[[nodiscard]] std::uint32_t largest_flat_chunk_bytes(const Grid &grid) noexcept;

} // namespace ows::tiles
