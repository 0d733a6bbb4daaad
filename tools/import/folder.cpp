// Decides whether a folder holds terrain tiles or chunk files, from one listing of it.

#include "common/file.hpp"
#include "import/chunk_folder.hpp"
#include "import/names/file_names.hpp"
#include "import/terrain/tile_folder.hpp"

#include <variant>

namespace ows::tools {
namespace {

std::vector<std::string_view> chunk_folder_options() { return {"--manifest", "--as-is", "--pattern"}; }

bool may_be_terrain(const ImportRequest &request) {
    return !request.options.has("--as-is") && !request.options.has("--manifest");
}

std::variant<TileListing, ChunkFolder> sort_entries(const ImportRequest &request, std::span<const FolderEntry> entries,
                                                    Feedback &feedback) {
    if (may_be_terrain(request) && request.options.has("--join")) return list_terrain_tiles(request, entries, feedback);
    ChunkFolder chunks = find_chunk_files(request, entries, feedback);
    if (!may_be_terrain(request) || request.options.has("--pattern") || !chunks.manifest.file.empty()) return chunks;
    if (chunks.chunks > 0 && !chunks.is_labelled) return chunks;
    TileListing listing = list_terrain_tiles(request, entries, feedback);
    if (listing.tiles.empty() && listing.unread.empty()) return chunks;
    if (chunks.is_labelled && has_only_shapeless_raw_tiles(listing, request.options)) return chunks;
    return listing;
}

// The first by name of the files that would be terrain tiles with --join. Plain names in a subfolder are a layer of
// chunks beyond doubt.
std::optional<std::string> first_heightmap(const ImportRequest &request, const ChunkFolder &folder) {
    const FileNames names(request);
    std::optional<std::string> first;
    const auto consider = [&](const std::string &path) {
        if ((!first || path < *first) && tile_reader(path, request.options) != nullptr && names.of_terrain_tile(path))
            first = path;
    };
    for (const auto &[layer, files] : folder.layers)
        for (const NamedFile &file : files)
            if (layer.empty() || file.cell.naming != Naming::plain) consider(file.path);
    for (const std::string &path : folder.others)
        if (file_name_at(path) == 0) consider(path);
    return first;
}

void import_folder(const ImportRequest &request, PackWriter &writer, Feedback &feedback) {
    std::vector<FolderEntry> entries = list_entries(to_path(request.input), feedback);
    auto content = sort_entries(request, entries, feedback);
    if (auto *tiles = std::get_if<TileListing>(&content))
        return import_tile_folder(request, std::move(*tiles), writer, feedback);
    auto &chunks = std::get<ChunkFolder>(content);
    if (const auto path = may_be_terrain(request) ? first_heightmap(request, chunks) : std::nullopt)
        doubt_chunk_folder(request, *path, chunks.is_labelled, feedback);
    refuse_other_options(request, "a folder of chunk files", chunk_folder_options());
    entries = std::vector<FolderEntry>(); // There may be millions, so they go before the packing starts.
    import_chunk_folder(request, std::move(chunks), writer, feedback);
}

bool holds_terrain_tiles(const ImportRequest &request) {
    struct Silent final : Feedback {
        void warn(const std::string &) override {}
        void progress(std::string_view, uint64_t, uint64_t) override {}
    } silent;
    return std::holds_alternative<TileListing>(
        sort_entries(request, list_entries(to_path(request.input), silent), silent));
}

} // namespace

Importer folder_importer() {
    std::vector<std::string_view> options = tile_folder_options();
    std::ranges::copy(chunk_folder_options(), std::back_inserter(options));
    return {"a folder of terrain tiles or chunk files",
            [](const InputGlance &glance, const ImportRequest &) { return glance.is_folder; },
            import_folder,
            options,
            nullptr,
            holds_terrain_tiles};
}

} // namespace ows::tools
