// Packing a world that has been gathered.

#include "common/text.hpp"
#include "common/world.hpp"
#include "import/maps/map_world.hpp"

#include <numeric>

namespace ows::tools::maps {
namespace {

template <class Plain>
Plain take_plain(std::string_view &bytes) {
    Plain value{};
    bytes.copy(reinterpret_cast<char *>(&value), sizeof value);
    bytes.remove_prefix(sizeof value);
    return value;
}

} // namespace

// Each layer comes after those that any map draws below it. Where maps disagree, the first to be seen comes first.
std::vector<uint16_t> MapWorld::drawing_order() const {
    std::vector<uint16_t> left(layers_.size());
    std::iota(left.begin(), left.end(), uint16_t{0});
    std::vector<uint16_t> order;
    while (!left.empty()) {
        auto next = std::find_if(left.begin(), left.end(), [&](uint16_t layer) {
            return std::none_of(left.begin(), left.end(),
                                [&](uint16_t other) { return drawn_before_.contains({other, layer}); });
        });
        if (next == left.end()) next = left.begin();
        order.push_back(*next);
        left.erase(next);
    }
    return order;
}

Node MapWorld::number_tilesets() {
    int64_t next_id = 1;
    for (const Tileset &tileset : tilesets_)
        if (tileset.first_id) next_id = std::max(next_id, *tileset.first_id + tileset.id_count);
    Node table = Node::of_list();
    for (Tileset &tileset : tilesets_) {
        if (!tileset.first_id) tileset.first_id = std::exchange(next_id, next_id + tileset.id_count);
        if (*tileset.first_id + tileset.id_count > INT32_MAX)
            tileset.description.fail("with this tileset, the world has more than {} tile ids.", grouped(INT32_MAX));
        tileset.description.set("firstgid", static_cast<double>(*tileset.first_id));
        table.append(std::move(tileset.description));
    }
    return table;
}

uint8_t MapWorld::write_layer(const MapLayer &layer, PackWriter &writer) const {
    const std::string metadata = layer.description.json();
    if (layer.holds_entities) {
        auto desc = sized<ows_pack_layer_desc>();
        desc.name = layer.name.c_str();
        desc.format = entities_format;
        for (size_t axis = 0; axis < 2; ++axis) desc.cell_size[axis] = layer.tile_size[axis] * chunk_tiles_[axis];
        desc.metadata = metadata.data();
        desc.metadata_size = metadata.size();
        return writer.add_layer(desc);
    }
    auto desc = sized<ows_tile_layer_desc>();
    desc.name = layer.name.c_str();
    std::copy(layer.tile_size.begin(), layer.tile_size.end(), desc.tile_size);
    std::copy(chunk_tiles_.begin(), chunk_tiles_.end(), desc.chunk_tiles);
    desc.metadata = metadata.data();
    desc.metadata_size = metadata.size();
    return writer.add_tile_layer(desc);
}

ows_tile MapWorld::resolve(const TileRef &ref, std::set<const std::string *> &pictures) const {
    ows_tile tile{};
    tile.id = ref.number == TileRef::none ? 0 : static_cast<int32_t>(ref.number);
    if (ref.tileset == TileRef::none) return tile;
    const Tileset &tileset = tilesets_[ref.tileset];
    tile.id += static_cast<int32_t>(*tileset.first_id);
    pictures.insert(&tileset.picture);
    if (const auto own = tileset.tiles.find(ref.number); own != tileset.tiles.end()) {
        tile.flags = own->second.flags;
        for (const std::string &picture : own->second.pictures) pictures.insert(&picture);
    }
    return tile;
}

std::vector<std::string> MapWorld::asset_names(const std::set<const std::string *> &pictures) const {
    std::set<std::string> names;
    for (const std::string *picture : pictures)
        if (files_.has_picture(*picture)) names.insert(*picture);
    return {names.begin(), names.end()};
}

void MapWorld::write_tiles(const ows_key &cell, std::string_view bytes, PackWriter &writer) const {
    std::vector<ows_tile_edit> edits;
    edits.reserve(bytes.size() / sizeof(SpooledTile));
    std::set<const std::string *> pictures;
    while (!bytes.empty()) {
        const auto spooled = take_plain<SpooledTile>(bytes);
        ows_tile tile = resolve(spooled.tile.ref, pictures);
        tile.flags |= spooled.tile.flags;
        tile.flips = static_cast<uint8_t>(spooled.tile.flips);
        std::copy(spooled.tile.offset.begin(), spooled.tile.offset.end(), tile.offset);
        edits.push_back({(cell.x * chunk_tiles_[0]) + spooled.x, (cell.y * chunk_tiles_[1]) + spooled.y, 0,
                         OWS_TILE_PUSH, tile, 0});
    }
    writer.add_tiles(cell, {}, {}, edits, asset_names(pictures));
}

void MapWorld::write_entities(const ows_key &cell, std::string_view bytes, PackWriter &writer) const {
    struct Parts {
        std::string type, data;
        std::vector<std::string> names;
        std::vector<const char *> assets;
    };
    std::deque<Parts> all_parts;
    std::vector<ows_entity> entities;
    while (!bytes.empty()) {
        const auto spooled = take_plain<SpooledEntity>(bytes);
        Parts &parts = all_parts.emplace_back();
        parts.type = bytes.substr(0, spooled.type_bytes);
        parts.data = bytes.substr(spooled.type_bytes, spooled.data_bytes);
        bytes.remove_prefix(parts.type.size() + parts.data.size());
        std::set<const std::string *> pictures;
        const ows_tile tile = resolve(spooled.tile, pictures);
        if (spooled.tile.number != TileRef::none) parts.data.insert(1, fmt::format(R"("gid":{},)", tile.id));
        parts.names = asset_names(pictures);
        for (const std::string &name : parts.names) parts.assets.push_back(name.c_str());

        ows_entity &entity = entities.emplace_back();
        entity.id = spooled.id;
        entity.cell = cell;
        for (size_t axis = 0; axis < 2; ++axis) {
            entity.position[axis] = spooled.position[axis] + 0.0;
            entity.bounds_min[axis] = static_cast<float>(spooled.low[axis] + 0.0);
            entity.bounds_max[axis] = static_cast<float>(spooled.high[axis] + 0.0);
        }
        entity.type = parts.type.c_str();
        entity.data = parts.data.data();
        entity.size = static_cast<uint32_t>(parts.data.size());
        entity.assets = parts.assets.data();
        entity.asset_count = static_cast<uint32_t>(parts.assets.size());
    }
    writer.add_entities(cell, entities);
}

void MapWorld::write(Node metadata, PackWriter &writer) {
    metadata.set("tilesets", number_tilesets());
    metadata.set("maps", Node::of_json(json_array(maps_, std::identity())));
    const std::string json = metadata.json();
    if (json.size() > max_metadata_bytes)
        refuse("{}: the descriptions of its maps and tilesets take {}, and the limit is {}.",
               files_.path(files_.input()), bytes_text(json.size()), bytes_text(max_metadata_bytes));
    writer.set_metadata(json);

    std::vector<std::string> spaces(spaces_.size());
    for (const auto &[name, number] : spaces_) spaces[number] = name;
    for (const std::string &name : spaces) writer.add_space(name);
    std::vector<uint8_t> packed(layers_.size());
    for (const uint16_t layer : drawing_order()) packed[layer] = write_layer(layers_[layer], writer);
    files_.write_pictures(writer);
    spool_.drain(feedback_, [&](const ChunkSpool::Key &key, const std::string &bytes) {
        const ows_key cell{key.x, key.y, 0, key.space, packed[key.layer], 0};
        if (layers_[key.layer].holds_entities)
            write_entities(cell, bytes, writer);
        else
            write_tiles(cell, bytes, writer);
    });
}

} // namespace ows::tools::maps
