#include "import/chunk_folder.hpp"

#include "common/file.hpp"
#include "common/text.hpp"
#include "common/world.hpp"

#include <tuple>

namespace ows::tools {
namespace {

constexpr double default_folder_cell_size = 64;

Vec3 folder_cell_size(const std::vector<double> &given, size_t numbers) {
    Vec3 size{};
    if (given.size() > 1)
        std::copy(given.begin(), given.end(), size.begin());
    else
        std::fill_n(size.begin(), numbers, given.empty() ? default_folder_cell_size : given[0]);
    return size;
}

// Rewrites each file's numbers as its cell.
void place_files(std::vector<ChunkFile> &files, const Vec3 &cell_size, const std::string &folder) {
    const auto axes = sliced_axes_first({cell_size[0] > 0, cell_size[1] > 0, cell_size[2] > 0});
    const auto sliced =
        static_cast<size_t>(std::count_if(cell_size.begin(), cell_size.end(), [](double s) { return s > 0; }));
    const auto all = [&](auto holds) { return std::all_of(files.begin(), files.end(), holds); };
    const ChunkFile first = files[0];
    const bool as_written = first.count == 3 && sliced >= 2 &&
                            (sliced == 3 || all([&](const ChunkFile &file) { return file.numbers[axes[2]] == 0; }));
    if (as_written) return;
    // In "level_1_X_Y", the first number is part of the prefix.
    const bool numbered_prefix = first.count == 3 && all([&](const ChunkFile &file) {
                                     return file.has_prefix && file.numbers[0] == first.numbers[0];
                                 });
    if (sliced != 2 || (first.count == 3 && !numbered_prefix))
        refuse("{}: names such as {} hold {} coordinates, but --cell-size slices {}. Give it {} sizes above 0.", folder,
               first.name, first.count, sliced == 1 ? "1 axis" : fmt::format("{} axes", sliced), first.count);
    for (ChunkFile &file : files) {
        const auto written = std::exchange(file.numbers, {});
        file.numbers[axes[0]] = written[file.count - 2U];
        file.numbers[axes[1]] = written[file.count - 1U];
    }
}

// Returns the layer's cell size, and leaves the files in the order of their cells.
Vec3 arrange_layer(std::vector<ChunkFile> &files, const std::vector<double> &given, const std::string &folder) {
    std::sort(files.begin(), files.end(), [](const ChunkFile &a, const ChunkFile &b) {
        return std::tie(a.numbers, a.name) < std::tie(b.numbers, b.name);
    });
    for (const ChunkFile &file : files)
        if (file.count != files[0].count)
            refuse("{}: {} has {} coordinates and {} has {}. The files of a layer must agree; give each kind a "
                   "subfolder.",
                   folder, files[0].name, files[0].count, file.name, file.count);
    const Vec3 cell_size = folder_cell_size(given, files[0].count);
    place_files(files, cell_size, folder);
    for (size_t i = 1; i < files.size(); ++i)
        if (files[i].numbers == files[i - 1].numbers)
            refuse("{}: {} and {} are the same cell. Remove one, or give each kind of file a subfolder, which becomes "
                   "a layer.",
                   folder, files[i - 1].name, files[i].name);
    return cell_size;
}

void report_left_out(ChunkFolder &scan, const std::string &input, Feedback &feedback) {
    std::sort(scan.others.begin(), scan.others.end());
    std::sort(scan.litter.begin(), scan.litter.end());
    const bool has_assets = scan.claimed.size() > 1;
    if (scan.chunks == 0 && !has_assets)
        refuse("{} has no files named like 3_-4.bin or chunk_3_-4_0.bin{}.", input,
               scan.others.empty() ? "" : ", only " + listed(scan.others));
    if (!scan.others.empty())
        feedback.warn(fmt::format("{}: left out {} not named [prefix_]X_Y[_Z].ext: {}.", input,
                                  counted(scan.others.size(), "file"), listed(scan.others, 20)));
    if (!scan.litter.empty())
        feedback.warn(fmt::format("{}: left out hidden, backup and editor files: {}.", input, listed(scan.litter, 3)));
}

// Packs each folder of chunks as a layer in a space.
class FolderPacker {
public:
    FolderPacker(const ImportRequest &request, const FolderManifest &manifest, PackWriter &writer)
        : request_(request), manifest_(manifest), writer_(writer) {}

