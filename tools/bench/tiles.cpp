// The size of tile layers against Blosc, and copying a box against a flat array.

#include "bench.hpp"
#include "tile_map.hpp"

#include <owstream/tiles.h>

#include <blosc.h>

#include <algorithm>
#include <cstring>
#include <random>

namespace ows::bench {
namespace {

constexpr std::size_t chunk_side = 32;
constexpr std::size_t box_side = 50;
// Boxes lie in a square that is small enough for the flat array to stay in the processor's cache.
constexpr std::size_t area_side = 256;

// Blosc makes its level 5 zstd's level 9, which is the default of packs.
double blosc_bytes(const TilePlane &plane) {
    const std::size_t size = plane.size() * sizeof(plane[0]);
    std::vector<std::byte> frame(size + BLOSC_MAX_OVERHEAD);
    const int packed = blosc_compress_ctx(5, BLOSC_SHUFFLE, sizeof(plane[0]), size, plane.data(), frame.data(),
                                          frame.size(), "zstd", 0, 1);
    expect(packed > 0, "Blosc compresses with zstd");
    return packed;
}

TilePlane square_of(const TilePlane &plane, std::size_t x, std::size_t y, std::size_t side) {
    TilePlane square(side * side);
    for (std::size_t row = 0; row < side; ++row) {
        std::copy_n(&plane[((y + row) * map_side) + x], side, &square[row * side]);
    }
    return square;
}

std::vector<std::int32_t> ids_of(const TilePlane &plane) {
    std::vector<std::int32_t> ids(plane.begin(), plane.end());
    std::ranges::replace(ids, 0, std::int32_t{OWS_TILE_EMPTY});
    return ids;
}

// Adds a layer to the pack, and returns what Blosc makes of the same chunks. Both leave out those that are empty.
double add_plane(ows_pack *pack, const char *name, const TilePlane &plane) {
    auto desc = sized<ows_tile_layer_desc>();
    desc.name = name;
    desc.tile_size[0] = desc.tile_size[1] = 1;
    desc.chunk_tiles[0] = desc.chunk_tiles[1] = chunk_side;
    std::uint32_t layer = 0;
    ok(ows_pack_add_tile_layer(pack, &desc, &layer, last_error()));
    double bytes = 0;
    for (std::size_t y = 0; y < map_side; y += chunk_side) {
        for (std::size_t x = 0; x < map_side; x += chunk_side) {
            const TilePlane chunk = square_of(plane, x, y, chunk_side);
            if (std::ranges::max(chunk) == 0) continue;
            const std::vector<std::int32_t> ids = ids_of(chunk);
            auto tiles = sized<ows_pack_tiles_desc>();
            tiles.cell.x = static_cast<std::int32_t>(x / chunk_side);
            tiles.cell.y = static_cast<std::int32_t>(y / chunk_side);
            tiles.cell.layer = static_cast<std::uint8_t>(layer);
            tiles.ids = ids.data();
            ok(ows_pack_add_tiles(pack, &tiles, last_error()));
            bytes += blosc_bytes(chunk);
        }
    }
    return bytes;
}

// Ours is the whole file, with its index, checksums and dictionaries. Blosc's is its frames alone.
void measure_tile_sizes(Results &results, const TileMap &map, const std::string &path) {
    auto desc = sized<ows_pack_desc>();
    desc.path = path.c_str();
    ows_pack *pack = nullptr;
    ok(ows_pack_create(&desc, &pack, last_error()));
    double by_chunk = add_plane(pack, "ground", map.ground);
    by_chunk += add_plane(pack, "things", map.things);
    by_chunk += add_plane(pack, "collision", map.collision);
    ok(ows_pack_finish(pack, last_error()));
    const auto ours = static_cast<double>(std::filesystem::file_size(path));
    const double whole = blosc_bytes(map.ground) + blosc_bytes(map.things) + blosc_bytes(map.collision);
    results.add("tiles_vs_blosc", {by_chunk / ours});
    results.add("tiles_vs_blosc_whole_planes", {whole / ours});
    results.add("tiles_vs_raw", {3.0 * map_side * map_side * sizeof(std::uint16_t) / ours});
}

// Not inlined, so that the copies cannot be optimised away.
[[gnu::noinline]] void copy_flat_box(const std::int32_t *flat, const ows_tile_box &box, std::int32_t *out) {
    const std::int32_t *from = flat + (static_cast<std::size_t>(box.min[1]) * area_side) + box.min[0];
    for (std::size_t row = 0; row < box_side; ++row) {
        std::memcpy(out + (row * box_side), from + (row * area_side), box_side * sizeof(*out));
    }
}

void measure_box_copies(Results &results, const World &world, std::uint32_t layer, const TilePlane &plane,
                        const std::string &name) {
    const std::vector<std::int32_t> flat = ids_of(square_of(plane, 0, 0, area_side));
    std::vector<std::int32_t> ours(box_side * box_side), theirs(box_side * box_side);
    std::vector<ows_tile_box> boxes;
    std::minstd_rand random(1);
    const auto coordinate = [&] { return static_cast<std::int32_t>(random() % (area_side - box_side + 1)); };
    const auto copy_ours = [&](const ows_tile_box &box) {
        ok(ows_tile_copy(world.get(), &box, OWS_PLANE_ID, 0, ours.data(), nullptr));
    };
    const auto copy_theirs = [&](const ows_tile_box &box) { copy_flat_box(flat.data(), box, theirs.data()); };
    while (boxes.size() < 1000) {
        boxes.push_back({0, layer, {coordinate(), coordinate(), 0}, {box_side, box_side, 1}, {}});
        copy_ours(boxes.back());
        copy_theirs(boxes.back());
        expect(ours == theirs, "a copied box holds the map's tiles");
    }
    std::vector<double> ratios, copy_us;
    for (int round = 0; round < 201; ++round) {
        const double ours_s = seconds_of([&] { std::ranges::for_each(boxes, copy_ours); });
        ratios.push_back(seconds_of([&] { std::ranges::for_each(boxes, copy_theirs); }) / ours_s);
        copy_us.push_back(ours_s * 1e6 / static_cast<double>(boxes.size()));
    }
    results.add(name + "_vs_flat", ratios);
    results.add(name + "_us", copy_us);
}

} // namespace

void bench_tiles(Results &results) {
    const TileMap map = generate_tile_map();
    const std::string path = results.path("tiles.ows");
    measure_tile_sizes(results, map, path);
    World world(path);
    world.wait(world.add(area_side / 2.0, area_side / 2.0, 0, area_side / 2.0, OWS_SHAPE_BOX));
    // The ground's ids fit in one byte, and those of the things need two.
    measure_box_copies(results, world, 0, map.ground, "tile_copy");
    measure_box_copies(results, world, 1, map.things, "tile_copy_16_bit");
}

} // namespace ows::bench
