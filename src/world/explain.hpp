#pragma once

#include "interest/observers.hpp"
#include "world/chunks.hpp"

namespace ows::world {

// Why a chunk is, or is not, in memory. The text replaces that in `reason`, and the result does not point to it.
[[nodiscard]] ows_chunk_info explain(const Chunks &chunks, const interest::Observers &observers, const Key &key,
                                     std::string &reason);
// The first sentence of that text, which names nobody. It is valid until the world next changes.
[[nodiscard]] const char *plain_reason(const Chunks &chunks, const Key &key);
// Its state alone, which is far quicker to find.
[[nodiscard]] std::uint32_t state_of(const Chunks &chunks, ChunkId id);

} // namespace ows::world
