#pragma once

// Which coarse chunks have not been written since a finer one under them was. Each is an empty record, so that it is
// committed with the write that outdated it.

#include "save/journal.hpp"

namespace ows::content {

// Appends the writes that keep the list true to a batch.
void note_outdated(const pack::Schema &schema, const save::Journal &journal, std::vector<save::Write> &writes);

// Finest first.
std::vector<Key> list_outdated(const save::Journal &journal);

} // namespace ows::content
