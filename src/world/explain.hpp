#pragma once

#include "world/chunks.hpp"

namespace ows::world {

// Why a chunk is, or is not, in memory. The reason is valid until the world next changes.
[[nodiscard]] ows_chunk_info explain(const Chunks &chunks, const Key &key);
// Its state alone, which is far quicker to find.
[[nodiscard]] std::uint32_t state_of(const Chunks &chunks, ChunkId id);

} // namespace ows::world
