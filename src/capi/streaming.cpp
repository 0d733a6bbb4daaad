#include "base/messages.hpp"
#include "capi/recording.hpp"
#include "features/assets/assets.hpp"
#include "features/entities/entities.hpp"
#include "features/shows/shows.hpp"
#include "features/states/states.hpp"
#include "features/uploads/uploads.hpp"

#include <owstream/streaming.h>

#include <limits>

namespace ows::capi {
namespace {

constexpr int most_proxy_levels = 4;

shows::Proxies::Link read_link(const ows_world &world, std::uint32_t proxy, std::uint32_t fine) {
    const std::deque<pack::LayerInfo> &layers = world.schema().layers;
    require(proxy < layers.size() && fine < layers.size(), "stands_for must name layers of this world, for a layer.");
    const auto refuse = [&](const char *cause) {
        return Error(OWS_ERROR_ARGUMENT, "Layer " + in_quotes(layers[proxy].name) + " cannot stand for " +
                                             in_quotes(layers[fine].name) + ": " + cause + ".");
    };
    // A layer of entities has levels only for its large ones, which need no proxy.
    if (layers[proxy].lod_count > 1 || (layers[fine].lod_count > 1 && !world.origins().layer(fine).has_rows))
        throw refuse("one of them has levels of its own");
    const auto above = [&](std::uint32_t layer) {
        return world.shows != nullptr ? world.shows->proxies().above(static_cast<std::uint8_t>(layer)) : std::nullopt;
    };
    if (above(fine)) throw refuse("that has a proxy already");
    if (layer_state(world, proxy) != layer_state(world, fine)) throw refuse("they are in different states");
    for (std::optional<std::uint32_t> at = proxy; at;) {
        if (at == fine) throw refuse("it would stand for itself");
        const std::optional<shows::Proxies::Link> link = above(*at);
        at = link ? std::optional<std::uint32_t>(link->proxy) : std::nullopt;
    }
    for (int levels = 0; levels <= most_proxy_levels; ++levels) {
        if (scaled(layers[fine].cell_size, 1 << levels) == layers[proxy].cell_size)
            return {static_cast<std::uint8_t>(proxy), static_cast<std::uint8_t>(fine), levels};
    }
    throw refuse("its cells must be 1, 2, 4, 8 or 16 times as large on each axis");
}

void set_rules(ows_world &world, std::uint32_t layer, const ows_layer_rules &rules) {
    world.check_layers_open();
    require(layer < world.schema().layers.size() || layer == asset_layer, "That layer is not one of this world's.");
    require(rules.flags <= OWS_RULES_UPLOADS, "flags holds one that this library does not know.");
    require(rules.flags == 0 || !world.origins().layer(layer).has_rows,
            "A layer of entities has no uploads. Give that rule to OWS_ASSET_LAYER.");
    require(rules.stands_for_count <= OWS_MAX_LAYERS, "stands_for has at most 255 layers.");
    if (world.has_rules[layer]) throw Error(OWS_ERROR_STATE, "That layer has its rules already.");
    std::map<std::uint32_t, shows::Proxies::Link> links;
    for (const std::uint32_t fine :
         read_array(rules.stands_for, static_cast<std::size_t>(rules.stands_for_count), "stands_for"))
        links[fine] = read_link(world, layer, fine);

    world.has_rules[layer] = true;
    if (layer != asset_layer) shows_of(world).enable(static_cast<std::uint8_t>(layer));
    for (const auto &[fine, link] : links) world.shows->add_proxy(link);
    if (rules.flags == 0) return;
    if (world.uploads == nullptr)
        world.uploads = &world.features().add(std::make_unique<uploads::Uploads>(world.chunks()));
    world.uploads->enable(static_cast<std::uint8_t>(layer));
}

std::size_t read_pool(const ows_world &world, std::uint32_t pool) {
    require(pool < world.schema().pools.size(), "That pool is not one of this world's. Add it with ows_pool_set.");
    return pool;
}

std::string describe_switch(const ows_world &world, const states::States::ByLayer &asked, std::uint64_t ticket) {
    std::string text = "The switch with ticket " + std::to_string(ticket) + " has begun";
    const char *separator = ": ";
    for (const auto &[layer, state] : asked) {
        text += std::exchange(separator, ", ") + in_quotes(world.schema().layers[layer].name);
        text += state == OWS_LAYER_ON ? " on" : state == OWS_LAYER_OFF ? " off" : " preloaded";
    }
    return text + ".";
}

} // namespace

shows::Shows &shows_of(ows_world &world) {
    if (world.shows != nullptr) return *world.shows;
    const auto on_cell = [&world](const Key &cell, bool is_swap) {
        world.entities->appearances().reconsider_cell(cell, is_swap);
    };
    // Ahead of the entities, so that those hear of a whole swap before their first event of it.
    world.shows =
        &world.features().add(std::make_unique<shows::Shows>(world.chunks(), world.schema(), world.origins(), on_cell),
                              world::Features::Turn::early);
    if (world.entities != nullptr) world.entities->appearances().follow(*world.shows);
    return *world.shows;
}

states::States &states_of(ows_world &world) {
    if (world.states == nullptr) {
        world.states = &world.features().add(
            std::make_unique<states::States>(world.chunks(), world.streamer().observers(), shows_of(world),
                                             world.schema(), world.journal(), world.notices()));
    }
    world.states->adopt_layers();
    return *world.states;
}

std::uint32_t layer_state(const ows_world &world, std::uint32_t layer) {
    const pack::LayerInfo &info = world.schema().layers[layer];
    const std::optional<std::uint32_t> now = world.states != nullptr ? world.states->state_of(layer) : std::nullopt;
    return now ? *now
               : states::first_state(info, world.journal().records().find(states::state_record(info.name)).get());
}

void attach_states(ows_world &world) {
    for (std::uint32_t layer = 0; world.has_open_layers() && layer < world.schema().layers.size(); ++layer) {
        if (world.states != nullptr || layer_state(world, layer) != OWS_LAYER_ON ||
            world.schema().layers[layer].state != OWS_LAYER_ON)
            states_of(world);
    }
}

} // namespace ows::capi

