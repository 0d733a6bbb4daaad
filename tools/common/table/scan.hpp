#pragma once

#include <string>
#include <string_view>
#include <vector>

// The grammars of tables and logs. Each `take_` function takes one thing off the front of `text`. If that thing is not
// there, the result is empty and the text is as it was.
namespace ows::tools {

using VectorParts = std::vector<std::string_view>;

// A field as RFC 4180 has it, unquoted, up to the delimiter or the line end. The delimiter ' ' stands for any run of
// blanks. A vector is one field even without quotes, and a quote that does not close at a field's end is plain text.
std::string take_field(std::string_view &text, char delimiter);

// The two to four numbers of "(1, 2, 3)", "Vector3(1, 2, 3)", "X=1 Y=2 Z=3" or "{"x":1,"y":2}".
VectorParts take_vector(std::string_view &text);

// The same of a whole field, which may also be "1 2 3", or have any word before its bracket.
VectorParts vector_parts(std::string_view field);

// What has the shape of a date in digits, of a time of day, or of both. It need not be a valid one.
std::string_view take_time(std::string_view &text);

// With a decimal point or a decimal comma.
std::string_view take_number(std::string_view &text);

// Letters, digits and underscores.
std::string_view take_word(std::string_view &text);

} // namespace ows::tools
