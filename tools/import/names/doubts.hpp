#pragma once

#include "common/feedback.hpp"
#include "import/names/named_cell.hpp"

#include <span>
#include <vector>

namespace ows::tools {

// Warns if a usual naming drops a number of these files, which are one layer's, or takes what may be a level for an
// axis. `axes_are_stated` is true if an option says how many axes there are.
void doubt_numbers(std::span<const NamedFile> files, bool axes_are_stated, const std::string &folder,
                   Feedback &feedback);

// A sentence, after a space, that offers the patterns that such a path may have.
std::string pattern_advice(std::string_view path);
// The same for the path that shows its naming best, or nothing if none has two numbers.
std::string pattern_advice(const std::vector<std::string> &paths);

} // namespace ows::tools
