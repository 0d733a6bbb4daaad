#include "import/importer.hpp"

#include "common/failure.hpp"
#include "common/file.hpp"
#include "common/text.hpp"
#include "common/units.hpp"

#include <system_error>

namespace ows::tools {
namespace {

bool is_ldtk(const InputGlance &glance, const ImportRequest &) {
    const std::string text = without_utf16(glance.start);
    const auto has = [&](const char *key) { return text.find(key) != std::string::npos; };
    return glance.name.ends_with(".ldtk") || glance.name.ends_with(".ldtkl") || has(R"("jsonVersion":)") ||
           has(R"("__header__":)");
}

// Any JSON object may be one, as its keys can come in any order.
bool is_tiled(const InputGlance &glance, const ImportRequest &) {
    const std::string text = without_utf16(glance.start);
    const size_t first = text.find_first_not_of("\xEF\xBB\xBF \t\r\n");
    const char opening = first == std::string::npos ? ' ' : text[first];
    return opening == '{' || (opening == '<' && text.find("<map") != std::string::npos) ||
           is_one_of(to_name(to_path(glance.name).extension()), {".tmx", ".tmj", ".world", ".json", ".tsx", ".tx"});
}

std::vector<Importer> list_importers() {
    std::vector<Importer> table = project_importers();
    table.push_back({"an OWMAN world", owman::recognises, owman::import_world, {}});
    for (const auto &family : {terrain_importers(), scene_importers()})
        table.insert(table.end(), family.begin(), family.end());
    table.push_back(folder_importer());
    table.push_back({"an LDtk project", is_ldtk, import_ldtk, {}});
    table.push_back({"a Tiled map or world", is_tiled, import_tiled, {}});
    return table;
}

InputGlance glance_at(const std::string &input) {
    InputGlance glance;
    std::error_code ignored;
    glance.is_folder = std::filesystem::is_directory(to_path(input), ignored);
    glance.name = lower(to_name(to_path(input).filename()));
    if (glance.is_folder) return glance;
    InputFile file(input);
    if (file.size() == 0) refuse("{} is empty.", input);
    glance.start = file.read(0, static_cast<size_t>(std::min<uint64_t>(file.size(), 4096)));
    return glance;
}

} // namespace

Parameters format_parameters() {
    const Parameters folders{
        {"--pattern", "PATTERN",
         "How the files are named, such as 'r.{x}.{y}.mca' or '{zoom}/{x}/{y}.png'\n"
         "It may have {x}, {y}, {z}, {lod}, {zoom}, {layer} and *, and may be repeated",
         Parameter::repeated, "Folders"},
        {"--manifest", "FILE",
         "Assets, spaces and portals, as JSON; or \"none\"\n"
         "Default: FOLDER.manifest.json or FOLDER/manifest.json",
         Parameter::optional, "Folders"},
        {"--as-is", "", "Pack the files as bytes, whatever they hold", Parameter::flag, "Folders"},
    };
    const Parameter offset{"--offset", "X,Y[,Z]", "Where a heightmap, a scene or a table lies in the world"};
    return Parameters{offset} + terrain_parameters() + scene_parameters() + folders;
}

Arguments no_format_options() {
    Arguments options;
    for (const Parameter &parameter : format_parameters()) options.set(parameter.key(), {});
    return options;
}

std::array<double, 3> offset_option(const Arguments &options) {
    std::array<double, 3> offset{};
    if (options.has("--offset"))
        std::ranges::copy(parse_numbers("--offset", options.text("--offset"), 2, 3), offset.begin());
    return offset;
}

uint32_t lods_option(const Arguments &options) {
    if (!options.has("--lods")) return 0;
    return static_cast<uint32_t>(parse_integer("--lods", options.text("--lods"), 1, OWS_MAX_LODS));
}

void refuse_other_options(const ImportRequest &request, std::string_view description,
                          std::span<const std::string_view> taken) {
    for (const Parameter &parameter : format_parameters()) {
        const std::string option = parameter.key();
        if (request.options.has(option) && std::ranges::count(taken, option) == 0)
            refuse("{} is {}, so {} does not apply.", request.input, description, option);
    }
}

const Importer &find_importer(const ImportRequest &request) {
    static const std::vector<Importer> importers = list_importers();
    const InputGlance glance = glance_at(request.input);
    std::vector<std::string> known;
    for (const Importer &importer : importers) {
        if (importer.recognises(glance, request)) {
            refuse_other_options(request, importer.description, importer.options);
            return importer;
        }
        known.emplace_back(importer.description);
    }
    refuse("{} is none of the formats that pack reads: {}. For raw samples, give --raw-size WxH.", request.input,
           listed(known, known.size()));
}

} // namespace ows::tools
