#pragma once

#include "import/pack_writer.hpp"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ows::tools {

// The input of `pack`, and what its user has said about it. Empty means not given.
struct ImportRequest {
    std::string input;
    std::string output;
    std::string layer;
    std::string manifest;
    bool as_is = false; // A folder's files are chunks, whatever they hold.
    uint32_t lod_count = 0;
    std::vector<double> cell_size; // Up to three.
    std::vector<double> metres_per_sample;
    std::optional<double> void_value;
    std::vector<int32_t> raw_size;
    std::string raw_type;
    std::string byte_order;
};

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
    // The options of `pack` that only some formats take.
    std::vector<std::string_view> options;
};

// The first importer that recognises the input.
const Importer &find_importer(const ImportRequest &request);

void import_chunk_folder(const ImportRequest &request, PackWriter &writer, Feedback &feedback);
void import_png(const ImportRequest &request, PackWriter &writer, Feedback &feedback);
void import_hgt(const ImportRequest &request, PackWriter &writer, Feedback &feedback);
void import_raw(const ImportRequest &request, PackWriter &writer, Feedback &feedback);
void import_ldtk(const ImportRequest &request, PackWriter &writer, Feedback &feedback);
void import_tiled(const ImportRequest &request, PackWriter &writer, Feedback &feedback);

namespace owman {
bool recognises(const InputGlance &glance, const ImportRequest &request);
void import_world(const ImportRequest &request, PackWriter &writer, Feedback &feedback);
} // namespace owman

} // namespace ows::tools
