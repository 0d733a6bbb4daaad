#pragma once

#include "platform/clock.hpp"

namespace ows::platform {

// Waits until a library's socket can be read, or with `or_written` also written. False if the time is up first.
[[nodiscard]] bool wait_for_socket(int socket, bool or_written, const Deadline &deadline) noexcept;

} // namespace ows::platform
