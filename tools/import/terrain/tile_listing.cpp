// Tells the tiles of a folder from its other files.

#include "common/file.hpp"
#include "common/text.hpp"
#include "import/names/file_names.hpp"
#include "import/terrain/tile_folder.hpp"

namespace ows::tools {
namespace {

bool is_companion_file(const std::string &name) {
    return name.starts_with('.') || name.ends_with(".aux.xml") || is_one_of(name, {"thumbs.db", "desktop.ini"}) ||
           is_one_of(extension_of(name), {".prj", ".hdr", ".ovr", ".meta", ".import"});
}

void check_tile_pattern(const NamePattern &pattern) {
    if (!pattern.has(NamePattern::x) || pattern.has(NamePattern::y) == pattern.has(NamePattern::z) ||
        pattern.has(NamePattern::layer))
        refuse("--pattern {}: terrain tiles make one layer, and have {{x}} and either {{y}} or {{z}}. Write {{zoom}} "
               "for a web map's zoom.",
               excerpt(pattern.text()));
}

// Walks a folder as deep as the patterns reach, and puts each entry in one of the lists of a TileListing.
class TileScan {
public:
    TileScan(const ImportRequest &request, TileListing &listing, Feedback &feedback)
        : request_(request), names_(request), listing_(listing), feedback_(feedback) {
        for (const NamePattern &pattern : names_.patterns()) {
            check_tile_pattern(pattern);
            depth_ = std::max(depth_, pattern.depth());
        }
    }

    // `prefix` is the folder's path within the input, with a slash at its end unless it is empty.
    void add_folder(const std::string &prefix, std::span<const FolderEntry> entries) {
        for (const auto &[name, is_folder] : entries) {
            if (is_companion_file(lower(name))) continue;
            const std::string path = prefix + name;
            if (!is_folder)
                add_file(path);
            else if (static_cast<size_t>(std::ranges::count(prefix, '/')) < depth_)
                add_folder(path + "/", list_entries(to_path(whole_name(path)), feedback_));
            else
                listing_.others.push_back(path + "/");
        }
    }

    // Makes tiles of the numbered files of the finest level.
    void finish() {
        std::vector<NamedFile> &files = listing_.numbered;
        if (files.empty()) return;
        std::ranges::sort(files, {}, &NamedFile::path);
        const auto coarseness = [](const NamedFile &file) { return file.cell.level * (file.cell.is_zoom ? -1 : 1); };
        const NamedFile finest = *std::ranges::min_element(files, {}, coarseness);
        const size_t coarser =
            std::erase_if(files, [&](const NamedFile &file) { return coarseness(file) != coarseness(finest); });
        if (coarser > 0)
            feedback_.warn(fmt::format("{}: left out {} of coarser levels than {}. The map's own are made from that.",
                                       request_.input, counted(coarser, "tile"), finest.cell.level));
        listing_.tiles.reserve(listing_.tiles.size() + files.size());
        for (const auto &[path, cell] : files)
            listing_.tiles.push_back({whole_name(path), tile_reader(path, request_.options),
                                      std::array<int64_t, 2>{cell.numbers[0], cell.numbers[1]}, cell.says_its_axes()});
    }

private:
    [[nodiscard]] std::string whole_name(const std::string &path) const {
        return to_name(to_path(request_.input) / to_path(path));
    }

    void add_file(const std::string &path) {
        const OpenHeights open = tile_reader(path, request_.options);
        if (open == nullptr && unread_format(path) == nullptr) return listing_.others.push_back(path);
        const auto match = names_.of_terrain_tile(path);
        const bool is_numbered = match && match->layer.empty();
        const bool may_be_mapped =
            names_.patterns().empty() && (srtm_corner(path) || open == open_tiff || open == open_ascii_grid);
        if (open != nullptr && is_numbered) return listing_.numbered.push_back({path, match->cell});
        if (open != nullptr && may_be_mapped) return listing_.tiles.push_back({whole_name(path), open, std::nullopt});
        if (is_numbered || may_be_mapped) listing_.unread.push_back(whole_name(path));
        listing_.others.push_back(path);
    }

    const ImportRequest &request_;
    FileNames names_;
    TileListing &listing_;
    Feedback &feedback_;
    size_t depth_ = 0;
};

} // namespace

OpenHeights tile_reader(const std::string &path, const Arguments &options) {
    const std::string name = lower(path);
    const std::string extension = extension_of(name);
    if (extension == ".png") return open_png;
    if (is_one_of(extension, {".tif", ".tiff"})) return open_tiff;
    if (extension == ".asc") return open_ascii_grid;
    if (is_raw_extension(extension)) return open_raw;
    const bool is_hgt_file = name.ends_with(".hgt") || name.ends_with(".hgt.gz") || name.ends_with(".hgt.zip");
    if (is_hgt_file || (extension == ".zip" && srtm_corner(name))) return open_hgt;
    const bool may_be_raw = is_one_of(extension, {".bin", ".dat", ".bil", ".flt"}) || options.has("--pattern");
    return may_be_raw && options.has("--raw-size") ? open_raw : nullptr;
}

TileListing list_terrain_tiles(const ImportRequest &request, std::span<const FolderEntry> entries, Feedback &feedback) {
    TileListing listing;
    TileScan scan(request, listing, feedback);
    scan.add_folder("", entries);
    scan.finish();
    std::ranges::sort(listing.tiles, {}, &TerrainTile::name);
    std::ranges::sort(listing.unread);
    std::ranges::sort(listing.others);
    return listing;
}

} // namespace ows::tools
