// Reads a path out of an engine's log: the lines that one statement printed, among all the others.

#include "common/table/scan.hpp"
#include "common/text.hpp"
#include "common/units.hpp"
#include "replay/paths/column_names.hpp"
#include "replay/paths/path_table.hpp"

#include <map>
#include <utility>

namespace ows::tools {
namespace {

constexpr size_t max_log_values = 64;
constexpr size_t max_log_kinds = 10000;

// The values of one line, each named by the word before it.
class LogLine {
public:
    explicit LogLine(std::string_view text) {
        // Most lines of a log are prose, which need not be looked at closely.
        if (text.find_first_of("([{=:") == std::string_view::npos) return;
        if (text.starts_with('#') || text.starts_with("//")) return;
        while (!text.empty() && names.size() < max_log_values) take_token(text);
    }

    [[nodiscard]] bool has_vector() const { return has_vector_; }

    std::vector<std::string> names;
    std::vector<std::string> values;
    // Its words up to the first vector, and that vector's size. The lines of one statement share them.
    std::string kind;
    // 0 if no vector could be a position, and 2 if one is named like a position.
    size_t weight = 0;

private:
    void take_token(std::string_view &text) {
        text.remove_prefix(std::min(text.find_first_not_of(' '), text.size() - 1));
        const std::string_view start = text;
        const auto taken = [&] { return std::string(start.substr(0, start.size() - text.size())); };
        if (const size_t parts = take_vector(text).size(); parts > 0) {
            // "Player.cs(12,34): warning" is a place in a source file.
            if (label_ != "cs" || !text.starts_with(':')) add_vector(taken(), parts);
        } else if (may_be_bare_vector_ && vector_parts(trim(text)).size() == 3) {
            add_vector(std::string(trim(std::exchange(text, {}))), 3);
        } else if (!take_time(text).empty()) {
            has_clock_ = true;
            add(time_rank(label_) ? label_ : "clock", taken());
        } else if (take_measure(text)) {
            add(label_.empty() || lower(label_) == "at" ? "when" : label_, taken());
        } else if (const std::string_view word = take_word(text); !word.empty()) {
            add_word(word);
        } else {
            follows_equals_ = text[0] == '=' || (follows_equals_ && (text[0] == ' ' || text[0] == '"'));
            if (std::string_view(" \t=:\"'([)").find(text[0]) == std::string_view::npos) label_.clear();
            text.remove_prefix(1);
        }
    }

    // A number that is no part of a word, with its unit if that is one of time.
    static bool take_measure(std::string_view &text) {
        std::string_view rest = text;
        if (take_number(rest).empty()) return false;
        std::string_view next = rest.substr(rest.starts_with(' ') ? 1 : 0);
        const std::string_view word = take_word(next);
        const bool is_unit = seconds_in(word) && !next.starts_with('=');
        if (!is_unit && !word.empty() && !rest.starts_with(' ')) return false;
        text = is_unit ? next : rest;
        return true;
    }

    void add_word(std::string_view word) {
        if (follows_equals_ && !label_.empty()) return add(label_, std::string(word));
        if (!has_vector_) kind.append(word).append(" ");
        // The logger's own words label nothing.
        const bool is_loggers =
            word.starts_with("Log") ||
            is_one_of(lower(word), {"display", "verbose", "debug", "info", "warning", "error", "unity"});
        label_ = is_loggers ? "" : word;
        may_be_bare_vector_ = (is_loggers && has_clock_) || is_like_a_position(lower(word));
    }

    void add_vector(std::string text, size_t parts) {
        const std::string stem = bare_name(label_);
        if (!std::exchange(has_vector_, true)) kind += std::to_string(parts);
        if (parts < 4 && !is_not_a_position(stem)) weight = std::max<size_t>(weight, is_like_a_position(stem) ? 2 : 1);
        add(stem.empty() ? "vector" : label_, std::move(text));
    }

    void add(std::string name, std::string value) {
        names.push_back(std::move(name));
        values.push_back(std::move(value));
        label_.clear();
        follows_equals_ = may_be_bare_vector_ = false;
    }

