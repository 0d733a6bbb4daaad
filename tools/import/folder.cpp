// Decides whether a folder holds terrain tiles or chunk files, from one listing of it.

#include "common/file.hpp"
#include "import/chunk_folder.hpp"
#include "import/terrain/tile_folder.hpp"

#include <variant>

namespace ows::tools {
namespace {

std::vector<std::string_view> chunk_folder_options() { return {"--manifest", "--as-is"}; }

bool may_be_terrain(const ImportRequest &request) {
    return !request.options.has("--as-is") && !request.options.has("--manifest");
}

std::variant<TileListing, ChunkFolder> sort_entries(const ImportRequest &request, std::span<const FolderEntry> entries,
                                                    Feedback &feedback) {
    if (may_be_terrain(request) && request.options.has("--join")) return list_terrain_tiles(request, entries);
    ChunkFolder chunks = find_chunk_files(request, entries, feedback);
    if (!may_be_terrain(request) || chunks.has_chunks_or_manifest()) return chunks;
    TileListing listing = list_terrain_tiles(request, entries);
    if (listing.tiles.empty() && listing.unread.empty()) return chunks;
    return listing;
}

void import_folder(const ImportRequest &request, PackWriter &writer, Feedback &feedback) {
    std::vector<FolderEntry> entries = list_entries(to_path(request.input), feedback);
    auto content = sort_entries(request, entries, feedback);
    if (auto *tiles = std::get_if<TileListing>(&content))
        return import_tile_folder(request, std::move(*tiles), writer, feedback);
    if (may_be_terrain(request)) doubt_chunk_folder(request, entries, feedback);
    refuse_other_options(request, "a folder of chunk files", chunk_folder_options());
    entries = std::vector<FolderEntry>(); // There may be millions, so they go before the packing starts.
    import_chunk_folder(request, std::get<ChunkFolder>(std::move(content)), writer, feedback);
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
