// Opening a world, and giving it its layers, spaces and optional parts.

#include "runtime/provenance.hpp"
#include "runtime/world.hpp"

namespace ows::runtime {

void World::open() {
    for (const std::string &path : parts_.settings.packs) parts_.catalog.mount(path, *parts_.files);
    edits_.open();
    parts_.seed = settle_seed(edits_, parts_.settings);
    parts_.space_count = schema().spaces.size();
    sync_layers();
    for (const ows_portal &portal : schema().portals) parts_.core.forecaster().portals().add(portal);
    std::vector<core::Needs::Asset> &assets = parts_.core.needs().assets();
    for (const pack::AssetInfo &asset : schema().assets) assets.push_back({asset.needs});
    for (std::uint32_t asset = 0; asset < assets.size(); ++asset) {
        if (schema().assets[asset].resident) parts_.core.assets().hold(asset, true);
    }
}

void World::sync_layers() {
    std::vector<core::Layer> &layers = parts_.core.layers();
    layers.resize(schema().layers.size());
    for (std::size_t layer = 0; layer < layers.size(); ++layer) {
        layers[layer].cell_size = schema().layers[layer].cell_size;
        layers[layer].lod_count = schema().layers[layer].lod_count;
    }
    parts_.sources.resize(layers.size());
    edits_.index().name(schema());
}

void World::check_layers_open() const {
    if (layers_fixed_) throw Error(OWS_ERROR_STATE, "Add layers and generators before the first observer.");
}

std::uint32_t World::add_layer(pack::LayerInfo info, Source source, std::uint32_t source_bytes) {
    check_layers_open();
    const auto known = schema().find_layer(info.name);
    if (known && source.exists()) {
        require(!parts_.row_layers[*known], "An entity layer cannot have a source.");
        require(!parts_.sources[*known].generated && !parts_.sources[*known].is_input,
                "A layer that a generator makes or reads cannot have a source.");
    }
    if (!known) edits_.index().check_layer(info);
    const std::uint32_t layer = parts_.catalog.schema().add_layer(info.name, info.cell_size);
    pack::LayerInfo &added = parts_.catalog.schema().layers[layer];
    added.lod_count = std::max(added.lod_count, info.lod_count);
    if (!known) {
        added.format = std::move(info.format);
        added.parameters = std::move(info.parameters);
        added.check = info.check;
    }
    sync_layers();
    if (source.exists()) {
        parts_.sources[layer] = source;
        parts_.core.layers()[layer].source_bytes = source_bytes;
    }
    return layer;
}

std::uint32_t World::add_spaces(std::span<const std::string> names) {
    std::uint32_t space = 0;
    for (const std::string &name : names) space = parts_.catalog.schema().add_space(name);
    edits_.index().name(schema());
    parts_.space_count = schema().spaces.size();
    return space;
}

void World::give_to_rows(std::uint32_t layer, std::unique_ptr<RowKeeper> (*make_keeper)(World &)) {
    if (rows_ == nullptr) {
        rows_ = make_keeper(*this);
        parts_.rows = rows_.get();
        parts_.workers.set_rows(*rows_);
    }
    parts_.row_layers[layer] = true;
    parts_.core.layers()[layer].never_changes = true;
}

void World::give_to_generator(std::uint32_t layer, std::uint32_t most_bytes, bool keeps) noexcept {
    parts_.workers.set_generator(*parts_.generator);
    parts_.sources[layer].generated = parts_.core.layers()[layer].generated = true;
    parts_.sources[layer].keeps = keeps;
    // In a cell of rows it is laid out as one, and what is saved is a copy.
    const std::uint64_t of_rows = StoredCell::row_bytes(most_bytes) + (keeps ? most_bytes : 0);
    parts_.core.layers()[layer].source_bytes =
        parts_.row_layers[layer] ? static_cast<std::uint32_t>(of_rows) : most_bytes;
}

void World::share(std::unique_ptr<EditGuard> guard) {
    refuse_in_callback("ows_region_setup");
    if (parts_.guard != nullptr) throw Error(OWS_ERROR_STATE, "The world has its regions already.");
    if (!edits_.marks().empty()) throw Error(OWS_ERROR_STATE, "Write the marked chunks before setting up regions.");
    parts_.guard = std::move(guard);
    parts_.world_lock.share();
}

} // namespace ows::runtime
