#pragma once

// A patch gives some positions of a chunk new stacks, whatever they had. docs/packet-format.md has its bytes.

#include "features/tiles/chunk.hpp"
#include "format/fields.hpp"

namespace ows::tiles {

// The positions whose stacks may differ, in order, or nothing if there are more than `most`.
[[nodiscard]] std::optional<std::vector<std::uint32_t>> differences(const Grid &grid, const Chunk &before,
                                                                    const Chunk &after, std::size_t most);

// Writes the stacks that the chunk has at these positions, which are in order.
void write_patch(const Chunk &chunk, std::span<const std::uint32_t> positions, format::FieldWriter &patch);

// The bytes of the patched chunk. Throws Malformed.
[[nodiscard]] format::Bytes apply_patch(const Grid &grid, const Chunk &chunk, format::ByteView patch);

} // namespace ows::tiles
