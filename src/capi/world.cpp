// Opening, updating and closing a world.

#include "capi/world.hpp"

#include "capi/recording.hpp"

#include "platform/file.hpp"
#include "save/address.hpp"

namespace ows::capi {
namespace {

constexpr int most_workers = 256;

void read_host_parts(const ows_world_desc &desc, world::Settings &settings) {
    if (desc.allocator != nullptr) {
        settings.allocator = read_struct(desc.allocator, "ows_allocator");
        require(settings.allocator.allocate != nullptr && settings.allocator.deallocate != nullptr,
                "ows_allocator needs both allocate and deallocate.");
    }
    if (desc.file_reader != nullptr) {
        const ows_file_reader reader = read_struct(desc.file_reader, "ows_file_reader");
        require(reader.open != nullptr && reader.read != nullptr, "ows_file_reader needs both open and read.");
        settings.file_reader = reader;
    }
    settings.user = desc.user;
    settings.on_event = desc.on_event;
    settings.prepare = desc.prepare;
    settings.dispose = desc.dispose;
    settings.on_jobs = desc.on_jobs;
    settings.on_marked = desc.on_marked;
    settings.on_progress = desc.on_progress;
    settings.on_log = desc.on_log;
    require((desc.on_zone_begin == nullptr) == (desc.on_zone_end == nullptr),
            "on_zone_begin and on_zone_end must be set together.");
    settings.profiler = {desc.on_zone_begin, desc.on_zone_end, desc.user};
    settings.clock = platform::Clock(desc.clock, desc.user);
}

world::Settings read_settings(const ows_world_desc &desc) {
    world::Settings settings;
    require(desc.patch_count <= OWS_MAX_PATCHES, "A world has at most 255 patches.");
    require(desc.patch_count == 0 || (desc.path != nullptr && desc.patches != nullptr),
            "With a patch_count, both path and patches must be set.");
    if (desc.path != nullptr) settings.packs.emplace_back(desc.path);
    for (std::uint32_t i = 0; i < desc.patch_count; ++i)
        settings.packs.emplace_back(&non_null(desc.patches[i], "A patch"));

    settings.budget_bytes = desc.budget_bytes != 0 ? desc.budget_bytes : 256U << 20U;
    settings.index_cache_bytes = desc.index_cache_bytes != 0
                                     ? desc.index_cache_bytes
                                     : std::clamp<std::uint64_t>(settings.budget_bytes / 128, 2U << 20U, 256U << 20U);
    require(desc.total_limit_bytes == 0 || desc.total_limit_bytes >= 8U << 20U,
            "total_limit_bytes must be at least 8 MiB, or 0 for none.");
    settings.total_limit_bytes = desc.total_limit_bytes != 0 ? desc.total_limit_bytes : residency::Budget::no_limit;
    settings.index_cache_bytes = std::min(settings.index_cache_bytes, settings.total_limit_bytes / 16);
    require(desc.frame_budget_s >= 0, "frame_budget_s must be positive, 0 for the default, or INFINITY.");
    settings.frame_budget_s = desc.frame_budget_s > 0 ? desc.frame_budget_s : 0.002;
    settings.hysteresis_cells = read_setting(desc.hysteresis_cells, 1, 0, "hysteresis_cells");
    require(std::isfinite(settings.hysteresis_cells), "hysteresis_cells must be finite.");
    if (desc.lookahead_s != 0) settings.lookahead_s = read_setting(desc.lookahead_s, 0, 0, "lookahead_s");
    require(desc.lookahead_s <= 3600, "lookahead_s must be at most an hour.");
    settings.hysteresis_s = read_setting(desc.hysteresis_s, 2, 0, "hysteresis_s");
    require(desc.workers >= OWS_NONE && desc.workers <= most_workers, "workers must be from 0 to 256, or OWS_NONE.");
    settings.workers =
        desc.workers == 0 ? exec::Pool::default_threads() : static_cast<unsigned>(std::max(desc.workers, 0));
    settings.seed = desc.seed;
    settings.max_requests = desc.max_requests != 0 ? desc.max_requests : 64;
    require((desc.save == nullptr || *desc.save != '\0') && (desc.snapshot == nullptr || *desc.snapshot != '\0'),
            "save and snapshot must be paths, or null.");
    settings.save = desc.save != nullptr ? desc.save : "";
    settings.snapshot = desc.snapshot != nullptr ? desc.snapshot : "";
    require(desc.save_flags <= (OWS_SAVE_READ_ONLY | OWS_SAVE_SALVAGE),
            "save_flags holds one that this library does not know.");
    settings.is_read_only = (desc.save_flags & OWS_SAVE_READ_ONLY) != 0;
    settings.salvages = (desc.save_flags & OWS_SAVE_SALVAGE) != 0;
    require(!settings.is_read_only || (desc.save != nullptr && desc.snapshot == nullptr),
            "OWS_SAVE_READ_ONLY needs a save, and no snapshot.");
    settings.commit_interval_s = read_setting(desc.commit_interval_s, 1, 0, "commit_interval_s");
    settings.write_headroom_bytes = desc.write_headroom_bytes;
    require(desc.write_headroom_bytes < settings.budget_bytes, "write_headroom_bytes must be less than the budget.");
    read_http_settings(desc.http, settings);
    read_sharing(desc, settings);
    read_host_parts(desc, settings);
    return settings;
}

void open_world(ows_world &world) {
    const platform::Zone zone(world.settings().profiler, "ows_world_open");
    world.catalog().foresee(world.settings().packs, world.files());
    world.open();
    for (const std::string &path : world.settings().packs) world.own_files.push_back(platform::absolute_path(path));
    for (const std::string &path : {world.settings().save, world.settings().snapshot}) {
        if (!path.empty() && !save::is_database_url(path)) world.own_files.push_back(platform::absolute_path(path));
    }
    if (!world.schema().assets.empty()) attach_assets(world);
    attach_entities(world);
    attach_tiles(world);
    attach_zones(world);
    world.log().note_opened(world.catalog());
}

} // namespace

double read_setting(double value, double fallback, double none, const char *name) {
    if (value == double{OWS_NONE}) return none;
    if (value >= 0) return value > 0 ? value : fallback;
    throw Error(OWS_ERROR_ARGUMENT, std::string(name) + " must be positive, 0 for the default, or OWS_NONE.");
}

double read_timeout(double timeout_s) {
    require(timeout_s >= 0, "timeout_s must be 0 or more. To wait for as long as it takes, give INFINITY.");
    return timeout_s;
}

} // namespace ows::capi

