#include "import/terrain/tile_folder.hpp"

#include "common/failure.hpp"
#include "common/file.hpp"
#include "common/text.hpp"
#include "import/names/doubts.hpp"

#include <bit>
#include <cmath>
#include <set>

namespace ows::tools {
namespace {

constexpr size_t max_terrain_tiles = 65536;

// A tile is opened several times, and what is odd in one tile is usually odd in all. This passes on the first few
// different warnings.
class TileFeedback final : public Feedback {
public:
    explicit TileFeedback(Feedback &inner) : inner_(inner) {}

    void warn(const std::string &message) override {
        if (given_.insert(message).second && given_.size() <= most_shown) inner_.warn(message);
    }
    void progress(std::string_view stage, uint64_t done, uint64_t total) override {
        inner_.progress(stage, done, total);
    }

    void count_the_rest(const std::string &folder) {
        if (given_.size() > most_shown)
            inner_.warn(
                fmt::format("{}: its tiles gave {}.", folder, counted(given_.size() - most_shown, "more warning")));
    }

private:
    static constexpr size_t most_shown = 3;

    Feedback &inner_;
    std::set<std::string> given_;
};

// Chunk files may well be pictures or raw bytes, so this asks for more than a heightmap's extension.
bool is_likely_terrain(const std::string &name, const Arguments &options) {
    InputFile file(name);
    if (extension_of(name) == ".png") {
        constexpr size_t colour_type_at = 25;
        const std::string start = file.read(0, std::min<size_t>(colour_type_at + 1, static_cast<size_t>(file.size())));
        return start.size() > colour_type_at && start.starts_with("\x89PNG") && start[colour_type_at] == '\0';
    }
    if (extension_of(name) != ".raw")
        return !options.has("--pattern") || !is_raw_extension(extension_of(name)) ||
               square_raw_side(name, options) != 0;
    const auto side = static_cast<uint64_t>(std::sqrt(static_cast<double>(file.size()) / 2));
    return side > 32 && 2 * side * side == file.size() && std::has_single_bit(side - 1);
}

// The first option of heightmaps that was given, or nothing.
std::string given_terrain_option(const Arguments &options) {
    for (const Parameter &parameter : terrain_parameters())
        if (options.has(parameter.key())) return parameter.key();
    return options.has("--offset") ? "--offset" : "";
}

void refuse_unused(const ImportRequest &request, std::initializer_list<const char *> options, const char *cause) {
    for (const char *option : options)
        if (request.options.has(option)) refuse("{} {}, so {} does not apply.", request.input, cause, option);
}

// The options with which tiles are opened. Raw tiles are taken to be square unless --raw-size is given.
Arguments tile_options(const std::vector<TerrainTile> &tiles, const ImportRequest &request, Feedback &feedback) {
    const auto first_of = [&](OpenHeights open) { return std::ranges::find(tiles, open, &TerrainTile::open); };
    if (first_of(open_png) == tiles.end() && first_of(open_tiff) == tiles.end())
        refuse_unused(request, {"--terrain-rgb", "--terrarium"}, "has no PNG or TIFF tiles");
    Arguments options = request.options;
    const auto raw = first_of(open_raw);
    if (raw == tiles.end()) {
        refuse_unused(request, {"--raw-size", "--raw-type", "--byte-order"}, "has no raw tiles");
    } else if (!options.has("--raw-size")) {
        const uint32_t side = square_raw_side(raw->name, options);
        if (side == 0) ask_for_raw_size(raw->name);
        options.set("--raw-size", {std::to_string(side)});
        feedback.warn(fmt::format("{0}: raw tiles do not say their size, so each is taken as {1} x {1} samples. Set it "
                                  "with --raw-size.",
                                  request.input, side));
    }
    return options;
}

// Reads each tile's header, and leaves out those that turn out to have no place.
void read_tile_headers(TileListing &listing, const ImportRequest &request, const Arguments &options,
                       Feedback &feedback) {
    std::vector<TerrainTile> placed;
    for (TerrainTile &tile : listing.tiles) {
        feedback.progress("Listing", placed.size(), listing.tiles.size());
        protect_input(tile.name, request.output);
        tile.header = tile.open(tile.name, options, feedback);
        tile.header.read_row = nullptr;
        if (tile.numbers || tile.header.georeference)
            placed.push_back(std::move(tile));
        else
            listing.others.push_back(to_name(to_path(tile.name).filename()));
    }
    listing.tiles = std::move(placed);
}

void place_tiles(TileListing &listing, const ImportRequest &request, const OpenTile &open, Feedback &feedback) {
    std::vector<TerrainTile> &tiles = listing.tiles;
    const auto is_mapped = [](const TerrainTile &tile) { return tile.header.georeference.has_value(); };
    const auto unmapped = std::ranges::find_if_not(tiles, is_mapped);
    const auto unnumbered = std::ranges::find_if(tiles, [](const TerrainTile &tile) { return !tile.numbers; });
    if (unmapped != tiles.end() && unnumbered != tiles.end())
        refuse("{} is placed by its name alone and {} by its coordinates alone, so they cannot be joined.",
               unmapped->name, unnumbered->name);
    // Terrain tools give every tile the same coordinates.
    const auto is_at_first = [&](const TerrainTile &tile) {
        return tile.header.georeference->first == tiles[0].header.georeference->first;
    };
    if (unmapped != tiles.end() || (unnumbered == tiles.end() && std::ranges::all_of(tiles, is_at_first))) {
        doubt_numbers(listing.numbered, true, request.input, feedback);
        return place_by_numbers(tiles, find_arrangement(tiles, request, open, feedback));
    }
    refuse_unused(request, {"--tile-overlap", "--tile-rows", "--tile-numbers"}, "has tiles that say where they lie");
    place_by_georeference(tiles);
}

} // namespace

bool has_only_shapeless_raw_tiles(const TileListing &listing, const Arguments &options) {
    const auto is_shapeless = [&](const TerrainTile &tile) {
        return tile.open == open_raw && bytes_on_disk(tile.name) > 0 && square_raw_side(tile.name, options) == 0;
    };
    return listing.unread.empty() && given_terrain_option(options).empty() &&
           std::ranges::all_of(listing.tiles, is_shapeless);
}

void doubt_chunk_folder(const ImportRequest &request, const std::string &path, bool is_labelled, Feedback &feedback) {
    if (const std::string option = given_terrain_option(request.options); !option.empty())
        refuse("{} is a folder of chunk files, so {} does not apply. Give --join to make one map of its heightmaps.",
               request.input, option);
    if (!is_labelled && !is_likely_terrain(to_name(to_path(request.input) / to_path(path)), request.options)) return;
    feedback.warn(fmt::format("{} is packed as chunk files, so heightmaps such as {} are not decoded. Give --join to "
                              "make one map of a folder of them, or --as-is to pack bytes without this warning.",
                              request.input, path));
}

void import_tile_folder(const ImportRequest &request, TileListing listing, PackWriter &writer, Feedback &feedback) {
    if (listing.tiles.empty() && !listing.unread.empty()) refuse_unread(listing.unread[0]);
    if (listing.tiles.size() > max_terrain_tiles)
        refuse("{} has {}, and the limit is {}.", request.input, counted(listing.tiles.size(), "tile"),
               grouped(max_terrain_tiles));

    TileFeedback of_tiles(feedback);
    const Arguments options = tile_options(listing.tiles, request, feedback);
    read_tile_headers(listing, request, options, of_tiles);
    const std::vector<std::string> &patterns = request.options.all("--pattern");
    const std::string advice = patterns.empty() ? pattern_advice(listing.others) : "";
    if (listing.tiles.empty())
        refuse("{} has no heightmaps that are named {}{}.{}", request.input,
               patterns.empty() ? "like a_x0_y0.png or N42E001.hgt, or that say where they lie" : listed(patterns),
               listing.others.empty() ? "" : ", only " + listed(listing.others), advice);
    if (!listing.others.empty())
        feedback.warn(fmt::format("{}: left out what is not a tile of terrain: {}.{}", request.input,
                                  listed(listing.others, 20), advice));

    const OpenTile open = [&](const TerrainTile &tile) {
        HeightSource source = tile.open(tile.name, options, of_tiles);
        const HeightSource &header = tile.header;
        if (source.width != header.width || source.height != header.height || source.type.name != header.type.name)
            refuse("{} changed while it was being read.", tile.name);
        return source;
    };
    place_tiles(listing, request, open, feedback);
    write_heights(join_tiles(std::move(listing.tiles), request, open, feedback), request, writer, feedback);
    of_tiles.count_the_rest(request.input);
}

} // namespace ows::tools
