#pragma once

#include "replay/script/habits.hpp"
#include "replay/script/observer_setup.hpp"

#include <algorithm>
#include <variant>

namespace ows::tools {

// How a game opened its world. What is left at 0 is the library's default.
struct WorldSetup {
    ows_world_desc desc = sized<ows_world_desc>(); // Its numbers alone.
    uint32_t workers = 0;
    bool polls = false;
    bool prepares = false;
    bool has_own_clock = false;
    // Play starts with the windows loaded, as after a loading screen.
    bool is_warm = true;
    bool asset_uploads = false;
};

struct LayerSetup {
    enum class Filler : uint8_t { none, source, generator };

    bool is_packed = true;
    Filler filler = Filler::none;
    uint32_t max_chunk_bytes = 0;
    bool keeps = false;
    bool uploads = false;
    bool holds_entities = false;
    std::optional<uint8_t> proxy;
    std::optional<uint32_t> state;
    // A stand-in cannot make valid tiles or entities. So where the packs have such a layer too, the chunks that its
    // generator made are played in a plain layer beside it, which is a shadow of that one.
    std::optional<uint8_t> shadow, shadow_of;
};

// What a game does between updates, apart from moving its observers. `observer` is a place in Script::cast.
namespace step {

struct Describe { // It adds the observer, if that is not there yet.
    uint32_t observer;
    ObserverSetup setup;
};
struct Remove {
    uint32_t observer;
};
// A loading screen, which stays up until the observer is ready.
struct Wait {
    uint32_t observer;
};
// The loading screen of one that has joined later. It alone stands still until it is ready.
struct Arrive {
    uint32_t observer;
};
// A loading screen goes up for an observer that has teleported. Frames go on behind it, and a Wait ends it.
struct Curtain {
    uint32_t observer;
};
struct Velocity {
    uint32_t observer;
    std::optional<Vec3> velocity;
};
struct View {
    uint32_t observer;
    std::vector<double> planes; // 24 numbers, or none.
};
struct Route {
    uint32_t observer;
    std::vector<ows_waypoint> waypoints; // Their times count from the next update.
    bool is_timed = false;
};
struct Budget {
    uint64_t bytes;
};
struct Pool {
    std::string name;
    uint64_t bytes; // 0 for no limit.
};
struct Portal {
    uint64_t handle;
    ows_portal portal;
};
struct Request {
    uint64_t handle;
    std::string asset;
    std::optional<int32_t> priority; // Nothing for one that is acquired.
};
struct Release {
    uint64_t handle;
};
struct Switch {
    std::vector<ows_layer_state> states;
};
// A commit or an edit has made what was read of a chunk useless.
struct Outdated {
    ows_key key;
};
struct Invalidate {
    ows_key min, max;
};
// From here on, loads leave room for writes.
struct Writes {};

} // namespace step

struct Step {
    uint64_t frame = 0; // The recorded one that follows it.
    double path_s = 0;
    std::variant<step::Describe, step::Remove, step::Wait, step::Arrive, step::Curtain, step::Velocity, step::View,
                 step::Route, step::Budget, step::Pool, step::Portal, step::Request, step::Release, step::Switch,
                 step::Outdated, step::Invalidate, step::Writes>
        action;
    // For messages: one of Script::sources, and a line in it or 0.
    uint32_t source = 0;
    uint32_t line = 0;
};

// One recorded frame.
struct ScriptFrame {
    double path_s = 0;
    double host_s = 0;  // What update was given.
    double clock_s = 0; // Without the time that the game was blocked in waits.
    uint32_t updates = 1;
};

// All that a replay needs to play a game again, beside its tracks. Layers, spaces and assets have the world's numbers.
struct Script {
    struct Role {
        std::string name;
        size_t track = 0;
    };

    bool is_recorded = false;
    bool has_one_window = false; // Every observer has the same, in every layer.
    WorldSetup world;
    std::vector<LayerSetup> layers;
    std::vector<std::string> pools; // As reactions number them.
    std::vector<Role> cast;
    std::vector<Step> steps;         // In order.
    std::vector<ScriptFrame> frames; // Empty unless it is that of one recording.
    Habits habits;
    // The files, or places in one, that steps come from. The first is empty, for the steps that options give.
    std::vector<std::string> sources{""};
    std::string set_up_by; // The file that gave the pools and the layers' rules last.

    uint32_t add_source(std::string place) {
        sources.push_back(std::move(place));
        return static_cast<uint32_t>(sources.size() - 1);
    }

    // Whether a source or a generator goes on beyond the packs.
    [[nodiscard]] bool is_endless() const {
        return std::ranges::any_of(layers,
                                   [](const LayerSetup &one) { return one.filler != LayerSetup::Filler::none; });
    }
};

} // namespace ows::tools
