#include "common/table/lines.hpp"

#include "common/table/scan.hpp"
#include "common/table/values.hpp"
#include "common/text.hpp"

namespace ows::tools {
namespace {

// The rest of a line is passed over, so that a line of nothing but delimiters does not take 32 times its size.
constexpr size_t max_line_fields = 65536;

// A row may also start with a spreadsheet's error, which must not vanish as a comment.
size_t comment_sign_length(std::string_view line, char delimiter) {
    for (const char *error : {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"})
        if (line.starts_with(error)) return 0;
    const bool numbering = line.size() > 1 && line[0] == '#' && line[1] == delimiter && delimiter != ' ';
    if (numbering) return 0;
    if (line.starts_with("//") || line.starts_with('#') || line.starts_with('%') ||
        (line.starts_with(';') && delimiter != ';'))
        return std::min(line.find_first_not_of("/#%;"), line.size());
    return 0;
}

bool is_decoration(std::string_view line) { return line.find_first_not_of("-=+:|,;\" \t") == std::string_view::npos; }

struct DelimiterScore {
    size_t rows = 0;  // Lines that it cuts into two values or more.
    double share = 0; // The sum, over those lines, of the share of their fields that are values.
};

DelimiterScore score_delimiter(std::string_view text, char delimiter, const TableKind &kind) {
    DelimiterScore score;
    LineReader reader(text, delimiter);
    Line line;
    for (size_t seen = 0; seen < 2000 && reader.next(line);) {
        if (line.comment) continue;
        ++seen;
        const size_t values = kind.count_values(line.fields);
        if (values < 2) continue;
        ++score.rows;
        score.share += static_cast<double>(values) / static_cast<double>(line.fields.size());
    }
    return score;
}

} // namespace

bool LineReader::next(Line &line) {
    for (line.fields.clear(); line.fields.empty() && !text_.empty();) {
        const std::string_view start = trim(text_.substr(0, text_.find('\n')));
        const size_t sign = comment_sign_length(start, delimiter_);
        line.number = ++number_;
        line.comment = sign > 0;
        if (line.comment) text_.remove_prefix(static_cast<size_t>(start.data() - text_.data()) + sign);
        if (!is_decoration(start)) take_fields(line.fields);
        const size_t end = text_.find('\n');
        line.unterminated = end == std::string_view::npos;
        text_.remove_prefix(line.unterminated ? text_.size() : end + 1);
    }
    return !line.fields.empty();
}

void LineReader::take_fields(std::vector<std::string> &fields) {
    for (;; text_.remove_prefix(1)) {
        const std::string field = take_field(text_, delimiter_);
        number_ += static_cast<size_t>(std::ranges::count(field, '\n'));
        // In "time (s) x (m)", a unit belongs to the name before it.
        const bool is_unit = delimiter_ == ' ' && !fields.empty() && field.find_first_of("([") == 0 &&
                             field.find_first_of("0123456789") == std::string::npos && !is_value(fields.back());
        if (is_unit)
            fields.back() += " " + field;
        else
            fields.emplace_back(trim(field));
        if (text_.empty() || text_[0] == '\n' || fields.size() == max_line_fields) break;
    }
    while (!fields.empty() && fields.back().empty()) fields.pop_back();
}

char find_delimiter(std::string_view text, const TableKind &kind) {
    const DelimiterScore comma = score_delimiter(text, ',', kind);
    const DelimiterScore blank = score_delimiter(text, ' ', kind);
    // Commas and spaces also occur inside numbers, so the others come first.
    for (const char delimiter : {';', '\t', '|'}) {
        const DelimiterScore score = score_delimiter(text, delimiter, kind);
        if (score.rows * 2 > std::max(comma.rows, blank.rows)) return delimiter;
    }
    return blank.share > comma.share ? ' ' : ',';
}

} // namespace ows::tools
