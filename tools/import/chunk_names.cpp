// Tells the chunk files of a folder from its other files, and reads their numbers from their names.

#include "common/failure.hpp"
#include "common/file.hpp"
#include "common/text.hpp"
#include "import/chunk_folder.hpp"

#include <limits>

namespace ows::tools {
namespace {

constexpr size_t max_folder_depth = 16;

bool is_litter(const std::string &file_name) {
    const std::string name = lower(file_name);
    const size_t dot = name.rfind('.');
    return name.starts_with('.') || name.starts_with('#') || name.starts_with("~$") || name.ends_with('~') ||
           name.ends_with(":zone.identifier") || is_one_of(name, {"thumbs.db", "desktop.ini", "__macosx"}) ||
           (dot != std::string::npos &&
            is_one_of(std::string_view(name).substr(dot), {".bak", ".swp", ".tmp", ".orig", ".meta", ".import"}));
}

// The last two or three numbers of a stem.
std::optional<ChunkFile> parse_stem(std::string_view stem, const std::filesystem::path &folder,
                                    const std::string &name) {
    const auto parts = split(stem, '_');
    const auto is_whole = [](std::string_view part) {
        if (part.starts_with('-')) part.remove_prefix(1);
        return !part.empty() && std::all_of(part.begin(), part.end(), is_digit);
    };
    ChunkFile file;
    while (file.count < std::min<size_t>(parts.size(), 3) && is_whole(parts[parts.size() - 1 - file.count]))
        ++file.count;
    if (file.count < 2) return std::nullopt;
    file.has_prefix = parts.size() > file.count;
    for (size_t i = 0; i < file.count; ++i) {
        const std::string_view part = parts[parts.size() - file.count + i];
        const auto value = to_integer(part);
        if (!value || *value < std::numeric_limits<int32_t>::min() || *value > std::numeric_limits<int32_t>::max())
            refuse("{}: {} is beyond the range of a cell's coordinate, which has 32 bits.",
                   to_name(folder / to_path(name)), part);
        file.numbers[i] = static_cast<int32_t>(*value);
    }
    return file;
}

// Both the prefix and the extension may hold dots.
std::optional<ChunkFile> parse_chunk_name(const std::filesystem::path &folder, const std::string &name) {
    for (size_t dot = name.find('.');; dot = name.find('.', dot + 1)) {
        auto file = parse_stem(std::string_view(name).substr(0, dot), folder, name);
        if (file) file->name = name;
        if (file || dot == std::string::npos) return file;
    }
}

void scan_folder(const std::filesystem::path &folder, const std::string &within, size_t depth,
                 std::span<const FolderEntry> entries, ChunkFolder &found, Feedback &feedback) {
    if (depth > max_folder_depth)
        refuse("{} lies more than {} folders deep. Is there a loop of links?", to_name(folder), max_folder_depth);
    const std::string prefix = within.empty() ? "" : within + "/";
    for (const auto &[name, is_folder] : entries) {
        const std::string relative = prefix + name;
        if (found.claimed.contains(relative)) continue;
        if (is_litter(name)) {
            found.litter.push_back(relative);
        } else if (is_folder) {
            const std::filesystem::path inner = folder / to_path(name);
            scan_folder(inner, relative, depth + 1, list_entries(inner, feedback), found, feedback);
        } else if (auto file = parse_chunk_name(folder, name)) {
            found.folders[within].push_back(std::move(*file));
            ++found.chunks;
        } else {
            found.others.push_back(relative);
        }
    }
}

std::set<std::string> claimed_files(const FolderManifest &manifest, const std::filesystem::path &root) {
    if (manifest.file.empty()) return {};
    const auto base = std::filesystem::canonical(root);
    const auto within = [&](const std::filesystem::path &file) {
        const auto folder = std::filesystem::weakly_canonical(std::filesystem::absolute(file).parent_path());
        return to_name((folder / file.filename()).lexically_relative(base));
    };
    std::set<std::string> files{within(to_path(manifest.file))};
    for (const auto &[name, asset] : manifest.assets) files.insert(within(asset.file));
    return files;
}

} // namespace

ChunkFolder find_chunk_files(const ImportRequest &request, std::span<const FolderEntry> entries, Feedback &feedback) {
    ChunkFolder found;
    found.manifest = read_manifest(request);
    found.claimed = claimed_files(found.manifest, to_path(request.input));
    for (const std::string &file : found.claimed) protect_input(request.input + "/" + file, request.output);
    scan_folder(to_path(request.input), "", 0, entries, found, feedback);
    return found;
}

} // namespace ows::tools
