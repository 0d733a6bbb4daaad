// Layers, their states, and their chunks' uploads.
#include "world.hpp"

#include <owstream/streaming.h>

namespace owsgd {
namespace {

constexpr const char *edge_remover = "godot.no_edge";

// The library keeps an entity that leaves the box round the packs' cells with its last cell, where a game that carried
// it off would never find it. A world with a source has no such edge, so this adds a layer that nothing asks for.
bool remove_edge(World &world) {
    auto desc = sized<ows_layer_desc>();
    desc.name = edge_remover;
    desc.cell_size[0] = 1;
    desc.max_chunk_bytes = 1;
    desc.source = [](void *, const ows_request *request) {
        ows_request_complete(request->world, request->id, OWS_ERROR_ABSENT, nullptr, 0, nullptr);
    };
    return world.call(ows_layer_add, &desc, nullptr);
}

Array get_layers(World &world) {
    auto info = sized<ows_world_info>();
    world.call(ows_world_get_info, &info);
    Array layers;
    for (std::uint32_t index = 0; index < info.layer_count; ++index) {
        auto layer = sized<ows_layer_info>();
        world.call(ows_layer_get_info, index, &layer);
        if (std::string_view(layer.name) == edge_remover) continue;
        layers.call("push_back", {make_dictionary({
                                     {"index", index},
                                     {"name", layer.name},
                                     {"format", layer.format},
                                     {"metadata", make_bytes(layer.metadata, layer.metadata_size)},
                                     {"cell_size", std::span<const double>(layer.cell_size)},
                                     {"lod_count", layer.lod_count},
                                     {"min_cell", std::span<const std::int32_t>(layer.min_cell)},
                                     {"max_cell", std::span<const std::int32_t>(layer.max_cell)},
                                 })});
    }
    return layers;
}

std::uint32_t get_layer_state(World &world, std::uint32_t index) {
    auto layer = sized<ows_layer_info>();
    world.call(ows_layer_get_info, index, &layer);
    return layer.state;
}

// `states` holds pairs of a layer and its state.
bool switch_layers(World &world, const Int32s &states) {
    const std::vector<Variant> numbers = states.items();
    std::vector<ows_layer_state> pairs;
    for (std::size_t index = 0; index + 1 < numbers.size(); index += 2) {
        pairs.push_back({numbers[index].integer<std::uint32_t>(), numbers[index + 1].integer<std::uint32_t>()});
    }
    return world.call(ows_layer_switch, pairs.data(), static_cast<std::uint32_t>(pairs.size()), nullptr);
}

bool wait_for_uploads(World &world, std::uint32_t layer) {
    auto rules = sized<ows_layer_rules>();
    rules.flags = OWS_RULES_UPLOADS;
    return world.call(ows_layer_set_rules, layer, &rules);
}

bool set_usable(World &world, Vector4i chunk, std::uint64_t cost_bytes) {
    const ows_key key = to_key(chunk);
    if (cost_bytes > 0 && !world.call(ows_chunk_set_cost, &key, cost_bytes, 0U)) return false;
    return world.call(ows_chunk_set_usable, &key);
}

} // namespace

void bind_layers(const Class<World> &world) {
    world.method<remove_edge>("remove_edge");
    world.method<get_layers>("get_layers");
    world.method<get_layer_state>("get_layer_state");
    world.method<switch_layers>("switch_layers");
    world.method<wait_for_uploads>("wait_for_uploads");
    world.method<set_usable>("set_usable");
}

} // namespace owsgd
