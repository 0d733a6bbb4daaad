#pragma once

#include "capi/barrier.hpp"
#include "runtime/world.hpp"

namespace ows::capi {
struct Visibility;
} // namespace ows::capi

struct ows_world final : ows::runtime::World {
    explicit ows_world(ows::runtime::Settings settings) : World(std::move(settings), this) {}

    std::vector<ows::runtime::Write> write_scratch;    // So that writing every frame allocates nothing.
    std::shared_ptr<ows::capi::Visibility> visibility; // Made by the first query.
};

namespace ows::capi {

// Runs body(world) behind the barrier.
template <class World, class Body>
ows_status with_world(World *world, ows_error *error, Body &&body) noexcept {
    return guarded(error, [&] { body(non_null(world, "world")); });
}

// A number for which 0 means `fallback` and OWS_NONE means `none`.
double read_setting(double value, double fallback, double none, const char *name);
double read_timeout(double timeout_s);
// Throws for a name that no asset has.
std::uint32_t asset_number(const runtime::World &world, std::string_view name);
// Hands the packs' entity layers to the code that knows them.
void attach_entities(ows_world &world);

inline const Key &read_key(const runtime::World &world, const ows_key *key) {
    world.check_key(non_null(key, "key"));
    return *key;
}

inline std::uint16_t read_space(const runtime::World &world, std::uint32_t space) {
    require(space < world.schema().spaces.size(),
            "That space is not one of this world's. Find it with ows_space_find.");
    return static_cast<std::uint16_t>(space);
}

} // namespace ows::capi
