#pragma once

// What every C function does at the door: check pointers and struct sizes, and let no exception out.

#include "base/error.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstring>
#include <span>
#include <string>
#include <string_view>

namespace ows::capi {

// Fills `error` if it is not null, and returns `status`. For answers that are too common for an exception.
ows_status report(ows_error *error, ows_status status, std::string_view message) noexcept;

// Turns the exception being handled into a status, and fills `error` if it is not null.
ows_status report_current_exception(ows_error *error) noexcept;

template <class Body>
ows_status guarded(ows_error *error, Body &&body) noexcept {
    try {
        body();
        return OWS_OK;
    } catch (...) {
        return report_current_exception(error);
    }
}

[[noreturn]] void refuse_null(const char *name);
[[noreturn]] void refuse_reserved(const char *name);

template <class T>
T &non_null(T *pointer, const char *name) {
    if (pointer == nullptr) refuse_null(name);
    return *pointer;
}

// The `struct_size` at the start of a growable struct, checked.
std::size_t checked_struct_size(const void *sized, const char *name);
void refuse_unknown_fields(const void *sized, std::size_t known_size, const char *name);

// A later version can give a `reserved` field a meaning only because this one refuses anything but zero there.
template <class T>
void check_reserved(const T &given, const char *name) {
    constexpr decltype(given.reserved) zero{};
    if (std::memcmp(&given.reserved, &zero, sizeof zero) != 0) refuse_reserved(name);
}

// Reads a growable struct from an older or a newer caller.
template <class T>
T read_struct(const T *sized, const char *name) {
    T value{};
    std::memcpy(&value, sized, std::min(checked_struct_size(sized, name), sizeof(T)));
    refuse_unknown_fields(sized, sizeof(T), name);
    if constexpr (requires { value.reserved; }) check_reserved(value, name);
    return value;
}

// Fills as much of a growable struct as the caller knows, and zeroes what only the caller knows.
template <class T>
void write_struct(T *sized, T value, const char *name) {
    const std::size_t size = checked_struct_size(sized, name);
    value.struct_size = static_cast<std::uint32_t>(size);
    std::memset(sized, 0, size);
    std::memcpy(sized, &value, std::min(size, sizeof(T)));
}

// A name of a layer, a space or the like: not empty, not too long, and UTF-8. A zero byte must follow a short `text`.
[[nodiscard]] bool is_name(std::string_view text) noexcept;
std::string_view view_name(const char *text, const char *what);
inline std::string read_name(const char *text, const char *what) { return std::string(view_name(text, what)); }

std::span<const std::byte> read_content(const void *data, std::uint64_t size, std::uint64_t limit, const char *name);

// An empty array may be null.
template <class T>
std::span<T> read_array(T *first, std::size_t count, const char *name) {
    if (first == nullptr && count > 0) refuse_null(name);
    return {first, count};
}

inline void check_positions(std::span<const double> coordinates) {
    require(std::ranges::all_of(coordinates, [](double value) { return std::isfinite(value); }),
            "A position must be finite, and one holds NaN or infinity.");
}

} // namespace ows::capi
