#pragma once

#include "sim/trace.hpp"
#include "support/temp_dir.hpp"

#include <cstdlib>

namespace ows::test::sim {

inline std::uint64_t setting(const char *variable, std::uint64_t otherwise) {
    const char *text = std::getenv(variable);
    return text != nullptr && *text != '\0' ? std::stoull(text) : otherwise;
}

// A folder in memory where the system has one, since syncs on a disk would take nearly all of the time.
inline TempDir scratch_folder() {
    if (std::filesystem::is_directory("/dev/shm")) setenv("TMPDIR", "/dev/shm", 0);
    return {};
}

} // namespace ows::test::sim
