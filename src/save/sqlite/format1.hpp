#pragma once

// Saves of format 1, which are only ever read. docs/save-format.md describes them.

#include "save/sqlite/save_files.hpp"

namespace ows::save {

// Throws unless the tables are those of format 1.
[[nodiscard]] Summary read_format1_summary(Database &old);

// Writes all of an old save into a draft. A damaged chunk, entity or record is damaged there too. Damage that cannot be
// pinned on one goes to `on_loss`, or without that throws.
void convert_format1(Database &old, Draft &draft, const OnDamage &on_loss, const OnProgress &on_progress);

} // namespace ows::save
