// What the world's chunks and assets hold. These formats are the game's own: to owstream they are only bytes.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace sandbox {

// x, y, z in metres, as owstream takes them. y points down the screen, and z is 0.
using Position = std::array<double, 3>;

constexpr int cell_metres = 8;
constexpr int pixels_per_metre = 16;

// The middle of the island. It is so far from zero that a float there has steps of a metre.
constexpr Position start = {10'000'000, 10'000'000, 0};

// clang-format off
// The grounds come first, from the lowest up.
enum class Sprite : uint8_t {
    none, water, sand, grass, meadow, planks,
    flowers, reeds, oak, pine, rock, sheep, fire, wall, doorway, cottage, crate, hero,
};

// Each sprite is an asset of this name.
constexpr std::array sprite_names = {
    "", "water", "sand", "grass", "meadow", "planks",
    "flowers", "reeds", "oak", "pine", "rock", "sheep", "fire", "wall", "doorway", "cottage", "crate", "hero",
};
// clang-format on

constexpr const char *name_of(Sprite sprite) { return sprite_names[static_cast<size_t>(sprite)]; }

// A chunk of the layer "land": the ground and what stands on it, at points a metre apart.
struct Land {
    // With the next cells' first row and column, so that a cell can be drawn without its neighbours.
    Sprite ground[cell_metres + 1][cell_metres + 1];
    Sprite props[cell_metres][cell_metres];
};

// An asset is this, and then the RGBA pixels of `frames` pictures across by `rows` down.
// A ground has a row for each set of a tile's corners that it covers; bit 0 is the top left, and bit 3 the bottom
// right.
struct Sheet {
    int32_t width, height, frames, rows;
};

// Draws a sprite, and returns the bytes of its asset.
std::vector<uint8_t> draw_sheet(Sprite sprite);

// Writes an island of `side` by `side` cells, and the inside of its cottage.
void make_world(const std::string &path, int side);

// 32 well-mixed bits for a point.
constexpr uint32_t scatter(int x, int y, uint32_t seed) {
    uint32_t bits =
        static_cast<uint32_t>(x) * 0x9e3779b1U + static_cast<uint32_t>(y) * 0x85ebca77U + seed * 0xc2b2ae3dU;
    bits = (bits ^ (bits >> 15)) * 0x2c1b3c6dU;
    bits = (bits ^ (bits >> 12)) * 0x297a2d39U;
    return bits ^ (bits >> 15);
}

} // namespace sandbox
