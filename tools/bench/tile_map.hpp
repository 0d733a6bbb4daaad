#pragma once

// A generated map, laid out as one that is drawn in an editor.

#include <cstdint>
#include <vector>

namespace ows::bench {

constexpr std::size_t map_side = 1024;

// Row by row. As in a map file, 0 is no tile.
using TilePlane = std::vector<std::uint16_t>;

struct TileMap {
    TilePlane ground;    // Four terrains, with the tiles that join them, and some variety.
    TilePlane things;    // Trees, rocks and houses of up to 6 x 6 tiles, on land.
    TilePlane collision; // One id, on water and at the foot of each thing.
};

TileMap generate_tile_map();

} // namespace ows::bench
