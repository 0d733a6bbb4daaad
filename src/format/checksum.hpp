#pragma once

#include "format/bytes.hpp"
#include "grid/key.hpp"

namespace ows::format {

constexpr std::uint32_t checksum_bytes = 8;

// XXH3, 64 bits.
[[nodiscard]] std::uint64_t checksum(ByteView bytes, std::uint64_t seed = 0) noexcept;

// Seeded by the key, in the pack's own numbering, so that one chunk's bytes never pass for another's.
[[nodiscard]] std::uint64_t record_checksum(ByteView payload, const Key &key) noexcept;

} // namespace ows::format
