#pragma once

#include "import/maps/map_world.hpp"
#include "import/tiled/document.hpp"

namespace ows::tools::tiled {

using maps::MapWorld;
using maps::TileRef;

// The gids of one map or template: the number in the world's table of the tileset that starts at each.
using GidTable = std::map<uint32_t, uint32_t>;

constexpr uint32_t without_flips(uint32_t gid) { return gid & 0x0FFFFFFFU; }
uint32_t flips_of(uint32_t gid);

// If `owner` has an "image", makes that an asset, and names the asset there.
void adopt_picture(Node &owner, const std::string &holder, MapFiles &files);

// Fills the world's table of tilesets, reading each once.
class Tilesets {
public:
    explicit Tilesets(MapWorld &world) : world_(world) {}

    // Adds the tileset that `holder` lists as `entry`. With `keep_gids`, its tiles' ids in the pack are their gids.
    void add(const Node &entry, const std::string &holder, bool keep_gids, GidTable &table);
    // `gid` has no flips. One that no tileset holds is kept, with a warning at `source`.
    TileRef find(GidTable &table, uint32_t gid, bool keep_gids, const Node &source);

    [[nodiscard]] const Node &description(const TileRef &ref) const;
    // What its tileset says of one tile, or null.
    [[nodiscard]] const Node &tile(const TileRef &ref) const;

private:
    struct Details {
        std::map<uint32_t, Node> tiles;
        int64_t tile_count = INT64_MAX; // Of a sheet whose picture was measured.
    };

    uint32_t append(Node description, const std::string &holder, std::optional<int64_t> first_id);
    void measure_sheet(Node &description, Details &details) const;

    MapWorld &world_;
    std::vector<Details> details_;
    std::map<std::string, uint32_t> numbers_; // By file, or by content for an embedded one.
};

} // namespace ows::tools::tiled
