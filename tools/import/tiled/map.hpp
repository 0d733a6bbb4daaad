#pragma once

#include "import/tiled/objects.hpp"

namespace ows::tools::tiled {

// A map of a world, and where the corner of its picture lies, in pixels.
struct PlacedMap {
    std::string file;
    Point origin{};
};

// Adds maps to a world.
class MapReader {
public:
    // With a name in `one_layer`, all tile layers are stacked in that one.
    MapReader(MapWorld &world, std::string one_layer)
        : world_(world), tilesets_(world), objects_(world, tilesets_), one_layer_(std::move(one_layer)) {}

    // A map `alone` keeps its gids, columns, rows and object ids.
    void read(const Node &map, const PlacedMap &placed, bool alone);

private:
    struct Reading;
    struct Inherited;

    // Returns their descriptions.
    Node read_layers(const Node &layers, const Inherited &group, Reading &reading);
    uint16_t add_layer(const Node &own, const Inherited &look, bool holds_objects, Reading &reading);
    void read_tiles(const Node &layer, const Inherited &look, uint16_t number, Reading &reading);
    void read_objects(const Node &layer, const Inherited &look, uint16_t number, Reading &reading);

    MapWorld &world_;
    Tilesets tilesets_;
    Objects objects_;
    std::string one_layer_;
};

// The maps that a .world lists or matches, and that are there.
std::vector<PlacedMap> world_maps(const Node &document, MapWorld &world);

} // namespace ows::tools::tiled
