#include "import/names/file_names.hpp"

#include "common/file.hpp"
#include "common/text.hpp"
#include "import/names/usual.hpp"

namespace ows::tools {
namespace {

std::optional<NamedCell> usual_chunk_name(std::string_view name) {
    if (auto cell = read_engine_name(name)) return cell;
    if (auto cell = read_plain_name(name)) return cell;
    const auto cell = read_labelled_name(name, 3);
    return cell && !cell->overflows ? cell : std::nullopt;
}

// A number that is too long is a date or a serial number.
std::optional<NamedCell> usual_tile_name(std::string_view name) {
    auto cell = read_labelled_name(name, 2);
    if (!cell) cell = read_loose_name(name);
    return cell && !cell->overflows ? cell : std::nullopt;
}

} // namespace

FileNames::FileNames(const ImportRequest &request) : folder_(request.input) {
    const std::vector<std::string> &texts = request.options.all("--pattern");
    patterns_.reserve(texts.size());
    for (const std::string &text : texts) patterns_.emplace_back(text);
}

std::optional<NameMatch> FileNames::of_chunk(std::string_view path) const { return read(path, usual_chunk_name); }

std::optional<NameMatch> FileNames::of_terrain_tile(std::string_view path) const { return read(path, usual_tile_name); }

std::optional<NameMatch> FileNames::read(std::string_view path, ReadName read_usual) const {
    std::optional<NameMatch> found;
    for (size_t i = 0; i < patterns_.size() && !found; ++i) found = patterns_[i].match(path);
    const size_t name_at = file_name_at(path);
    if (auto cell = patterns_.empty() ? read_usual(lower(path.substr(name_at))) : std::nullopt) {
        cell->begin = static_cast<uint16_t>(cell->begin + name_at);
        cell->end = static_cast<uint16_t>(cell->end + name_at);
        found = NameMatch{*cell, std::string(path.substr(0, name_at == 0 ? 0 : name_at - 1))};
    }
    if (found && found->cell.overflows)
        refuse("{}: a number in its name is beyond the range of a cell's coordinate, which has 32 bits.",
               to_name(to_path(folder_) / to_path(path)));
    return found;
}

} // namespace ows::tools
