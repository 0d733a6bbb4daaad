#include "import/owman/cell_sorter.hpp"

#include <cstring>
#include <utility>

namespace ows::tools::owman {
namespace {

// In the spool, the type, the JSON and the assets' names follow this, each ended by a zero byte.
struct SpooledEntity {
    uint64_t id;
    std::array<double, 2> position;
    std::array<float, 2> half_size;
    uint32_t json_size, asset_count;
};

std::string spooled(const Entity &entity) {
    const SpooledEntity head{entity.id, entity.position, entity.half_size, static_cast<uint32_t>(entity.json.size()),
                             static_cast<uint32_t>(entity.assets.size())};
    std::string bytes(reinterpret_cast<const char *>(&head), sizeof head);
    bytes.append(entity.type).append(1, '\0').append(entity.json).append(1, '\0');
    for (const std::string &name : entity.assets) bytes.append(name).append(1, '\0');
    return bytes;
}

void pack_spooled_cell(const ows_key &key, const std::string &bytes, PackWriter &writer) {
    std::vector<ows_entity> entities;
    std::vector<const char *> names;
    const char *at = bytes.data();
    const auto next_text = [&] { return std::exchange(at, at + std::strlen(at) + 1); };
    while (at != bytes.data() + bytes.size()) {
        SpooledEntity head{};
        std::memcpy(&head, std::exchange(at, at + sizeof head), sizeof head);
        ows_entity &entity = entities.emplace_back();
        entity.id = head.id;
        entity.cell = key;
        for (size_t axis = 0; axis < 2; ++axis) {
            entity.position[axis] = head.position[axis];
            entity.bounds_min[axis] = 0 - head.half_size[axis];
            entity.bounds_max[axis] = head.half_size[axis];
        }
        entity.type = next_text();
        entity.data = next_text();
        entity.size = head.json_size;
        entity.asset_count = head.asset_count;
        for (uint32_t i = 0; i < head.asset_count; ++i) names.push_back(next_text());
    }
    const char *const *next_names = names.data();
    for (ows_entity &entity : entities) entity.assets = std::exchange(next_names, next_names + entity.asset_count);
    writer.add_entities(key, entities);
}

} // namespace

void CellSorter::add(const Cell &own, const std::vector<Entity> &entities) {
    spool_.add({.y = own[1], .x = own[0]}, {});
    for (const Entity &entity : entities) spool_.add({.y = entity.cell[1], .x = entity.cell[0]}, spooled(entity));
}

void CellSorter::write(uint8_t layer, PackWriter &writer, Feedback &feedback) {
    spool_.drain(feedback, [&](const maps::ChunkSpool::Key &key, const std::string &bytes) {
        pack_spooled_cell({key.x, key.y, 0, 0, layer, 0}, bytes, writer);
    });
}

} // namespace ows::tools::owman
