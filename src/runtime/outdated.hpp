#pragma once

// Which coarse chunks have not been written since a finer one under them was. Each is an empty record, so that it is
// committed with the write that outdated it.

#include "runtime/save_edits.hpp"

namespace ows::runtime {

// Names that start with this are the library's.
constexpr std::string_view own_record_prefix = "owstream.";

// Appends the writes that keep the list true to a batch.
void note_outdated(const Parts &parts, const SaveEdits &edits, std::vector<Write> &writes);

// Finest first.
std::vector<Key> list_outdated(const SaveEdits &edits);

} // namespace ows::runtime
