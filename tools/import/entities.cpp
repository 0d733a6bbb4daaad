// Generates a flat world of boxes that share a few textures.

#include "common/world.hpp"
#include "import/generators.hpp"
#include "import/noise.hpp"

#include <algorithm>

namespace ows::tools {
namespace {

constexpr double entity_cell_size = 250;
constexpr size_t most_cell_entities = 4;
constexpr std::array texture_names{"textures/brick.tga", "textures/crate.tga", "textures/grass.tga", "textures/ice.tga",
                                   "textures/sand.tga",  "textures/stone.tga", "textures/water.tga"};
constexpr std::array<uint32_t, texture_names.size()> texture_colours{0xB5523B, 0xA9793F, 0x5B9A3C, 0xBFE3EE,
                                                                     0xDDC588, 0x8A8D91, 0x3F76B8};

// A speckled square with a dark rim, as an uncompressed 24-bit TGA.
std::string texture_picture(uint64_t seed, uint32_t colour) {
    constexpr int side = 32;
    std::string picture{0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, side, 0, side, 0, 24, 0x20};
    for (int y = 0; y < side; ++y)
        for (int x = 0; x < side; ++x) {
            const bool rim = x % (side - 1) == 0 || y % (side - 1) == 0;
            const uint64_t light = rim ? 140 : 208 + hash_point(seed, x / 2, y / 2, colour) % 48;
            for (const int shift : {0, 8, 16}) picture += static_cast<char>((colour >> shift & 0xFF) * light / 256);
        }
    return picture;
}

ows_entity scattered_box(uint64_t seed, uint64_t id, const ows_key &cell) {
    constexpr float half_side = 16;
    constexpr std::string_view body = R"({"body":"box","mass":1})";
    const auto number = static_cast<int64_t>(id);
    ows_entity entity{};
    entity.id = id;
    entity.cell = cell;
    entity.position[0] = (cell.x + double{lattice_value(seed, number, 0, 1)}) * entity_cell_size;
    entity.position[1] = (cell.y + double{lattice_value(seed, number, 1, 1)}) * entity_cell_size;
    std::fill_n(entity.bounds_min, 2, -half_side);
    std::fill_n(entity.bounds_max, 2, half_side);
    entity.type = "box";
    entity.assets = &texture_names[hash_point(seed, number, 2, 1) % texture_names.size()];
    entity.asset_count = 1;
    entity.data = body.data();
    entity.size = static_cast<uint32_t>(body.size());
    return entity;
}

} // namespace

void generate_entities(const GenerateRequest &request, PackWriter &writer, Feedback &feedback) {
    if (request.cells.size() == 3 && request.cells[2] != 1) refuse("A world of entities is flat: give --cells NxM.");
    if (!request.cell_size.empty()) refuse("--cell-size is for terrain. A cell of entities is 250 units.");
    const uint64_t seed = scramble(request.seed);
    for (size_t i = 0; i < texture_names.size(); ++i)
        writer.add_asset(texture_names[i], texture_picture(seed, texture_colours[i]), {}, false);
    auto desc = sized<ows_pack_layer_desc>();
    desc.name = "entities";
    desc.format = entities_format;
    std::fill_n(desc.cell_size, 2, entity_cell_size);
    const uint8_t layer = writer.add_layer(desc);

    const uint64_t total = static_cast<uint64_t>(request.cells[0]) * static_cast<uint64_t>(request.cells[1]);
    uint64_t id = 0;
    std::array<ows_entity, most_cell_entities> entities{};
    for (int32_t y = 0; y < request.cells[1]; ++y)
        for (int32_t x = 0; x < request.cells[0]; ++x) {
            feedback.progress("Generating", writer.totals().chunks, total);
            const ows_key cell{x, y, 0, 0, layer, 0};
            const auto filled = std::span(entities).first(static_cast<size_t>(2 + hash_point(seed, x, y, 0) % 3));
            for (ows_entity &entity : filled) entity = scattered_box(seed, ++id, cell);
            writer.add_entities(cell, filled);
        }
}

} // namespace ows::tools
