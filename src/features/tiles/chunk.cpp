#include "features/tiles/chunk.hpp"

namespace ows::tiles {
namespace {

constexpr const char *cut_short = "its tiles are cut short";

const char *take_sides(format::ByteView &rest, const Grid &grid) noexcept {
    if (rest.size() < sizeof(Sides)) return cut_short;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (format::load<std::uint16_t>(&rest[2 * axis]) != grid.chunk_tiles[axis]) {
            return "it does not hold tiles of this layer's grid";
        }
    }
    rest = rest.subspan(sizeof(Sides));
    return nullptr;
}

// Takes six kinds off the front of the bytes, and then as many of their planes as are asked for.
const char *take_planes(format::ByteView &rest, std::span<Plane> planes, std::uint32_t count) noexcept {
    if (rest.size() < field_count) return cut_short;
    std::uint64_t end = field_count;
    for (std::size_t i = 0; i < planes.size(); ++i) {
        const auto kind = static_cast<std::uint8_t>(rest[i]);
        if (kind > Plane::wide) return "a plane of its tiles is of an unknown kind";
        planes[i] = {rest.data() + end, static_cast<Plane::Kind>(kind)};
        end += planes[i].bytes(count);
        if (end > rest.size()) return cut_short;
    }
    rest = rest.subspan(static_cast<std::size_t>(end));
    return nullptr;
}

template <class Number>
void read_numbers(const std::byte *from, std::span<std::uint32_t> out) noexcept {
    for (std::size_t i = 0; i < out.size(); ++i) out[i] = format::load<Number>(from + (i * sizeof(Number)));
}

bool in_range(const Planes &planes, std::uint32_t count) noexcept {
    for (std::size_t field = 0; field < field_count; ++field) {
        const Plane &plane = planes[field];
        if (plane.dense() && (std::uint64_t{1} << (8U * plane.kind)) - 1 <= largest_stored[field]) continue;
        for (std::uint32_t at = 0; at < (plane.dense() ? count : 1); ++at) {
            if (plane[at] > largest_stored[field]) return false;
        }
    }
    return true;
}

} // namespace

Stored to_stored(const ows_tile &tile) noexcept {
    // Zigzag, so that a small offset of either sign is a small number.
    const auto fold = [](std::int32_t offset) {
        return static_cast<std::uint32_t>(offset < 0 ? (-2 * offset) - 1 : 2 * offset);
    };
    return {static_cast<std::uint32_t>(tile.id) + 1,
            tile.flags,
            tile.flips,
            fold(tile.offset[0]),
            fold(tile.offset[1]),
            fold(tile.offset[2])};
}

ows_tile to_tile(const Stored &stored) noexcept {
    const auto offset = [&](std::size_t axis) {
        return static_cast<std::int16_t>(value_of(offset_field, stored[offset_field + axis]));
    };
    return {value_of(id_field, stored[id_field]),
            stored[flags_field],
            {offset(0), offset(1), offset(2)},
            static_cast<std::uint8_t>(stored[flips_field]),
            0};
}

void Plane::read(std::size_t first, std::span<std::uint32_t> out) const noexcept {
    switch (kind) {
    case narrow: read_numbers<std::uint8_t>(data + first, out); break;
    case medium: read_numbers<std::uint16_t>(data + (2 * first), out); break;
    case wide: read_numbers<std::uint32_t>(data + (4 * first), out); break;
    default: std::ranges::fill(out, (*this)[0]); break;
    }
}

Stored stored_at(const Planes &planes, std::size_t at) noexcept {
    Stored stored{};
    for (std::size_t field = 0; field < field_count; ++field) stored[field] = planes[field][at];
    return stored;
}

const char *Chunk::open(const Grid &grid, format::ByteView bytes) noexcept {
    if (bytes.empty()) return nullptr;
    if (const char *fault = take_sides(bytes, grid)) return fault;
    if (const char *fault = take_planes(bytes, bottom, grid.positions()); fault != nullptr || bytes.empty()) {
        return fault;
    }
    if (bytes.size() < sizeof(extra_count)) return cut_short;
    extra_count = format::load<std::uint32_t>(bytes.data());
    bytes = bytes.subspan(sizeof(extra_count));
    if (extra_count == 0) return "its list of stacks is empty";
    extra_leads = {bytes.data(), leads_kind_of(grid)};
    if (extra_leads.bytes(extra_count) > bytes.size()) return cut_short;
    bytes = bytes.subspan(static_cast<std::size_t>(extra_leads.bytes(extra_count)));
    if (const char *fault = take_planes(bytes, extras, extra_count)) return fault;
    return bytes.empty() ? nullptr : "bytes follow its last tile";
}

const char *open_ids(const Grid &grid, format::ByteView bytes, Plane &ids) noexcept {
    if (bytes.empty()) return nullptr;
    const char *fault = take_sides(bytes, grid);
    return fault != nullptr ? fault : take_planes(bytes, {&ids, 1}, grid.positions());
}

const char *Chunk::check(const Grid &grid) const noexcept {
    if (!in_range(bottom, grid.positions()) || !in_range(extras, extra_count)) return "a tile is out of range";
    for (std::uint32_t extra = 0, previous = 0; extra < extra_count; ++extra) {
        const std::uint32_t position = extra_position(extra);
        if (position < previous || position >= grid.positions()) return "its stacks are out of order";
        if (bottom[id_field][position] == 0 || extras[id_field][extra] == 0) return "a stack has a gap";
        previous = position;
    }
    return nullptr;
}

std::uint32_t Chunk::first_extra(std::size_t position) const noexcept {
    // By hand, since the standard searches need a range that is known to be sorted.
    std::uint32_t low = 0;
    for (std::uint32_t high = extra_count; low < high;) {
        const std::uint32_t middle = low + ((high - low) / 2);
        if (extra_position(middle) < position) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

std::uint32_t largest_flat_chunk_bytes(const Grid &grid) noexcept {
    std::uint32_t bytes = sizeof(Sides) + field_count;
    for (const std::uint32_t largest : largest_stored) {
        // In a tiny chunk, a uniform plane is the larger.
        bytes += std::max(4U, std::bit_ceil((static_cast<std::uint32_t>(std::bit_width(largest)) + 7) / 8) *
                                  grid.positions());
    }
    return bytes;
}

} // namespace ows::tiles
