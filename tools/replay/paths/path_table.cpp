#include "replay/paths/path_table.hpp"

#include "common/text.hpp"

namespace ows::tools {

void PathTable::tell_left_out(const std::vector<size_t> &rows, const char *reason, Feedback &feedback) const {
    if (rows.empty()) return;
    std::vector<std::string> places;
    places.reserve(rows.size());
    for (const size_t row : rows) places.push_back(std::to_string(places_[row]));
    feedback.warn(fmt::format("{}: left out {} {}: {} {}.", file, counted(rows.size(), place_noun), reason, place_noun,
                              listed(places)));
}

PathTable track_table(const std::string &file, const char *format, const PathOptions &options, Feedback &feedback) {
    if (!options.columns.empty())
        feedback.warn(fmt::format("{} is {}, so --columns does not apply to it.", file, format));
    PathOptions own;
    own.degrees = options.degrees;
    PathTable table(file, format, choose_columns(file, {{"time", "lon", "lat", "ele"}, {}, {}}, own, feedback));
    table.is_track = true;
    return table;
}

} // namespace ows::tools
