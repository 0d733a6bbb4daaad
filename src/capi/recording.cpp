// Recordings and traces: starting one, with all that the host has set up before it.

#include "capi/recording.hpp"

#include "features/assets/assets.hpp"
#include "features/recording/tracer.hpp"
#include "features/shows/shows.hpp"
#include "world/explain.hpp"

#include <limits>

namespace ows::capi {
namespace {

using recording::Recorder;

enum Kind : std::uint8_t { plain, traced };

void note_layers(ows_world &world, recording::Tape &tape) {
    for (std::uint8_t layer = 0; layer < static_cast<std::uint8_t>(world.schema().layers.size()); ++layer) {
        recording::LayerFacts facts{
            world.schema().layers[layer], world.origins().layer(layer), world.chunks().layer(layer), false, {},
            layer_state(world, layer)};
        for (std::size_t pack = 0; pack < world.catalog().pack_count(); ++pack)
            facts.is_packed = facts.is_packed || world.catalog().pack(pack).has_layer(layer);
        if (world.shows != nullptr && world.shows->proxies().above(layer))
            facts.proxy = world.shows->proxies().above(layer)->proxy;
        recording::note_layer(tape, layer, facts);
    }
    if (!world.chunks().layer(asset_layer).is_usable_at_load) tape.add("#[\"asset uploads\"]\n");
}

// The layers are final from the first observer on.
void note_observer(ows_world &world, Recorder &recorder, const interest::Observer &observer) {
    if (!recorder.has_observers()) note_layers(world, recorder.tape());
    recording::note_observer(recorder.tape(), recorder.number_of(observer.handle), observer, world.schema());
}

void note_pool(const ows_world &world, Recorder &recorder, std::uint32_t pool) {
    const auto limit = static_cast<std::uint64_t>(world.budget().pool(pool).limit);
    recorder.tape().add("#[\"pool\",@,$,@]\n", pool, world.schema().pools[pool].name,
                        limit % residency::Budget::no_limit);
}

void note_request(Recorder &recorder, std::uint64_t handle, std::uint32_t asset, std::optional<int> priority) {
    recording::Tape &tape = recorder.tape_for({static_cast<std::int32_t>(asset), 0, 0, 0, asset_layer, 0});
    priority ? tape.add("#[\"request\",@,@,@]\n", handle, asset, *priority)
             : tape.add("#[\"request\",@,@,null]\n", handle, asset);
}

void note_all_so_far(ows_world &world, Recorder &recorder, Kind kind) {
    recording::note_world(recorder.tape(), world.settings(),
                          {world.schema().name, world.stats().resident_chunks > 0, kind == traced});
    recorder.tape().add("#[\"budget\",@]\n", world.budget().limit());
    for (std::uint32_t pool = 0; pool < world.schema().pools.size(); ++pool) note_pool(world, recorder, pool);
    predict::Forecaster &forecaster = world.streamer().forecaster();
    world.streamer().observers().for_each([&](const interest::Observer &observer) {
        note_observer(world, recorder, observer);
        const std::uint64_t number = recorder.number_of(observer.handle);
        const auto &[velocity, route] = forecaster.given_for(observer.handle);
        if (velocity) recording::note_velocity(recorder.tape(), number, velocity);
        if (!route.empty()) recording::note_route(recorder.tape(), number, route);
        if (observer.views != nullptr) recording::note_view(recorder.tape(), number, observer.views->latest);
    });
    forecaster.portals().for_each([&](std::uint64_t handle, const ows_portal &portal) {
        if (!std::ranges::binary_search(world.pack_portals(), handle))
            recording::note_portal(recorder.tape(), handle, portal);
    });
    if (world.assets == nullptr) return;
    world.assets->for_each_request([&](std::uint64_t handle, std::uint32_t asset, std::optional<int> priority) {
        note_request(recorder, handle, asset, priority);
    });
}

recording::Tracer::View view_of(ows_world &world) {
    return {[&world] { return world.stats(); },
            [&world](std::uint64_t observer) {
                return world.driver().readiness(observer, true).state == residency::Readiness::State::ready;
            },
            [&world](const ows_cell_query &query, std::span<ows_cell_entry> entries) {
                return world.streamer().list_cells(query, entries);
            },
            [&world](const Key &key) { return world::plain_reason(world.chunks(), key); }};
}

Recorder &recorder_of(ows_world &world, Kind kind) {
    if (world.recorders[kind] != nullptr) return *world.recorders[kind];
    interest::Observers &observers = world.streamer().observers();
    Recorder &recorder = world.features().add(std::make_unique<Recorder>(
        observers, world.schema(), world.budget(), world.settings().clock, world.executor(), world.notices()));
    if (kind == traced)
        world.tracer = &world.features().add(std::make_unique<recording::Tracer>(recorder, observers, view_of(world)));
    world.chunks().watch(
        [&world](content::LoadJob &job) { record(world, [&job](Recorder &each) { each.note_job(job); }); },
        [&world](const Key &key) {
            record(world, [&key](Recorder &each) { each.tape_for(key).add("#[\"outdated\",^]\n", key); });
        });
    return *(world.recorders[kind] = &recorder);
}

ows_status start_recording(ows_world *world, const char *path, Kind kind, ows_error *error) {
    return with_world(world, error, [&](ows_world &self) {
        require(path == nullptr || *path != '\0', "path must be a path, or null.");
        const auto is_it = [path](const std::string &own) { return path != nullptr && platform::same_file(own, path); };
        require(std::ranges::none_of(self.own_files, is_it) &&
                    !is_it(self.recorded_paths[kind == plain ? traced : plain]),
                "That would replace one of the world's own files.");
        Recorder &recorder = recorder_of(self, kind);
        recorder.start(path != nullptr ? path : "");
        self.recorded_paths[kind] = path != nullptr ? platform::absolute_path(path) : "";
        if (recorder.is_on()) note_all_so_far(self, recorder, kind);
        self.executor().submit(exec::WakePolicy::lazy);
    });
}

} // namespace

void record_observer(ows_world &world, std::uint64_t observer) {
    record(world,
           [&](Recorder &recorder) { note_observer(world, recorder, world.streamer().observers().get(observer)); });
}

void record_pool(const ows_world &world, std::uint32_t pool) {
    record(world, [&](Recorder &recorder) { note_pool(world, recorder, pool); });
}

void record_request(const ows_world &world, std::uint64_t handle, std::uint32_t asset, std::optional<int> priority) {
    record(world, [&](Recorder &recorder) { note_request(recorder, handle, asset, priority); });
}

void update_on_record(ows_world &world, double time_s) {
    require(std::isfinite(time_s), "The time must be finite, and this one is NaN or infinite.");
    world.driver().refuse_in_callback("ows_world_update");
    record(world, [time_s](Recorder &recorder) { recorder.expect_update(time_s); });
    if (world.tracer == nullptr) return world.driver().update(time_s);
    const double start_s = world.settings().clock.now_s();
    world.driver().update(time_s);
    world.tracer->note_outcome(world.settings().clock.now_s() - start_s);
}

void trace_polled(ows_world &world) {
    if (world.tracer == nullptr || world.latch().is_set()) return;
    // The events are the host's by now, so the next call reports this.
    try {
        world.tracer->note_outcome(std::numeric_limits<double>::quiet_NaN());
    } catch (const std::bad_alloc &) {
        world.latch().set();
    }
}

} // namespace ows::capi

ows_status ows_world_set_recording(ows_world *world, const char *path, ows_error *error) {
    return ows::capi::start_recording(world, path, ows::capi::plain, error);
}

ows_status ows_world_set_trace(ows_world *world, const char *path, ows_error *error) {
    return ows::capi::start_recording(world, path, ows::capi::traced, error);
}
