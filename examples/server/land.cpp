#include "land.hpp"

#include <owstream/generators.h>

#include <algorithm>
#include <cmath>
#include <vector>

namespace {

constexpr int side = 16;
constexpr std::int32_t stone = 1, grass = 2;

// In whole numbers, so that every machine makes the same hills.
int height_of(std::int64_t x, std::int64_t y) {
    const auto wave = [](std::int64_t along, std::int64_t length) {
        return std::abs((((along % length) + length) % length) - (length / 2));
    };
    return static_cast<int>((wave(x + y, 96) + wave(x - (2 * y), 140)) / 6);
}

ows_status generate_blocks(void *, ows_scope *scope, const ows_key *key, std::uint64_t) {
    const ows_tile_box box{
        key->space, key->layer, {key->x * side, key->y * side, key->z * side}, {side, side, side}, {}};
    std::vector<std::int32_t> ids(std::size_t{side} * side * side);
    for (int place = 0; place < side * side * side; ++place) {
        const int depth = height_of(box.min[0] + (place % side), box.min[1] + (place / side % side)) -
                          (box.min[2] + (place / side / side));
        ids[static_cast<std::size_t>(place)] = depth < 0 ? OWS_TILE_EMPTY : depth == 0 ? grass : stone;
    }
    // A chunk of air is absent.
    if (std::ranges::max(ids) == OWS_TILE_EMPTY) return OWS_OK;
    return ows_scope_fill_tiles(scope, &box, ids.data(), nullptr, nullptr);
}

// One cow in every other cell.
ows_status generate_mobs(void *, ows_scope *scope, const ows_key *key, std::uint64_t) {
    if (((key->x + key->y) & 1) != 0) return OWS_OK;
    ows_entity cow{};
    cow.cell = *key;
    cow.position[0] = (key->x + 0.5) * side;
    cow.position[1] = (key->y + 0.5) * side;
    cow.position[2] = ground_height(cow.position[0], cow.position[1]);
    cow.type = "cow";
    return ows_scope_spawn_entities(scope, &cow, 1, nullptr);
}

} // namespace

double ground_height(double x, double y) {
    return height_of(std::llround(std::floor(x)), std::llround(std::floor(y))) + 1;
}

ows_key zone_at(const Position &position) {
    const auto along = [&](std::size_t axis) {
        return static_cast<std::int32_t>(std::floor(position[axis] / zone_side));
    };
    return {along(0), along(1), 0, 0, 0, 0};
}

void add_land(ows_world *world) {
    const ows_tile_layer_desc blocks{sizeof blocks, {side, side, side}, "blocks", {1, 1, 1}, nullptr, 0, 0, 0};
    check(ows_tile_layer_add(world, &blocks, nullptr, &last_error));
    // After a crash, a cow may be a second behind. One that crosses into another zone is saved at once.
    const ows_entity_layer_desc mobs{sizeof mobs, 0, "mobs", {side, side, 0}, 1, 0, 0};
    check(ows_entity_layer_add(world, &mobs, nullptr, &last_error));

    auto generator = sized<ows_generator_desc>();
    generator.layer = blocks_layer;
    generator.generate = generate_blocks;
    check(ows_generator_add(world, &generator, &last_error));
    generator.layer = mobs_layer;
    generator.generate = generate_mobs;
    generator.max_chunk_bytes = 1024;
    check(ows_generator_add(world, &generator, &last_error));
}
