#pragma once

#include "import/tiled/document.hpp"

namespace ows::tools::tiled {

// Takes a gid that is not 0, with its flip bits. `source` is for messages.
using GidVisit = std::function<void(int64_t column, int64_t row, uint32_t gid, const Node &source)>;

// Visits the tiles of a layer in any encoding, as they are decoded.
void for_each_gid(const Node &map, const Node &layer, const GidVisit &visit);

std::string from_base64(std::string_view text, const Node &source);

} // namespace ows::tools::tiled
