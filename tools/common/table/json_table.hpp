#pragma once

#include "common/feedback.hpp"
#include "common/table/kind.hpp"

#include <map>
#include <string_view>

namespace ows::tools {

struct JsonRow {
    size_t place = 0; // Its line, or its number in the list.
    std::string_view text;
    std::vector<std::string> fields; // By column, and trimmed.
    std::vector<size_t> given;       // The columns that it has, even as null.
};

// A table as JSON Lines, as a list of records, or as such a list inside an object.
//
// Nested values have dotted names. The parts of a list of two or three are x, y and z, and those of another are
// numbered from 1. Only the text is held, and each pass parses one record at a time.
class JsonTable {
public:
    // `array` names the list that holds the records, or is empty.
    JsonTable(std::string file, std::string text, const std::string &array, const TableKind &kind, Feedback &feedback);
    JsonTable(const JsonTable &) = delete;
    JsonTable &operator=(const JsonTable &) = delete;

    // The names in the first record of each list that could be a table, for telling what a file is. The text need not
    // be valid.
    static std::vector<std::vector<std::string>> first_names(std::string text);

    [[nodiscard]] bool is_lines() const { return is_lines_; }
    [[nodiscard]] const char *place_noun() const { return is_lines_ ? "line" : "record"; }
    // The parts of a record that is itself a list have empty names.
    [[nodiscard]] const std::vector<std::string> &names() const { return heading_.names; }
    [[nodiscard]] const Heading &heading() const { return heading_; }

    void for_each_row(const std::function<void(const JsonRow &)> &visit) const;

private:
    void for_each_record(const std::function<void(size_t place, std::string_view text)> &visit) const;
    void drop_cut_line(Feedback &feedback);

    std::string file_;
    std::string text_;
    bool is_lines_ = false;
    std::string_view list_; // Empty for lines, and for a document that is one record.
    Heading heading_;
    std::map<std::string, size_t> column_of_;
};

} // namespace ows::tools
