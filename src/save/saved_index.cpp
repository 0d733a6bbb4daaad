#include "save/saved_index.hpp"

#include "base/error.hpp"
#include "format/manifest.hpp"

#include <algorithm>

namespace ows::save {
namespace {

// A game may rename its own formats from one patch to the next, so a save is bound only to the library's.
SavedNames::Layer as_saved(const pack::LayerInfo &layer) {
    if (!layer.format.starts_with(format::own_record_prefix)) return {layer.name, layer.cell_size};
    return {layer.name, layer.cell_size, layer.format, layer.parameters};
}

std::string format_text(const SavedNames::Layer &layer) {
    return layer.format.empty() ? "plain chunks" : "\"" + layer.format + "\"";
}

} // namespace

using Change = SaveChanges::Action;

void SavedIndex::load(const SaveIndex &index, const std::string &path) {
    path_ = path;
    numbering_ = std::make_shared<SaveNumbering>(SaveNumbering{index.names, {}, {}});
    world_spaces_.assign(index.names.spaces.size(), -1);
    for (std::size_t number = 0; number < index.names.spaces.size(); ++number)
        loaded_spaces_.emplace(index.names.spaces[number], static_cast<std::uint16_t>(number));
    for (const auto &chunk : index.chunks) put_chunk(chunk.key, {chunk.size, chunk.asset_count, chunk.deleted});
    for (const auto &row : index.rows) put_row(row.id, row.cell, row.size, row.deleted);
}

void SavedIndex::check_layer(const pack::LayerInfo &layer) const {
    const auto &layers = numbering_->names.layers;
    const auto known = std::ranges::find(layers, layer.name, &SavedNames::Layer::name);
    if (known == layers.end()) {
        require(layers.size() < OWS_MAX_LAYERS, "A save can know at most 255 layers over its whole history.");
        return;
    }
    const auto refuse = [&](const std::string &difference) {
        throw Error(OWS_ERROR_MISMATCH, path_ + ": layer \"" + layer.name + "\" was saved " + difference +
                                            ". Use the world that it was saved from, or another name for the layer.");
    };
    const SavedNames::Layer now = as_saved(layer);
    if (known->cell_size != now.cell_size) {
        refuse("with cells of " + pack::cell_size_text(known->cell_size) + ", and the world's are " +
               pack::cell_size_text(now.cell_size));
    }
    if (known->format != now.format)
        refuse("as " + format_text(*known) + ", and the world has it as " + format_text(now));
    if (known->parameters != now.parameters) refuse("as " + format_text(now) + " with another grid");
}

void SavedIndex::name(const pack::Schema &schema) {
    if (numbering_->layers.size() == schema.layers.size() && numbering_->spaces.size() == schema.spaces.size()) return;
    // It is copied only while a commit has it, or adding spaces one by one would take quadratic time.
    if (numbering_.use_count() > 1) numbering_ = std::make_shared<SaveNumbering>(*numbering_);
    const auto next = std::const_pointer_cast<SaveNumbering>(numbering_);
    auto &[layers, spaces] = next->names;
    while (next->layers.size() < schema.layers.size()) {
        const pack::LayerInfo &layer = schema.layers[next->layers.size()];
        check_layer(layer);
        const auto number = std::ranges::find(layers, layer.name, &SavedNames::Layer::name) - layers.begin();
        if (number == std::ssize(layers)) layers.push_back(as_saved(layer));
        world_layers_.resize(layers.size(), -1);
        world_layers_[static_cast<std::size_t>(number)] = static_cast<int>(next->layers.size());
        next->layers.push_back(static_cast<std::uint8_t>(number));
    }
    while (next->spaces.size() < schema.spaces.size()) {
        const std::string &name = schema.spaces[next->spaces.size()].name;
        const auto known = loaded_spaces_.find(name);
        const std::size_t number = known != loaded_spaces_.end() ? known->second : spaces.size();
        require(number < OWS_MAX_SPACES, "A save can know at most 65535 spaces over its whole history.");
        if (number == spaces.size()) spaces.push_back(name);
        world_spaces_.resize(spaces.size(), -1);
        world_spaces_[number] = static_cast<int>(next->spaces.size());
        next->spaces.push_back(static_cast<std::uint16_t>(number));
    }
}

std::optional<Key> SavedIndex::to_world(const Key &saved) const noexcept {
    if (saved.layer >= world_layers_.size() || world_layers_[saved.layer] < 0) return std::nullopt;
    if (saved.space >= world_spaces_.size() || world_spaces_[saved.space] < 0) return std::nullopt;
    Key key = saved;
    key.layer = static_cast<std::uint8_t>(world_layers_[saved.layer]);
    key.space = static_cast<std::uint16_t>(world_spaces_[saved.space]);
    return key;
}

void SavedIndex::touch(const Key &saved) {
    bricks_[BrickShape(numbering_->names.layers[saved.layer].cell_size).brick_of(saved)] = true;
}

void SavedIndex::put_chunk(const Key &saved, Chunk chunk) {
    chunks_[saved] = chunk;
    touch(saved);
}

void SavedIndex::remove_row(std::uint64_t id) {
    const RowPlace *found = rows_.find(id);
    if (found == nullptr) return;
    const RowPlace place = *found;
    if (place.index != tombstone) {
        std::vector<RowRef> &list = *cells_.find(place.cell);
        list[place.index] = list.back();
        rows_.find(list.back().id)->index = place.index;
        list.pop_back();
        if (list.empty()) cells_.erase(place.cell);
    }
    rows_.erase(id);
}

void SavedIndex::put_row(std::uint64_t id, const Key &saved_cell, std::uint32_t size, bool deleted) {
    if (const RowPlace *old = rows_.find(id);
        old != nullptr && !deleted && old->index != tombstone && old->cell == saved_cell) {
        (*cells_.find(saved_cell))[old->index].size = size;
        return;
    }
    remove_row(id);
    RowPlace place{saved_cell};
    if (!deleted) {
        std::vector<RowRef> &list = cells_[saved_cell];
        if (list.empty()) touch(saved_cell);
        place.index = static_cast<std::uint32_t>(list.size());
        list.push_back({id, size});
    }
    rows_[id] = place;
}

void SavedIndex::apply(const SaveChanges &changes) {
    for (const auto &chunk : changes.chunks) {
        if (chunk.action == Change::remove) {
            chunks_.erase(chunk.key);
            continue;
        }
        put_chunk(chunk.key, {static_cast<std::uint32_t>(chunk.bytes.size()),
                              static_cast<std::uint16_t>(chunk.assets.size()), chunk.action == Change::tombstone});
    }
    for (const auto &row : changes.rows) {
        if (row.action == Change::remove) {
            remove_row(row.id);
        } else {
            put_row(row.id, row.cell, static_cast<std::uint32_t>(row.bytes.size()), row.action == Change::tombstone);
        }
    }
}

std::span<const RowRef> SavedIndex::rows_of(const Key &cell) const noexcept {
    const std::vector<RowRef> *list = cells_.size() > 0 ? cells_.find(numbering_->to_save(cell)) : nullptr;
    return list != nullptr ? std::span<const RowRef>(*list) : std::span<const RowRef>();
}

bool SavedIndex::has_row_in(std::uint64_t id, const Key &cell) const noexcept {
    const RowPlace *place = rows_.find(id);
    return place != nullptr && place->index != tombstone && place->cell == numbering_->to_save(cell);
}

void SavedIndex::list(std::vector<Key> &keys) const {
    const auto add = [&](const Key &saved, const auto &) {
        if (const std::optional<Key> key = to_world(saved)) keys.push_back(*key);
    };
    chunks_.for_each(add);
    cells_.for_each(add);
}

} // namespace ows::save
