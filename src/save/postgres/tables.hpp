#pragma once

// The database's tables, as docs/database-format.md describes them.

#include "save/postgres/connection.hpp"
#include "save/postgres/row_keys.hpp"

namespace ows::save::postgres {

// They hold what a file of this format does.
constexpr std::uint32_t tables_format = 2;

// Makes the tables in the session's schema, unless they are there. Any number of processes may do so at once.
void make_tables(Connection &connection, const std::string &world_name, const Vec3 &zone_size);

// Throws unless the session's schema has a save that this library can read, of the `wanted` world if that is given.
// Gives keys that know all its names.
[[nodiscard]] RowKeys read_layout(Connection &connection, const std::string &shown,
                                  const std::optional<std::string> &wanted);
// Adds the names that `keys` lack, in the order in which they were first saved.
void read_names(Connection &connection, const std::string &shown, RowKeys &keys);

// Queues the removal of all that play has saved.
void clear_tables(Connection &connection, const Vec3 &zone_size);
[[nodiscard]] std::uint64_t size_of_tables(Connection &connection);

// What the checksum of a chunk's or a record's bytes is seeded by.
[[nodiscard]] Key seed_of_row(format::ByteView key, format::ByteView assets = {}) noexcept;

} // namespace ows::save::postgres
