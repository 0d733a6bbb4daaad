#pragma once

#include "common/arguments.hpp"
#include "import/pack_writer.hpp"

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ows::tools {

// The options of `pack` that only some formats take.
Parameters format_parameters();
// Each of those, not given.
Arguments no_format_options();

// The input of `pack`, and what its user has said about it. Empty means not given.
struct ImportRequest {
    std::string input;
    std::string output;
    std::string layer;
    std::vector<double> cell_size; // Up to three.
    Arguments options = no_format_options();
};

// --offset: where the input's origin lies in the world.
std::array<double, 3> offset_option(const Arguments &options);
// 0 if --lods was not given.
uint32_t lods_option(const Arguments &options);

// What can be told of an input at a glance.
struct InputGlance {
    bool is_folder = false;
    std::string name;  // Without its folder, in lower case.
    std::string start; // A file's first bytes.
};

struct Importer {
    const char *description;
    bool (*recognises)(const InputGlance &glance, const ImportRequest &request);
    void (*run)(const ImportRequest &request, PackWriter &writer, Feedback &feedback);
    // Those of `format_parameters` that it takes.
    std::vector<std::string_view> options;
    // For an input that says how its pack is written: options of `pack`, such as --name, with their values.
    std::map<std::string, std::string> (*output_defaults)(const ImportRequest &request) = nullptr;
    // For an importer that takes --offset for only some inputs: whether this is one.
    bool (*takes_offset)(const ImportRequest &request) = nullptr;
};

// The first importer that recognises the input. It refuses an option that this importer does not take.
const Importer &find_importer(const ImportRequest &request);

// Refuses any of `format_parameters` that was given and is not in `taken`. `description` says what the input is.
void refuse_other_options(const ImportRequest &request, std::string_view description,
                          std::span<const std::string_view> taken);

// It takes any folder.
Importer folder_importer();
void import_ldtk(const ImportRequest &request, PackWriter &writer, Feedback &feedback);
void import_tiled(const ImportRequest &request, PackWriter &writer, Feedback &feedback);

// The families of formats that have a folder of their own.
std::vector<Importer> project_importers();
std::vector<Importer> scene_importers();
Parameters scene_parameters();
std::vector<Importer> terrain_importers();
Parameters terrain_parameters();

namespace owman {
bool recognises(const InputGlance &glance, const ImportRequest &request);
void import_world(const ImportRequest &request, PackWriter &writer, Feedback &feedback);
} // namespace owman

} // namespace ows::tools
