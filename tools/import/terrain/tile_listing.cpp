// Tells the tiles of a folder from its other files, and reads their numbers from their names.

#include "common/file.hpp"
#include "common/text.hpp"
#include "import/terrain/tile_folder.hpp"

#include <regex>

namespace ows::tools {
namespace {

// Null for a file that is not a heightmap.
OpenHeights tile_reader(const std::string &name, const Arguments &options) {
    const std::string extension = extension_of(name);
    if (extension == ".png") return open_png;
    if (is_one_of(extension, {".tif", ".tiff"})) return open_tiff;
    if (extension == ".asc") return open_ascii_grid;
    if (is_raw_extension(extension)) return open_raw;
    if (options.has("--raw-size") && is_one_of(extension, {".bin", ".dat", ".bil", ".flt"})) return open_raw;
    const bool is_hgt_file = name.ends_with(".hgt") || name.ends_with(".hgt.gz") || name.ends_with(".hgt.zip");
    return is_hgt_file || (extension == ".zip" && srtm_corner(name)) ? open_hgt : nullptr;
}

bool is_companion_file(const std::string &name) {
    return name.starts_with('.') || name.ends_with(".aux.xml") || is_one_of(name, {"thumbs.db", "desktop.ini"}) ||
           is_one_of(extension_of(name), {".prj", ".hdr", ".ovr", ".meta", ".import"});
}

// The last pair of numbers in a name, in the first of these forms that it has.
void read_tile_numbers(const std::string &name, TerrainTile &tile) {
    static const std::string column = R"((?:x|\b(?:col|c)|_(?:col|c))_?(-?\d{1,9}))";
    static const std::string row = R"((?:[yz]|\b(?:row|r)|_(?:row|r))_?(-?\d{1,9}))";
    static const std::array forms{
        std::regex(".*" + column + "[-_., ]*" + row + R"(\D.*)"),
        std::regex(".*" + row + "[-_., ]*" + column + R"(\D.*)"),
        std::regex(R"((?:.*_)?(-?\d{1,9})_(-?\d{1,9})\D.*)"),
        std::regex(R"((?:.*\D)?(\d{1,9})[-_](\d{1,9})\.\D.*)"),
    };
    std::smatch match;
    for (size_t form = 0; form < forms.size(); ++form) {
        if (!std::regex_match(name, match, forms[form])) continue;
        tile.numbers = {std::stoll(match[form == 1 ? 2 : 1]), std::stoll(match[form == 1 ? 1 : 2])};
        tile.is_labelled = form < 2;
        return;
    }
}

void list_tile_file(const FolderEntry &entry, const ImportRequest &request, TileListing &listing) {
    const std::string name = lower(entry.name);
    if (is_companion_file(name)) return;
    if (entry.is_folder) return listing.others.push_back(entry.name + "/");
    TerrainTile tile{to_name(to_path(request.input) / to_path(entry.name)), tile_reader(name, request.options),
                     std::nullopt};
    const bool is_unread = tile.open == nullptr && unread_format(name) != nullptr;
    if (tile.open != nullptr || is_unread) read_tile_numbers(name, tile);
    const bool has_place = tile.numbers || srtm_corner(name) || tile.open == open_tiff || tile.open == open_ascii_grid;
    if (has_place && tile.open != nullptr) return listing.tiles.push_back(std::move(tile));
    if (has_place && is_unread) listing.unread.push_back(tile.name);
    listing.others.push_back(entry.name);
}

} // namespace

std::optional<TerrainTile> first_terrain_tile(const ImportRequest &request, std::span<const FolderEntry> entries) {
    std::optional<TerrainTile> first;
    std::string_view first_name;
    for (const FolderEntry &entry : entries) {
        if ((first && entry.name > first_name) || tile_reader(lower(entry.name), request.options) == nullptr) continue;
        TileListing listing;
        list_tile_file(entry, request, listing);
        if (listing.tiles.empty() || !listing.tiles[0].numbers) continue;
        first = listing.tiles[0];
        first_name = entry.name;
    }
    return first;
}

TileListing list_terrain_tiles(const ImportRequest &request, std::span<const FolderEntry> entries) {
    TileListing listing;
    for (const FolderEntry &entry : entries) list_tile_file(entry, request, listing);
    std::ranges::sort(listing.tiles, {}, &TerrainTile::name);
    std::ranges::sort(listing.unread);
    std::ranges::sort(listing.others);
    return listing;
}

} // namespace ows::tools
