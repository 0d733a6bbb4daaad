#include "common/table/json_table.hpp"

#include "common/failure.hpp"
#include "common/table/json_text.hpp"
#include "common/table/values.hpp"
#include "common/text.hpp"

#include <nlohmann/json.hpp>

namespace ows::tools {
namespace {

// Members in their order. ordered_json looks for each key among those before it, which takes quadratic time.
template <class Key, class Value, class Less, class Allocator>
struct MemberList : nlohmann::ordered_map<Key, Value, Less, Allocator> {
    using nlohmann::ordered_map<Key, Value, Less, Allocator>::ordered_map;

    Value &operator[](const Key &key) { return this->emplace_back(key, Value()).second; }
};
using Json = nlohmann::basic_json<MemberList>;

constexpr size_t max_json_columns = 4096;
// A dotted name repeats all the keys above it, so without a limit one long key could fill the memory.
constexpr size_t max_json_name_bytes = 256;

// The values of a record by their dotted names.
using Record = std::vector<std::pair<std::string, std::string>>;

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

// Empty if the text is not valid.
Record record_of(std::string_view text) {
    Record record;
    if (const Json value = Json::parse(text, nullptr, false, true); !value.is_discarded()) flatten(value, "", record);
    return record;
}

// The parts of a record that is itself an array have no names, only an order.
std::string shown_name(const std::string &name) { return name.starts_with('\n') ? "" : name; }

std::vector<std::string> names_in(std::string_view record) {
    std::vector<std::string> names;
    for (const auto &[name, value] : record_of(record)) names.push_back(shown_name(name));
    return names;
}

struct RecordList {
    std::string_view text;
    std::string_view first;
};

void find_lists(std::string_view object, const std::string &prefix, std::map<std::string, RecordList> &lists) {
    for_each_json_part(object, [&](const std::string &key, std::string_view value) {
        const std::string name = prefix.empty() ? key : prefix + "." + key;
        if (name.size() > max_json_name_bytes) return;
        if (value[0] == '{') find_lists(value, name, lists);
        if (value[0] != '[') return;
        std::string_view first;
        for_each_json_part(value, [&](const std::string &, std::string_view item) {
            if (first.empty()) first = item;
        });
        if (first.starts_with('{') || first.starts_with('[')) lists[name] = {value, first};
    });
}

// Empty for a document that is one record.
std::string_view chosen_list(const std::string &file, std::string_view document, const std::string &wanted,
                             const TableKind &kind) {
    if (json_opening(document) == '[') return document;
    std::map<std::string, RecordList> lists;
    find_lists(document, "", lists);
    std::vector<std::string> names;
    std::vector<std::string_view> likely;
    for (const auto &[name, list] : lists) {
        if (name == wanted) return list.text;
        names.push_back(excerpt(name));
        if (lists.size() == 1 || kind.is_header(names_in(list.first))) likely.push_back(list.text);
    }
    if (!wanted.empty())
        refuse("{} has no array of records named {}. It has: {}.", file, excerpt(wanted),
               names.empty() ? "none" : listed(names, 20));
    if (lists.empty()) return {};
    if (likely.size() != 1)
        refuse("{} has several arrays that could be the {}: {}. Choose with --array.", file, kind.whole,
               listed(names, 20));
    return likely[0];
}

std::string_view take_line(std::string_view &text) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    return line;
}

// Empty for a line that holds none.
std::string_view record_text(std::string_view line) {
    line = trim(line);
    if (line.ends_with(',')) line.remove_suffix(1);
    return line.starts_with("//") || line.starts_with('#') ? std::string_view() : line;
}

// The next line that is neither blank nor a comment.
std::string_view take_full_line(std::string_view &text) {
    while (!text.empty())
        if (const auto line = trim(take_line(text)); !line.empty() && !line.starts_with("//")) return line;
    return {};
}

bool is_json_lines(std::string_view text) {
    const std::string_view first = record_text(take_full_line(text));
    return !take_full_line(text).empty() && Json::accept(first);
}

} // namespace

JsonTable::JsonTable(std::string file, std::string text, const std::string &array, const TableKind &kind,
                     Feedback &feedback)
    : file_(std::move(file)), text_(std::move(text)) {
    mend_json(text_);
    is_lines_ = is_json_lines(text_);
    if (is_lines_) {
        drop_cut_line(feedback);
    } else {
        check_json(file_, text_, 1);
        list_ = chosen_list(file_, text_, array, kind);
    }
    // A key may first occur late in the file, so every record is asked for its names.
    for_each_record([&](size_t place, std::string_view record) {
        if (is_lines_) check_json(file_, record, place);
        for (const auto &[name, value] : record_of(record)) {
            if (column_of_.size() < max_json_columns && column_of_.try_emplace(name, column_of_.size()).second) {
                heading_.names.push_back(shown_name(name));
                heading_.examples.emplace_back();
            }
            const auto found = column_of_.find(name);
            if (found != column_of_.end() && is_missing(heading_.examples[found->second]))
                heading_.examples[found->second] = trim(value);
        }
    });
    if (column_of_.empty()) refuse("{} has no {}.", file_, kind.rows);
}

std::vector<std::vector<std::string>> JsonTable::first_names(std::string text) {
    mend_json(text);
    try {
        limit_json_depth("", text, 1);
    } catch (const Failure &) {
        return {};
    }
    if (std::string_view rest = text; is_json_lines(text)) return {names_in(record_text(take_full_line(rest)))};
    std::map<std::string, RecordList> lists;
    find_lists(text, "", lists);
    std::vector<std::vector<std::string>> names;
    names.reserve(lists.size());
    for (const auto &[name, list] : lists) names.push_back(names_in(list.first));
    return names;
}

// A crash leaves a last line with no end, in the middle of a record.
void JsonTable::drop_cut_line(Feedback &feedback) {
    const size_t start = text_.rfind('\n') + 1;
    if (const auto line = record_text(std::string_view(text_).substr(start)); line.empty() || Json::accept(line, true))
        return;
    feedback.warn(fmt::format("{}, line {}: left out this last line, which is not a whole record.", file_,
                              std::ranges::count(text_, '\n') + 1));
    text_.resize(start);
}

void JsonTable::for_each_record(const std::function<void(size_t, std::string_view)> &visit) const {
    size_t place = 0;
    if (is_lines_) {
        for (std::string_view rest = text_; !rest.empty();) {
            ++place;
            if (const auto record = record_text(take_line(rest)); !record.empty()) visit(place, record);
        }
    } else if (list_.empty()) {
        visit(1, text_);
    } else {
        for_each_json_part(list_, [&](const std::string &, std::string_view record) { visit(++place, record); });
    }
}

void JsonTable::for_each_row(const std::function<void(const JsonRow &)> &visit) const {
    JsonRow row;
    row.fields.resize(column_of_.size());
    for_each_record([&](size_t place, std::string_view record) {
        for (const size_t column : row.given) row.fields[column].clear();
        row.given.clear();
        row.place = place;
        row.text = record;
        for (const auto &[name, value] : record_of(record))
            if (const auto found = column_of_.find(name); found != column_of_.end()) {
                row.fields[found->second] = trim(value);
                row.given.push_back(found->second);
            }
        visit(row);
    });
}

} // namespace ows::tools
