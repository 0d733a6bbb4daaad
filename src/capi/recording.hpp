#pragma once

#include "capi/world.hpp"
#include "features/recording/recorder.hpp"
#include "features/recording/setup_notes.hpp"

namespace ows::capi {

// Calls note(recorder) for the recording and for the trace, as far as they are being written.
template <class Note>
void record(const ows_world &world, Note &&note) {
    for (recording::Recorder *recorder : world.recorders) {
        if (recorder != nullptr && recorder->is_on()) note(*recorder);
    }
}

// The same for a line that needs only the tape.
template <class... Values>
void record_line(const ows_world &world, const char *pattern, const Values &...values) {
    record(world, [&](recording::Recorder &recorder) { recorder.tape().add(pattern, values...); });
}

// The observer has been added, or described anew.
void record_observer(ows_world &world, std::uint64_t observer);
void record_pool(const ows_world &world, std::uint32_t pool);
// `priority` is empty for one that is acquired.
void record_request(const ows_world &world, std::uint64_t handle, std::uint32_t asset, std::optional<int> priority);
// Something that the host has done with a chunk that it has. The pattern takes the key, whether this is a callback,
// and then the values.
template <class... Values>
void record_for_chunk(const ows_world &world, const char *pattern, const Key &key, const Values &...values) {
    record(world, [&](recording::Recorder &recorder) {
        recorder.tape_for(key).add(pattern, key, world.driver().is_in_call(), values...);
    });
}

// Runs an update, and has it recorded and traced.
void update_on_record(ows_world &world, double time_s);
// The host has polled all of its events.
void trace_polled(ows_world &world);

} // namespace ows::capi
