// Reads the samples of a path in JSON.

#include "common/table/json_table.hpp"
#include "common/text.hpp"
#include "replay/paths/path_table.hpp"

namespace ows::tools {

PathTable read_json(const std::string &file, std::string text, const PathOptions &options, Feedback &feedback) {
    const JsonTable json(file, std::move(text), options.array, path_kind(options), feedback);
    PathTable table;
    table.file = file;
    table.format = json.is_lines() ? "JSON Lines" : "JSON";
    table.place_noun = json.place_noun();
    table.columns = choose_columns(file, json.names(), options, feedback);

    const auto is_coordinate = [&](size_t index) {
        return std::any_of(&table.columns.of[role_x], &table.columns.of[role_z + 1],
                           [&](const auto &column) { return column && column->index == index; });
    };
    std::vector<std::string> skipped;
    json.for_each_row([&](const JsonRow &row) {
        if (std::ranges::any_of(row.given, is_coordinate))
            table.add(row.place, table.columns.chosen(row.fields));
        else
            skipped.push_back(std::to_string(row.place));
    });
    if (!skipped.empty())
        feedback.warn(fmt::format("{}: left out {} without a position: {} {}.", file, counted(skipped.size(), "record"),
                                  table.place_noun, listed(skipped)));
    return table;
}

} // namespace ows::tools