using namespace ows::capi;

ows_status ows_layer_set_rules(ows_world *world, uint32_t layer, const ows_layer_rules *rules, ows_error *error) {
    return with_world(world, error,
                      [&](ows_world &self) { set_rules(self, layer, read_struct(rules, "ows_layer_rules")); });
}

ows_status ows_chunk_set_usable(ows_world *world, const ows_key *key, ows_error *error) {
    return with_world(world, error, [&](ows_world &self) {
        self.set_usable(read_key(self, key));
        record_for_chunk(self, "#[\"usable\",^,@]\n", *key);
    });
}

ows_status ows_pool_set(ows_world *world, const char *name, uint64_t budget_bytes, uint32_t *out_pool,
                        ows_error *error) {
    return with_world(world, error, [&](ows_world &self) {
        ows::require(budget_bytes > 0, "The budget must not be 0.");
        const uint32_t pool = self.catalog().schema().add_pool(read_name(name, "A pool's name"));
        self.budget().set_pool_limit(pool, budget_bytes);
        record_pool(self, pool);
        if (out_pool != nullptr) *out_pool = pool;
    });
}

ows_status ows_pool_get_info(const ows_world *world, uint32_t pool, ows_pool_info *out_info, ows_error *error) {
    return with_world(world, error, [&](const ows_world &self) {
        const auto [limit, used, peak] = self.budget().pool(read_pool(self, pool));
        ows_pool_info info{};
        info.name = self.schema().pools[pool].name.c_str();
        info.budget_bytes = static_cast<uint64_t>(limit) % ows::residency::Budget::no_limit;
        info.used_bytes = static_cast<uint64_t>(used);
        info.peak_bytes = static_cast<uint64_t>(peak);
        info.required_bytes = static_cast<uint64_t>(self.required_weight().pool_bytes[pool]);
        write_struct(out_info, info, "ows_pool_info");
    });
}

ows_status ows_chunk_set_pool_cost(ows_world *world, const ows_key *key, uint32_t pool, uint64_t bytes,
                                   ows_error *error) {
    return with_world(world, error, [&](ows_world &self) {
        ows::require(bytes <= std::numeric_limits<uint32_t>::max(), "One chunk's cost must be under 4 GiB.");
        const ows::ChunkId id = self.resident_chunk(read_key(self, key));
        const bool fits = self.chunks().set_pool_cost(id, read_pool(self, pool), static_cast<uint32_t>(bytes));
        if (key->layer == ows::asset_layer) self.assets->note_cost(static_cast<uint32_t>(key->x), pool);
        record_for_chunk(self, "#[\"pool cost\",^,@,@,@,@]\n", *key, pool, bytes, fits);
        if (fits) return;
        throw ows::Error(OWS_ERROR_BUDGET, "The pool " + ows::in_quotes(self.schema().pools[pool].name) +
                                               " has no room for " + std::to_string(bytes) +
                                               " bytes. Try again after some updates.");
    });
}

ows_status ows_asset_request(ows_world *world, const char *name, int32_t priority, uint64_t *out_handle,
                             ows_error *error) {
    return with_world(world, error, [&](ows_world &self) {
        non_null(out_handle, "out_handle") = 0;
        const uint32_t asset = asset_number(self, view_name(name, "An asset's name"));
        self.driver().refuse_while_closing("loads no more assets");
        *out_handle = self.assets->requests().add(asset, read_priority(priority));
        record_request(self, *out_handle, asset, priority);
    });
}

ows_status ows_layer_switch(ows_world *world, const ows_layer_state *states, uint32_t count, uint64_t *out_ticket,
                            ows_error *error) {
    return start_in_world(world, out_ticket, error, [&](ows_world &self, uint64_t ticket) {
        ows::states::States::ByLayer asked;
        for (const ows_layer_state &each : read_array(states, count, "states")) {
            ows::require(each.layer < self.schema().layers.size(), "That layer is not one of this world's.");
            ows::require(each.state <= OWS_LAYER_OFF,
                         "A state must be OWS_LAYER_ON, OWS_LAYER_PRELOADED or OWS_LAYER_OFF.");
            asked[static_cast<uint8_t>(each.layer)] = each.state;
        }
        states_of(self).start(asked, ticket);
        self.log().write(OWS_LOG_INFO, [&] { return describe_switch(self, asked, ticket); });
        for (const auto &[layer, state] : asked) record_line(self, "#[\"switch\",@,@]\n", layer, state);
    });
}
