#include "pack/write/entity_writer.hpp"

#include "base/error.hpp"
#include "format/entity_levels.hpp"

namespace ows::pack {
namespace {

Vec3 level_cell_size(const LayerInfo &layer, int level) noexcept {
    const Vec3 &size = layer.cell_size;
    return {std::ldexp(size[0], level), std::ldexp(size[1], level), std::ldexp(size[2], level)};
}

// The position lies in `fine`, so its cell at any level has a number.
Key coarse_cell_of(const Vec3 &position, const Key &fine, const LayerInfo &layer, std::uint8_t level) noexcept {
    const Vec3 size = level_cell_size(layer, level);
    const auto number = [&](std::size_t axis) {
        return size[axis] > 0 ? static_cast<std::int32_t>(std::floor(position[axis] / size[axis])) : 0;
    };
    return {number(0), number(1), number(2), fine.space, fine.layer, level};
}

// The names of the assets that a cell's entities need. Refuses more than a chunk can hold.
std::vector<std::string> needs_of_entities(std::span<const entities::View> all, const Key &cell, const Schema &names) {
    std::uint64_t bytes = 0;
    std::set<std::string_view> distinct;
    for (const entities::View &entity : all) {
        bytes += 128 + entity.data.size() + entity.type.size();
        for (const std::string_view name : entity.assets) bytes += 16 + name.size();
        distinct.insert(entity.assets.begin(), entity.assets.end());
    }
    const auto refuse = [&](const char *limit) {
        throw Error(OWS_ERROR_ARGUMENT,
                    "Cannot add " + names.describe(cell) + ": the entities of one cell may " + limit + ".");
    };
    if (bytes > OWS_MAX_CHUNK_BYTES) refuse("take at most 1 GiB");
    if (distinct.size() > format::max_chunk_assets) refuse("need at most 65,535 assets");
    return {distinct.begin(), distinct.end()};
}

} // namespace

void EntityWriter::check(const Key &cell, std::span<const entities::View> given) const {
    const Schema &names = draft_.names();
    require(cell.layer < names.layers.size() && names.layers[cell.layer].format == entities::layer_format,
            "The cell must be in a layer whose format is \"owstream.entities\".");
    const LayerInfo &layer = names.layers[cell.layer];
    require(cell.lod == 0 || entities::is_by_bounds(layer.format, layer.parameters),
            "The cell must be of level 0, unless its layer has OWS_LAYER_BY_BOUNDS.");
    draft_.check_chunk({cell, {}, {}, false});
    const Vec3 cell_size = level_cell_size(layer, cell.lod);
    for (const entities::View &entity : given) {
        require(entity.id != 0 && entity.id < entities::first_spawned_id,
                "An authored entity's id must be from 1 to 2^62 - 1.");
        const auto refuse = [&](const std::string &reason) {
            throw Error(OWS_ERROR_ARGUMENT, "Entity " + std::to_string(entity.id) + " " + reason + ".");
        };
        if (!entities::lies_in(entity.position, cell, cell_size)) {
            refuse("does not lie in cell " + cell_text(cell) +
                   (cell.lod != 0 ? " of level " + std::to_string(cell.lod) : ""));
        }
        if (cell.lod == 0) continue;
        if (const std::uint8_t level = entities::level_for(entity.bounds, entity.distance, layer.cell_size);
            level != cell.lod) {
            refuse("belongs to level " + std::to_string(level) + " by its bounds and distance, and not to level " +
                   std::to_string(cell.lod) + ". Give it with its cell of level 0");
        }
    }
}

void EntityWriter::add(const Key &cell, std::span<const entities::View> given) {
    check(cell, given);
    const LayerInfo &layer = draft_.names().layers[cell.layer];
    if (!entities::is_by_bounds(layer.format, layer.parameters)) return add_chunk(cell, given);
    // The limits hold for what is given at once too, which keeps each batch small enough for the spool.
    needs_of_entities(given, cell, draft_.names());
    coarse_.all_or_none([&] { add_by_bounds(cell, given); });
}

void EntityWriter::add_by_bounds(const Key &cell, std::span<const entities::View> given) {
    const LayerInfo &layer = draft_.names().layers[cell.layer];
    const BrickShape shape(layer.cell_size);
    if (cell.lod != 0) return coarse_.add(order_of(cell, shape), given, true);
    std::vector<entities::View> fine;
    std::map<Key, std::vector<entities::View>> large;
    for (const entities::View &entity : given) {
        const std::uint8_t level = entities::level_for(entity.bounds, entity.distance, layer.cell_size);
        (level == 0 ? fine : large[coarse_cell_of(entity.position, cell, layer, level)]).push_back(entity);
    }
    for (const auto &[coarse, batch] : large) coarse_.add(order_of(coarse, shape), batch, false);
    // Even with nothing left in it, since the box round the cells of level 0 is the edge of the map.
    add_chunk(cell, fine);
}

void EntityWriter::add_chunk(const Key &cell, std::span<const entities::View> all) {
    const std::vector<std::string> assets = needs_of_entities(all, cell, draft_.names());
    const Vec3 corner = entities::corner_of(cell, level_cell_size(draft_.names().layers[cell.layer], cell.lod));
    entities::CellEncoder encoder;
    draft_.add_chunk({cell, encoder.encode(all, corner), assets, false});
}

void EntityWriter::finish() {
    for (EntitySpool::Cell cell; coarse_.take(cell);) {
        const Key key = draft_.key_of(cell.order);
        if (cell.named_count > 1) {
            throw Error(OWS_ERROR_ARGUMENT,
                        "The " + draft_.names().describe(key) + " was added twice. Add each chunk once.");
        }
        add_chunk(key, cell.entities);
    }
}

} // namespace ows::pack
