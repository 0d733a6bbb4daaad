#pragma once

// The lines of a recording that describe the world and its observers. docs/recordings.md has their format.

#include "content/origins.hpp"
#include "features/recording/tape.hpp"
#include "interest/observers.hpp"
#include "predict/route.hpp"
#include "world/settings.hpp"

namespace ows::recording {

struct WorldFacts {
    std::string_view name;
    bool is_warm = false; // The host has chunks already.
    bool is_trace = false;
};
void note_world(Tape &tape, const world::Settings &settings, const WorldFacts &facts);

struct LayerFacts {
    const pack::LayerInfo &info;
    const content::LayerOrigin &origin;
    const residency::Layer &rules;
    bool is_packed = false;
    std::optional<std::uint8_t> proxy;
    std::uint32_t state = OWS_LAYER_ON;
};
void note_layer(Tape &tape, std::uint32_t layer, const LayerFacts &facts);

// `number` is the observer's in the recording.
void note_observer(Tape &tape, std::uint64_t number, const interest::Observer &observer, const pack::Schema &schema);
void note_velocity(Tape &tape, std::uint64_t number, const std::optional<Vec3> &velocity);
void note_view(Tape &tape, std::uint64_t number, const std::optional<Frustum> &view);
void note_route(Tape &tape, std::uint64_t number, const predict::Route &route);
void note_portal(Tape &tape, std::uint64_t handle, const ows_portal &portal);

} // namespace ows::recording
