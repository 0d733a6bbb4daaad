#include "features/entities/entities.hpp"
#include "capi/given_entities.hpp"

namespace ows::capi {
namespace {

using entities::Entities;

Entities &entities_of(const ows_world &world) {
    if (world.entities == nullptr)
        throw Error(OWS_ERROR_ABSENT, "The world has no entity layer. Add one with ows_entity_layer_add.");
    return *world.entities;
}

void give_to_entities(ows_world &world, std::uint32_t layer) {
    if (world.entities == nullptr) {
        world.entities = &world.features().add(
            std::make_unique<Entities>(world.schema(), world.origins(), world.chunks(), world.edits(), world.journal(),
                                       world.payloads(), world.budget(), world.latch(), world.notices(), world.assets));
        world.origins().set_rows(*world.entities);
        if (world.shows != nullptr) world.entities->appearances().follow(*world.shows);
        if (world.settings().is_read_only) world.entities->records().looks().name_all_assets();
    }
    world.origins().layer(layer).has_rows = true;
    world.entities->adopt_layer(layer);
}

} // namespace

void attach_entities(ows_world &world) {
    for (std::uint32_t layer = 0; layer < world.schema().layers.size(); ++layer) {
        if (world.schema().layers[layer].format == entities::layer_format) give_to_entities(world, layer);
    }
}

} // namespace ows::capi

using namespace ows::capi;

ows_status ows_entity_layer_add(ows_world *world, const ows_entity_layer_desc *desc, uint32_t *out_layer,
                                ows_error *error) {
    return with_world(world, error, [&](ows_world &self) {
        const ows_entity_layer_desc given = read_struct(desc, "ows_entity_layer_desc");
        const ows::Vec3 size = std::to_array(given.cell_size);
        ows::check_cell_size(size);
        ows::require(given.position_interval_s >= 0, "position_interval_s must be 0 or more.");
        const std::string layer_name = read_name(given.name, "A layer's name");
        const auto known = self.schema().find_layer(layer_name);
        if (known && !self.origins().layer(*known).has_rows) {
            throw ows::Error(OWS_ERROR_MISMATCH, "The world's layer \"" + layer_name + "\" does not hold entities.");
        }
        ows::require(given.flags <= OWS_LAYER_BY_BOUNDS, "flags holds one that this library does not know.");
        ows::require(given.reserved2 == 0,
                     "ows_entity_layer_desc.reserved2 is not 0. Zero the struct before you fill it in.");
        ows::pack::LayerInfo info{
            .name = layer_name, .format = std::string(ows::entities::layer_format), .cell_size = size};
        if (given.flags != 0) {
            info.parameters.assign(ows::entities::by_bounds_parameters.begin(),
                                   ows::entities::by_bounds_parameters.end());

            if (known && self.schema().layers[*known].parameters != info.parameters)
                throw ows::Error(OWS_ERROR_MISMATCH,
                                 "The world's layer \"" + layer_name + "\" does not stream by bounds.");
        }
        const uint32_t layer = self.add_layer(std::move(info));
        give_to_entities(self, layer);
        self.entities->records().unsaved().set_position_interval(static_cast<uint8_t>(layer),
                                                                 given.position_interval_s);
        if (out_layer != nullptr) *out_layer = layer;
    });
}

ows_status ows_entity_spawn(ows_world *world, const ows_entity *entities, uint32_t count, uint64_t *out_ids,
                            ows_error *error) {
    return with_world_or_refuse(world, error, [&](ows_world &self) {
        const GivenEntities given(entities, count);
        given.check_against(self, true);
        if (count > 0) entities_of(self).editor().spawn(given.all(), &non_null(out_ids, "out_ids"));
    });
}

ows_status ows_entity_edit(ows_world *world, const ows_entity *entities, uint32_t count, ows_error *error) {
    return with_world_or_refuse(world, error, [&](ows_world &self) {
        const GivenEntities given(entities, count);
        given.check_against(self, false);
        if (count > 0) entities_of(self).editor().edit(given.all());
    });
}

ows_status ows_entity_move(ows_world *world, const uint64_t *ids, const double *positions, uint32_t count,
                           ows_error *error) {
    return with_world_or_refuse(world, error, [&](ows_world &self) {
        check_positions(read_array(positions, std::size_t{3} * count, "positions"));
        if (count > 0) entities_of(self).editor().move(read_array(ids, count, "ids"), positions);
    });
}

ows_status ows_entity_destroy(ows_world *world, const uint64_t *ids, uint32_t count, ows_error *error) {
    return with_world_or_refuse(world, error, [&](ows_world &self) {
        if (count > 0) entities_of(self).editor().destroy(read_array(ids, count, "ids"));
    });
}

