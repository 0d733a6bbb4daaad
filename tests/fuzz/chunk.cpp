// One chunk's bytes. The first byte says whether they are tiles, entities or filtered numbers.

#include "format/filter.hpp"
#include "fuzz/tour.hpp"

#include <owstream/tiles.h>

#include <algorithm>
#include <array>

namespace ows::fuzz {
namespace {

void must(bool succeeded) {
    if (!succeeded) fault("The pack round the chunk cannot be written.");
}

// The grid is the one that the chunk says it has, or nearly all would be refused for that.
bool add_tile_layer(ows_pack *pack, std::string_view chunk, bool flat) {
    auto layer = sized<ows_tile_layer_desc>();
    layer.name = "tiles";
    for (std::uint32_t &tiles : layer.chunk_tiles) tiles = take<std::uint16_t>(chunk);
    layer.tile_size[0] = layer.tile_size[1] = 1;
    layer.tile_size[2] = flat ? 0 : 1;
    return call(ows_pack_add_tile_layer, pack, &layer, nullptr);
}

bool add_entity_layer(ows_pack *pack) {
    auto layer = sized<ows_pack_layer_desc>();
    layer.name = "things";
    layer.format = "owstream.entities";
    layer.cell_size[0] = layer.cell_size[1] = 32;
    auto asset = sized<ows_pack_asset_desc>();
    asset.name = "tree";
    return call(ows_pack_add_layer, pack, &layer, nullptr) && call(ows_pack_add_asset, pack, &asset);
}

// The chunk lies in two neighbouring cells.
void tour_chunk(std::uint8_t kind, std::string_view bytes) {
    auto desc = sized<ows_pack_desc>();
    desc.path = "world.ows";
    desc.compression = OWS_NONE;
    desc.threads = 1;
    ows_pack *pack = nullptr;
    must(call(ows_pack_create, &desc, &pack));
    bool added = kind == 2 ? add_entity_layer(pack) : add_tile_layer(pack, bytes, kind == 0);
    auto chunk = sized<ows_pack_chunk_desc>();
    chunk.data = bytes.data();
    chunk.size = bytes.size();
    // The writer checks tiles just as a world does before it reads them.
    for (; added && chunk.key.x < 2; ++chunk.key.x) added = call(ows_pack_add_chunk, pack, &chunk);
    if (!added) return ows_pack_discard(pack);
    must(call(ows_pack_finish, pack));
    auto world = sized<ows_world_desc>();
    world.path = desc.path;
    tour(world);
}

// Any bytes are the filtered form of exactly one array.
void undo_and_apply_filter(std::string_view input) {
    const auto bits = take<std::uint8_t>(input);
    const format::Filter filter{static_cast<std::uint8_t>(1U << (bits & 3U)), (bits & 4U) != 0, (bits & 8U) != 0,
                                take<std::uint32_t>(input)};
    static std::array<std::byte, format::shuffle_block_bytes> scratch;
    const auto given = std::as_bytes(std::span(input));
    format::Bytes bytes(given.begin(), given.end());
    format::undo_filter(filter, bytes, scratch.data());
    format::apply_filter(filter, bytes, scratch.data());
    if (!std::ranges::equal(bytes, given)) fault("A filter loses something.");
}

} // namespace

void run(std::string_view input) {
    const std::uint8_t kind = take<std::uint8_t>(input) % 4;
    if (kind == 3) {
        undo_and_apply_filter(input);
    } else {
        tour_chunk(kind, input);
    }
}

} // namespace ows::fuzz
