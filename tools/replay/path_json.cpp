// Paths as JSON Lines, as an array of records, or as such an array inside an object.

#include "common/text.hpp"
#include "replay/path_table.hpp"

#include <nlohmann/json.hpp>

#include <map>

namespace ows::tools {
namespace {

// Members in their order. ordered_json looks for each key among those before it, which takes quadratic time.
template <class Key, class Value, class Less, class Allocator>
struct MemberList : nlohmann::ordered_map<Key, Value, Less, Allocator> {
    using nlohmann::ordered_map<Key, Value, Less, Allocator>::ordered_map;

    Value &operator[](const Key &key) { return this->emplace_back(key, Value()).second; }
};
using Json = nlohmann::basic_json<MemberList>;

constexpr size_t max_json_depth = 64;
constexpr size_t max_json_columns = 4096;
// A dotted name repeats all the keys above it, so without a limit one long key could fill the memory.
constexpr size_t max_json_name_bytes = 256;

// The values of a record by their dotted names.
using Record = std::vector<std::pair<std::string, std::string>>;

size_t line_at(std::string_view text, size_t offset) {
    const std::string_view before = text.substr(0, offset);
    return static_cast<size_t>(std::count(before.begin(), before.end(), '\n'));
}

// Calls `visit` with the offset of each character that is outside a string or a comment, and of each opening quote.
template <class Visit>
void for_each_mark(std::string_view text, Visit visit) {
    bool in_string = false;
    for (size_t at = 0; at < text.size(); ++at) {
        const char c = text[at];
        if (in_string) {
            if (c == '\\') ++at;
            in_string = c != '"' && c != '\n';
        } else if (const std::string_view two = text.substr(at, 2); two == "//") {
            at = std::min(text.find('\n', at), text.size());
        } else if (two == "/*") {
            at = std::min(text.find("*/", at + 2), text.size()) + 1;
        } else {
            in_string = c == '"';
            visit(at, c);
        }
    }
}

// Checked before parsing, because copying and walking a document recurse.
void limit_depth(const std::string &file, std::string_view text, size_t first_line) {
    size_t depth = 0;
    for_each_mark(text, [&](size_t at, char c) {
        if ((c == '[' || c == '{') && ++depth > max_json_depth)
            refuse("{}, line {}: the JSON nests deeper than {}.", file, first_line + line_at(text, at), max_json_depth);
        if ((c == ']' || c == '}') && depth > 0) --depth;
    });
}

// A logger that prints a comma after each record leaves one before the closing bracket. Empty if there is none.
std::string without_trailing_commas(std::string_view text) {
    std::string mended;
    for_each_mark(text, [&](size_t at, char c) {
        if (c != ',') return;
        const size_t next = text.find_first_not_of(" \t\n", at + 1);
        if (next == std::string_view::npos || (text[next] != ']' && text[next] != '}')) return;
        if (mended.empty()) mended = text;
        mended[at] = ' ';
    });
    return mended;
}

Json parse_json(const std::string &file, std::string_view text, size_t first_line) {
    const auto reason = [](std::string_view what, std::string_view after) {
        return std::string(what.substr(what.find(after) + after.size(), 200));
    };
    limit_depth(file, text, first_line);
    try {
        return Json::parse(text, nullptr, true, true);
    } catch (const Json::parse_error &error) {
        refuse("{}, line {}: this is not valid JSON: {}.", file,
               first_line + line_at(text, std::max<size_t>(error.byte, 1) - 1), reason(error.what(), ": "));
    } catch (const Json::exception &error) {
        refuse("{}, from line {}: {}.", file, first_line, reason(error.what(), "] "));
    }
}

// An array of two or three values is a vector: its parts are named x, y and z.
void flatten(const Json &value, const std::string &name, Record &record) {
    if (name.size() > max_json_name_bytes || record.size() == max_json_columns) return;
    if (value.is_object()) {
        for (const auto &item : value.items())
            flatten(item.value(), name.empty() ? item.key() : name + "." + item.key(), record);
    } else if (value.is_array()) {
        const bool is_vector = value.size() == 2 || value.size() == 3;
        for (size_t i = 0; i < std::min(value.size(), max_json_columns); ++i) {
            const std::string part = is_vector ? std::string(1, "xyz"[i]) : std::to_string(i + 1);
            flatten(value[i], name.empty() ? "\n" + std::to_string(i) : fmt::format("{}.{}", name, part), record);
        }
    } else {
        record.emplace_back(name, value.is_string() ? value.get<std::string>() : value.is_null() ? "" : value.dump());
    }
}

Record record_of(const Json &value) {
    Record record;
    flatten(value, "", record);
    return record;
}

// The parts of a record that is itself an array have no names, only an order.
std::string shown_name(const std::string &name) { return name.starts_with('\n') ? "" : name; }

bool holds_samples(const Json &array, const PathOptions &options) {
    std::vector<std::string> names;
    for (const auto &[name, value] : record_of(array[0])) names.push_back(shown_name(name));
    return names_coordinates(names, options);
}

void find_arrays(const Json &value, const std::string &name, std::map<std::string, const Json *> &arrays) {
    if (name.size() > max_json_name_bytes) return;
    if (value.is_array() && !value.empty() && value[0].is_structured()) arrays[name] = &value;
    if (!value.is_object()) return;
    for (const auto &item : value.items())
        find_arrays(item.value(), name.empty() ? item.key() : name + "." + item.key(), arrays);
}

// Null for a document that is one record.
const Json *sample_array(const std::string &file, const Json &document, const PathOptions &options) {
    if (document.is_array()) return &document;
    std::map<std::string, const Json *> arrays;
    find_arrays(document, "", arrays);
    std::vector<std::string> names;
    std::vector<const Json *> likely;
    for (const auto &[name, array] : arrays) {
        if (name == options.array) return array;
        names.push_back(excerpt(name));
        if (arrays.size() == 1 || holds_samples(*array, options)) likely.push_back(array);
    }
    if (!options.array.empty())
        refuse("{} has no array of records named {}. It has: {}.", file, excerpt(options.array),
               names.empty() ? "none" : listed(names, 20));
    if (arrays.empty()) return nullptr;
    if (likely.size() != 1)
        refuse("{} has several arrays that could be the path: {}. Choose with --array.", file, listed(names, 20));
    return likely[0];
}

// Calls `visit` with each record and its place.
using RecordVisitor = std::function<void(size_t, const Json &)>;
using RecordWalk = std::function<void(const RecordVisitor &)>;

// Empty for a line that holds none.
std::string_view record_text(std::string_view line) {
    line = trim(line);
    if (line.ends_with(',')) line.remove_suffix(1);
    return line.starts_with("//") || line.starts_with('#') ? std::string_view() : line;
}

void walk_lines(const std::string &file, const std::vector<std::string_view> &lines, const RecordVisitor &visit) {
    for (size_t i = 0; i < lines.size(); ++i)
        if (const auto line = record_text(lines[i]); !line.empty()) visit(i + 1, parse_json(file, line, i + 1));
}

// A crash leaves a last line with no end, in the middle of a record.
void drop_cut_line(const std::string &file, std::vector<std::string_view> &lines, Feedback &feedback) {
    if (const auto line = record_text(lines.back()); line.empty() || Json::accept(line, true)) return;
    feedback.warn(
        fmt::format("{}, line {}: left out this last line, which is not a whole record.", file, lines.size()));
    lines.pop_back();
}

bool is_json_lines(const std::vector<std::string_view> &lines) {
    std::vector<std::string_view> first_two;
    for (size_t i = 0; i < lines.size() && first_two.size() < 2; ++i)
        if (const auto line = trim(lines[i]); !line.empty() && !line.starts_with("//")) first_two.push_back(line);
    if (first_two.size() < 2) return false;
    if (first_two[0].ends_with(',')) first_two[0].remove_suffix(1);
    return Json::accept(first_two[0]);
}

void fill_table(PathTable &table, const RecordWalk &walk, const PathOptions &options, Feedback &feedback) {
    // A key such as "teleport" may first occur late in the file, so every record is asked for its names.
    std::map<std::string, size_t> index_of;
    std::vector<std::string> names;
    walk([&](size_t, const Json &value) {
        for (const auto &[name, text] : record_of(value))
            if (names.size() < max_json_columns && index_of.emplace(name, names.size()).second)
                names.push_back(shown_name(name));
    });
    if (names.empty()) refuse("{} has no samples.", table.file);
    table.columns = choose_columns(table.file, names, options, feedback);

    std::vector<std::string> skipped;
    walk([&](size_t place, const Json &value) {
        const Record record = record_of(value);
        PathTable::Row row;
        bool has_position = false;
        for (const auto &[name, text] : record) {
            const auto found = index_of.find(name);
            for (size_t role = 0; found != index_of.end() && role < role_count; ++role) {
                const auto &column = table.columns.of[role];
                if (!column || found->second != column->index) continue;
                row[role] = trim(text);
                has_position = has_position || (role >= role_x && role <= role_z);
            }
        }
        if (has_position)
            table.add(place, row);
        else
            skipped.push_back(std::to_string(place));
    });
    if (!skipped.empty())
        feedback.warn(fmt::format("{}: left out {} without a position: {} {}.", table.file,
                                  counted(skipped.size(), "record"), table.place_noun, listed(skipped)));
}

} // namespace

PathTable read_json(const std::string &file, std::string_view text, const PathOptions &options, Feedback &feedback) {
    const std::string mended = without_trailing_commas(text);
    if (!mended.empty()) text = mended;
    PathTable table;
    table.file = file;
    std::vector<std::string_view> lines = split(text, '\n');
    if (is_json_lines(lines)) {
        table.format = "JSON Lines";
        drop_cut_line(file, lines, feedback);
        fill_table(table, [&](const RecordVisitor &visit) { walk_lines(file, lines, visit); }, options, feedback);
        return table;
    }
    table.format = "JSON";
    table.place_noun = "record";
    const Json document = parse_json(file, text, 1);
    const Json *array = sample_array(file, document, options);
    const auto walk = [&](const RecordVisitor &visit) {
        if (array == nullptr) visit(1, document);
        for (size_t i = 0; array != nullptr && i < array->size(); ++i) visit(i + 1, (*array)[i]);
    };
    fill_table(table, walk, options, feedback);
    return table;
}

} // namespace ows::tools
