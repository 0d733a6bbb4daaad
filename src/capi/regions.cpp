#include "capi/world.hpp"
#include "features/scopes/locked_scope.hpp"
#include "features/scopes/passes.hpp"

using namespace ows::capi;

namespace {

using ows::regions::Regions;

constexpr uint32_t most_region_threads = 256;

Regions &regions_of(ows_world &world) {
    if (world.regions == nullptr) throw ows::Error(OWS_ERROR_STATE, "Call ows_region_setup first.");
    return *world.regions;
}

ows::scopes::LockedScope::Target target_of(ows_world &world) {
    return {world, regions_of(world), world.edits(), world.entities};
}

std::vector<ows::regions::Region> read_regions(ows_world &world, const ows_lock_desc &desc) {
    ows::require(desc.region_count <= OWS_MAX_LOCKED_REGIONS, "A lock has at most 1,048,576 regions.");
    const ows::regions::RegionGrid &grid = regions_of(world).grid();
    std::vector<ows::regions::Region> list;
    for (const auto &[x, y, z, space] : read_array(desc.regions, desc.region_count, "regions")) {
        ows::require((x == 0 || grid.is_sliced(0)) && (y == 0 || grid.is_sliced(1)) && (z == 0 || grid.is_sliced(2)),
                     "A region must be 0 on the unsliced axes.");
        list.push_back({x, y, z, read_space(world, space), 0, 0});
    }
    return list;
}

} // namespace

ows_status ows_region_setup(ows_world *world, const ows_region_setup_desc *desc, ows_error *error) {
    return with_world_or_refuse(world, error, [&](ows_world &self) {
        const ows_region_setup_desc given = read_struct(desc, "ows_region_setup_desc");
        ows::require(given.threads <= most_region_threads, "threads must be at most 256.");
        ows::regions::RegionGrid grid(self.schema(), read_array(given.layers, given.layer_count, "layers"),
                                      std::to_array(given.size));
        const unsigned cores = std::clamp(std::thread::hardware_concurrency(), 1U, most_region_threads);
        self.check_sharing();
        self.regions = &self.features().add(std::make_unique<Regions>(self.chunks(), self.origins(), self.payloads(),
                                                                      self.lock(), self.latch(), std::move(grid),
                                                                      given.threads != 0 ? given.threads : cores));
        self.share(*self.regions);
    });
}

ows_status ows_region_lock(ows_world *world, const ows_lock_desc *desc, double timeout_s, ows_scope **out_scope,
                           ows_error *error) {
    return with_world_or_refuse(world, error, [&](ows_world &self) {
        non_null(out_scope, "out_scope") = nullptr;
        const ows_lock_desc given = read_struct(desc, "ows_lock_desc");
        *out_scope = new ows::scopes::LockedScope(target_of(self), read_regions(self, given),
                                                  {given.reads, given.writes}, read_timeout(timeout_s));
    });
}

ows_status ows_region_unlock(ows_scope *scope, uint32_t flags, ows_error *error) {
    return guarded(error, [&] {
        ows::require(flags <= OWS_UNLOCK_DISCARD, "flags holds one that this library does not know.");
        auto &any = static_cast<ows::scopes::Scope &>(non_null(scope, "scope"));
        ows::require(any.is_lock(), "Only the scope of ows_region_lock can be unlocked.");
        auto *locked = static_cast<ows::scopes::LockedScope *>(&any);
        const ows::world::WorldLock::Inside inside(any.handle().lock());
        if (flags != OWS_UNLOCK_DISCARD) locked->commit();
        delete locked;
    });
}

ows_status ows_region_run(ows_world *world, const ows_run_desc *desc, double timeout_s, uint32_t *out_count,
                          ows_error *error) {
    return beside_world(world, error, [&](ows_world &self) {
        if (out_count != nullptr) *out_count = 0;
        const ows_run_desc run = read_struct(desc, "ows_run_desc");
        ows::require(run.kernel != nullptr, "kernel must not be null.");
        const uint32_t count = ows::scopes::run_passes(target_of(self), run, read_timeout(timeout_s));
        if (out_count != nullptr) *out_count = count;
    });
}
