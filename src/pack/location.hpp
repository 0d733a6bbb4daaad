#pragma once

#include <cstdint>

namespace ows::pack {

// Where one chunk or asset lies.
struct Location {
    std::uint64_t offset = 0;
    std::uint32_t stored_bytes = 0; // The record in the file. 0: no pack has this chunk.
    std::uint32_t raw_bytes = 0;    // Decoded: the host's bytes, then 4 for each asset that it needs.
    std::uint16_t asset_count = 0;
    std::uint8_t pack = 0; // Its place in the stack.
    bool deleted = false;  // A patch removed it, so no source may fill the gap.

    friend bool operator==(const Location &, const Location &) = default;
};

// Which file of a pack. A pack in one file has only the default value, which is also a sliced pack's index.
struct SliceId {
    std::int32_t x = 0, y = 0, z = 0;
    std::uint16_t space = 0;
    bool is_slice = false;

    friend bool operator==(const SliceId &, const SliceId &) = default;
};

// A block of a pack's index. It always lies in the pack's main file.
struct IndexBlock {
    std::uint64_t offset = 0;
    std::uint32_t size = 0;
    std::uint8_t pack = 0;

    friend bool operator==(const IndexBlock &, const IndexBlock &) = default;
};

} // namespace ows::pack
