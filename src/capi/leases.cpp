#include "capi/world.hpp"
#include "features/zones/zones.hpp"
#include "format/manifest.hpp"

namespace ows::capi {
namespace {

zones::Zones &zones_of(const ows_world &world) {
    if (world.zones == nullptr) throw Error(OWS_ERROR_STATE, "The world has no leases. Open it with a zone_size.");
    return *world.zones;
}

save::Leasable read_leasable(const ows_world &world, const ows_key *zone, const char *record) {
    require((zone == nullptr) != (record == nullptr), "Give either a zone or a record, and null for the other.");
    if (zone == nullptr) {
        std::string name = read_name(record, "A record's name");
        require(!name.starts_with(format::own_record_prefix), "Names that start with \"owstream.\" are the library's.");
        return {.record = std::move(name)};
    }
    read_space(world, zone->space);
    require(zone->layer == 0 && zone->lod == 0, "A zone's key has 0 for its layer and its level.");
    require(BrickShape(world.settings().sharing.value_or(save::Sharing{}).zone_size).holds(*zone),
            "A zone's key must be 0 on the axes where zone_size is.");
    return {*zone};
}

} // namespace

void read_sharing(const ows_world_desc &desc, world::Settings &settings) {
    const Vec3 size = std::to_array(desc.zone_size);
    require(std::ranges::all_of(size, [](double side) { return side >= 0 && std::isfinite(side); }),
            "Each side of zone_size must be 0, or finite and positive.");
    if (size == Vec3{}) {
        return require(desc.server_name == nullptr && desc.lease_s == 0, "server_name and lease_s need a zone_size.");
    }
    require(!settings.is_read_only, "A world that is only read takes no leases, so it has no zone_size.");
    require(desc.lease_s == 0 || (desc.lease_s >= 0.1 && desc.lease_s <= 86400),
            "lease_s must be from a tenth of a second to a day, or 0 for the default.");
    const bool is_named = desc.server_name != nullptr && *desc.server_name != '\0';
    settings.sharing = {size, is_named ? read_name(desc.server_name, "server_name") : "",
                        desc.lease_s > 0 ? desc.lease_s : 10};
}

void attach_zones(ows_world &world) {
    const std::optional<save::Sharing> &sharing = world.settings().sharing;
    if (!sharing) return;
    // Behind the entities, so that those of a zone have appeared when its lease begins.
    world.zones = &world.features().add(
        std::make_unique<zones::Zones>(world.settings(), *sharing, world.backend().leases(), world.origins(),
                                       world.chunks(), world.journal(), world.executor(), world.entities),
        world::Features::Turn::last);
    world.journal().set_ownership(*world.zones);
}

} // namespace ows::capi

using namespace ows::capi;

ows_status ows_lease_set(ows_world *world, const ows_key *zone, const char *record, uint32_t wish, ows_error *error) {
    return with_world(world, error, [&](ows_world &self) {
        ows::zones::Zones &zones = zones_of(self);
        ows::require(wish <= OWS_WISH_REFUSE, "The wish is not one that this library knows.");
        zones.set_wish(read_leasable(self, zone, record), wish);
    });
}

ows_status ows_lease_get_info(const ows_world *world, const ows_key *zone, const char *record, ows_lease_info *out_info,
                              ows_error *error) {
    return with_world(world, error, [&](const ows_world &self) {
        const ows::zones::Zones &zones = zones_of(self);
        write_struct(out_info, zones.info_of(read_leasable(self, zone, record)), "ows_lease_info");
    });
}
