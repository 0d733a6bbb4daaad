#include "features/tiles/id_copy.hpp"
#include "features/tiles/tiles.hpp"

namespace ows::tiles {
namespace {

using State = world::ChunkView::State;

// Calls visit(row, column, ids, numbers) with the bottom tiles of a slab, a part of a row at a time.
template <class Visit>
void for_each_run(const Chunk &chunk, std::size_t field, const Slab &slab, Visit &&visit) {
    constexpr std::size_t longest = 256;
    std::array<std::uint32_t, longest> ids;
    std::array<std::uint32_t, longest> numbers;
    for (std::size_t row = 0; row < slab.height; ++row) {
        for (std::size_t column = 0; column < slab.width; column += longest) {
            const std::size_t count = std::min(longest, slab.width - column);
            const std::size_t position = slab.position + (row * slab.position_step) + column;
            chunk.bottom[id_field].read(position, {ids.data(), count});
            chunk.bottom[field].read(position, {numbers.data(), count});
            visit(row, column, std::span(ids.data(), count), numbers.data());
        }
    }
}

// Calls visit(row, column, depth, number of the extra).
template <class Visit>
void for_each_slab_extra(const Chunk &chunk, const Slab &slab, Visit &&visit) {
    for (std::size_t row = 0; row < slab.height && chunk.extra_count > 0; ++row) {
        chunk.for_each_extra(
            slab.position + (row * slab.position_step), slab.width,
            [&](std::size_t column, std::uint32_t depth, std::uint32_t extra) { visit(row, column, depth, extra); });
    }
}

void copy_field(const Chunk &chunk, std::size_t field, std::uint32_t depth, const Slab &slab, Rows rows) {
    const std::int32_t none = field >= offset_field ? 0 : OWS_TILE_EMPTY;
    if (depth > 0) {
        fill_rows(slab, rows, none);
        for_each_slab_extra(chunk, slab, [&](std::size_t row, std::size_t column, auto level, auto extra) {
            if (level == depth) rows.first[(row * rows.step) + column] = value_of(field, chunk.extras[field][extra]);
        });
        return;
    }
    for_each_run(chunk, field, slab, [&](std::size_t row, std::size_t column, auto ids, auto numbers) {
        std::int32_t *to = rows.first + (row * rows.step) + column;
        for (std::size_t i = 0; i < ids.size(); ++i) {
            const std::int32_t value = value_of(field, numbers[i]);
            to[i] = ids[i] != 0 ? value : none;
        }
    });
}

void copy_depths(const Chunk &chunk, const Slab &slab, Rows rows) {
    for_each_run(chunk, id_field, slab, [&](std::size_t row, std::size_t column, auto ids, auto) {
        std::ranges::transform(ids, rows.first + (row * rows.step) + column, [](auto id) { return id != 0 ? 1 : 0; });
    });
    for_each_slab_extra(chunk, slab, [&](std::size_t row, std::size_t column, auto, auto) {
        ++rows.first[(row * rows.step) + column];
    });
}

void copy_plane(const Chunk &chunk, std::uint32_t plane, std::uint32_t depth, const Slab &slab, Rows rows) {
    if (plane == OWS_PLANE_DEPTH) return copy_depths(chunk, slab, rows);
    copy_field(chunk, plane >= OWS_PLANE_OFFSET_X ? plane - OWS_PLANE_OFFSET_X + offset_field : plane, depth, slab,
               rows);
}

// Sets the bits from `first` on for which is_set(i) holds, a byte at a time.
template <class IsSet>
void set_bits(std::uint8_t *row, std::size_t first, std::size_t count, IsSet &&is_set) {
    for (std::size_t i = 0; i < count;) {
        std::uint8_t &byte = row[(first + i) / 8];
        unsigned bits = byte;
        for (std::size_t bit = (first + i) % 8; bit < 8 && i < count; ++bit, ++i) bits |= unsigned{is_set(i)} << bit;
        byte = static_cast<std::uint8_t>(bits);
    }
}

} // namespace

void Layer::refuse(ows_status status, const Key &cell, const std::string &predicate) const {
    throw Error(status, "The chunk " + cell_text(cell) + " of layer \"" + name + "\" " + predicate + ".");
}

std::optional<std::uint32_t> get(const Layer &layer, world::ChunkAccess &chunks, const Point &at,
                                 std::span<ows_tile> stack) {
    if (!layer.grid.holds(at)) return 0;
    const Key cell = layer.grid.cell_of(at, layer.key);
    const world::ChunkView found = chunks.find(cell);
    if (found.state == State::not_loaded) return std::nullopt;
    const Chunk chunk = layer.open(cell, found.bytes);
    const std::uint32_t position = layer.grid.position_of(at, cell);
    if (chunk.bottom[id_field][position] == 0) return 0;
    if (!stack.empty()) stack[0] = to_tile(stored_at(chunk.bottom, position));
    std::uint32_t top = 0;
    chunk.for_each_extra(position, 1, [&](std::size_t, std::uint32_t depth, std::uint32_t extra) {
        if (depth < stack.size()) stack[depth] = to_tile(stored_at(chunk.extras, extra));
        top = depth;
    });
    return top + 1;
}

void copy(const Layer &layer, world::ChunkAccess &chunks, const Box &box, std::uint32_t plane, std::uint32_t depth,
          std::int32_t *values) {
    const bool of_offsets = plane >= OWS_PLANE_OFFSET_X;
    if (layer.grid.clip(box) != box) std::fill_n(values, box.volume(), plane >= OWS_PLANE_DEPTH ? 0 : OWS_TILE_EMPTY);
    layer.grid.for_each_cell(box, layer.key, [&](const Key &cell) {
        const auto for_each_slab = [&](auto &&visit) {
            layer.grid.for_each_slab(box, cell, [&](const Slab &slab) {
                visit(slab, Rows{values + (slab.row * box.size(0)) + slab.column, box.size(0)});
            });
        };
        const world::ChunkView found = chunks.find(cell);
        if (found.state == State::not_loaded) {
            for_each_slab(
                [&](const Slab &slab, Rows rows) { fill_rows(slab, rows, of_offsets ? 0 : OWS_TILE_NOT_LOADED); });
        } else if (plane == OWS_PLANE_ID && depth == 0) {
            Plane ids;
            layer.expect_sound(cell, open_ids(layer.grid, found.bytes, ids));
            for_each_slab([&](const Slab &slab, Rows rows) { copy_ids(ids, slab, rows); });
        } else {
            const Chunk chunk = layer.open(cell, found.bytes);
            for_each_slab([&](const Slab &slab, Rows rows) { copy_plane(chunk, plane, depth, slab, rows); });
        }
    });
}

void copy_collisions(const Layer &layer, world::ChunkAccess &chunks, const Box &box, std::uint32_t passable,
                     std::uint8_t *bits) {
    const std::size_t row_bytes = (box.size(0) + 7) / 8;
    std::fill_n(bits, row_bytes * box.size(1) * box.size(2), std::uint8_t{0});
    layer.grid.for_each_cell(box, layer.key, [&](const Key &cell) {
        const world::ChunkView found = chunks.find(cell);
        const Chunk chunk = layer.open(cell, found.bytes);
        const bool unknown = found.state == State::not_loaded;
        if (!unknown && found.bytes.empty()) return;
        layer.grid.for_each_slab(box, cell, [&](const Slab &slab) {
            const auto block = [&](std::size_t row, std::size_t column, std::size_t count, auto blocks) {
                set_bits(bits + ((slab.row + row) * row_bytes), slab.column + column, count, blocks);
            };
            for_each_run(chunk, flags_field, slab, [&](std::size_t row, std::size_t column, auto ids, auto flags) {
                block(row, column, ids.size(),
                      [&](std::size_t i) { return unknown || (ids[i] != 0 && (flags[i] & passable) == 0); });
            });
            for_each_slab_extra(chunk, slab, [&](std::size_t row, std::size_t column, auto, auto extra) {
                block(row, column, 1, [&](std::size_t) { return (chunk.extras[flags_field][extra] & passable) == 0; });
            });
        });
    });
}

void list(const Layer &layer, const Key &cell, format::ByteView bytes, std::vector<ows_tile_edit> &pushes) {
    pushes.clear();
    if (bytes.empty()) return;
    const Chunk chunk = layer.open_and_check(cell, bytes);
    const Point corner = layer.grid.box_of(cell).min;
    const auto [width, height, unused] = layer.grid.chunk_tiles;
    std::uint32_t extra = 0;
    for (std::uint32_t position = 0; position < layer.grid.positions(); ++position) {
        if (chunk.bottom[id_field][position] == 0) continue;
        const Point at{corner[0] + (position % width), corner[1] + (position / width % height),
                       corner[2] + (position / width / height)};
        if (!layer.grid.holds(at)) layer.expect_sound(cell, "a tile lies beyond the 32-bit coordinates");
        const auto push = [&](const Stored &tile) {
            pushes.push_back({static_cast<std::int32_t>(at[0]), static_cast<std::int32_t>(at[1]),
                              static_cast<std::int32_t>(at[2]), OWS_TILE_PUSH, to_tile(tile), 0});
        };
        push(stored_at(chunk.bottom, position));
        for (; extra < chunk.extra_count && chunk.extra_position(extra) == position; ++extra) {
            push(stored_at(chunk.extras, extra));
        }
    }
}

} // namespace ows::tiles
