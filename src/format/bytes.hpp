#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <stdexcept>
#include <string_view>
#include <vector>

namespace ows::format {

static_assert(std::endian::native == std::endian::little, "Packs are little-endian, and are read without swapping.");

using Bytes = std::vector<std::byte>;
using ByteView = std::span<const std::byte>;

// Bytes that break the format. It holds only the cause, as a phrase; whoever knows the file and the place adds them.
class Malformed : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

inline void expect(bool condition, const char *cause) {
    if (!condition) throw Malformed(cause);
}

template <class T>
[[nodiscard]] T load(const std::byte *from) noexcept {
    T value;
    std::memcpy(&value, from, sizeof(T));
    return value;
}

template <class T>
void put(std::byte *to, const T &value) noexcept {
    std::memcpy(to, &value, sizeof(T));
}

[[nodiscard]] inline std::string_view as_text(ByteView bytes) noexcept {
    return {reinterpret_cast<const char *>(bytes.data()), bytes.size()};
}

// Many times as fast as std::ranges::equal, which compares std::byte one at a time.
[[nodiscard]] inline bool same_bytes(ByteView a, ByteView b) noexcept {
    return a.size() == b.size() && (a.empty() || std::memcmp(a.data(), b.data(), a.size()) == 0);
}

// Appends the low `width` bytes of a number.
inline void append(Bytes &bytes, std::uint64_t value, std::size_t width) {
    for (std::size_t at = 0; at < width; ++at) bytes.push_back(static_cast<std::byte>(value >> (8 * at)));
}

} // namespace ows::format
