#pragma once

// Which coarse chunks have not been written since a finer one under them was. Each is an empty record, so that it is
// committed with the write that outdated it.

#include "runtime/save_edits.hpp"

namespace ows::runtime {

// Appends the writes that keep the list true to a batch.
void note_outdated(const Parts &parts, const SaveEdits &edits, std::vector<Write> &writes);

// Finest first.
std::vector<Key> list_outdated(const SaveEdits &edits);

} // namespace ows::runtime
