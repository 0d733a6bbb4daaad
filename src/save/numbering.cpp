#include "save/numbering.hpp"

#include "base/error.hpp"
#include "format/manifest.hpp"

#include <algorithm>

namespace ows::save {
namespace {

std::string format_text(const SavedNames::Layer &layer) {
    return layer.format.empty() ? "plain chunks" : "\"" + layer.format + "\"";
}

} // namespace

// A game may rename its own formats from one patch to the next, so a save is bound only to the library's.
SavedNames::Layer as_saved(const pack::LayerInfo &layer) {
    if (!layer.format.starts_with(format::own_record_prefix)) return {layer.name, layer.cell_size};
    return {layer.name, layer.cell_size, layer.format, layer.parameters};
}

std::optional<Key> Numbering::Table::to_world(Key key) const noexcept {
    const auto layer = std::ranges::find(layers, key.layer);
    const auto space = std::ranges::find(spaces, key.space);
    if (layer == layers.end() || space == spaces.end()) return std::nullopt;
    key.layer = static_cast<std::uint8_t>(layer - layers.begin());
    key.space = static_cast<std::uint16_t>(space - spaces.begin());
    return key;
}

void Numbering::load(SavedNames names, const std::string &path) {
    path_ = path;
    world_spaces_.assign(names.spaces.size(), -1);
    for (std::size_t number = 0; number < names.spaces.size(); ++number)
        loaded_spaces_.emplace(names.spaces[number], static_cast<std::uint16_t>(number));
    table_ = std::make_shared<Table>(Table{std::move(names), {}, {}});
}

void Numbering::replace_layers(std::vector<SavedNames::Layer> layers) {
    auto next = std::make_shared<Table>(*table_);
    next->names.layers = std::move(layers);
    table_ = std::move(next);
}

void Numbering::check_layer(const pack::LayerInfo &layer) const {
    const auto &layers = table_->names.layers;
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

void Numbering::name(const pack::Schema &schema) {
    if (table_->layers.size() == schema.layers.size() && table_->spaces.size() == schema.spaces.size()) return;
    // It is copied only while a commit has it, or adding spaces one by one would take quadratic time.
    if (table_.use_count() > 1) table_ = std::make_shared<Table>(*table_);
    const auto next = std::const_pointer_cast<Table>(table_);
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

std::optional<Key> Numbering::to_world(const Key &saved) const noexcept {
    if (saved.layer >= world_layers_.size() || world_layers_[saved.layer] < 0) return std::nullopt;
    if (saved.space >= world_spaces_.size() || world_spaces_[saved.space] < 0) return std::nullopt;
    Key key = saved;
    key.layer = static_cast<std::uint8_t>(world_layers_[saved.layer]);
    key.space = static_cast<std::uint16_t>(world_spaces_[saved.space]);
    return key;
}

} // namespace ows::save
