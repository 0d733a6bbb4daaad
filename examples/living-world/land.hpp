#pragma once

// An endless generated land: its strata, its climate, and the plants that it starts with.

#include <owstream/generators.h>
#include <owstream/regions.h>

#include <cstdint>
#include <vector>

namespace living {

// A chunk is this many columns each way, and all of their depth. A region is one chunk.
constexpr int side = 32;
constexpr int depth = 64;
constexpr int sea_level = 20;

enum Ground : std::int32_t { stone, dirt, grass, snow, water };

struct Land {
    std::uint64_t seed = 0;
    std::uint32_t ground = 0, plants = 0; // The layers.
};

// In the order of Land's layers, which ows_region_setup is given.
constexpr std::uint64_t ground_bit = 1, plants_bit = 2;

// Adds the layers, their generators and the regions. `land` must last as long as the world.
ows_status add_land(ows_world *world, Land &land, std::uint32_t threads, ows_error *error);

// A number from 0 to 1 that depends only on these.
double chance(std::uint64_t seed, std::int64_t x, std::int64_t y, std::uint64_t salt);

// What a plant finds at one position.
struct Column {
    std::int32_t top = stone;
    int height = 0; // Of the solid ground.
    int soil = 0;
    double celsius = 0;
};

// The box of all the tiles of one chunk's columns.
ows_tile_box ground_box(const Land &land, std::int32_t cell_x, std::int32_t cell_y);
// Looks down each column of the ids in such a box.
std::vector<Column> survey(const Land &land, const ows_tile_box &box, const std::vector<std::int32_t> &ids);

} // namespace living
