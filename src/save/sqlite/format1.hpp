#pragma once

// Saves of format 1, which are only ever read. docs/save-format.md describes them.

#include "save/sqlite/save_files.hpp"

namespace ows::save {

inline constexpr std::array<std::string_view, 8> format1_schema = {
    "CREATE TABLE world (id INTEGER PRIMARY KEY, name TEXT, next_row_id INTEGER, layers INTEGER, spaces INTEGER, "
    "chunks INTEGER, cell_rows INTEGER, records INTEGER, checksum INTEGER)",
    "CREATE TABLE layers (number INTEGER PRIMARY KEY, name TEXT, cell_size BLOB, format TEXT, parameters BLOB, "
    "checksum INTEGER)",
    "CREATE TABLE spaces (number INTEGER PRIMARY KEY, name TEXT, checksum INTEGER)",
    "CREATE TABLE chunks (key BLOB PRIMARY KEY, size INTEGER, asset_count INTEGER, base_stack INTEGER, "
    "base_content INTEGER, checksum INTEGER) WITHOUT ROWID",
    "CREATE TABLE chunk_bytes (key BLOB UNIQUE, assets BLOB, assets_checksum INTEGER, record BLOB)",
    "CREATE TABLE cell_rows (id INTEGER PRIMARY KEY, cell BLOB, size INTEGER, checksum INTEGER, "
    "bytes_checksum INTEGER, bytes BLOB)",
    "CREATE INDEX rows_by_cell ON cell_rows (cell, id, size, checksum)",
    "CREATE TABLE records (name TEXT UNIQUE, checksum INTEGER, bytes BLOB)",
};

// Throws unless the tables are those of format 1.
[[nodiscard]] Summary read_format1_summary(Database &old);

// Writes all of an old save into a draft. A damaged chunk, entity or record is damaged there too. Damage that cannot be
// pinned on one goes to `on_loss`, or without that throws.
void convert_format1(Database &old, Draft &draft, const OnDamage &on_loss, const OnProgress &on_progress);

} // namespace ows::save
