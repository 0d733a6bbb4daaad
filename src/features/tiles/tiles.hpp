#pragma once

// What the host does with a tile layer. Nothing here keeps state, so any thread may call with chunks of its own.

#include "features/tiles/chunk.hpp"
#include "world/chunk_access.hpp"

namespace ows::tiles {

// One tile layer in one space.
struct Layer {
    Grid grid;
    Key key; // Its space and layer.
    const std::string &name;

    // Throws OWS_ERROR_CORRUPT unless `fault` is null.
    void expect_sound(const Key &cell, const char *fault) const {
        if (fault != nullptr) refuse(OWS_ERROR_CORRUPT, cell, std::string("is corrupt: ") + fault);
    }
    [[noreturn]] void refuse(ows_status status, const Key &cell, const std::string &predicate) const;

    [[nodiscard]] Chunk open(const Key &cell, format::ByteView bytes) const {
        Chunk chunk;
        expect_sound(cell, chunk.open(grid, bytes));
        return chunk;
    }
    [[nodiscard]] Chunk open_and_check(const Key &cell, format::ByteView bytes) const {
        const Chunk chunk = open(cell, bytes);
        expect_sound(cell, chunk.check(grid));
        return chunk;
    }
};

// The contracts are those of tiles.h. An array has room for its box, which lies within 32 bits.

// The depth of the stack; empty if its chunk is not loaded.
[[nodiscard]] std::optional<std::uint32_t> get(const Layer &layer, world::ChunkAccess &chunks, const Point &at,
                                               std::span<ows_tile> stack);
void copy(const Layer &layer, world::ChunkAccess &chunks, const Box &box, std::uint32_t plane, std::uint32_t depth,
          std::int32_t *values);
void copy_collisions(const Layer &layer, world::ChunkAccess &chunks, const Box &box, std::uint32_t passable,
                     std::uint8_t *bits);
// Replaces `pushes` with those that would make the chunk.
void list(const Layer &layer, const Key &cell, format::ByteView bytes, std::vector<ows_tile_edit> &pushes);

// These check the values that they are given.
void set(const Layer &layer, world::ChunkAccess &chunks, std::span<const ows_tile_edit> edits);
void fill(const Layer &layer, world::ChunkAccess &chunks, const Box &box, const std::int32_t *ids,
          const std::int32_t *flags);
// The bytes of a new chunk. `ids` may be null.
[[nodiscard]] format::Bytes build(const Layer &layer, const Key &cell, const std::int32_t *ids,
                                  const std::int32_t *flags, std::span<const ows_tile_edit> edits);

} // namespace ows::tiles
