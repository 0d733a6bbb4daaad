#pragma once

// The endless world: hills of blocks, and cows on them. Every server generates the same one.

#include "game.hpp"

constexpr std::uint32_t blocks_layer = 0, mobs_layer = 1;
constexpr double zone_side = 64;

void add_land(ows_world *world);
// Where a foot stands.
double ground_height(double x, double y);
ows_key zone_at(const Position &position);
