// Changing entities.
#include "world.hpp"

namespace owsgd {
namespace {

// Adds a layer with Y up that streams by bounds, or finds it.
bool add_entity_layer(World &world, const std::string &name, double cell_size) {
    auto desc = sized<ows_entity_layer_desc>();
    desc.name = name.c_str();
    desc.cell_size[0] = desc.cell_size[2] = cell_size;
    desc.flags = OWS_LAYER_BY_BOUNDS;
    return world.call(ows_entity_layer_add, &desc, nullptr);
}

// Returns the new id, or 0.
std::uint64_t spawn_entity(World &world, std::uint32_t layer, const Dictionary &entity) {
    const EntityArgument given(entity);
    const ows_entity made = given.get(world.key_of(layer));
    std::uint64_t id = 0;
    return world.write(ows_entity_spawn, &made, 1U, &id) ? id : 0;
}

// An edit keeps the names of missing assets, but only a put reaches an entity that is not active.
bool write_entity(World &world, std::uint32_t layer, const Dictionary &entity) {
    const EntityArgument given(entity);
    const ows_entity_write put{OWS_ENTITY_PUT, 0, given.get(world.key_of(layer))};
    if (world.write(ows_entity_edit, &put.entity, 1U)) return true;
    return world.error.status == OWS_ERROR_ABSENT && world.write(ows_entity_apply, &put, 1U);
}

bool write_entity_data(World &world, std::uint64_t id, const Bytes &data) {
    const std::span<const std::uint8_t> bytes = data.bytes();
    ows_entity_write write{};
    write.kind = OWS_ENTITY_PUT_DATA;
    write.entity.id = id;
    write.entity.data = bytes.data();
    write.entity.size = static_cast<std::uint32_t>(bytes.size());
    return world.write(ows_entity_apply, &write, 1U);
}

template <std::uint32_t Kind>
bool apply_by_id(World &world, std::uint64_t id) {
    ows_entity_write write{};
    write.kind = Kind;
    write.entity.id = id;
    return world.write(ows_entity_apply, &write, 1U);
}

} // namespace

void bind_entities(const Class<World> &world) {
    world.method<add_entity_layer>("add_entity_layer");
    world.method<spawn_entity>("spawn_entity");
    world.method<write_entity>("write_entity");
    world.method<write_entity_data>("write_entity_data");
    world.method<apply_by_id<OWS_ENTITY_DESTROY>>("destroy_entity");
    world.method<apply_by_id<OWS_ENTITY_REVERT>>("revert_entity");
}

} // namespace owsgd
