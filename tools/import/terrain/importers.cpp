#include "common/text.hpp"
#include "import/terrain/tile_folder.hpp"

namespace ows::tools {
namespace {

bool is_png(const InputGlance &glance, const ImportRequest &) { return glance.start.starts_with("\x89PNG"); }

bool is_raw(const InputGlance &glance, const ImportRequest &request) {
    return !glance.is_folder && (request.options.has("--raw-size") || is_raw_extension(extension_of(glance.name)));
}

bool is_hgt(const InputGlance &glance, const ImportRequest &) {
    if (glance.is_folder) return false;
    return glance.name.ends_with(".hgt") || glance.name.ends_with(".hgt.gz") || glance.start.starts_with("PK\3\4");
}

// In either byte order, and BigTIFF too.
bool is_tiff(const InputGlance &glance, const ImportRequest &) {
    using namespace std::string_view_literals;
    return is_one_of(glance.start.substr(0, 4), {"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv});
}

// This is the family's last importer, so it also refuses the files of heights that none of them reads.
bool is_ascii_grid(const InputGlance &glance, const ImportRequest &request) {
    if (glance.is_folder) return false;
    if (glance.name.ends_with(".asc") || starts_ascii_grid(glance.start)) return true;
    if (unread_format(glance.name) != nullptr) refuse_unread(request.input);
    return false;
}

template <OpenHeights Open>
void import_heightmap(const ImportRequest &request, PackWriter &writer, Feedback &feedback) {
    write_heights(Open(request.input, request.options, feedback), request, writer, feedback);
}

// The samples of an .hgt file by itself are one unit apart, wherever its name says that it lies.
void import_hgt(const ImportRequest &request, PackWriter &writer, Feedback &feedback) {
    HeightSource source = open_hgt(request.input, request.options, feedback);
    source.georeference.reset();
    write_heights(source, request, writer, feedback);
}

std::vector<std::string_view> height_options_and(std::vector<std::string_view> own) {
    for (const char *option : {"--metres-per-sample", "--void", "--lods", "--offset", "--height-scale",
                               "--height-offset", "--height-range", "--flip-rows"})
        own.emplace_back(option);
    return own;
}

} // namespace

Parameters terrain_parameters() {
    Parameters heightmaps{
        {"--metres-per-sample,--meters-per-sample", "X[,Y]",
         "The distance between samples. Default: 1, or the true distance\n"
         "in a GeoTIFF, an ASCII grid or a folder of SRTM tiles"},
        {"--height-scale", "METRES", "The height of one unit of a sample. Default: 1, or as a GeoTIFF says"},
        {"--height-offset", "METRES", "The height of a sample of 0. Default: 0, or as a GeoTIFF says"},
        {"--height-range", "LOW,HIGH", "Set both from the heights of black and of white"},
        {"--flip-rows", "", "Put the last row first, so that north is +y in a Z-up world", Parameter::flag},
        {"--void", "VALUE", "The value that means no data. Default: -32768 in .hgt, or as the file says"},
        {"--lods", "N", "The levels of detail. Default: until a cell is as large as the map"},
        {"--terrain-rgb", "", "Colours are heights, in Mapbox's Terrain-RGB encoding", Parameter::flag},
        {"--terrarium", "", "Colours are heights, in the Terrarium encoding", Parameter::flag},
        {"--raw-size", "WxH", "Read the input as raw samples, in this many columns and rows"},
        {"--raw-type", "TYPE", "u8, i8, u16, i16, u32, i32 or f32. Default: u8 or u16 by size; f32 for .r32"},
        {"--byte-order", "little|big", "Of raw samples. Default: little"},
    };
    Parameters tiles{
        {"--join", "", "Join a folder's heightmaps into one map, even if they are named as chunks", Parameter::flag},
        {"--tile-overlap", "N", "The samples that neighbours share: 1 for an edge, or 0. Default: by their edges"},
        {"--tile-rows", "down|up", "Where tile y1 lies from y0, as a picture is seen. Default: by their edges"},
        {"--tile-numbers", "xy|yx", "Their order in a name such as a_0_1. Default: by their edges, or xy"},
    };
    for (Parameter &parameter : heightmaps) parameter.group = "Heightmaps";
    for (Parameter &parameter : tiles) parameter.group = "Terrain tiles";
    return heightmaps + tiles;
}

std::vector<Importer> terrain_importers() {
    const auto picture_options = height_options_and({"--terrain-rgb", "--terrarium"});
    return {
        {"a PNG heightmap", is_png, import_heightmap<open_png>, picture_options},
        {"a raw heightmap", is_raw, import_heightmap<open_raw>,
         height_options_and({"--raw-size", "--raw-type", "--byte-order"})},
        {"an SRTM .hgt heightmap", is_hgt, import_hgt, height_options_and({})},
        {"a TIFF heightmap", is_tiff, import_heightmap<open_tiff>, picture_options},
        {"an ESRI ASCII grid", is_ascii_grid, import_heightmap<open_ascii_grid>, height_options_and({})},
    };
}

std::vector<std::string_view> tile_folder_options() {
    return height_options_and({"--terrain-rgb", "--terrarium", "--raw-size", "--raw-type", "--byte-order", "--join",
                               "--tile-overlap", "--tile-rows", "--tile-numbers"});
}

} // namespace ows::tools
