#pragma once

#include <functional>
#include <string>
#include <string_view>

// JSON, which may have comments, handled as text. A long list is cut into its items, and each is parsed by itself,
// since a parsed document takes about ten times the memory of its text.
namespace ows::tools {

constexpr size_t max_json_depth = 64;

// These refuse with the line, which they count from `first_line`. The depth is limited before anything is parsed,
// because copying and walking a document recurse.
void limit_json_depth(const std::string &file, std::string_view text, size_t first_line);
void check_json(const std::string &file, std::string_view text, size_t first_line);

// Makes JSON of what loggers write for it. A comma before a closing bracket goes, NaN and Infinity become null, and
// "(1, 2, 3)", as in Godot's print of a dictionary, becomes a list.
void mend_json(std::string &text);

// The first character that is not blank or in a comment, or 0.
char json_opening(std::string_view text);

// Gives the text of each member of an object, or of each item of a list, whose key is empty. Text that is not valid
// gives parts that are not.
void for_each_json_part(std::string_view container,
                        const std::function<void(const std::string &key, std::string_view value)> &visit);

// A valid value without blanks or comments, and with its keys in order.
std::string compact_json(std::string_view value);

} // namespace ows::tools
