#include "common/table/layout.hpp"

#include "common/failure.hpp"
#include "common/table/values.hpp"
#include "common/text.hpp"

namespace ows::tools {
namespace {

constexpr size_t max_preamble_lines = 10000;

// The lines up to where rows of numbers are well under way.
std::vector<Line> opening_lines(std::string_view text, char delimiter, const TableKind &kind) {
    std::vector<Line> lines;
    LineReader reader(text, delimiter);
    size_t run = 0;
    for (Line line; run < 20 && lines.size() < max_preamble_lines && reader.next(line);) {
        if (!line.comment) run = kind.count_values(line.fields) >= 2 ? run + 1 : 0;
        lines.push_back(line);
    }
    return lines;
}

// A preamble holds numbers too, as in "origin 10 20", but not in the shape of the rows that follow.
bool is_row_like(const Line &line, const Line &typical, const TableKind &kind) {
    if (line.comment || kind.count_values(line.fields) < 2) return false;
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
                                  const TableKind &kind) {
    const size_t width = lines[first_row].fields.size();
    for (const bool comment : {false, true})
        for (size_t i = first_row; i-- > 0;) {
            const Line &line = lines[i];
            // Between spaces, prose splits into fields too, and so does a name of two words.
            const bool fits = delimiter != ' ' || line.fields.size() == width ||
                              (line.fields.size() < width && !comment && i + 1 == first_row);
            if (line.comment == comment && fits && kind.is_header(line.fields)) return i;
        }
    for (size_t i = first_row; i-- > 0;)
        if (!lines[i].comment) {
            const bool all_names = kind.count_values(lines[i].fields) == 0 && lines[i].fields.size() == width;
            return all_names ? std::optional(i) : std::nullopt;
        }
    return std::nullopt;
}

std::vector<std::string> first_values(const std::vector<Line> &lines, const TextLayout &layout) {
    std::vector<std::string> values;
    for (const Line &line : lines) {
        if (line.comment || !layout.is_in_body(line)) continue;
        values.resize(std::max(values.size(), line.fields.size()));
        for (size_t i = 0; i < line.fields.size(); ++i)
            if (is_missing(values[i])) values[i] = line.fields[i];
    }
    return values;
}

} // namespace

std::optional<TextLayout> look_for_layout(std::string_view text, const TableKind &kind) {
    const char delimiter = find_delimiter(text, kind);
    const std::vector<Line> lines = opening_lines(text, delimiter, kind);
    const auto typical = std::find_if(lines.rbegin(), lines.rend(), [&](const Line &line) {
        return !line.comment && kind.count_values(line.fields) >= 2;
    });
    if (typical == lines.rend()) return std::nullopt;

    const auto row_from = [&](size_t i) {
        while (i < lines.size() && !is_row_like(lines[i], *typical, kind)) ++i;
        return i;
    };
    size_t first_row = row_from(0);
    auto header = find_header(lines, first_row, delimiter, kind);
    // Rows of export details, such as "Origin,10,20", may stand above the header.
    for (size_t i = first_row; i < lines.size() && (lines[i].comment || !is_value(lines[i].fields[0])); ++i)
        if (!header && !lines[i].comment && kind.is_header(lines[i].fields) && row_from(i) < lines.size()) {
            header = i;
            first_row = row_from(i);
        }

    TextLayout layout;
    layout.delimiter = delimiter;
    layout.names = header ? lines[*header].fields : std::vector<std::string>(lines[first_row].fields.size());
    layout.header_line = header ? lines[*header].number : 0;
    layout.first_row_line = lines[first_row].number;
    if (header && !lines[*header].comment) {
        // Below a header, all but the units is a row, however bad.
        const bool has_units = *header + 1 < first_row && is_units_line(lines[*header + 1]);
        if (has_units) layout.units = lines[*header + 1].fields;
        layout.first_row_line = lines[*header + (has_units ? 1 : 0)].number + 1;
    }
    layout.examples = first_values(lines, layout);
    return layout;
}

TextLayout find_layout(const std::string &file, std::string_view text, const TableKind &kind) {
    if (auto layout = look_for_layout(text, kind)) return std::move(*layout);
    refuse("{} has no {}: none of its first {} lines holds two numbers or more, parted by commas, semicolons, tabs or "
           "spaces.",
           file, kind.rows, grouped(max_preamble_lines));
}

} // namespace ows::tools
