#pragma once

#include "import/folder_listing.hpp"
#include "import/manifest.hpp"

#include <set>

namespace ows::tools {

// A file that is named [prefix_]X_Y[_Z].ext.
struct ChunkFile {
    std::string name;
    std::array<int32_t, 3> numbers{};
    uint8_t count = 0;
    bool has_prefix = false;
};

// What a folder holds, at any depth, when it is taken for one of chunk files. Paths are within the folder.
struct ChunkFolder {
    FolderManifest manifest;
    std::map<std::string, std::vector<ChunkFile>> folders; // "" is the folder itself.
    std::vector<std::string> others;
    std::vector<std::string> litter;
    std::set<std::string> claimed; // The manifest and its assets.
    uint64_t chunks = 0;

    [[nodiscard]] bool has_chunks_or_manifest() const { return chunks > 0 || !manifest.file.empty(); }
};

// Reads the manifest, and sorts the files by their names. `entries` are the input's own.
ChunkFolder find_chunk_files(const ImportRequest &request, std::span<const FolderEntry> entries, Feedback &feedback);

// Packs the files as they are. Each subfolder is a layer.
void import_chunk_folder(const ImportRequest &request, ChunkFolder folder, PackWriter &writer, Feedback &feedback);

} // namespace ows::tools
