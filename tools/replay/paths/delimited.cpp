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

// So is "1,250.5" one number, in a row that is longer than its header.
bool has_split_thousands(const Line &line, const TextLayout &layout, const Columns &columns) {
    if (line.fields.size() <= layout.names.size() || layout.header_line == 0) return false;
    return std::ranges::any_of(std::span(columns.of).first(role_z + 1), [&](const std::optional<Column> &column) {
        if (!column || column->field + 1 >= line.fields.size() || !to_integer(line.fields[column->field])) return false;
        return read_decimal(line.fields[column->field] + "," + line.fields[column->field + 1], DecimalMark::point)
            .has_value();
    });
}

// True if it has warned.
bool tell_split_numbers(const PathTable &table, const Line &line, const TextLayout &layout, Feedback &feedback) {
    if (has_split_numbers(line, layout))
        refuse("{}, line {}: {} whole numbers stand under {} names, as if commas both part the fields and mark "
               "decimals. Save the file with semicolons or decimal points, or confirm the columns with --columns.",
               table.file, line.number, line.fields.size(), layout.names.size());
    if (!has_split_thousands(line, layout, table.columns)) return false;
    feedback.warn(fmt::format("{}, line {}: {} fields stand under {} names, as if a comma sets off thousands. Quote "
                              "such numbers, or confirm the columns with --columns.",
                              table.file, line.number, line.fields.size(), layout.names.size()));
    return true;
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
bool may_be_footer(const Line &line, const PathRow &row, const Columns &columns) {
    if (is_one_of(lower(line.fields[0]), {"total", "totals", "sum", "mean", "average"})) return true;
    if (is_missing(row[role_x]) && is_missing(row[role_y]))
        return !is_missing(row[role_time]) && std::ranges::none_of(row[role_time], is_digit);
    if (!is_value(row[role_x]) && !is_value(row[role_y]) && !is_value(row[role_time])) return true;
    const bool lacks_height = columns.of[role_z] && !columns.geographic && row[role_z].empty();
    return line.unterminated && (row[role_y].empty() || lacks_height || row[role_x].starts_with('('));
}

// A log has lines of numbers too, and prose above them that could pass for a header.
bool is_surely_table(const TextLayout &layout, const TableKind &kind) {
    if (layout.names.size() < 2) return false;
    if (layout.header_line == 1 && layout.delimiter != ' ') return true;
    const std::vector<std::string> &row = layout.examples;
    if (kind.is_header(layout.names) && (layout.delimiter != ' ' || kind.count_values(row) >= layout.names.size() / 2))
        return true;
    return row.size() > 2 && std::all_of(row.begin(), row.begin() + 3, is_value) &&
           std::ranges::none_of(row, [](const std::string &field) {
               return field.find_first_of("(=:") != std::string::npos && !is_value(field);
           });
}

} // namespace

PathTable read_delimited(const std::string &file, std::string_view text, const PathOptions &options,
                         Feedback &feedback) {
    const TableKind kind = path_kind(options);
    const std::optional<TextLayout> found = look_for_layout(text, kind);
    if (!found || !is_surely_table(*found, kind))
        if (auto log = read_log(file, text, options, feedback)) return std::move(*log);
    const TextLayout layout = found ? *found : find_layout(file, text, kind);
    const char delimiter = layout.delimiter;
    PathTable table(file, delimiter_name(delimiter), choose_columns(file, layout, options, feedback));
    table.delimiter = delimiter;

    // Unity follows each row that Debug.Log prints with a stack trace.
    const bool has_traces = text.find("\nUnityEngine.Debug:Log") != std::string_view::npos;
    bool doubts_commas = delimiter == ',' && options.columns.empty();
    std::optional<Line> footer;
    LineReader reader(text, delimiter);
    for (Line line; reader.next(line);) {
        if (line.comment || !layout.is_in_body(line)) continue;
        doubts_commas = doubts_commas && !tell_split_numbers(table, line, layout, feedback);
        const PathRow row = table.columns.chosen(line.fields);
        if (has_traces && !is_value(row[role_x]) && !is_value(row[role_y])) continue;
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
