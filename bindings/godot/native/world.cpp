// Opening, updating and closing, and the events.
#include "world.hpp"

#include "appearances.hpp"
#include "file_reader.hpp"

namespace owsgd {
namespace {

constexpr double close_timeout_s = 30;

Variant value_of(const ows_event &event) {
    const std::span entities(static_cast<const ows_entity *>(event.data), static_cast<std::size_t>(event.count));
    switch (event.kind) {
    case OWS_EVENT_LOAD:
    case OWS_EVENT_CHANGE: return make_bytes(event.data, event.size);
    case OWS_EVENT_EVICT:
    case OWS_EVENT_SHOW:
    case OWS_EVENT_HIDE: return {};
    case OWS_EVENT_ASSET_LOAD:
    case OWS_EVENT_ASSET_CHANGE:
        return make_dictionary({{"name", event.text}, {"data", make_bytes(event.data, event.size)}});
    case OWS_EVENT_ORIGIN_SHIFT: return std::span(static_cast<const double *>(event.data), 3);
    case OWS_EVENT_ENTITIES_APPEAR: return from_appearances(entities);
    case OWS_EVENT_ENTITIES_DISAPPEAR: return from_disappearances(entities);
    default:
        return make_dictionary(
            {{"status", event.status}, {"text", event.text}, {"handle", event.handle}, {"size", event.size}});
    }
}

void deliver(void *user, ows_world *, const ows_event *event) try {
    const Variant &callback = static_cast<World *>(user)->on_event;
    if (callback.flag()) callback.call("call", {event->kind, from_key(event->key), value_of(*event)});
} catch (const std::exception &failure) {
    engine.print_error(failure.what(), "owstream", __FILE__, __LINE__, 0);
}

// The world is gone afterwards, even if its last changes could not be saved.
bool close(World &world) {
    const bool closed = world.call(ows_world_close, close_timeout_s);
    if (!closed) ows_world_abandon(world.handle, nullptr, nullptr, nullptr);
    world.handle = nullptr;
    world.on_event = {};
    return closed;
}

// Returns the C API's status.
ows_status open(World &world, const Dictionary &settings, const Callable &on_event) {
    close(world);
    const std::string path = settings["path"].text();
    const std::string save = settings["save"].text();
    const std::string space = settings["space"].text();
    const TextList patches(settings["patches"]);
    const ows_file_reader reader = godot_file_reader();

    auto desc = sized<ows_world_desc>();
    desc.path = or_null(path);
    desc.patches = patches.data();
    desc.patch_count = patches.size();
    desc.save = or_null(save);
    desc.budget_bytes = settings["budget_bytes"].integer<std::uint64_t>();
    desc.frame_budget_s = settings["frame_budget_s"].real();
    desc.hysteresis_s = settings["hysteresis_s"].real();
    desc.file_reader = &reader;
    desc.on_event = deliver;
    desc.user = &world;
    ows_status status = ows_world_open(&desc, &world.handle, &world.error);
    world.space = 0;
    if (status == OWS_OK && !space.empty()) {
        status = ows_space_find(world.handle, space.c_str(), &world.space, &world.error);
        if (status != OWS_OK) close(world);
    }
    if (status == OWS_OK) world.on_event = on_event;
    return status;
}

bool update(World &world, double time_s) { return world.call(ows_world_update, time_s); }

bool set_budget(World &world, std::uint64_t bytes) { return world.call(ows_world_set_budget, bytes); }

bool set_recording(World &world, const std::string &path) { return world.call(ows_world_set_recording, or_null(path)); }

Bytes get_metadata(World &world) {
    auto info = sized<ows_world_info>();
    world.call(ows_world_get_info, &info);
    return make_bytes(info.metadata, info.metadata_size);
}

} // namespace

World::~World() {
    on_event = {};
    close(*this);
}

void bind_lifetime(const Class<World> &world) {
    world.method<get_error<World>>("get_error");
    world.method<open>("open");
    world.method<close>("close");
    world.method<update>("update");
    world.method<set_budget>("set_budget");
    world.method<set_recording>("set_recording");
    world.method<get_metadata>("get_metadata");
}

} // namespace owsgd
