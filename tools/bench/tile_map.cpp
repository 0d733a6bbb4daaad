#include "tile_map.hpp"

#include "import/noise.hpp"

#include <algorithm>
#include <array>

namespace ows::bench {
namespace {

constexpr std::size_t sheet_columns = 16;
constexpr std::size_t first_thing_id = 257;
constexpr std::size_t kinds_of_thing = 24;

std::uint64_t dice(std::uint64_t seed, std::size_t x, std::size_t y) {
    return tools::hash_point(tools::scramble(seed), static_cast<std::int64_t>(x), static_cast<std::int64_t>(y), 0);
}

// From 0, which is water, to 3, at each corner of a tile.
std::vector<std::size_t> corner_terrains() {
    std::vector<std::size_t> terrains;
    std::array<float, map_side + 1> heights{};
    for (std::size_t y = 0; y <= map_side; ++y) {
        tools::hills_row(1, 0, static_cast<std::int64_t>(y), 6, heights);
        for (const float height : heights) {
            terrains.push_back(height < 0.33F ? 0 : height < 0.42F ? 1 : height < 0.62F ? 2 : 3);
        }
    }
    return terrains;
}

// A terrain has three rows of the sheet: its edges, and then a pattern of 2 x 2 tiles beside its variants.
std::size_t ground_id(const std::array<std::size_t, 4> &corners, std::size_t x, std::size_t y) {
    const std::size_t lowest = std::ranges::min(corners);
    const std::size_t first = 1 + (lowest * 3 * sheet_columns);
    std::size_t edge = 0;
    for (const std::size_t corner : corners) edge = (edge * 2) + (corner > lowest ? 1 : 0);
    if (edge != 0) return first + edge;
    const std::uint64_t roll = dice(2, x, y);
    if (lowest > 0 && roll % 8 == 0) return first + sheet_columns + 2 + ((roll >> 8U) % 6);
    return first + ((1 + (y % 2)) * sheet_columns) + (x % 2);
}

// Puts a thing down with its first tile here, if there is room.
void place_thing(TileMap &map, std::size_t x, std::size_t y) {
    const std::uint64_t roll = dice(4, x, y);
    // Small kinds come first, and are the most common.
    const std::size_t kind = std::min(roll % kinds_of_thing, (roll >> 16U) % kinds_of_thing);
    const std::size_t width = 1 + (kind / 4);
    const std::size_t height = 1 + ((kind + (kind % 4)) / 5);
    if (x + width > map_side || y + height > map_side) return;
    const auto at = [&](std::size_t tile) { return ((y + (tile / width)) * map_side) + x + (tile % width); };
    for (std::size_t tile = 0; tile < width * height; ++tile) {
        if (map.things[at(tile)] != 0 || map.collision[at(tile)] != 0) return;
    }
    const std::size_t first = first_thing_id + (kind / 2 * 6 * sheet_columns) + (kind % 2 * 8);
    for (std::size_t tile = 0; tile < width * height; ++tile) {
        map.things[at(tile)] = static_cast<std::uint16_t>(first + (tile / width * sheet_columns) + (tile % width));
        if (tile / width >= height / 2) map.collision[at(tile)] = 1;
    }
}

} // namespace

TileMap generate_tile_map() {
    const TilePlane empty(map_side * map_side);
    TileMap map{empty, empty, empty};
    const std::vector<std::size_t> terrains = corner_terrains();
    for (std::size_t y = 0; y < map_side; ++y) {
        for (std::size_t x = 0; x < map_side; ++x) {
            const std::size_t *above = &terrains[(y * (map_side + 1)) + x];
            const std::size_t *below = above + map_side + 1;
            const std::array corners{above[0], above[1], below[0], below[1]};
            map.ground[(y * map_side) + x] = static_cast<std::uint16_t>(ground_id(corners, x, y));
            map.collision[(y * map_side) + x] = std::ranges::min(corners) == 0 ? 1 : 0;
        }
    }
    for (std::size_t y = 0; y < map_side; ++y) {
        for (std::size_t x = 0; x < map_side; ++x) {
            if (dice(3, x, y) % 32 == 0) place_thing(map, x, y);
        }
    }
    return map;
}

} // namespace ows::bench