    std::string label_;
    bool follows_equals_ = false;
    bool may_be_bare_vector_ = false; // As after "Location:" in "Location: 1, 2, 3".
    bool has_clock_ = false;
    bool has_vector_ = false;
};

// Gives the number, the text and the values of each line that has `wanted` and a vector in it.
template <class Visit>
void for_each_log_line(std::string_view text, const std::string &wanted, const Visit &visit) {
    for (size_t number = 1; !text.empty(); ++number) {
        const std::string_view line = text.substr(0, text.find('\n'));
        text.remove_prefix(std::min(line.size() + 1, text.size()));
        if (line.find(wanted) == std::string_view::npos) continue;
        if (LogLine parsed(line); parsed.has_vector()) {
            if (!wanted.empty()) parsed.kind = parsed.weight > 0 ? "wanted" : "other";
            visit(number, line, parsed);
        }
    }
}

struct LogKind {
    size_t first_line = 0;
    std::string_view first_text;
    size_t lines = 0;
    size_t score = 0; // A single line is no path, whatever its name.

    [[nodiscard]] std::string describe() const {
        return fmt::format("{} like line {}, {}", counted(lines, "line"), first_line, excerpt(first_text));
    }
};

// The values in the order of `names`, where each use of a name takes the next value of that name. A line that has as
// many values under other names keeps its order.
std::vector<std::string> values_by_name(LogLine &line, const std::vector<std::string> &names) {
    if (line.names.size() == names.size() && !std::ranges::is_permutation(line.names, names)) return line.values;
    std::vector<std::string> fields(names.size());
    for (size_t i = 0; i < names.size(); ++i)
        if (const auto found = std::ranges::find(line.names, names[i]); found != line.names.end()) {
            fields[i] = std::move(line.values[static_cast<size_t>(found - line.names.begin())]);
            found->clear();
        }
    return fields;
}

} // namespace

std::optional<PathTable> read_log(const std::string &file, std::string_view text, const PathOptions &options,
                                  Feedback &feedback) {
    std::map<std::string, LogKind> kinds;
    for_each_log_line(text, options.lines, [&](size_t number, std::string_view line, const LogLine &parsed) {
        LogKind &kind = kinds.try_emplace(parsed.kind, LogKind{number, line}).first->second;
        kind.score = ++kind.lines == 1 ? std::min<size_t>(parsed.weight, 1) : kind.lines * parsed.weight;
        if (kinds.size() > max_log_kinds)
            refuse("{}, line {}: more than {} kinds of line have a vector. Choose with --lines TEXT.", file, number,
                   grouped(max_log_kinds));
    });
    if (kinds.empty() && !options.lines.empty())
        refuse("{} has no line with both {} and a position such as (1, 2, 3).", file, excerpt(options.lines));
    if (kinds.empty()) return std::nullopt;

    const auto by_score = [](const auto &entry) { return entry.second.score; };
    const auto best = kinds.extract(std::ranges::max_element(kinds, {}, by_score));
    if (const auto next = std::ranges::max_element(kinds, {}, by_score);
        next != kinds.end() && next->second.score > 0) {
        if (best.mapped().score < 2 * next->second.score)
            refuse(
                "{}: the path could be {}, or {}. Choose with --lines TEXT, which takes the lines that have that text.",
                file, best.mapped().describe(), next->second.describe());
        feedback.warn(
            fmt::format("{}: the path is {}. Others with a vector are left out, such as {}. Choose with --lines TEXT.",
                        file, best.mapped().describe(), next->second.describe()));
    }
    const LogLine first(best.mapped().first_text);
    PathTable table(file, "log", choose_columns(file, {first.names, {}, first.values}, options, feedback));
    table.is_log = true;
    for_each_log_line(text, options.lines, [&](size_t number, std::string_view, LogLine &parsed) {
        if (parsed.kind == best.key()) table.add(number, table.columns.chosen(values_by_name(parsed, first.names)));
    });
    return table;
}

} // namespace ows::tools
