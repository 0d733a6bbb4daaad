#pragma once

// The calls of inspect.h, as a test wants them.

#include "support/host.hpp"

#include <owstream/inspect.h>
#include <owstream/streaming.h>

namespace ows::test {

inline ows_layer_stats layer_stats(const Host &host, std::uint32_t layer) {
    auto stats = sized<ows_layer_stats>();
    REQUIRE(ows_layer_get_stats(host.world, layer, &stats, nullptr) == OWS_OK);
    return stats;
}

inline void ask_for_uploads(const Host &host, std::uint32_t layer) {
    auto rules = sized<ows_layer_rules>();
    rules.flags = OWS_RULES_UPLOADS;
    REQUIRE(ows_layer_set_rules(host.world, layer, &rules, nullptr) == OWS_OK);
}

inline void finish_upload(const Host &host, const Id &id) {
    const ows_key key = id.key();
    REQUIRE(ows_chunk_set_usable(host.world, &key, nullptr) == OWS_OK);
}

inline ows_observer add_named(Host &host, const char *name, const Point &at, double radius, double required = 0) {
    ows_observer_desc desc = Host::observer(at, radius);
    desc.name = name;
    desc.required_radius = required;
    return host.add(desc);
}

inline Id asset_called(const Host &host, const char *name) {
    ows_key key{};
    REQUIRE(ows_asset_find(host.world, name, &key, nullptr) == OWS_OK);
    return Id::of(key);
}

} // namespace ows::test
