#pragma once

#include "world/chunks.hpp"

namespace ows::world {

// Why a chunk is, or is not, in memory. The reason is valid until the world next changes.
[[nodiscard]] ows_chunk_info explain(const Chunks &chunks, const Key &key);

} // namespace ows::world
