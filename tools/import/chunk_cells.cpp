// Gives the numbers in the names of a layer's chunk files to the layer's axes.

#include "common/text.hpp"
#include "common/world.hpp"
#include "import/chunk_folder.hpp"
#include "import/names/doubts.hpp"

#include <tuple>

namespace ows::tools {
namespace {

Vec3 folder_cell_size(const std::vector<double> &given, const NamedCell &cell) {
    Vec3 size{};
    if (given.size() > 1) {
        std::ranges::copy(given, size.begin());
        return size;
    }
    for (size_t axis = 0; axis < 3; ++axis)
        if ((cell.axes >> axis & 1U) != 0) size[axis] = given.empty() ? default_folder_cell_size : given[0];
    return size;
}

[[noreturn]] void refuse_count_of_axes(const NamedFile &file, size_t sliced, const std::string &folder) {
    std::string advice;
    if (file.cell.count == 3)
        advice = file.cell.naming == Naming::pattern ? " If one is a level, write {lod} or {zoom} for it in --pattern."
                                                     : pattern_advice(file.path.substr(file_name_at(file.path)));
    refuse("{}: names such as {} hold {}, but --cell-size slices {}. Give it {} above 0.{}", folder, file.path,
           counted(file.cell.count, "coordinate"), sliced == 1 ? "1 axis" : fmt::format("{} axes", sliced),
           counted(file.cell.count, "size"), advice);
}

void place_files(std::vector<NamedFile> &files, const Vec3 &cell_size, const std::string &folder) {
    const auto axes = sliced_axes_first({cell_size[0] > 0, cell_size[1] > 0, cell_size[2] > 0});
    const auto sliced = static_cast<size_t>(std::ranges::count_if(cell_size, [](double size) { return size > 0; }));
    const NamedCell first = files[0].cell;
    const auto lies_flat = [&](const NamedFile &file) { return file.cell.numbers[axes[2]] == 0; };
    if (first.count == 3 && (sliced == 3 || (sliced == 2 && std::ranges::all_of(files, lies_flat)))) return;
    // In "level_1_X_Y", the first number is part of the prefix.
    const auto has_numbered_prefix = [&](const NamedFile &file) {
        return file.cell.naming == Naming::plain && file.cell.begin > file_name_at(file.path) &&
               file.cell.numbers[0] == first.numbers[0];
    };
    const size_t skipped = first.count == 3 && std::ranges::all_of(files, has_numbered_prefix) ? 1 : 0;
    if (skipped + sliced != first.count) refuse_count_of_axes(files[0], sliced, folder);
    for (NamedFile &file : files) {
        const auto written = std::exchange(file.cell.numbers, {});
        for (size_t i = 0; i < sliced; ++i) file.cell.numbers[axes[i]] = written[skipped + i];
    }
}

} // namespace

Vec3 arrange_chunk_files(std::vector<NamedFile> &files, const ImportRequest &request, Feedback &feedback) {
    std::sort(files.begin(), files.end(), [](const NamedFile &a, const NamedFile &b) {
        return std::tie(a.cell.level, a.cell.numbers, a.path) < std::tie(b.cell.level, b.cell.numbers, b.path);
    });
    for (const NamedFile &file : files)
        if (file.cell.count != files[0].cell.count)
            refuse("{}: {} has {} and {} has {}. The files of a layer must agree; give each kind a subfolder, or "
                   "say what the numbers mean with --pattern.",
                   request.input, files[0].path, counted(files[0].cell.count, "coordinate"), file.path,
                   file.cell.count);
    doubt_numbers(files, request.cell_size.size() > 1, request.input, feedback);
    const Vec3 cell_size = folder_cell_size(request.cell_size, files[0].cell);
    place_files(files, cell_size, request.input);
    for (size_t i = 1; i < files.size(); ++i)
        if (files[i].cell.level == files[i - 1].cell.level && files[i].cell.numbers == files[i - 1].cell.numbers)
            refuse("{}: {} and {} are the same cell. Remove one, give each kind of file a subfolder, which becomes a "
                   "layer, or tell them apart with a --pattern that has {{layer}}, {{lod}} or {{z}}.",
                   request.input, files[i - 1].path, files[i].path);
    return cell_size;
}

} // namespace ows::tools
