#pragma once

// What every fuzz target shares: a folder of its own, inputs of several files, and what counts as a fault.

#include <owstream/owstream.h>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

namespace ows::fuzz {

// Each target defines this. It runs in an empty working folder.
void run(std::string_view input);

[[noreturn]] void fault(std::string_view what);

// A failure that no input should cause.
inline bool is_ours(ows_status status) { return status == OWS_ERROR_INTERNAL || status == OWS_ERROR_NO_MEMORY; }

// Whether a function of the C API succeeds. A failure is fine, unless it is the library's own or says nothing.
template <class Function, class... Arguments>
bool call(Function function, Arguments... arguments) {
    ows_error error;
    error.message[0] = '\0';
    const ows_status status = function(arguments..., &error);
    if (is_ours(status) || (status != OWS_OK && error.message[0] == '\0')) fault(error.message);
    return status == OWS_OK;
}

// Reads the ends of what the library handed out, so that the sanitizer sees a wrong size.
void touch(const void *data, std::uint64_t size);
void touch(const char *text);

// Takes a value off the front of the input, padded with zeroes.
template <class T>
T take(std::string_view &input) {
    T value{};
    input.remove_prefix(input.copy(reinterpret_cast<char *>(&value), sizeof value));
    return value;
}

template <class T>
T sized() {
    T value{};
    value.struct_size = sizeof value;
    return value;
}

struct File {
    std::string name;
    std::string_view bytes;
};

// Each file starts with "\n>>>NAME\n". One whose name could lead out of the folder is left out.
std::vector<File> split_files(std::string_view input);

// Makes the folders on the way. A name that is in the way of another is passed over.
void write_file(const std::string &name, std::string_view bytes);
std::string read_file(const std::string &name);

// The bytes of the pack that seeds.py writes, for the targets whose input goes with a world.
const std::string &sample_world();

} // namespace ows::fuzz
