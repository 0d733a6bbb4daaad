#pragma once

// How plants grow, spread and die. Each is one tile, whose id holds its species and its age.

#include "land.hpp"

namespace living {

enum Species : std::int32_t { heather, pine, oak, species_count };

constexpr std::int32_t ripe_age = 3; // From then on it sheds seeds...
constexpr int seed_range = 2;        // ...this many tiles.

constexpr std::int32_t plant_id(std::int32_t species, std::int32_t age) { return (age * species_count) + species; }
constexpr std::int32_t species_of(std::int32_t id) { return id % species_count; }
constexpr std::int32_t age_of(std::int32_t id) { return id / species_count; }

// From 0, where it cannot live, to 1.
double fitness(std::int32_t species, const Column &site);

// One chunk's plants, and `border` tiles round them.
ows_tile_box plants_box(const Land &land, std::int32_t cell_x, std::int32_t cell_y, int border);

// The next season's plants of one chunk, from the ids of its ground, and of its plants with a border of seed_range.
std::vector<std::int32_t> next_season(const Land &land, const ows_region &region, std::uint64_t season,
                                      const std::vector<std::int32_t> &ground, const std::vector<std::int32_t> &plants);

// Takes one region through a season, with copy(box, ids) and fill(box, ids), which return a status.
template <class Copy, class Fill>
ows_status grow_region(const Land &land, const ows_region &region, std::uint64_t season, const Copy &copy,
                       const Fill &fill) {
    constexpr std::size_t bordered = side + (2 * seed_range);
    std::vector<std::int32_t> ground(std::size_t{side} * side * depth);
    std::vector<std::int32_t> plants(bordered * bordered);
    ows_status status = copy(ground_box(land, region.x, region.y), ground.data());
    if (status == OWS_OK) status = copy(plants_box(land, region.x, region.y, seed_range), plants.data());
    if (status != OWS_OK) return status;
    return fill(plants_box(land, region.x, region.y, 0), next_season(land, region, season, ground, plants).data());
}

// Takes all the resident regions through a season, in parallel.
ows_status grow(ows_world *world, const Land &land, std::uint64_t season, ows_error *error);

} // namespace living