using namespace ows::capi;

const char *ows_version(void) { return OWS_VERSION_TEXT; }

const char *ows_status_text(ows_status status) {
    switch (status) {
    case OWS_OK: return "ok";
    case OWS_POLL_FIRST: return "events must be polled first";
    case OWS_STARTED: return "started";
    case OWS_UPLOAD_FIRST: return "uploads must be finished first";
    case OWS_ERROR_ARGUMENT: return "invalid argument";
    case OWS_ERROR_STALE_HANDLE: return "stale handle";
    case OWS_ERROR_STATE: return "not allowed now";
    case OWS_ERROR_ABSENT: return "absent";
    case OWS_ERROR_CORRUPT: return "corrupt";
    case OWS_ERROR_UNAVAILABLE: return "unavailable";
    case OWS_ERROR_UNSUPPORTED: return "unsupported";
    case OWS_ERROR_MISMATCH: return "files do not belong together";
    case OWS_ERROR_BUDGET: return "over the memory budget";
    case OWS_ERROR_TIMEOUT: return "timed out";
    case OWS_ERROR_CANCELLED: return "cancelled";
    case OWS_ERROR_NO_MEMORY: return "out of memory";
    case OWS_ERROR_INTERNAL: return "internal error";
    case OWS_ERROR_LOCKED: return "locked";
    case OWS_ERROR_NOT_LOADED: return "not loaded";
    default: return "unknown status";
    }
}

