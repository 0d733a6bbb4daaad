#include "cli/shared_options.hpp"
#include "common/file.hpp"
#include "common/text.hpp"
#include "common/units.hpp"
#include "import/importer.hpp"

namespace ows::tools {
namespace {

// For --strict.
class StrictFeedback final : public Feedback {
public:
    explicit StrictFeedback(Feedback &inner) : inner_(inner) {}

    void warn(const std::string &message) override { refuse("{} With --strict, that is an error.", message); }
    void progress(std::string_view stage, uint64_t done, uint64_t total) override {
        inner_.progress(stage, done, total);
    }

private:
    Feedback &inner_;
};

// Those that only some formats take.
Parameters format_parameters() {
    Parameters parameters{
        {"--metres-per-sample,--meters-per-sample", "X[,Y]", "The distance between samples. Default: 1"},
        {"--void", "VALUE", "The value that means no data. Default: -32768 in .hgt, otherwise none"},
        {"--lods", "N", "The levels of detail. Default: until one cell covers the map"},
        {"--raw-size", "WxH", "Read the input as raw samples, in this many columns and rows"},
        {"--raw-type", "TYPE", "u8, i8, u16, i16, u32, i32 or f32. Default: u8 or u16 by size; f32 for .r32"},
        {"--byte-order", "little|big", "Of raw samples. Default: little"},
    };
    for (Parameter &parameter : parameters) parameter.group = "Heightmaps";
    parameters.push_back({"--manifest", "FILE",
                          "Assets, spaces and portals, as JSON; or \"none\"\n"
                          "Default: FOLDER.manifest.json or FOLDER/manifest.json",
                          Parameter::optional, "Folders"});
    parameters.push_back(
        {"--as-is", "", "Pack OWMAN's XML files as bytes, not as entities", Parameter::flag, "Folders"});
    return parameters;
}

ImportRequest import_request(const Arguments &arguments) {
    ImportRequest request;
    request.input = arguments.text("INPUT");
    request.output = arguments.text("--output");
    request.manifest = arguments.text("--manifest");
    request.as_is = arguments.has("--as-is");
    request.lod_count = lods_option(arguments);
    request.layer = arguments.text("--layer");
    request.cell_size = cell_size_option(arguments);
    if (arguments.has("--metres-per-sample"))
        request.metres_per_sample = parse_numbers("--metres-per-sample", arguments.text("--metres-per-sample"), 1, 2);
    if (arguments.has("--void")) request.void_value = parse_number("--void", arguments.text("--void"));
    if (arguments.has("--raw-size"))
        request.raw_size = parse_integers("--raw-size", arguments.text("--raw-size"), 1, 2, 1);
    request.raw_type = lower(arguments.text("--raw-type"));
    request.byte_order = lower(arguments.text("--byte-order"));
    return request;
}

// "maps/N43E007.hgt.zip" gives "N43E007", and "." the current folder's name.
std::string input_stem(const std::string &input) {
    std::filesystem::path path = std::filesystem::absolute(to_path(input)).lexically_normal();
    if (!path.has_filename()) path = path.parent_path();
    if (std::filesystem::is_directory(path)) return to_name(path.filename());
    if (is_one_of(lower(to_name(path.extension())), {".zip", ".gz"})) path = path.stem();
    return to_name(path.stem());
}

int run_pack(const Arguments &arguments, Console &console) {
    const ImportRequest request = import_request(arguments);
    const Importer &importer = find_importer(request);
    for (const Parameter &parameter : format_parameters()) {
        const std::string option = parameter.key();
        if (arguments.has(option) && std::count(importer.options.begin(), importer.options.end(), option) == 0)
            refuse("{} is {}, so {} does not apply.", request.input, importer.description, option);
    }
    protect_input(request.input, arguments.text("--output"));
    StrictFeedback strict(console);
    Feedback &feedback = arguments.has("--strict") ? static_cast<Feedback &>(strict) : console;
    write_output(arguments, input_stem(request.input), console,
                 [&](PackWriter &writer) { importer.run(request, writer, feedback); });
    return 0;
}

} // namespace

Command pack_command() {
    const Parameters own{
        {"INPUT", "",
         "A folder of files named [prefix_]X_Y[_Z].ext, with subfolders as layers;\n"
         "a Tiled map or .world, or an LDtk project;\n"
         "an OWMAN world's folder, or one of its cells;\n"
         "or a heightmap: grey PNG, SRTM .hgt (also zipped), or raw samples",
         Parameter::required},
        {"--cell-size", "X,Y[,Z]",
         "In world units, or in samples for a heightmap. Default: 64\n"
         "For a map, in tiles. Default: 32\n"
         "0 leaves an axis unsliced: 64,0,64 is a Y-up world"},
        {"--layer", "NAME",
         "The layer's name. Default: heights, or chunks for a folder's own files\n"
         "For Tiled, stacks all tile layers in this one"},
        {"--strict", "", "Make each warning, such as of a missing picture, an error", Parameter::flag},
    };
    return {"pack", "Pack a map, a heightmap or a folder of chunk files",
            own + output_parameters() + format_parameters(),
            "  owstream pack chunks/ -o world.ows --cell-size 250,250\n"
            "  owstream pack overworld.tmx -o overworld.ows\n"
            "  owstream pack alps.png -o alps.ows --cell-size 16,16 --metres-per-sample 90\n"
            "  owstream pack island.r16 -o island.ows --raw-size 1025x1025",
            run_pack};
}

} // namespace ows::tools
