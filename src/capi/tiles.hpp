#pragma once

// The calls of tiles.h on any set of chunks, with their argument checks. They throw as the C functions fail.
//
// Of the world they read only its layers, which are fixed from the first observer on, so any thread may call them.
// Spaces can be added at any time, so whether one exists is for the caller, or for `chunks`, to check.

#include "capi/world.hpp"
#include "world/chunk_access.hpp"

#include <owstream/tiles.h>

namespace ows::capi {

// False if the chunk is not loaded: an ordinary answer, and too common for an exception.
[[nodiscard]] bool get_tiles(const ows_world &world, world::ChunkAccess &chunks, std::uint32_t space,
                             std::uint32_t layer, std::int32_t x, std::int32_t y, std::int32_t z, ows_tile *stack,
                             std::uint32_t capacity, std::uint32_t *out_depth);
void copy_tiles(const ows_world &world, world::ChunkAccess &chunks, const ows_tile_box *box, std::uint32_t plane,
                std::uint32_t depth, std::int32_t *out_values);
void copy_tile_collisions(const ows_world &world, world::ChunkAccess &chunks, const ows_tile_box *box,
                          std::uint32_t passable, std::uint8_t *out_bits);
void set_tiles(const ows_world &world, world::ChunkAccess &chunks, std::uint32_t space, std::uint32_t layer,
               const ows_tile_edit *edits, std::uint32_t count);
void fill_tiles(const ows_world &world, world::ChunkAccess &chunks, const ows_tile_box *box, const std::int32_t *ids,
                const std::int32_t *flags);

[[nodiscard]] bool is_tile_layer(const ows_world &world, std::uint32_t layer) noexcept;
// The most that a chunk of a tile layer takes with one tile at each position and all planes in use, without assets.
[[nodiscard]] std::uint32_t largest_tile_chunk_bytes(const ows_world &world, std::uint32_t layer);

} // namespace ows::capi
