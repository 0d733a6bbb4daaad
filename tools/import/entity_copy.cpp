#include "import/entity_copy.hpp"

#include <algorithm>
#include <cmath>

namespace ows::tools {
namespace {

constexpr uint64_t pack_id_mask = (uint64_t{1} << 62U) - 1;

// One step of SplitMix64.
uint64_t next_id_hash(uint64_t &state) {
    uint64_t bits = state += 0x9E3779B97F4A7C15U;
    bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ (bits >> 27U)) * 0x94D049BB133111EBU;
    return bits ^ (bits >> 31U);
}

} // namespace

void PackIds::note(uint64_t id) { usual_.push_back(id & pack_id_mask); }

void PackIds::close() { std::ranges::sort(usual_); }

uint64_t PackIds::take(uint64_t id) {
    const uint64_t usual = id & pack_id_mask;
    if (usual == id || (usual != 0 && std::ranges::equal_range(usual_, usual).size() == 1)) return usual;
    for (uint64_t state = id;;) {
        const uint64_t other = next_id_hash(state) & pack_id_mask;
        if (other != 0 && !std::ranges::binary_search(usual_, other) && hashed_.insert(other).second) return other;
    }
}

double EntityCopy::cell_side(const ows_entity &entity, size_t axis, uint8_t lod) const {
    return std::ldexp(world_.layers()[entity.cell.layer].cell_size[axis], lod);
}

std::optional<ows_key> EntityCopy::true_cell(const ows_entity &entity, uint8_t lod) const {
    std::array<int32_t, 3> cell{};
    for (size_t axis = 0; axis < 3; ++axis) {
        const double size = cell_side(entity, axis, lod);
        const double number = size > 0 ? std::floor(entity.position[axis] / size) : 0;
        if (number < INT32_MIN || number > INT32_MAX) return std::nullopt;
        cell[axis] = static_cast<int32_t>(number);
    }
    return ows_key{cell[0], cell[1], cell[2], entity.cell.space, entity.cell.layer, lod};
}

bool EntityCopy::is_at_home(const ows_entity &entity) const {
    const std::optional<ows_key> cell = true_cell(entity, entity.cell.lod);
    return cell && cell->x == entity.cell.x && cell->y == entity.cell.y && cell->z == entity.cell.z;
}

void EntityCopy::keep_stray(ows_entity entity) {
    // Only a cell of level 0 makes the map grow. The writer takes a large entity from there to its own level.
    const std::optional<ows_key> cell = true_cell(entity, 0);
    ++(cell ? off_map_ : fetched_);
    const std::array last{entity.cell.x, entity.cell.y, entity.cell.z};
    for (size_t axis = 0; !cell && axis < 3; ++axis) {
        const double size = cell_side(entity, axis, entity.cell.lod);
        if (size > 0 && std::floor(entity.position[axis] / size) != last[axis])
            entity.position[axis] = (last[axis] + 0.5) * size;
    }
    strays_[cell.value_or(entity.cell)].push_back(
        {entity, entity.type, std::string(std::string_view(static_cast<const char *>(entity.data), entity.size)),
         std::vector<std::string>(entity.assets, entity.assets + entity.asset_count)});
}

void EntityCopy::survey(const ows_key &cell) {
    for (const ows_entity &entity : world_.read_entities(cell)) {
        ids_.note(entity.id);
        if (!is_at_home(entity)) keep_stray(entity);
    }
}

void EntityCopy::copy(const ows_key &cell) {
    std::vector<ows_entity> entities;
    std::ranges::copy_if(world_.read_entities(cell), std::back_inserter(entities),
                         [this](const ows_entity &entity) { return is_at_home(entity); });
    write(cell, std::move(entities));
}

void EntityCopy::finish() {
    while (!strays_.empty()) write(strays_.begin()->first, {});
}

// Adds the strays that lie in the cell.
void EntityCopy::write(ows_key cell, std::vector<ows_entity> entities) {
    std::vector<std::vector<const char *>> assets;
    assets.reserve(entities.size());
    for (const ows_entity &entity : entities) assets.emplace_back(entity.assets, entity.assets + entity.asset_count);
    const auto strays = strays_.extract(cell);
    for (const Stray &stray : strays ? std::span<const Stray>(strays.mapped()) : std::span<const Stray>()) {
        ows_entity &entity = entities.emplace_back(stray.entity);
        entity.type = stray.type.c_str();
        entity.data = stray.data.data();
        std::ranges::transform(stray.assets, std::back_inserter(assets.emplace_back()),
                               [](const std::string &name) { return name.c_str(); });
    }
    for (size_t i = 0; i < entities.size(); ++i) {
        std::erase_if(assets[i], [this](const char *name) { return !has_asset_(name); });
        entities[i].id = ids_.take(entities[i].id);
        entities[i].assets = assets[i].data();
        entities[i].asset_count = static_cast<uint32_t>(assets[i].size());
    }
    // A cell that has been emptied is written too, since the box round the cells is the edge of the map.
    writer_.add_entities(cell, entities);
}

} // namespace ows::tools
