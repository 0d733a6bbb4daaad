#pragma once

#include "common/table/kind.hpp"

#include <string>
#include <string_view>
#include <vector>

namespace ows::tools {

// One row of delimited text.
struct Line {
    size_t number = 0;
    std::vector<std::string> fields; // Trimmed and unquoted; never all empty.
    bool comment = false;            // The fields are then those after the comment sign.
    bool unterminated = false;       // The text ends without a line end.
};

// Splits text into rows, passing over blank lines and rules. The delimiter ' ' stands for any run of blanks.
class LineReader {
public:
    LineReader(std::string_view text, char delimiter) : text_(text), delimiter_(delimiter) {}

    bool next(Line &line);

private:
    void take_fields(std::vector<std::string> &fields);

    std::string_view text_;
    char delimiter_;
    size_t number_ = 0;
};

// Tab, semicolon, bar, comma or ' ': whichever best cuts the first lines into numbers.
char find_delimiter(std::string_view text, const TableKind &kind);

} // namespace ows::tools
