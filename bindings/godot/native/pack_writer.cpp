#include "pack_writer.hpp"

#include "binding.hpp"

namespace owsgd {
namespace {

bool create(PackWriter &pack, const std::string &path, const std::string &name, const std::string &metadata) {
    ows_pack_discard(std::exchange(pack.handle, nullptr));
    auto desc = sized<ows_pack_desc>();
    desc.path = path.c_str();
    desc.name = or_null(name);
    desc.metadata = metadata.data();
    desc.metadata_size = metadata.size();
    return ows_pack_create(&desc, &pack.handle, &pack.error) == OWS_OK;
}

// Adds a layer like those that `owstream pack` makes of scenes. Layers are numbered from 0.
bool add_layer(PackWriter &pack, const std::string &name, double cell_size, std::uint32_t state) {
    constexpr std::string_view metadata = R"({"kind":"scene"})";
    auto desc = sized<ows_pack_layer_desc>();
    desc.name = name.c_str();
    desc.cell_size[0] = desc.cell_size[2] = cell_size;
    desc.format = "owstream.entities";
    desc.metadata = metadata.data();
    desc.metadata_size = metadata.size();
    desc.flags = OWS_LAYER_BY_BOUNDS;
    desc.state = state;
    return ows_pack_add_layer(pack.handle, &desc, nullptr, &pack.error) == OWS_OK;
}

bool add_asset(PackWriter &pack, const std::string &name, const std::string &content) {
    auto desc = sized<ows_pack_asset_desc>();
    desc.name = name.c_str();
    desc.data = content.data();
    desc.size = content.size();
    return ows_pack_add_asset(pack.handle, &desc, &pack.error) == OWS_OK;
}

bool add_entities(PackWriter &pack, Vector4i cell, const Array &entities) {
    const ows_key key = to_key(cell);
    std::vector<EntityArgument> given;
    for (const Variant &entity : entities.items()) given.emplace_back(entity);
    std::vector<ows_entity> made;
    made.reserve(given.size());
    for (const EntityArgument &entity : given) made.push_back(entity.get(key));
    return ows_pack_add_entities(pack.handle, &key, made.data(), static_cast<std::uint32_t>(made.size()),
                                 &pack.error) == OWS_OK;
}

bool finish(PackWriter &pack) { return ows_pack_finish(std::exchange(pack.handle, nullptr), &pack.error) == OWS_OK; }

} // namespace

void bind_pack_writer() {
    const Class<PackWriter> pack;
    pack.method<get_error<PackWriter>>("get_error");
    pack.method<create>("create");
    pack.method<add_layer>("add_layer");
    pack.method<add_asset>("add_asset");
    pack.method<add_entities>("add_entities");
    pack.method<finish>("finish");
}

} // namespace owsgd
