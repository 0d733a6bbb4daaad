#include "save/sqlite/save_tables.hpp"

#include "base/messages.hpp"
#include "format/checksum.hpp"

#include <algorithm>

namespace ows::save {
namespace {

// Part of the format, to the letter: a file with any other schema is refused, so none of its SQL ever runs.
constexpr std::array<const char *, 8> save_schema = {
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

constexpr std::uint32_t key_sign_bit = 0x80000000;

std::uint64_t head_checksum(const SaveHead &head) noexcept {
    return entry_checksum(head.world_name,
                          {head.next_row_id, head.layers, head.spaces, head.chunks, head.rows, head.records});
}

} // namespace

void create_save_tables(Database &database, const std::string &world_name) {
    const std::string start = "PRAGMA page_size = 4096; PRAGMA auto_vacuum = NONE; BEGIN; PRAGMA application_id = " +
                              std::to_string(save_application_id) +
                              "; PRAGMA user_version = " + std::to_string(save_version);
    database.execute(start.c_str());
    for (const char *sql : save_schema) database.execute(sql);
    write_save_head(database, {.world_name = world_name});
    database.execute("COMMIT");
}

void check_save_tables(Database &database) {
    Query version(database, "PRAGMA user_version");
    const std::uint64_t found = version.next() ? version.number(0) : 0;
    if (found > save_version) {
        throw Error(OWS_ERROR_UNSUPPORTED, in_quotes(database.shown_path()) + " is a save of version " +
                                               std::to_string(found) + ", and this library reads version " +
                                               std::to_string(save_version) + ". Open it with a newer one.");
    }
    std::size_t known = 0;
    bool ours = found == save_version;
    for (Query part(database, "SELECT sql FROM sqlite_master WHERE sql IS NOT NULL"); part.next(); ++known) {
        ours = ours && std::ranges::find(save_schema, part.text(0)) != save_schema.end();
    }
    if (!ours || known != save_schema.size()) throw database.damage("its tables are not those of a save");
}

SaveHead read_save_head(Database &database) {
    Query row(database,
              "SELECT name, next_row_id, layers, spaces, chunks, cell_rows, records, checksum FROM world WHERE id = 1");
    if (!row.next()) throw database.damage("its world's entry is missing");
    SaveHead head{std::string(row.text(0)),
                  row.number(1),
                  row.number(2),
                  row.number(3),
                  row.number(4),
                  row.number(5),
                  row.number(6)};
    if (head_checksum(head) != row.number(7)) throw database.damage("its world's entry has a wrong checksum");
    return head;
}

void write_save_head(Database &database, const SaveHead &head) {
    Query(database, "REPLACE INTO world VALUES (1, ?, ?, ?, ?, ?, ?, ?, ?)", head.world_name, head.next_row_id,
          head.layers, head.spaces, head.chunks, head.rows, head.records, head_checksum(head))
        .run();
}

std::uint64_t layer_checksum(std::uint64_t number, const SavedNames::Layer &layer) noexcept {
    return entry_checksum(layer.name, {number, format::checksum(std::as_bytes(std::span(layer.cell_size))),
                                       format::checksum(std::as_bytes(std::span(layer.format))),
                                       format::checksum(layer.parameters)});
}

StoredKey stored_key(const Key &key) noexcept {
    const auto biased = [](std::int32_t value) { return static_cast<std::uint32_t>(value) ^ key_sign_bit; };
    const std::uint32_t grid = (std::uint32_t{key.space} << 16U) | (std::uint32_t{key.layer} << 8U) | key.lod;
    const std::array words = {grid, biased(key.z), biased(key.y), biased(key.x)};
    StoredKey stored;
    for (std::size_t at = 0; at < stored.size(); ++at) {
        stored[at] = static_cast<std::byte>(words[at / 4] >> (24 - (8 * (at % 4))));
    }
    return stored;
}

Key key_from_stored(format::ByteView stored) noexcept {
    const auto byte = [&](std::size_t at) { return std::to_integer<std::uint32_t>(stored[at]); };
    const auto coordinate = [&](std::size_t at) {
        const std::uint32_t word = (byte(at) << 24U) | (byte(at + 1) << 16U) | (byte(at + 2) << 8U) | byte(at + 3);
        return static_cast<std::int32_t>(word ^ key_sign_bit);
    };
    return {coordinate(12),
            coordinate(8),
            coordinate(4),
            static_cast<std::uint16_t>((byte(0) << 8U) | byte(1)),
            static_cast<std::uint8_t>(byte(2)),
            static_cast<std::uint8_t>(byte(3))};
}

std::uint64_t entry_checksum(format::ByteView name, std::initializer_list<std::uint64_t> numbers) noexcept {
    return format::checksum(std::as_bytes(std::span(numbers.begin(), numbers.size())), format::checksum(name));
}

std::uint64_t entry_checksum(std::string_view name, std::initializer_list<std::uint64_t> numbers) noexcept {
    return entry_checksum(std::as_bytes(std::span(name)), numbers);
}

} // namespace ows::save
