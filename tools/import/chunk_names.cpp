// Tells the chunk files of a folder from its other files.

#include "common/failure.hpp"
#include "common/file.hpp"
#include "common/text.hpp"
#include "import/chunk_folder.hpp"
#include "import/names/file_names.hpp"

namespace ows::tools {
namespace {

constexpr size_t max_folder_depth = 16;

bool is_litter(std::string_view file_name) {
    const std::string name = lower(file_name);
    const size_t dot = name.rfind('.');
    return name.starts_with('.') || name.starts_with('#') || name.starts_with("~$") || name.ends_with('~') ||
           name.ends_with(":zone.identifier") || is_one_of(name, {"thumbs.db", "desktop.ini", "__macosx"}) ||
           (dot != std::string::npos &&
            is_one_of(std::string_view(name).substr(dot), {".bak", ".swp", ".tmp", ".orig", ".meta", ".import"}));
}

// Walks a folder, and puts each file in one of the lists of a ChunkFolder.
class ChunkScan {
public:
    ChunkScan(const ImportRequest &request, ChunkFolder &found, Feedback &feedback)
        : names_(request), found_(found), feedback_(feedback) {}

    // `prefix` is the folder's path within the input, with a slash at its end unless it is empty.
    void add_folder(const std::filesystem::path &folder, const std::string &prefix,
                    std::span<const FolderEntry> entries) {
        if (static_cast<size_t>(std::ranges::count(prefix, '/')) > max_folder_depth)
            refuse("{} lies more than {} folders deep. Is there a loop of links?", to_name(folder), max_folder_depth);
        for (const auto &[name, is_folder] : entries) {
            std::string path = prefix + name;
            if (found_.claimed.contains(path)) continue;
            if (is_litter(name) && (is_folder || !is_asked_for(path))) {
                found_.litter.push_back(std::move(path));
            } else if (is_folder) {
                const std::filesystem::path inner = folder / to_path(name);
                add_folder(inner, path + "/", list_entries(inner, feedback_));
            } else if (const auto match = names_.of_chunk(path)) {
                found_.layers[match->layer].push_back({std::move(path), match->cell});
                ++found_.chunks;
            } else {
                found_.others.push_back(std::move(path));
            }
        }
    }

private:
    // "{x}_{y}.meta" asks for files that would be litter, and "{x}_{y}.*" does not.
    [[nodiscard]] bool is_asked_for(const std::string &path) const {
        return std::ranges::any_of(names_.patterns(), [&](const NamePattern &pattern) {
            return is_litter(pattern.text().substr(file_name_at(pattern.text()))) && pattern.match(path);
        });
    }

    FileNames names_;
    ChunkFolder &found_;
    Feedback &feedback_;
};

template <class Holds>
void leave_out_chunks(ChunkFolder &found, std::vector<std::string> &list, const Holds &holds) {
    for (auto &layer : found.layers) {
        for (const NamedFile &file : layer.second)
            if (holds(file)) list.push_back(file.path);
        found.chunks -= std::erase_if(layer.second, holds);
    }
    std::erase_if(found.layers, [](const auto &layer) { return layer.second.empty(); });
}

void settle_naming(ChunkFolder &found) {
    const auto is_labelled = [](const NamedFile &file) { return file.cell.naming == Naming::labelled; };
    found.is_labelled = found.chunks > 0 && std::ranges::all_of(found.layers, [&](const auto &layer) {
                            return std::ranges::all_of(layer.second, is_labelled);
                        });
    if (!found.is_labelled) leave_out_chunks(found, found.others, is_labelled);
}

// The deepest zoom of the whole folder is level 0, so that its layers lie on one grid.
void settle_levels(ChunkFolder &found, const std::string &input) {
    int32_t deepest = 0;
    for (const auto &layer : found.layers)
        for (const NamedFile &file : layer.second) {
            if (file.cell.is_zoom) deepest = std::max(deepest, file.cell.level);
            if (!file.cell.is_zoom && file.cell.level >= OWS_MAX_LODS)
                refuse("{}: {} has the level {}, and the last is {}. If greater numbers are finer, write {{zoom}} for "
                       "{{lod}} in --pattern.",
                       input, file.path, file.cell.level, OWS_MAX_LODS - 1);
        }
    for (auto &layer : found.layers)
        for (NamedFile &file : layer.second)
            if (file.cell.is_zoom) file.cell.level = deepest - file.cell.level;
    leave_out_chunks(found, found.too_coarse, [](const NamedFile &file) { return file.cell.level >= OWS_MAX_LODS; });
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
    ChunkScan(request, found, feedback).add_folder(to_path(request.input), "", entries);
    settle_naming(found);
    settle_levels(found, request.input);
    return found;
}

} // namespace ows::tools