ows_status ows_entity_apply(ows_world *world, const ows_entity_write *writes, uint32_t count, ows_error *error) {
    return with_world_or_refuse(world, error, [&](ows_world &self) {
        std::vector<uint32_t> kinds;
        std::vector<ows_entity> entities;
        for (const ows_entity_write &write : read_array(writes, count, "writes")) {
            check_reserved(write, "ows_entity_write");
            ows::require(write.kind <= OWS_ENTITY_PUT_DATA, "A write's kind is not one that this library knows.");
            const uint64_t id = write.entity.id;
            const bool is_in_range = !ows::entities::is_spawned(id) || id - ows::entities::first_spawned_id <
                                                                           ows::save::SpawnedIds::highest_first / 6 * 5;
            ows::require(id != 0 && id >> 62U <= OWS_ENTITY_GENERATED && is_in_range, "No entity can have that id.");
            const bool is_put = write.kind == OWS_ENTITY_PUT;
            ows::require(!is_put || self.origins().has_rows(write.entity.cell),
                         "An entity's cell.layer must be an entity layer.");
            kinds.push_back(write.kind);
            entities.push_back(is_put ? write.entity : ows_entity{});
            entities.back().id = id;
            if (write.kind != OWS_ENTITY_PUT_DATA) continue;
            entities.back().data = write.entity.data;
            entities.back().size = write.entity.size;
        }
        const GivenEntities given(entities.data(), count);
        given.check_against(self, false);
        if (count > 0) entities_of(self).by_id().apply({kinds, given.all()});
    });
}

ows_status ows_entity_revert_cell(ows_world *world, const ows_key *cell, ows_error *error) {
    return with_world_or_refuse(world, error, [&](ows_world &self) {
        ows::require(self.origins().has_rows(read_key(self, cell)) &&
                         cell->lod < self.schema().layers[cell->layer].lod_count,
                     "The cell must be in an entity layer, and of level 0 unless that streams by bounds.");
        entities_of(self).by_id().revert_cell(
            *cell, [&] { return self.whole().read_stored_cell(*cell, true); },
            [&](uint64_t id) { return self.whole().ruling_cell_of(id); });
    });
}

ows_status ows_entity_locate(ows_world *world, uint64_t id, ows_entity *out_entity, ows_error *error) {
    return with_world(world, error, [&](ows_world &self) {
        non_null(out_entity, "out_entity") = {};
        const auto read_row = [&] { return self.whole().read_entity(id); };
        const auto read_cell = [&](const ows_key &cell) { return self.whole().read_stored_cell(cell, true); };
        const std::optional<ows_entity> found = entities_of(self).queries().locate(id, read_row, read_cell);
        if (!found)
            throw ows::Error(OWS_ERROR_ABSENT, "Entity " + std::to_string(id) + " is neither loaded nor in the save.");
        *out_entity = *found;
    });
}

ows_status ows_entity_find(const ows_world *world, uint64_t id, ows_entity *out_entity, ows_error *error) {
    std::optional<ows_entity> found;
    const ows_status status = with_world(world, error, [&](const ows_world &self) {
        found = entities_of(self).queries().find(id);
        non_null(out_entity, "out_entity") = found.value_or(ows_entity{});
    });
    return status == OWS_OK && !found ? report(error, OWS_ERROR_ABSENT, "No active entity has that id.") : status;
}

ows_status ows_entity_list(const ows_world *world, uint64_t *cursor, ows_entity *entities, uint32_t capacity,
                           uint32_t *out_count, ows_error *error) {
    return with_world(world, error, [&](const ows_world &self) {
        non_null(out_count, "out_count") = 0;
        ows::require(entities != nullptr && capacity > 0, "entities must have room for at least one.");
        uint64_t &at = non_null(cursor, "cursor");
        if (self.entities != nullptr) *out_count = entities_of(self).queries().list(at, {entities, capacity});
    });
}

ows_status ows_entity_read_cell(ows_world *world, const ows_key *cell, const ows_entity **out_entities,
                                uint32_t *out_count, ows_error *error) {
    return with_world(world, error, [&](ows_world &self) {
        non_null(out_entities, "out_entities") = nullptr;
        non_null(out_count, "out_count") = 0;
        ows::require(self.origins().has_rows(read_key(self, cell)), "The cell must be in an entity layer.");
        const std::span<const ows_entity> found =
            entities_of(self).queries().read(*cell, self.whole().read_stored_cell(*cell), self.settings().salvages);
        *out_entities = found.data();
        *out_count = static_cast<uint32_t>(found.size());
    });
}