    void add(const std::string &within, std::vector<ChunkFile> &files, uint64_t total, Feedback &feedback) {
        const std::filesystem::path root = to_path(request_.input);
        const std::filesystem::path folder = within.empty() ? root : root / to_path(within);
        const auto [space, layer] = place_of(within, arrange_layer(files, request_.cell_size, to_name(folder)));
        const std::string output_name = to_name(to_path(request_.output).filename());
        const std::string prefix = to_name(folder / "");
        for (const ChunkFile &file : files) {
            feedback.progress("Reading", writer_.totals().chunks, total);
            InputFile input(prefix + file.name);
            if (file.name == output_name) protect_input(input.name(), request_.output);
            if (input.size() > OWS_MAX_CHUNK_BYTES)
                refuse("{} is larger than a chunk may be, which is {}.", input.name(), bytes_text(OWS_MAX_CHUNK_BYTES));
            const std::string bytes = input.read(0, static_cast<size_t>(input.size()));
            const auto [x, y, z] = file.numbers;
            writer_.add_chunk({x, y, z, space, layer, 0}, bytes.data(), bytes.size(), needs_of(within, file.name));
        }
    }

    void check_needs_were_used() const {
        for (const auto &[name, needs] : manifest_.chunk_needs)
            if (!used_.contains(name))
                refuse(R"({}, "chunks": {} is neither a chunk's file nor a folder of them, within {}.)", manifest_.file,
                       excerpt(name), request_.input);
    }

private:
    std::pair<uint16_t, uint8_t> place_of(const std::string &within, const Vec3 &cell_size) {
        const std::string first = within.substr(0, within.find('/'));
        const uint16_t space = manifest_.space_number(first);
        std::string name = space == 0 ? within : within.substr(std::min(first.size() + 1, within.size()));
        if (name.empty()) name = request_.layer.empty() ? "chunks" : request_.layer;
        if (!places_.emplace(space, name).second)
            refuse("{}: its own files and its subfolder would both be the layer {}. Name the former with --layer.",
                   request_.input, excerpt(name));
        if (!layers_.contains(name)) {
            if (layers_.size() == OWS_MAX_LAYERS)
                refuse("{} has chunks in too many folders. Each is a layer, and a world has at most {}.",
                       request_.input, int{OWS_MAX_LAYERS});
            auto desc = sized<ows_pack_layer_desc>();
            desc.name = name.c_str();
            std::copy(cell_size.begin(), cell_size.end(), desc.cell_size);
            layers_[name] = {writer_.add_layer(desc), cell_size};
        }
        if (layers_[name].second != cell_size)
            refuse("{}: the files in {} have another number of coordinates than the layer {} has in other spaces.",
                   request_.input, excerpt(within), excerpt(name));
        return {space, layers_[name].first};
    }

    std::vector<std::string> needs_of(const std::string &within, const std::string &file) {
        std::set<std::string> needs;
        const std::string folder = within.empty() ? "." : within, path = within.empty() ? file : within + "/" + file;
        for (const std::string &name : {folder, path})
            if (const auto found = manifest_.chunk_needs.find(name); found != manifest_.chunk_needs.end()) {
                needs.insert(found->second.begin(), found->second.end());
                used_.insert(name);
            }
        return {needs.begin(), needs.end()};
    }

    const ImportRequest &request_;
    const FolderManifest &manifest_;
    PackWriter &writer_;
    std::map<std::string, std::pair<uint8_t, Vec3>> layers_;
    std::set<std::pair<uint16_t, std::string>> places_;
    std::set<std::string> used_;
};

} // namespace

void import_chunk_folder(const ImportRequest &request, ChunkFolder folder, PackWriter &writer, Feedback &feedback) {
    report_left_out(folder, request.input, feedback);
    pack_manifest(folder.manifest, writer, feedback);
    FolderPacker packer(request, folder.manifest, writer);
    for (auto &[within, files] : folder.folders) packer.add(within, files, folder.chunks, feedback);
    packer.check_needs_were_used();
    if (request.cell_size.empty() && folder.chunks > 0)
        feedback.warn(fmt::format("{}: file names do not say how large a cell is, so it is {} units. Set it with "
                                  "--cell-size.",
                                  request.input, default_folder_cell_size));
}

} // namespace ows::tools
