#include "worlds.hpp"

#include "import/generators.hpp"

#include <xxhash.h>

#include <algorithm>
#include <array>
#include <cstring>

namespace ows::bench {

Bytes small_chunk(int x, int y, int z) {
    struct Entity {
        std::array<std::uint32_t, 2> id;
        std::array<float, 3> position;
        std::array<float, 2> picture_size, body_size;
        float mass;
        std::array<char, 24> texture;
        std::array<char, 12> shape;
    };
    static_assert(sizeof(Entity) == 76);
    constexpr std::array<const char *, 7> textures{"textures/tree.png",  "textures/rock.png",  "textures/crate.png",
                                                   "textures/elf.png",   "textures/house.png", "textures/fence.png",
                                                   "textures/barrel.png"};
    const std::array<int, 3> cell{x, y, z};
    std::uint64_t seed = 0;
    const auto random = [&] { return XXH3_64bits_withSeed(cell.data(), sizeof(cell), ++seed); };
    const auto coordinate = [&] { return static_cast<float>(random() % 1000000) / 4000; };
    std::vector<Entity> entities(2 + (random() % 3));
    for (Entity &entity : entities) {
        const std::size_t kind = random() % textures.size();
        const auto side = static_cast<float>(16 + (8 * kind));
        entity = {{static_cast<std::uint32_t>(random()), 0},
                  {coordinate(), coordinate(), 0},
                  {side, side},
                  {side, side / 2},
                  static_cast<float>(random() % 4),
                  {},
                  {"box"}};
        std::memcpy(entity.texture.data(), textures[kind], std::strlen(textures[kind]));
    }
    const std::span<const std::byte> bytes = std::as_bytes(std::span(entities));
    return {bytes.begin(), bytes.end()};
}

Bytes voxel_chunk(int x, int y, int z) {
    std::vector<std::uint16_t> voxels(tools::voxel_chunk_voxels);
    tools::generate_voxel_chunk(1, {x, y, z}, 1, std::span<std::uint16_t, tools::voxel_chunk_voxels>(voxels));
    const std::span<const std::byte> bytes = std::as_bytes(std::span(voxels));
    return {bytes.begin(), bytes.end()};
}

std::string pack_of(const Results &results, const std::string &name, ChunkMaker maker, int side, int depth) {
    make_once(results.path(name), [&](const std::string &path) {
        auto desc = sized<ows_pack_desc>();
        desc.path = path.c_str();
        desc.compression = compression_level;
        ows_pack *pack = nullptr;
        ok(ows_pack_create(&desc, &pack, last_error()));
        auto layer = sized<ows_pack_layer_desc>();
        layer.name = "chunks";
        layer.cell_size[0] = layer.cell_size[1] = 1;
        layer.cell_size[2] = depth > 0 ? 1 : 0;
        ok(ows_pack_add_layer(pack, &layer, nullptr, last_error()));
        auto chunk = sized<ows_pack_chunk_desc>();
        for (chunk.key.z = 0; chunk.key.z < std::max(depth, 1); ++chunk.key.z) {
            for (chunk.key.y = 0; chunk.key.y < side; ++chunk.key.y) {
                for (chunk.key.x = 0; chunk.key.x < side; ++chunk.key.x) {
                    const Bytes bytes = maker(chunk.key.x, chunk.key.y, chunk.key.z);
                    chunk.data = bytes.data();
                    chunk.size = bytes.size();
                    ok(ows_pack_add_chunk(pack, &chunk, last_error()));
                }
            }
        }
        ok(ows_pack_finish(pack, last_error()));
    });
    return results.path(name);
}

} // namespace ows::bench
