#include "import/chunk_folder.hpp"

#include "common/file.hpp"
#include "common/text.hpp"
#include "common/world.hpp"
#include "import/names/doubts.hpp"

namespace ows::tools {
namespace {

void report_left_out(ChunkFolder &scan, const ImportRequest &request, Feedback &feedback) {
    for (auto *paths : {&scan.others, &scan.litter, &scan.too_coarse}) std::ranges::sort(*paths);
    const std::string &input = request.input;
    const std::vector<std::string> &patterns = request.options.all("--pattern");
    const std::string usual = scan.is_labelled ? "like a_x3_y-4.ext" : "[prefix_]X_Y[_Z].ext";
    const std::string advice = patterns.empty() ? pattern_advice(scan.others) : "";
    const bool has_assets = scan.claimed.size() > 1;
    if (scan.chunks == 0 && (!has_assets || !patterns.empty()))
        refuse("{} has no files named {}{}.{}", input,
               patterns.empty() ? "like 3_-4.bin, chunk_3_-4_0.bin or a_x3_y-4.bin" : listed(patterns),
               scan.others.empty() ? "" : ", only " + listed(scan.others), advice);
    if (!scan.others.empty())
        feedback.warn(fmt::format("{}: left out {} not named {}: {}.{}", input, counted(scan.others.size(), "file"),
                                  patterns.empty() ? usual : listed(patterns), listed(scan.others, 20), advice));
    if (!scan.too_coarse.empty())
        feedback.warn(fmt::format("{}: a layer has at most {} levels, so coarser zooms are left out: {}.", input,
                                  int{OWS_MAX_LODS}, listed(scan.too_coarse)));
    if (!scan.litter.empty())
        feedback.warn(fmt::format("{}: left out hidden, backup and editor files: {}.", input, listed(scan.litter, 3)));
}

// Packs each folder of chunks as a layer in a space.
class FolderPacker {
public:
    FolderPacker(const ImportRequest &request, const FolderManifest &manifest, PackWriter &writer)
        : request_(request), manifest_(manifest), writer_(writer) {}

    void add(const std::string &within, std::vector<NamedFile> &files, uint64_t total, Feedback &feedback) {
        const auto [space, layer] = place_of(within, arrange_chunk_files(files, request_, feedback));
        const std::string output_name = to_name(to_path(request_.output).filename());
        const std::string prefix = to_name(to_path(request_.input) / "");
        for (const NamedFile &file : files) {
            feedback.progress("Reading", writer_.totals().chunks + writer_.totals().coarse_chunks, total);
            InputFile input(prefix + file.path);
            if (file.path.ends_with(output_name)) protect_input(input.name(), request_.output);
            if (input.size() > OWS_MAX_CHUNK_BYTES)
                refuse("{} is larger than a chunk may be, which is {}.", input.name(), bytes_text(OWS_MAX_CHUNK_BYTES));
            const std::string bytes = input.read(0, static_cast<size_t>(input.size()));
            const auto [x, y, z] = file.cell.numbers;
            writer_.add_chunk({x, y, z, space, layer, static_cast<uint8_t>(file.cell.level)}, bytes.data(),
                              bytes.size(), needs_of(within, file.path));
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
                refuse(
                    "{} has chunks in too many folders. Each is a layer, and a world has at most {}. If the folders' "
                    "names are numbers of cells, say so with --pattern.",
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

    std::vector<std::string> needs_of(const std::string &within, const std::string &path) {
        std::set<std::string> needs;
        const std::string folder = within.empty() ? "." : within;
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
    report_left_out(folder, request, feedback);
    pack_manifest(folder.manifest, writer, feedback);
    FolderPacker packer(request, folder.manifest, writer);
    for (auto &[within, files] : folder.layers) packer.add(within, files, folder.chunks, feedback);
    packer.check_needs_were_used();
    if (request.cell_size.empty() && folder.chunks > 0)
        feedback.warn(fmt::format("{}: file names do not say how large a cell is, so it is {} units. Set it with "
                                  "--cell-size.",
                                  request.input, default_folder_cell_size));
}

} // namespace ows::tools
