#pragma once

// What the files of a run call its events and its assets.

#include "replay/frame.hpp"

namespace ows::tools {

// Null for an event that is not a load, an evict or a failure. Assets have names of their own, since they have no cell.
inline const char *event_name(const ows_event &event) {
    switch (event.kind) {
    case OWS_EVENT_LOAD: return "load";
    case OWS_EVENT_EVICT: return "evict";
    case OWS_EVENT_ASSET_LOAD: return "asset_load";
    case OWS_EVENT_ASSET_EVICT: return "asset_evict";
    case OWS_EVENT_FAIL: return event.key.layer == OWS_ASSET_LAYER ? "asset_fail" : "fail";
    default: return nullptr;
    }
}

// An asset that a mount brought may be unknown to the scene.
inline std::string asset_name(const Scene &scene, const ows_key &key) {
    const auto number = static_cast<uint32_t>(key.x);
    return number < scene.assets.size() ? scene.assets[number] : "asset " + std::to_string(number);
}

} // namespace ows::tools
