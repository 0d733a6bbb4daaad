#pragma once

#include "import/tiled/grid.hpp"
#include "import/tiled/tilesets.hpp"

namespace ows::tools::tiled {

// The map that an object is on.
struct ObjectSetting {
    const std::string &file;
    const Grid &grid;
    GidTable &gids;
    bool keep_gids;
};

// Turns objects into entities, reading each template once.
class Objects {
public:
    Objects(MapWorld &world, Tilesets &tilesets) : world_(world), tilesets_(tilesets) {}

    // Its position is within its layer, and its `id` is Tiled's, or 0.
    maps::MapEntity read(const Node &object, const ObjectSetting &setting);

private:
    // An object whose gid has been looked up.
    struct Resolved {
        Node object = Node::of_object();
        TileRef tile;
    };

    Resolved resolve(const Node &object, const std::string &holder, GidTable &gids, bool keep_gids);
    const Resolved &read_template(const Node &reference, const std::string &holder);
    // Gives `object` the type, properties, size and pivot that it takes from its tile. Returns its corners in pixels.
    std::vector<Point> dress_as_tile(Node &object, const TileRef &ref, const Grid &grid) const;

    MapWorld &world_;
    Tilesets &tilesets_;
    std::map<std::string, Resolved> templates_;
};

} // namespace ows::tools::tiled
