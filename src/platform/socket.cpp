#include "platform/socket.hpp"

#include <cerrno>

#ifdef _WIN32
#include <winsock2.h>
#else
#include <poll.h>
#endif

namespace ows::platform {

// A failure counts as ready, so that whoever reads the socket finds its cause.
bool wait_for_socket(int socket, bool or_written, const Deadline &deadline) noexcept {
    constexpr int slice_ms = 100;
    pollfd watched{};
    watched.fd = static_cast<decltype(watched.fd)>(socket);
    watched.events = static_cast<short>(or_written ? POLLIN | POLLOUT : POLLIN);
    do {
#ifdef _WIN32
        if (WSAPoll(&watched, 1, slice_ms) != 0) return true;
#else
        if (const int ready = poll(&watched, 1, slice_ms); ready > 0 || (ready < 0 && errno != EINTR)) return true;
#endif
    } while (!deadline.passed());
    return false;
}

} // namespace ows::platform
