#pragma once

#include "import/folder_listing.hpp"
#include "import/names/named_cell.hpp"
#include "import/terrain/formats.hpp"

namespace ows::tools {

// One file of a folder of terrain tiles.
struct TerrainTile {
    std::string name; // With its folder.
    OpenHeights open = nullptr;
    std::optional<std::array<int64_t, 2>> numbers; // From its name: x and y, or as they are written.
    bool is_labelled = false;                      // The name says which number is which.
    HeightSource header{};                         // It has no `read_row`, so the file is closed.
    std::array<int64_t, 2> start{};                // Its first column and row in the map.

    [[nodiscard]] int64_t size(size_t axis) const { return axis == 0 ? header.width : header.height; }
};

// Opens a tile whose header has been read, to read its rows.
using OpenTile = std::function<HeightSource(const TerrainTile &tile)>;

struct TileListing {
    std::vector<TerrainTile> tiles;  // In the order of their names.
    std::vector<std::string> unread; // Files that are named as tiles, in a format that is not read.
    std::vector<std::string> others; // But for hidden files, and those that programs keep beside a heightmap.
    std::vector<NamedFile> numbered; // The tiles that have numbers in their names.
};

// Null for a file that is not a heightmap.
OpenHeights tile_reader(const std::string &path, const Arguments &options);

// Sorts the input's own entries, and the subfolders that a pattern names, by their names alone. Of several levels, the
// tiles are the finest.
TileListing list_terrain_tiles(const ImportRequest &request, std::span<const FolderEntry> entries, Feedback &feedback);

// Whether all tiles are raw and have bytes, but neither an option nor a square length says that those are heights.
bool has_only_shapeless_raw_tiles(const TileListing &listing, const Arguments &options);

// Joins the tiles into one layer of heights.
void import_tile_folder(const ImportRequest &request, TileListing listing, PackWriter &writer, Feedback &feedback);
// Those of `format_parameters` that it takes.
std::vector<std::string_view> tile_folder_options();

// For a folder that will be packed as chunk files, though `path` within it has a heightmap's extension. This points to
// --join: with a refusal if an option of heightmaps was given, and otherwise with a warning if heights are likely.
void doubt_chunk_folder(const ImportRequest &request, const std::string &path, bool is_labelled, Feedback &feedback);

// How tiles that are numbered by their names fit together.
struct TileArrangement {
    bool is_transposed = false; // The first number is the row.
    bool rows_go_up = false;    // The next row of tiles lies before a tile's first row of samples.
    int64_t overlap = 0;        // The rows or columns that neighbours share.
};

// From the options, or else from the tiles' edges. It warns of what neither settles.
TileArrangement find_arrangement(const std::vector<TerrainTile> &tiles, const ImportRequest &request,
                                 const OpenTile &open, Feedback &feedback);

// These two set each tile's `start`, so that the least column and row are 0.
void place_by_numbers(std::vector<TerrainTile> &tiles, const TileArrangement &arrangement);
void place_by_georeference(std::vector<TerrainTile> &tiles);

// The one map of tiles that have been placed. It reads only the tiles that its current row crosses.
HeightSource join_tiles(std::vector<TerrainTile> tiles, const ImportRequest &request, const OpenTile &open,
                        Feedback &feedback);

} // namespace ows::tools
