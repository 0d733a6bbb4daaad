#include "cli/shared_options.hpp"
#include "common/file.hpp"
#include "common/text.hpp"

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

ImportRequest import_request(const Arguments &arguments) {
    ImportRequest request;
    request.input = arguments.text("INPUT");
    request.output = arguments.text("--output");

    request.layer = arguments.text("--layer");
    request.cell_size = cell_size_option(arguments);
    for (const Parameter &parameter : format_parameters())
        request.options.set(parameter.key(), arguments.all(parameter.key()));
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

// What the command line says wins over what the input says.
Arguments with_output_defaults(Arguments arguments, const Importer &importer, const ImportRequest &request) {
    if (importer.output_defaults == nullptr) return arguments;
    for (const auto &[option, value] : importer.output_defaults(request))
        if (!arguments.has(option)) arguments.set(option, {value});
    return arguments;
}

int run_pack(const Arguments &arguments, Console &console) {
    const ImportRequest request = import_request(arguments);
    const Importer &importer = find_importer(request);

    protect_input(request.input, arguments.text("--output"));
    StrictFeedback strict(console);
    Feedback &feedback = arguments.has("--strict") ? static_cast<Feedback &>(strict) : console;
    write_output(with_output_defaults(arguments, importer, request), input_stem(request.input), console,
                 [&](PackWriter &writer) { importer.run(request, writer, feedback); });
    return 0;
}

} // namespace

Command pack_command() {
    const Parameters own{
        {"INPUT", "",
         "A project: a JSON file whose \"inputs\" lists any of the following;\n"
         "a folder of files named [prefix_]X_Y[_Z].ext or by --pattern, with subfolders as layers;\n"
         "a Tiled map or .world, or an LDtk project;\n"
         "an OWMAN world's folder, or one of its cells;\n"
         "a heightmap: PNG, SRTM .hgt (also zipped), GeoTIFF, ESRI ASCII or raw samples;\n"
         "a folder of terrain tiles;\n"
         "a scene, as glTF or GLB;\n"
         "or a table of objects, as CSV or JSON",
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
    return {"pack", "Pack a project, terrain, a scene, a table, a map or a folder of chunks",
            own + output_parameters() + format_parameters(),
            "  owstream pack chunks/ -o world.ows --cell-size 250,250\n"
            "  owstream pack chunks/ -o world.ows --cell-size 250 --pattern '{layer}/{x}_{z}.bin'\n"
            "  owstream pack overworld.tmx -o overworld.ows\n"
            "  owstream pack alps.png -o alps.ows --cell-size 16,16 --metres-per-sample 90\n"
            "  owstream pack island.r16 -o island.ows --raw-size 1025x1025",
            run_pack};
}

} // namespace ows::tools
