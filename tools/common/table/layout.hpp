#pragma once

#include "common/table/lines.hpp"

#include <optional>

namespace ows::tools {

// Where the header and the rows of delimited text lie among its titles and comments.
struct TextLayout : Heading {
    char delimiter = ',';
    size_t header_line = 0; // 0 without a header.
    size_t first_row_line = 0;

    // False for the preamble, and for a header that is repeated. A comment among the rows is in the body.
    [[nodiscard]] bool is_in_body(const Line &line) const {
        return line.number >= first_row_line && line.fields != names && line.fields != units;
    }
};

// `text` is as read_table_text gives it. Where it has no row, the first gives nothing and the second refuses.
std::optional<TextLayout> look_for_layout(std::string_view text, const TableKind &kind);
TextLayout find_layout(const std::string &file, std::string_view text, const TableKind &kind);

} // namespace ows::tools
