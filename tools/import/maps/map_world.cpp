// Gathering a world from its maps.

#include "import/maps/map_world.hpp"

#include "common/text.hpp"

#include <zlib.h>

#include <cmath>

namespace ows::tools::maps {
namespace {

constexpr double max_chunk_side = 2048;
constexpr double max_entity_pixels = 1e12;
constexpr size_t max_map_name_bytes = 1000;
// So that an entity's id stays below 2^53, and survives a reader that has only doubles.
constexpr uint32_t max_map_number = (1U << 21U) - 1;

template <class Plain>
std::string_view plain_bytes(const Plain &value) {
    return {reinterpret_cast<const char *>(&value), sizeof value};
}

void check_name(const std::string &name, const Node &source) {
    if (name.size() > max_map_name_bytes || name.find('\0') != std::string::npos)
        source.fail("the name {} is longer than {} bytes, or has a zero byte.", excerpt(name), max_map_name_bytes);
}

} // namespace

uint32_t name_checksum(std::string_view name) {
    return static_cast<uint32_t>(crc32_z(0, reinterpret_cast<const Bytef *>(name.data()), name.size()));
}

MapWorld::MapWorld(const ImportRequest &request, Feedback &feedback)
    : feedback_(feedback), files_(request, feedback), spool_(request.output) {
    const std::vector<double> &given = request.cell_size;
    for (size_t axis = 0; axis < 2 && !given.empty(); ++axis) {
        const double side = given[std::min(axis, given.size() - 1)];
        if (side < 1 || side > max_chunk_side || side != std::floor(side) || (given.size() == 3 && given[2] != 0))
            refuse("For a map, --cell-size is X,Y in whole tiles, from 1 to {}.", max_chunk_side);
        chunk_tiles_[axis] = static_cast<int32_t>(side);
    }
}

uint16_t MapWorld::add_space(const std::string &name, const Node &source) {
    check_name(name, source);
    if (spaces_.size() == OWS_MAX_SPACES && !spaces_.contains(name))
        source.fail("a world has at most {} spaces.", grouped(OWS_MAX_SPACES));
    return spaces_.try_emplace(name, static_cast<uint16_t>(spaces_.size())).first->second;
}

uint16_t MapWorld::add_layer(MapLayer layer) {
    const auto [entry, is_new] =
        layer_numbers_.try_emplace({layer.name, layer.identity}, static_cast<uint16_t>(layers_.size()));
    if (is_new) {
        check_name(layer.name, layer.description);
        if (layers_.size() == OWS_MAX_LAYERS)
            layer.description.fail("{} is one layer more than the {} that a world can have. For Tiled, --layer NAME "
                                   "stacks all tile layers in one.",
                                   excerpt(layer.name), layers_.size());
        const std::string stem = layer.name.empty() ? "layer" : layer.name;
        layer.name = stem;
        const auto has_name = [&](const MapLayer &other) { return other.name == layer.name; };
        for (int copy = 2; std::any_of(layers_.begin(), layers_.end(), has_name); ++copy)
            layer.name = fmt::format("{}#{}", stem, copy);
        layers_.push_back(std::move(layer));
    }
    if (last_layer_ && *last_layer_ != entry->second) drawn_before_.emplace(*last_layer_, entry->second);
    last_layer_ = entry->second;
    return entry->second;
}

EntityIds MapWorld::start_map(const std::string &name) {
    feedback_.progress("Reading", added_, 0);
    last_layer_.reset();
    if (name.empty()) return EntityIds(0);
    const uint64_t first_choice = (name_checksum(name) % max_map_number) + 1;
    uint64_t &number = last_tried_.try_emplace(first_choice, first_choice).first->second;
    while (!map_numbers_.insert(number).second) number = (number % max_map_number) + 1;
    return EntityIds(number << 32U);
}

void MapWorld::end_map(const Node &description) {
    maps_.push_back(description.json());
    description_bytes_ += maps_.back().size();
    if (description_bytes_ > max_metadata_bytes)
        description.fail("with this map, the maps' descriptions pass the limit of {}.", bytes_text(max_metadata_bytes));
}

void MapWorld::add_tile(Target target, int64_t x, int64_t y, const MapTile &tile, const Node &source) {
    constexpr int64_t reach = 2'000'000'000;
    if (std::abs(x) > reach || std::abs(y) > reach)
        source.fail("a tile lies at {},{}, more than {} tiles from zero.", x, y, grouped(reach));
    const auto within = [](int64_t at, int64_t side) { return static_cast<uint16_t>(((at % side) + side) % side); };
    const SpooledTile spooled{tile, within(x, chunk_tiles_[0]), within(y, chunk_tiles_[1])};
    spool_.add({target.layer, target.space, static_cast<int32_t>((y - spooled.y) / chunk_tiles_[1]),
                static_cast<int32_t>((x - spooled.x) / chunk_tiles_[0])},
               plain_bytes(spooled));
    if (++added_ % 4096 == 0) feedback_.progress("Reading", added_, 0);
}

void MapWorld::add_entity(Target target, const MapEntity &entity) {
    check_name(entity.type, entity.data);
    std::array<int32_t, 2> cell{};
    for (size_t axis = 0; axis < 2; ++axis) {
        const double side = layers_[target.layer].tile_size[axis] * chunk_tiles_[axis];
        double whole = std::floor(entity.position[axis] / side);
        if (whole * side > entity.position[axis]) whole -= 1;
        if (!(std::abs(whole) < INT32_MAX && std::abs(entity.low[axis]) < max_entity_pixels &&
              std::abs(entity.high[axis]) < max_entity_pixels))
            entity.data.fail("this object is too large, or too far from zero.");
        cell[axis] = static_cast<int32_t>(whole);
    }
    const std::string data = entity.data.json();
    if (data.size() > max_metadata_bytes)
        entity.data.fail("this object's data pass the limit of {}.", bytes_text(max_metadata_bytes));
    const SpooledEntity spooled{entity.id,
                                entity.position,
                                entity.low,
                                entity.high,
                                entity.tile,
                                static_cast<uint32_t>(entity.type.size()),
                                static_cast<uint32_t>(data.size())};
    spool_.add({target.layer, target.space, cell[1], cell[0]}, std::string(plain_bytes(spooled)) + entity.type + data);
    feedback_.progress("Reading", ++added_, 0);
}

} // namespace ows::tools::maps
