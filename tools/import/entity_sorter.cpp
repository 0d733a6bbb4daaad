#include "import/entity_sorter.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <span>
#include <utility>

namespace ows::tools {
namespace {

// In the spool, this is followed by the type and the assets' names with a zero after each, the bytes, and the note.
// It is smaller than an ows_entity, since the spool's index in memory grows with the bytes that it is given.
struct SortedEntity {
    uint64_t id;
    std::array<double, 3> position;
    std::array<float, 3> bounds_min, bounds_max;
    float distance;
    uint32_t size, asset_count, note_bytes;
};

SortedEntity head_of(const ows_entity &entity, size_t note_bytes) {
    return {entity.id,
            std::to_array(entity.position),
            std::to_array(entity.bounds_min),
            std::to_array(entity.bounds_max),
            entity.distance,
            entity.size,
            entity.asset_count,
            static_cast<uint32_t>(note_bytes)};
}

ows_entity entity_of(const SortedEntity &head, const ows_key &cell) {
    ows_entity entity{};
    entity.id = head.id;
    entity.cell = cell;
    std::ranges::copy(head.position, entity.position);
    std::ranges::copy(head.bounds_min, entity.bounds_min);
    std::ranges::copy(head.bounds_max, entity.bounds_max);
    entity.distance = head.distance;
    entity.size = head.size;
    entity.asset_count = head.asset_count;
    return entity;
}

maps::ChunkSpool::Key sorting_key(const ows_key &cell) { return {cell.layer, cell.space, cell.y, cell.x, cell.z}; }

} // namespace

void EntitySorter::add_cell(const ows_key &cell) { spool_.add(sorting_key(cell), {}); }

void EntitySorter::add(const ows_entity &entity, std::string_view note) {
    const SortedEntity head = head_of(entity, note.size());
    std::string bytes(reinterpret_cast<const char *>(&head), sizeof head);
    bytes.append(entity.type != nullptr ? entity.type : "").push_back('\0');
    for (const char *name : std::span(entity.assets, entity.asset_count)) bytes.append(name).push_back('\0');
    bytes.append(std::string_view(static_cast<const char *>(entity.data), entity.size)).append(note);
    spool_.add(sorting_key(entity.cell), bytes);
}

void EntitySorter::drain(Feedback &feedback, const std::function<void(Cell &)> &take) {
    spool_.drain(feedback, [&](const maps::ChunkSpool::Key &key, const std::string &bytes) {
        Cell cell{{key.x, key.y, key.z, key.space, static_cast<uint8_t>(key.layer), 0}, {}, {}};
        std::vector<const char *> names;
        const char *at = bytes.data();
        const auto pass = [&](size_t size) { return std::exchange(at, at + size); };
        while (at != bytes.data() + bytes.size()) {
            SortedEntity head{};
            std::memcpy(&head, pass(sizeof head), sizeof head);
            ows_entity &entity = cell.entities.emplace_back(entity_of(head, cell.key));
            entity.type = pass(std::strlen(at) + 1);
            for (uint32_t i = 0; i < entity.asset_count; ++i) names.push_back(pass(std::strlen(at) + 1));
            entity.data = pass(entity.size);
            cell.notes.emplace_back(pass(head.note_bytes), head.note_bytes);
        }
        const char *const *first = names.data();
        for (ows_entity &entity : cell.entities) entity.assets = std::exchange(first, first + entity.asset_count);
        take(cell);
    });
}

} // namespace ows::tools
