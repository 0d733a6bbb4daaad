#pragma once

#include <functional>
#include <string>
#include <vector>

namespace ows::tools {

// What the readers of tables need to know of the kind of table that is wanted.
struct TableKind {
    const char *whole; // For messages: "path".
    const char *rows;  // For messages: "samples".
    // Whether these could be the names of its columns.
    std::function<bool(const std::vector<std::string> &names)> is_header;
    // How many numbers or times these fields hold. A line with fewer than two is no row.
    size_t (*count_values)(const std::vector<std::string> &fields);
};

// What is known of a table's columns before its rows are read. The lists may differ in length.
struct Heading {
    std::vector<std::string> names;    // All empty without a header.
    std::vector<std::string> units;    // From a row of units.
    std::vector<std::string> examples; // The first value of each.
};

} // namespace ows::tools
