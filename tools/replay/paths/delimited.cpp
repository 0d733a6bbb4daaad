// Reads the samples of a delimited path, up to its footer.

#include "common/table/layout.hpp"
#include "common/table/values.hpp"
#include "common/text.hpp"
#include "replay/paths/path_table.hpp"

namespace ows::tools {
namespace {

// "0,5,1,25" under the header "t,x" is two numbers with decimal commas, and must not be read as four.
bool has_split_numbers(const Line &line, const TextLayout &layout) {
    return line.fields.size() > layout.names.size() && !layout.names.back().empty() &&
           std::all_of(line.fields.begin(), line.fields.end(), [](const auto &field) { return to_integer(field); });
}

const char *delimiter_name(char delimiter) {
    switch (delimiter) {
    case ',': return "comma-separated text";
    case ';': return "semicolon-separated text";
    case '\t': return "tab-separated text";
    case '|': return "bar-separated text";
    default: return "space-separated text";
    }
}

// Text after the last row, or a last row that its writer never finished.
bool may_be_footer(const Line &line, const PathTable::Row &row, const Columns &columns) {
    if (!is_value(row[role_x]) && !is_value(row[role_y]) && !is_value(row[role_time])) return true;
    if (is_one_of(lower(line.fields[0]), {"total", "totals", "sum", "mean", "average"})) return true;
    return line.unterminated && (row[role_y].empty() || (columns.of[role_z] && row[role_z].empty()));
}

} // namespace

PathTable read_delimited(const std::string &file, std::string_view text, const PathOptions &options,
                         Feedback &feedback) {
    const TextLayout layout = find_layout(file, text, path_kind(options));
    const char delimiter = layout.delimiter;
    PathTable table;
    table.file = file;
    table.format = delimiter_name(delimiter);
    table.columns = choose_columns(file, layout.names, options, feedback);
    table.delimiter = delimiter;
    if (const auto &time = table.columns.of[role_time]; time && time->index < layout.units.size())
        table.time_unit_s = time_unit_of(layout.units[time->index]);

    std::optional<Line> footer;
    LineReader reader(text, delimiter);
    for (Line line; reader.next(line);) {
        if (line.comment || !layout.is_in_body(line)) continue;
        if (delimiter == ',' && options.columns.empty() && has_split_numbers(line, layout))
            refuse("{}, line {}: {} whole numbers stand under {} names, as if commas both part the fields and mark "
                   "decimals. Save the file with semicolons or decimal points, or confirm the columns with --columns.",
                   file, line.number, line.fields.size(), layout.names.size());
        const PathTable::Row row = table.columns.chosen(line.fields);
        if (table.size() > 0 && may_be_footer(line, row, table.columns)) {
            if (!footer) footer = line;
            continue;
        }
        if (footer)
            refuse("{}, line {}: {} stands among the samples, and is not one. {}", file, footer->number,
                   excerpt(listed(footer->fields)), table.columns.advice());
        table.add(line.number, row);
    }
    if (footer)
        feedback.warn(fmt::format("{}, line {}: {} is not a whole sample, so the path ends before it.", file,
                                  footer->number, excerpt(listed(footer->fields))));
    return table;
}

} // namespace ows::tools
