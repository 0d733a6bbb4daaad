#pragma once

// Each story uses the C API as a game or a tool would, under a plan of failures, and complains of any broken promise.
// It returns how many calls of the plan's kind the library made.

#include "faults/injector.hpp"

#include <owstream/generators.h>
#include <owstream/regions.h>
#include <owstream/visibility.h>

#include <map>
#include <string>

namespace ows::faults {

enum Layer : std::uint8_t { ground, walls, things, grown, sourced };
constexpr double cell_side = 8;

// Write the files that the stories start from, in the current folder.
void write_fixtures();
void write_first_save();
void write_live_patch();
void write_updates();
// A row of plain chunks. Every other one has `suffix` after its usual bytes.
void write_plain_row(const char *path, const std::string &suffix);

std::uint64_t pack_a_file(const Plan &plan);
std::uint64_t pack_slices(const Plan &plan);
std::uint64_t pack_over_a_base(const Plan &plan);
std::uint64_t make_an_update(const Plan &plan);
std::uint64_t inspect(const Plan &plan);
std::uint64_t trim_a_save(const Plan &plan);
std::uint64_t walk_plain_chunks(const Plan &plan);
std::uint64_t walk_deltas(const Plan &plan);
std::uint64_t play_called_back(const Plan &plan);
std::uint64_t play_polled(const Plan &plan);
std::uint64_t play_on_threads(const Plan &plan);
std::uint64_t change_live(const Plan &plan);
std::uint64_t serve_a_client(const Plan &plan);
std::uint64_t stream_from_url(const Plan &plan);

// What is saved, as text by name.
using State = std::map<std::string, std::string>;
// Reads a save or a snapshot whole, with nothing failing.
State read_state(const char *path);

template <class T>
T sized() {
    T value{};
    value.struct_size = sizeof(T);
    return value;
}

std::string text_of(const ows_key &key);
std::string packed_bytes(const ows_key &key);
// Every file under `path` with its bytes, or the file that it is.
State files_at(const std::string &path);
void remove_save(const std::string &path);

// Complains of a status that the failures so far do not explain, or that comes without a sentence.
void judge(const char *call, ows_status status, const ows_error &error);

// Makes a call that takes `error` last, and judges it.
template <class Function, class... Arguments>
ows_status call(const char *name, Function function, Arguments... arguments) {
    ows_error error{};
    ows_status status = OWS_OK;
    {
        const Running running(Running::library);
        status = function(arguments..., &error);
    }
    judge(name, status, error);
    return status;
}

} // namespace ows::faults

#define OWS_CALL(function, ...) ::ows::faults::call(#function, function, __VA_ARGS__)
#define OWS_DOES(function, ...) (OWS_CALL(function, __VA_ARGS__) == OWS_OK)
