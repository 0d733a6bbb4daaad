#pragma once

// The records that the host sees: the save's, over the packs'.
//
// Deleting one that a pack has leaves a tombstone, which is an empty record of the library's, so that it is committed
// with the deletion. It hides only the packs' record, so a later write need not remove it.

#include "save/journal.hpp"

namespace ows::content {

[[nodiscard]] std::string record_tombstone(std::string_view name);

// Appends the tombstones that a batch needs.
void note_deleted_records(const pack::Schema &schema, std::vector<save::Write> &writes);

// Null for none. It lasts until that record is next written. Throws if it is damaged.
[[nodiscard]] const std::vector<std::byte> *find_record(const pack::Schema &schema, const save::Journal &journal,
                                                        std::string_view name);

// The first name after `after` in the order of their bytes, or null. The library's own records are passed over.
[[nodiscard]] const std::string *next_record(const pack::Schema &schema, const save::Journal &journal,
                                             std::string_view after);

} // namespace ows::content
