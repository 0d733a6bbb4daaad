#include "import/owman/cell_sorter.hpp"

#include "common/failure.hpp"
#include "common/file.hpp"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <map>
#include <random>
#include <system_error>
#include <utility>

namespace ows::tools::owman {
namespace {

// In the temporary file, the type, the JSON and the assets' names follow this, each ended by a zero byte.
struct SpooledEntity {
    uint64_t id;
    std::array<double, 2> position;
    std::array<float, 2> half_size;
    uint32_t json_size, asset_count;
};

void spool_entity(const Entity &entity, std::string &bytes) {
    const SpooledEntity head{entity.id, entity.position, entity.half_size, static_cast<uint32_t>(entity.json.size()),
                             static_cast<uint32_t>(entity.assets.size())};
    bytes.resize(bytes.size() + sizeof head);
    std::memcpy(&bytes[bytes.size() - sizeof head], &head, sizeof head);
    bytes.append(entity.type).append(1, '\0').append(entity.json).append(1, '\0');
    for (const std::string &name : entity.assets) bytes.append(name).append(1, '\0');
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

CellSorter::CellSorter(const std::string &output) {
    std::filesystem::path place = std::filesystem::absolute(to_path(output)).lexically_normal();
    if (!place.has_filename()) place = place.parent_path();
    path_ = place.parent_path() / fmt::format(".owstream-{:08x}-entities.tmp", std::random_device()());
    stream_.open(path_, std::ios::binary | std::ios::in | std::ios::out | std::ios::trunc);
    check_stream();
    // Where an open file can be removed, not even a kill leaves it behind.
    std::error_code ignored;
    std::filesystem::remove(path_, ignored);
}

CellSorter::~CellSorter() {
    stream_.close();
    std::error_code ignored;
    std::filesystem::remove(path_, ignored);
}

void CellSorter::add(const Cell &own, std::vector<Entity> entities) {
    if (!std::ranges::is_sorted(entities, {}, &Entity::cell)) {
        // Those of one cell stay in their order.
        std::multimap<Cell, Entity> by_cell;
        for (Entity &entity : entities) {
            const Cell cell = entity.cell;
            by_cell.emplace(cell, std::move(entity));
        }
        entities.clear();
        for (auto &entry : by_cell) entities.push_back(std::move(entry.second));
    }
    if (!std::ranges::binary_search(entities, own, {}, &Entity::cell)) runs_.push_back({own, size_, 0});
    std::string bytes;
    for (auto entity = entities.begin(); entity != entities.end();) {
        const Cell cell = entity->cell;
        const size_t start = bytes.size();
        for (; entity != entities.end() && entity->cell == cell; ++entity) spool_entity(*entity, bytes);
        runs_.push_back({cell, size_ + start, bytes.size() - start});
    }
    stream_ << bytes;
    check_stream();
    size_ += bytes.size();
}

void CellSorter::write(uint8_t layer, PackWriter &writer, Feedback &feedback) {
    stream_.flush();
    check_stream();
    std::sort(runs_.begin(), runs_.end());
    const size_t total = runs_.size();
    uint64_t position = size_;
    std::string bytes;
    while (!runs_.empty()) {
        feedback.progress("Placing", total - runs_.size(), total);
        const Cell cell = runs_.front().cell;
        for (bytes.clear(); !runs_.empty() && runs_.front().cell == cell; runs_.pop_front()) {
            const Run &run = runs_.front();
            // Most runs follow the one before, and a seek would discard the stream's buffer.
            if (run.offset != position) stream_.seekg(static_cast<std::streamoff>(run.offset));
            const size_t start = bytes.size();
            bytes.resize(start + static_cast<size_t>(run.size));
            stream_.read(&bytes[start], static_cast<std::streamsize>(run.size));
            check_stream();
            position = run.offset + run.size;
        }
        pack_spooled_cell({cell[0], cell[1], 0, 0, layer, 0}, bytes, writer);
    }
}

void CellSorter::check_stream() const {
    if (!stream_)
        refuse("A temporary file in {} cannot be used: {}.", to_name(path_.parent_path()),
               std::generic_category().message(errno));
}

} // namespace ows::tools::owman
