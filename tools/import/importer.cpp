#include "import/importer.hpp"

#include "common/failure.hpp"
#include "common/file.hpp"
#include "common/text.hpp"

#include <system_error>

namespace ows::tools {
namespace {

bool is_any_folder(const InputGlance &glance, const ImportRequest &) { return glance.is_folder; }

bool is_png(const InputGlance &glance, const ImportRequest &) { return glance.start.starts_with("\x89PNG"); }

bool is_raw(const InputGlance &glance, const ImportRequest &request) {
    return !request.raw_size.empty() ||
           is_one_of(to_name(to_path(glance.name).extension()), {".raw", ".r8", ".r16", ".r32", ".f32"});
}

bool is_hgt(const InputGlance &glance, const ImportRequest &) {
    return glance.name.ends_with(".hgt") || glance.name.ends_with(".hgt.gz") || glance.start.starts_with("PK\3\4");
}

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

const std::vector<Importer> &importers() {
    static const std::vector<Importer> table{
        {"an OWMAN world", owman::recognises, owman::import_world, {}},
        {"a folder of chunk files", is_any_folder, import_chunk_folder, {"--manifest", "--as-is"}},
        {"a PNG heightmap", is_png, import_png, {"--metres-per-sample", "--void", "--lods"}},
        {"a raw heightmap",
         is_raw,
         import_raw,
         {"--metres-per-sample", "--void", "--lods", "--raw-size", "--raw-type", "--byte-order"}},
        {"an SRTM .hgt heightmap", is_hgt, import_hgt, {"--metres-per-sample", "--void", "--lods"}},
        {"an LDtk project", is_ldtk, import_ldtk, {}},
        {"a Tiled map or world", is_tiled, import_tiled, {}},
    };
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

const Importer &find_importer(const ImportRequest &request) {
    const InputGlance glance = glance_at(request.input);
    std::vector<std::string> known;
    for (const Importer &importer : importers()) {
        if (importer.recognises(glance, request)) return importer;
        known.emplace_back(importer.description);
    }
    refuse("{} is none of the formats that pack reads: {}. For raw samples, give --raw-size WxH.", request.input,
           listed(known, known.size()));
}

} // namespace ows::tools
