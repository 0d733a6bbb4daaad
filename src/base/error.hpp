#pragma once

#include <owstream/owstream.h>

#include <stdexcept>
#include <string>

namespace ows {

// A failure with the status and the sentence that the host will see. It never crosses the C API.
class Error : public std::runtime_error {
public:
    Error(ows_status status, const std::string &message) : std::runtime_error(message), status_(status) {}

    [[nodiscard]] ows_status status() const noexcept { return status_; }

private:
    ows_status status_;
};

// Refuses a bad argument.
inline void require(bool condition, const char *message) {
    if (!condition) throw Error(OWS_ERROR_ARGUMENT, message);
}

} // namespace ows
