// Reads the samples of a path in JSON.

#include "common/table/json_table.hpp"
#include "replay/paths/path_table.hpp"

namespace ows::tools {

PathTable read_json(const std::string &file, std::string text, const PathOptions &options, Feedback &feedback) {
    if (auto lines = read_geojson_lines(file, text, options, feedback)) return std::move(*lines);
    const JsonTable json(file, std::move(text), options.array, path_kind(options), feedback);
    PathTable table(file, json.is_lines() ? "JSON Lines" : "JSON",
                    choose_columns(file, json.heading(), options, feedback));
    table.place_noun = json.place_noun();
    json.for_each_row([&](const JsonRow &row) { table.add(row.place, table.columns.chosen(row.fields)); });
    return table;
}

} // namespace ows::tools
