#pragma once

#include "import/folder_listing.hpp"
#include "import/manifest.hpp"
#include "import/names/named_cell.hpp"

#include <set>

namespace ows::tools {

constexpr double default_folder_cell_size = 64;

// What a folder holds, at any depth, when it is taken for one of chunk files. Paths are within the folder.
struct ChunkFolder {
    FolderManifest manifest;
    // By NameMatch::layer, which may start with a space's folder. A zoom has been turned into a level of detail.
    std::map<std::string, std::vector<NamedFile>> layers;
    std::vector<std::string> others;
    std::vector<std::string> litter;
    std::vector<std::string> too_coarse; // Their zoom is beyond the last level of detail.
    std::set<std::string> claimed;       // The manifest and its assets.
    uint64_t chunks = 0;
    // The chunks are named as terrain tools name tiles. Such names count only where no file has another usual one.
    bool is_labelled = false;
};

// Reads the manifest, and sorts the files by their names. `entries` are the input's own.
ChunkFolder find_chunk_files(const ImportRequest &request, std::span<const FolderEntry> entries, Feedback &feedback);

// Rewrites the numbers of a layer's files as their cells, and sorts them by level and cell. Returns the cell's size.
std::array<double, 3> arrange_chunk_files(std::vector<NamedFile> &files, const ImportRequest &request,
                                          Feedback &feedback);

// Packs the files as they are.
void import_chunk_folder(const ImportRequest &request, ChunkFolder folder, PackWriter &writer, Feedback &feedback);

} // namespace ows::tools
