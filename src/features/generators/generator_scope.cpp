#include "features/generators/generator_scope.hpp"

#include <xxhash.h>

#include <cmath>
#include <exception>

namespace ows::scopes {
namespace {

// From names, since the numbers of layers and spaces may differ from one run to the next.
std::uint64_t cell_hash(std::uint64_t seed, const std::string &space, const std::string &layer, const Key &cell) {
    std::uint64_t hash = XXH3_64bits_withSeed(space.data(), space.size(), seed);
    hash = XXH3_64bits_withSeed(layer.data(), layer.size(), hash);
    const std::array<std::int32_t, 3> place{cell.x, cell.y, cell.z};
    return XXH3_64bits_withSeed(place.data(), sizeof(place), hash);
}

std::uint64_t generated_id(std::uint64_t of_cell, std::uint64_t key) noexcept {
    return (std::uint64_t{OWS_ENTITY_GENERATED} << 62U) | (((of_cell >> 2U) + key) << 2U >> 2U);
}

} // namespace

void GeneratorScope::check_reach(const Key &key) const {
    const std::vector<ows_generator_input> &inputs = generators_.recipe_of(key_.layer).inputs;
    const auto input = std::ranges::find(inputs, key.layer, &ows_generator_input::layer);
    require(input != inputs.end(), "A generator reads only its own chunk, and the layers that are its inputs.");
    require(key.space == key_.space && key.lod == key_.lod, "A generator reads only its own space and level.");
    const std::array<std::int32_t, 3> own{key_.x, key_.y, key_.z};
    const std::array<std::int32_t, 3> asked{key.x, key.y, key.z};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (cell_size_of(key)[axis] == 0) continue;
        const double ratio = cell_size_of(key_)[axis] / cell_size_of(key)[axis];
        const double first = std::floor(own[axis] * ratio) - input->reach;
        const double end = std::ceil((own[axis] + 1.0) * ratio) + input->reach;
        if (asked[axis] >= first && asked[axis] < end) continue;
        throw Error(OWS_ERROR_ARGUMENT, "Cell " + cell_text(key) + " of layer \"" +
                                            generators_.schema().layers[key.layer].name +
                                            "\" is beyond that input's reach of " + std::to_string(input->reach) + ".");
    }
}

world::ChunkView GeneratorScope::find(const Key &key) {
    if (key == key_) return view_of(made_);
    if (const auto known = inputs_.find(key); known != inputs_.end()) return view_of(*known->second);
    check_reach(key);
    try {
        return view_of(*inputs_.emplace(key, generators_.read_input(key, commission_)).first->second);
    } catch (...) {
        input_failure_ = std::current_exception();
        throw;
    }
}

void GeneratorScope::write(std::vector<save::Write> &writes) {
    std::optional<content::LooseChunk> last;
    for (const save::Write &write : writes) {
        last = copy_chunk(write);
        require(write.key == key_, "A generator writes only its own chunk.");
    }
    if (last) made_ = std::move(*last);
}

std::optional<std::span<const ows_entity>> GeneratorScope::read_entities(const Key &cell) {
    std::vector<EntityCopy> copies;
    if (const std::span<const std::byte> bytes = find(cell).bytes; !bytes.empty()) {
        std::vector<std::string_view> names;
        entities::decode_cell(bytes, entities::corner_of(cell, cell_size_of(cell)), names,
                              [&](const entities::View &view) { copies.emplace_back(view, cell); });
    }
    return listings_[cell].assign(std::move(copies));
}

void GeneratorScope::spawn(std::span<const entities::Given> entities) {
    for (const auto &[view, space, layer, last_cell] : entities) {
        require(space == key_.space && layer == key_.layer && key_.lod == 0 &&
                    entities::lies_in(view.position, key_, cell_size_of(key_)),
                "A generator's entities must lie in its own cell, space and layer.");
    }
    if (generators_.recipe_of(key_.layer).has_entity_keys) {
        std::set<std::uint64_t> keys;
        for (const entities::Given &entity : entities) {
            const std::uint64_t key = entity.view.id;
            require(key != 0 && key >> 62U == 0 && !entity_keys_.contains(key) && keys.insert(key).second,
                    "Each entity's id must be a key from 1 to 2^62 - 1 that no other in the cell has.");
        }
        entity_keys_.merge(keys);
    }
    for (const entities::Given &entity : entities) spawned_.emplace_back(entity.view, key_);
}

void GeneratorScope::edit(std::span<const entities::Given>) {
    throw Error(OWS_ERROR_ARGUMENT, "A generator can spawn entities, but not edit them.");
}

void GeneratorScope::destroy(std::span<const std::uint64_t>) {
    throw Error(OWS_ERROR_ARGUMENT, "A generator can spawn entities, but not destroy them.");
}

content::LooseChunk GeneratorScope::finish() {
    if (input_failure_) std::rethrow_exception(input_failure_);
    if (spawned_.empty()) return std::move(made_);
    const std::uint64_t hash =
        cell_hash(generators_.seed(), commission_.space, generators_.schema().layers[key_.layer].name, key_);
    GivenCopies given;
    for (const EntityCopy &copy : spawned_) given.add(copy);
    std::vector<entities::View> views;
    for (const entities::Given &entity : given.all()) {
        views.push_back(entity.view);
        views.back().id = generated_id(hash, entity_keys_.empty() ? views.size() : entity.view.id);
    }
    entities::CellEncoder encoder;
    return copy_chunk(encoder.encode(views, entities::corner_of(key_, cell_size_of(key_))), {});
}

} // namespace ows::scopes
