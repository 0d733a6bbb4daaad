#include "plants.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace living {
namespace {

struct Habit {
    int least_soil;
    double best_celsius, tolerance;
    std::int32_t lifetime;
};

constexpr std::array<Habit, species_count> habits{{{1, 4, 9, 12}, {2, 10, 8, 60}, {5, 19, 7, 80}}};

const Habit &habit_of(std::int32_t species) { return habits[static_cast<std::size_t>(species)]; }

struct Season {
    const Land &land;
    std::uint64_t number;
};

// The scope lets it write its own region and read those round it. Beyond the window it finds OWS_TILE_NOT_LOADED.
ows_status growth_kernel(void *user, ows_scope *scope, const ows_region *region) {
    const Season &season = *static_cast<const Season *>(user);
    return grow_region(
        season.land, *region, season.number,
        [scope](const ows_tile_box &box, std::int32_t *ids) {
            return ows_scope_copy_tiles(scope, &box, OWS_PLANE_ID, 0, ids, nullptr);
        },
        [scope](const ows_tile_box &box, const std::int32_t *ids) {
            return ows_scope_fill_tiles(scope, &box, ids, nullptr, nullptr);
        });
}

} // namespace

double fitness(std::int32_t species, const Column &site) {
    const Habit &habit = habit_of(species);
    if (site.top != grass || site.soil < habit.least_soil) return 0;
    return std::max(0.0, 1 - (std::abs(site.celsius - habit.best_celsius) / habit.tolerance));
}

ows_tile_box plants_box(const Land &land, std::int32_t cell_x, std::int32_t cell_y, int border) {
    const auto size = static_cast<std::uint32_t>(side + (2 * border));
    return {0, land.plants, {(cell_x * side) - border, (cell_y * side) - border, 0}, {size, size, 1}, {}};
}

std::vector<std::int32_t> next_season(const Land &land, const ows_region &region, std::uint64_t season,
                                      const std::vector<std::int32_t> &ground,
                                      const std::vector<std::int32_t> &plants) {
    constexpr int span = (2 * seed_range) + 1;
    const auto plant_at = [&](int x, int y) {
        const int index = ((y + seed_range) * (side + (2 * seed_range))) + x + seed_range;
        return plants[static_cast<std::size_t>(index)];
    };
    const std::vector<Column> sites = survey(land, ground_box(land, region.x, region.y), ground);
    std::vector<std::int32_t> next(sites.size(), OWS_TILE_EMPTY);
    for (std::size_t i = 0; i < sites.size(); ++i) {
        const int x = static_cast<int>(i % side);
        const int y = static_cast<int>(i / side);
        const auto luck = [&](std::uint64_t salt) {
            return chance(land.seed + season, (region.x * side) + x, (region.y * side) + y, salt);
        };
        if (const std::int32_t own = plant_at(x, y); own >= 0) {
            const bool lives = age_of(own) < habit_of(species_of(own)).lifetime &&
                               luck(7) < 0.86 + (0.14 * fitness(species_of(own), sites[i]));
            if (lives) next[i] = plant_id(species_of(own), age_of(own) + 1);
            continue;
        }
        // The wind brings a seed from one place nearby.
        const int from = static_cast<int>(luck(8) * span * span);
        const std::int32_t parent = plant_at(x + (from % span) - seed_range, y + (from / span) - seed_range);
        if (parent >= 0 && age_of(parent) >= ripe_age && luck(9) < fitness(species_of(parent), sites[i]))
            next[i] = plant_id(species_of(parent), 0);
    }
    return next;
}

ows_status grow(ows_world *world, const Land &land, std::uint64_t season, ows_error *error) {
    Season context{land, season};
    const ows_run_desc run{sizeof run, 0, growth_kernel, &context, ground_bit, plants_bit};
    return ows_region_run(world, &run, 30, nullptr, error);
}

} // namespace living
