#pragma once

#include "capi/barrier.hpp"
#include "world/world.hpp"

#include <owstream/tiles.h>

#include <bitset>

namespace ows::assets {
class Assets;
}
namespace ows::shows {
class Shows;
}
namespace ows::entities {
class Entities;
}
namespace ows::origin {
class Origin;
}
namespace ows::recording {
class Recorder;
class Tracer;
} // namespace ows::recording
namespace ows::regions {
class Regions;
}
namespace ows::replica {
class Replica;
}
namespace ows::subscriptions {
class Subscriptions;
}
namespace ows::scopes {
class Generators;
}
namespace ows::visibility {
class Visibility;
}

namespace ows::live {
class LiveChanges;
}
namespace ows::states {
class States;
}
namespace ows::uploads {
class Uploads;
}
namespace ows::zones {
class Zones;
}

struct ows_world final : ows::world::World {
    explicit ows_world(ows::world::Settings chosen) : World(std::move(chosen), this) {}

    // The features, by name. Each is null until the world first needs it, and the world owns it.
    ows::assets::Assets *assets = nullptr;
    ows::shows::Shows *shows = nullptr;
    ows::entities::Entities *entities = nullptr;
    ows::live::LiveChanges *live = nullptr;
    ows::origin::Origin *origin = nullptr;
    std::array<ows::recording::Recorder *, 2> recorders{}; // Of the recording, and of the trace.
    ows::recording::Tracer *tracer = nullptr;
    ows::regions::Regions *regions = nullptr;
    ows::replica::Replica *replica = nullptr;
    ows::subscriptions::Subscriptions *subscriptions = nullptr;
    ows::scopes::Generators *generators = nullptr;
    ows::states::States *states = nullptr;
    ows::uploads::Uploads *uploads = nullptr;
    ows::visibility::Visibility *visibility = nullptr;
    ows::zones::Zones *zones = nullptr;

    std::bitset<256> has_rules;
    std::uint64_t last_ticket = 0;      // Of mounts, restores and switches.
    std::vector<std::string> own_files; // Its packs and its save, by paths that a change of folder leaves true.
    std::array<std::string, 2> recorded_paths;

    std::vector<ows::save::Write> write_scratch; // So that writing every frame allocates nothing.
    std::vector<ows_tile_edit> listed_tiles;     // The result of ows_tile_read_cell.
    mutable std::string reason;                  // That of ows_chunk_get_info.
    void (*on_released)(void *) = nullptr;       // Kept here, so that abandoning takes no memory.
    void *released_user = nullptr;
};

namespace ows::capi {

// Runs body(world) behind the barrier, for a call that any thread may make at any time.
template <class World, class Body>
ows_status beside_world(World *world, ows_error *error, Body &&body) noexcept {
    return guarded(error, [&] { body(non_null(world, "world")); });
}

// The same, inside the world lock, for a call that has its own way with a stopped world.
template <class World, class Body>
ows_status with_any_world(World *world, ows_error *error, Body &&body) noexcept {
    return beside_world(world, error, [&](World &self) {
        const world::WorldLock::Inside inside(self.lock());
        body(self);
    });
}

// For a body that changes nothing, or guards its changes itself: if memory runs out elsewhere, only this call fails.
template <class World, class Body>
ows_status with_world_or_refuse(World *world, ows_error *error, Body &&body) noexcept {
    return with_any_world(world, error, [&](World &self) {
        self.latch().check();
        body(self);
    });
}

// The usual way in. Unless the world is const, it stops if memory runs out.
template <class World, class Body>
ows_status with_world(World *world, ows_error *error, Body &&body) noexcept {
    if constexpr (std::is_const_v<World>) {
        return with_world_or_refuse(world, error, body);
    } else {
        return with_any_world(world, error, [&](World &self) { self.latch().guard([&] { body(self); }); });
    }
}

// For a call that goes on in the background: body(world, ticket) starts it. `out_ticket` may be null.
template <class Body>
ows_status start_in_world(ows_world *world, std::uint64_t *out_ticket, ows_error *error, Body &&body) noexcept {
    return with_world(world, error, [&](ows_world &self) {
        self.driver().refuse_while_closing("starts nothing new");
        body(self, self.last_ticket + 1);
        ++self.last_ticket;
        if (out_ticket != nullptr) *out_ticket = self.last_ticket;
        throw Error(OWS_STARTED, "It has started, and an event will tell how it ends.");
    });
}

inline int read_priority(std::int32_t priority) {
    require(priority >= -highest_priority && priority <= highest_priority, "priority must be from -100 to 100.");
    return priority;
}

// A number for which 0 means `fallback` and OWS_NONE means `none`.
double read_setting(double value, double fallback, double none, const char *name);
double read_timeout(double timeout_s);
// `given` may be null.
void read_http_settings(const ows_http_desc *given, world::Settings &settings);
void read_sharing(const ows_world_desc &desc, world::Settings &settings);
// Has zones leased, if the world was opened with any.
void attach_zones(ows_world &world);
// Throws for a name that no asset has.
std::uint32_t asset_number(const world::World &world, std::string_view name);
save::Write read_write(const ows_world &world, const ows_write &given);
// Has the packs' assets streamed, unless they are already.
void attach_assets(ows_world &world);
// Hands the packs' entity layers to the code that knows them.
void attach_entities(ows_world &world);
// These make the feature if the world has none yet.
shows::Shows &shows_of(ows_world &world);
states::States &states_of(ows_world &world);
// Before an observer is added: applies the states that the packs or the save give the layers, if they give any.
void attach_states(ows_world &world);
std::uint32_t layer_state(const ows_world &world, std::uint32_t layer);
// Checks the grids of the packs' tile layers, and has their chunks checked from now on.
void attach_tiles(ows_world &world);
// False if it is not a tile layer.
bool add_saved_tile_layer(ows_world &world, const save::SavedNames::Layer &saved);

// Throws unless `count` is 0. `first` is the message for the first damaged part.
inline void refuse_damage(std::uint64_t count, const std::string &first) {
    if (count == 1) throw Error(OWS_ERROR_CORRUPT, first);
    if (count > 1) throw Error(OWS_ERROR_CORRUPT, std::to_string(count) + " parts are damaged. The first: " + first);
}

inline const Key &read_key(const world::World &world, const ows_key *key) {
    world.check_key(non_null(key, "key"));
    return *key;
}

inline void check_box(const Key &min, const Key &max) {
    require(min.x <= max.x && min.y <= max.y && min.z <= max.z && min.space <= max.space && min.layer <= max.layer &&
                min.lod <= max.lod,
            "min must not exceed max in any field.");
}

inline std::uint16_t read_space(const world::World &world, std::uint32_t space) {
    require(space < world.space_count(), "That space is not one of this world's. Find it with ows_space_find.");
    return static_cast<std::uint16_t>(space);
}

} // namespace ows::capi
