#pragma once

#include "import/maps/files.hpp"

namespace ows::tools::tiled {

using maps::MapFiles;
using maps::Node;

// A map, tileset, template or world in the shape of Tiled's JSON, whichever format its file has.
Node read_document(const MapFiles &files, const std::string &name);

// The same from XML. Its "type" is the name of its root.
Node parse_tmx(const std::string &name, std::string bytes);

// Turns each "properties" within `node` into an object of plain values. "propertytypes" beside it names the types that
// JSON cannot tell apart, and a file's path, which `holder` gave from its own folder, becomes one from the input's.
Node with_plain_properties(const Node &node, const std::string &holder);

// Lays `over` on `under`, and its properties on the properties of `under`.
Node merged(const Node &under, const Node &over);

// A tile's or an object's. Tiled 1.9 alone calls it "class".
Node with_type(Node node);

} // namespace ows::tools::tiled