ows_status ows_world_open(const ows_world_desc *desc, ows_world **out_world, ows_error *error) {
    return guarded(error, [&] {
        non_null(out_world, "out_world") = nullptr;
        const ows_world_desc given = read_struct(desc, "ows_world_desc");
        ows::require(given.pack_flags <= OWS_OPEN_WITHOUT_BASE,
                     "pack_flags holds one that this library does not know.");
        auto world = std::make_unique<ows_world>(read_settings(given));
        world->catalog().schema().may_lack_base = given.pack_flags == OWS_OPEN_WITHOUT_BASE;
        try {
            open_world(*world);
        } catch (const ows::Error &failure) {
            world->log().write(OWS_LOG_ERROR,
                               [&] { return std::string("The world cannot be opened. ") + failure.what(); });
            throw;
        }
        *out_world = world.release();
    });
}

ows_status ows_world_update(ows_world *world, double time_s, ows_error *error) {
    return with_world(world, error, [&](ows_world &self) { update_on_record(self, time_s); });
}

ows_status ows_world_poll(ows_world *world, ows_event *events, uint32_t capacity, uint32_t *out_count,
                          ows_error *error) {
    return with_any_world(world, error, [&](ows_world &self) {
        non_null(out_count, "out_count") = 0;
        *out_count = self.driver().poll({&non_null(events, "events"), capacity});
        if (*out_count < capacity) trace_polled(self);
    });
}

ows_status ows_world_run_jobs(ows_world *world, uint32_t max_jobs, uint32_t *out_count, ows_error *error) {
    return beside_world(world, error, [&](ows_world &self) {
        const std::uint32_t count = self.executor().run_jobs(max_jobs);
        if (out_count != nullptr) *out_count = count;
    });
}

ows_status ows_request_complete(ows_world *world, uint64_t request, ows_status result, const void *data, uint64_t size,
                                ows_error *error) {
    return beside_world(world, error, [&](ows_world &self) {
        ows::require(result != OWS_OK || data != nullptr || size == 0, "data must not be null.");
        const bool known = result == OWS_OK || result == OWS_ERROR_ABSENT || result == OWS_ERROR_CORRUPT;
        if (!self.complete(request, known ? result : OWS_ERROR_UNAVAILABLE, data, size)) {
            throw ows::Error(OWS_ERROR_STALE_HANDLE, "That request has been answered already.");
        }
    });
}

ows_status ows_world_close(ows_world *world, double timeout_s, ows_error *error) {
    if (world == nullptr) return OWS_OK;
    const ows_status status =
        with_any_world(world, error, [&](ows_world &self) { self.driver().close(read_timeout(timeout_s)); });
    if (status == OWS_OK) delete world;
    return status;
}

ows_status ows_world_abandon(ows_world *world, void (*on_released)(void *user), void *user, ows_error *error) {
    return beside_world(world, error, [&](ows_world &self) {
        self.on_released = on_released;
        self.released_user = user;
        self.driver().abandon([world] {
            const auto [tell, whom] = std::pair(world->on_released, world->released_user);
            delete world;
            if (tell != nullptr) tell(whom);
        });
    });
}

ows_status ows_world_set_budget(ows_world *world, uint64_t budget_bytes, ows_error *error) {
    return with_world(world, error, [&](ows_world &self) {
        ows::require(budget_bytes > 0, "The budget must not be 0.");
        self.set_budget(budget_bytes);
        record_line(self, "#[\"budget\",@]\n", budget_bytes);
    });
}

ows_status ows_world_invalidate(ows_world *world, const ows_key *min, const ows_key *max, ows_error *error) {
    return with_world(world, error, [&](ows_world &self) {
        const ows_key low = non_null(min, "min");
        const ows_key high = non_null(max, "max");
        check_box(low, high);
        self.invalidate(low, high);
        record_line(self, "#[\"invalidate\",^,^]\n", low, high);
    });
}

ows_status ows_world_get_stats(const ows_world *world, ows_stats *out_stats, ows_error *error) {
    return with_world(world, error, [&](const ows_world &self) { write_struct(out_stats, self.stats(), "ows_stats"); });
}
