#pragma once

#include "import/maps/files.hpp"
#include "import/maps/spool.hpp"

#include <set>

namespace ows::tools::maps {

using Point = std::array<double, 2>;

constexpr int64_t max_tile_pixels = 16384;
constexpr size_t max_metadata_bytes = size_t{16} << 20U;

inline Node pair_node(const Point &point) { return Node::of_list({Node::of(point[0]), Node::of(point[1])}); }

struct Tileset {
    struct Tile {
        uint32_t flags = 0;
        std::vector<std::string> pictures;
    };

    Node description;
    // The id in the pack of its tile 0. Without one, it is given the ids after all others.
    std::optional<int64_t> first_id;
    // Above each of its tiles that exists or is used.
    int64_t id_count = 1;
    std::string picture;
    // Those that have flags or pictures of their own.
    std::map<uint32_t, Tile> tiles;
};

// A tile's id in the pack is settled only when all maps are read.
struct TileRef {
    static constexpr uint32_t none = UINT32_MAX;

    uint32_t tileset = none; // With none, `number` is the id.
    uint32_t number = none;  // With none, only the tileset's picture is meant.
};

struct MapTile {
    TileRef ref;
    uint32_t flags = 0;
    std::array<int16_t, 2> offset{};
    uint32_t flips = 0;
};

struct MapEntity {
    uint64_t id = 0;
    Point position{};
    Point low{}; // Its bounds, from the position.
    Point high{};
    TileRef tile; // Its id joins `data` as "gid".
    std::string type;
    Node data;
};

struct MapLayer {
    std::string name; // It gets a number if another layer has it.
    // Layers of several maps are one layer of the pack if they agree in name and in this.
    std::string identity;
    bool holds_entities = false;
    Point tile_size{};
    Node description; // The first map's becomes the layer's metadata.
};

// Hands out the entity ids of one map.
class EntityIds {
public:
    explicit EntityIds(uint64_t base) : base_(base) {}

    [[nodiscard]] uint64_t base() const { return base_; }
    // The base plus `own`, which is below 2^31. If that is 0 or taken, a counted one.
    uint64_t next(uint32_t own) { return base_ + (own != 0 && taken_.insert(own).second ? own : counted_++); }

private:
    uint64_t base_;
    uint64_t counted_ = uint64_t{1} << 31U;
    std::set<uint32_t> taken_;
};

uint32_t name_checksum(std::string_view name);

// Joins the layers, tiles and entities of any number of maps into one world, and then packs it.
class MapWorld {
public:
    struct Target {
        uint16_t layer = 0;
        uint16_t space = 0;
    };

    MapWorld(const ImportRequest &request, Feedback &feedback);

    MapFiles &files() { return files_; }
    Feedback &feedback() { return feedback_; }
    std::vector<Tileset> &tilesets() { return tilesets_; }

    // Finds or adds it. `source` is for messages.
    uint16_t add_space(const std::string &name, const Node &source);
    // Finds or adds it, as the layer above the last one since `start_map`.
    uint16_t add_layer(MapLayer layer);
    [[nodiscard]] const MapLayer &layer(uint16_t number) const { return layers_[number]; }
    // Its ids depend on `name` alone, so that a save outlasts changes to other maps. They start at 0 for "".
    EntityIds start_map(const std::string &name);

    // Puts it on top of its stack. `source` is for messages.
    void add_tile(Target target, int64_t x, int64_t y, const MapTile &tile, const Node &source);
    void add_entity(Target target, const MapEntity &entity);
    // Ends a map, and keeps its description for the world's metadata.
    void end_map(const Node &description);
    [[nodiscard]] size_t map_count() const { return maps_.size(); }

    // Adds "maps" and "tilesets" to `metadata`.
    void write(Node metadata, PackWriter &writer);

private:
    struct SpooledTile {
        MapTile tile;
        uint16_t x, y; // In its chunk.
    };
    // Its type and its data follow it.
    struct SpooledEntity {
        uint64_t id;
        Point position, low, high;
        TileRef tile;
        uint32_t type_bytes, data_bytes;
    };

    [[nodiscard]] std::vector<uint16_t> drawing_order() const;
    Node number_tilesets();
    uint8_t write_layer(const MapLayer &layer, PackWriter &writer) const;
    // Returns its id and flags, and adds the pictures that it needs.
    ows_tile resolve(const TileRef &ref, std::set<const std::string *> &pictures) const;
    [[nodiscard]] std::vector<std::string> asset_names(const std::set<const std::string *> &pictures) const;
    void write_tiles(const ows_key &cell, std::string_view bytes, PackWriter &writer) const;
    void write_entities(const ows_key &cell, std::string_view bytes, PackWriter &writer) const;

    Feedback &feedback_;
    MapFiles files_;
    ChunkSpool spool_;
    std::array<int32_t, 2> chunk_tiles_{32, 32};
    std::vector<Tileset> tilesets_;
    std::map<std::string, uint16_t> spaces_{{"main", 0}};
    std::vector<MapLayer> layers_;
    std::map<std::pair<std::string, std::string>, uint16_t> layer_numbers_;
    std::set<std::pair<uint16_t, uint16_t>> drawn_before_;
    std::optional<uint16_t> last_layer_;
    std::set<uint64_t> map_numbers_;
    std::map<uint64_t, uint64_t> last_tried_; // By first choice, so that many maps of one name take linear time.
    std::vector<std::string> maps_;
    size_t description_bytes_ = 0;
    uint64_t added_ = 0;
};

} // namespace ows::tools::maps
