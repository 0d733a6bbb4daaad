#include "format/checksum.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace ows::format {

std::uint64_t checksum(ByteView bytes, std::uint64_t seed) noexcept {
    return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

std::uint64_t record_checksum(ByteView payload, const Key &key) noexcept {
    static_assert(sizeof(key) == 16);
    return checksum(payload, XXH3_64bits(&key, sizeof(key)));
}

} // namespace ows::format
