#pragma once

#include "import/maps/map_world.hpp"

namespace ows::tools::ldtk {

using maps::MapWorld;
using maps::Node;
using maps::Point;

// A project or a level's own file.
Node read_ldtk_file(const maps::MapFiles &files, const std::string &name);

// A list of two numbers.
Point read_pair(const Node &list);

// Gives `result` the fields of a level or an entity as "properties", with their types as "propertytypes".
void set_fields(const Node &owner, Node &result);

// A project's layers, entities and tilesets, by their uids. The tilesets join the world's table.
class Definitions {
public:
    Definitions(const Node &project, MapWorld &world);

    // These give null for one that is not defined.
    [[nodiscard]] const Node &layer(const Node &uid) const { return find(layers_, uid); }
    [[nodiscard]] const Node &entity(const Node &uid) const { return find(entities_, uid); }
    // Its number in the world's table. The first use of one without a picture gives a warning.
    uint32_t use_tileset(const Node &uid);
    // The largest grid of any layer, in pixels.
    [[nodiscard]] int64_t largest_grid() const { return largest_grid_; }

private:
    using ByUid = std::map<int64_t, Node>;

    static const Node &find(const ByUid &all, const Node &uid);
    void add_tileset(const Node &given);

    MapWorld &world_;
    ByUid layers_;
    ByUid entities_;
    std::map<int64_t, uint32_t> tilesets_;
    std::set<uint32_t> without_picture_;
    int64_t largest_grid_ = 1;
};

} // namespace ows::tools::ldtk
