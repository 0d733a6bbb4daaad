#pragma once

#include <owstream/owstream.h>

#include <fmt/format.h>

#include <filesystem>
#include <stdexcept>
#include <string>
#include <utility>

namespace ows::tools {

constexpr int exit_failed = 1;   // A failed check, or a damaged world.
constexpr int exit_unusable = 2; // Wrong usage, or input that cannot be read.

// Ends a command with a sentence for the user and an exit status.
class Failure : public std::runtime_error {
public:
    Failure(int status, const std::string &message, ows_status cause = OWS_OK)
        : std::runtime_error(message), status_(status), cause_(cause) {}

    [[nodiscard]] int status() const noexcept { return status_; }
    // What the library returned, if the failure is its.
    [[nodiscard]] ows_status cause() const noexcept { return cause_; }

private:
    int status_;
    ows_status cause_;
};

template <class... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> format, Args &&...args) {
    throw Failure(exit_unusable, fmt::format(format, std::forward<Args>(args)...));
}

// Runs `work`, and puts `place` before the message of its failure. A warning that --strict has made a failure has
// its place already.
template <class Work>
auto at_place(const std::string &place, const Work &work) {
    try {
        return work();
    } catch (const Failure &failure) {
        if (std::string_view(failure.what()).starts_with(place + ": ")) throw;
        throw Failure(failure.status(), place + ": " + failure.what(), failure.cause());
    } catch (const std::filesystem::filesystem_error &error) {
        refuse("{}: {}", place, error.what());
    }
}

// Turns the library's error into a Failure.
inline void check(ows_status status, const ows_error &error) {
    if (status == OWS_OK) return;
    throw Failure(status == OWS_ERROR_CORRUPT ? exit_failed : exit_unusable,
                  error.message[0] != '\0' ? error.message : ows_status_text(status), status);
}

inline void check(ows_status status) { check(status, ows_error{}); }

// A zeroed struct of the C API that knows its size.
template <class Struct>
Struct sized() {
    Struct value{};
    value.struct_size = sizeof value;
    return value;
}

} // namespace ows::tools
