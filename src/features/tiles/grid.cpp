#include "features/tiles/grid.hpp"

#include "base/error.hpp"
#include "pack/schema.hpp"

#include <cmath>

namespace ows::tiles {

Grid Grid::make(std::array<std::uint32_t, 3> chunk_tiles, const Vec3 &tile_size) {
    Grid grid;
    std::uint64_t positions = 1;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        require(std::isfinite(tile_size[axis]) && tile_size[axis] >= 0,
                "A tile's size must be finite and positive, or 0 on an unsliced axis.");
        require(chunk_tiles[axis] <= max_chunk_side, "A chunk has at most 65,535 tiles along an axis.");
        if (chunk_tiles[axis] == 0) chunk_tiles[axis] = tile_size[axis] != 0 ? 32 : 1;
        // Adding 0 turns -0.0 into 0.0, so that equal sizes are equal bytes.
        grid.tile_size[axis] = tile_size[axis] + 0.0;
        positions *= chunk_tiles[axis];
    }
    require(positions <= max_chunk_positions, "A chunk has at most 4,194,304 positions. Make chunk_tiles smaller.");
    grid.chunk_tiles = chunk_tiles;
    check_cell_size(grid.cell_size());
    return grid;
}

std::optional<Grid> Grid::parse(format::ByteView parameters) {
    if (parameters.size() != sizeof(Grid)) return std::nullopt;
    const auto grid = format::load<Grid>(parameters.data());
    try {
        return make(grid.chunk_tiles, grid.tile_size) == grid ? std::optional(grid) : std::nullopt;
    } catch (const Error &) {
        return std::nullopt;
    }
}

Vec3 Grid::cell_size() const noexcept {
    return {tile_size[0] * chunk_tiles[0], tile_size[1] * chunk_tiles[1], tile_size[2] * chunk_tiles[2]};
}

std::string Grid::text() const {
    return "chunks of " + std::to_string(chunk_tiles[0]) + " x " + std::to_string(chunk_tiles[1]) + " x " +
           std::to_string(chunk_tiles[2]) + " tiles of " + pack::cell_size_text(tile_size);
}

} // namespace ows::tiles
