// Finds the header and the rows of a delimited path among its titles, comments and footers.

#include "common/text.hpp"
#include "replay/path_lines.hpp"
#include "replay/path_table.hpp"
#include "replay/path_values.hpp"

namespace ows::tools {
namespace {

constexpr size_t max_preamble_lines = 10000;

struct TextLayout {
    std::vector<std::string> names; // All empty without a header.
    std::vector<std::string> units;
    size_t first_row_line = 0;
};

// The lines up to where rows of numbers are well under way.
std::vector<Line> opening_lines(std::string_view text, char delimiter) {
    std::vector<Line> lines;
    LineReader reader(text, delimiter);
    size_t run = 0;
    for (Line line; run < 20 && lines.size() < max_preamble_lines && reader.next(line);) {
        if (!line.comment) run = line.values() >= 2 ? run + 1 : 0;
        lines.push_back(line);
    }
    return lines;
}

// A preamble holds numbers too, as in "origin 10 20", but not in the shape of the rows that follow.
bool is_row_like(const Line &line, const Line &typical) {
    if (line.comment || line.values() < 2) return false;
    if (is_value(line.fields[0]) || line.fields[0].empty()) return true;
    return line.fields.size() == typical.fields.size() || !is_value(typical.fields[0]);
}

bool is_units_line(const Line &line) {
    return !line.comment && std::all_of(line.fields.begin(), line.fields.end(), [](const std::string &field) {
        return field.empty() || field.find_first_of("([") == 0 ||
               (field.size() <= 12 && field.find_first_of("0123456789") == std::string::npos);
    });
}

// The line that names the columns of the rows from `first_row` on.
std::optional<size_t> find_header(const std::vector<Line> &lines, size_t first_row, char delimiter,
                                  const PathOptions &options) {
    const size_t width = lines[first_row].fields.size();
    for (const bool comment : {false, true})
        for (size_t i = first_row; i-- > 0;) {
            const Line &line = lines[i];
            // Between spaces, prose splits into fields too, and so does a name of two words.
            const bool fits = delimiter != ' ' || line.fields.size() == width ||
                              (line.fields.size() < width && !comment && i + 1 == first_row);
            if (line.comment == comment && fits && names_coordinates(line.fields, options)) return i;
        }
    for (size_t i = first_row; i-- > 0;)
        if (!lines[i].comment) {
            const bool all_names = lines[i].values() == 0 && lines[i].fields.size() == width;
            return all_names ? std::optional(i) : std::nullopt;
        }
    return std::nullopt;
}

TextLayout find_layout(const std::string &file, std::string_view text, char delimiter, const PathOptions &options) {
    const std::vector<Line> lines = opening_lines(text, delimiter);
    const auto typical = std::find_if(lines.rbegin(), lines.rend(),
                                      [](const Line &line) { return !line.comment && line.values() >= 2; });
    if (typical == lines.rend() && lines.size() == max_preamble_lines)
        refuse("{} has no samples in its first {} lines, which is as long as a preamble may be.", file,
               grouped(max_preamble_lines));
    if (typical == lines.rend())
        refuse("{} has no samples: no line holds two numbers or more, parted by commas, semicolons, tabs or spaces.",
               file);

    const auto row_from = [&](size_t i) {
        while (i < lines.size() && !is_row_like(lines[i], *typical)) ++i;
        return i;
    };
    size_t first_row = row_from(0);
    auto header = find_header(lines, first_row, delimiter, options);
    // Rows of export details, such as "Origin,10,20", may stand above the header.
    for (size_t i = first_row; i < lines.size() && (lines[i].comment || !is_value(lines[i].fields[0])); ++i)
        if (!header && !lines[i].comment && names_coordinates(lines[i].fields, options) && row_from(i) < lines.size()) {
            header = i;
            first_row = row_from(i);
        }

    TextLayout layout{std::vector<std::string>(lines[first_row].fields.size()), {}, lines[first_row].number};
    if (!header) return layout;
    layout.names = lines[*header].fields;
    if (lines[*header].comment) return layout;
    // Below a header, all but the units is a row, however bad.
    const bool has_units = *header + 1 < first_row && is_units_line(lines[*header + 1]);
    if (has_units) layout.units = lines[*header + 1].fields;
    layout.first_row_line = lines[*header + (has_units ? 1 : 0)].number + 1;
    return layout;
}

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
    const char delimiter = find_delimiter(text);
    const TextLayout layout = find_layout(file, text, delimiter, options);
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
        if (line.number < layout.first_row_line || line.comment || line.fields == layout.names ||
            line.fields == layout.units)
            continue;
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
