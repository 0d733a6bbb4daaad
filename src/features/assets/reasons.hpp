#pragma once

#include "features/assets/assets.hpp"

namespace ows::assets {

// Appends to a chunk's reason the asset that it waits for, and to an asset's also what needs it. `state` is that of
// ows_chunk_info.
void add_to_reason(std::string &reason, const Assets &assets, const world::Chunks &chunks, const pack::Schema &schema,
                   const Key &key, std::uint32_t state);

} // namespace ows::assets
