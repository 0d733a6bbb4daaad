// The rows of a save. Each "file" of the input is a row of the table of its name, in a database that SQLite writes.
// In format 2 it is a key and a value of the index, or an id and the bytes of another table.

#include "format/checksum.hpp"
#include "fuzz/tour.hpp"
#include "platform/file.hpp"
#include "save/sqlite/format1.hpp"

#include <sqlite3.h>

#include <algorithm>

namespace ows::fuzz {
namespace {

// A size, a count or a checksum that the input leaves null gets its right value. See docs/save-format.md.
constexpr const char *repairs = R"(
    UPDATE layers SET checksum = E(name, number, H(cell_size), H(format), H(parameters)) WHERE checksum IS NULL;
    UPDATE spaces SET checksum = E(name, number) WHERE checksum IS NULL;
    UPDATE chunks SET size = (SELECT length(record) - 8 FROM chunk_bytes WHERE key = chunks.key) WHERE size IS NULL;
    UPDATE chunks SET checksum = E(key, size, asset_count, base_stack, base_content) WHERE checksum IS NULL;
    UPDATE chunk_bytes SET record = sealed(key, record),
        assets_checksum = E(key, (SELECT size FROM chunks WHERE key = chunk_bytes.key), H(assets))
        WHERE assets_checksum IS NULL;
    UPDATE cell_rows SET size = length(bytes) WHERE size IS NULL;
    UPDATE cell_rows SET checksum = E(cell, id, size), bytes_checksum = H(bytes, E(cell, id, size))
        WHERE checksum IS NULL;
    UPDATE records SET checksum = E(name, H(bytes)) WHERE checksum IS NULL;
    UPDATE world SET layers = (SELECT count(*) FROM layers), spaces = (SELECT count(*) FROM spaces),
        chunks = (SELECT count(*) FROM chunks), cell_rows = (SELECT count(*) FROM cell_rows),
        records = (SELECT count(*) FROM records) WHERE layers IS NULL;
    UPDATE world SET checksum = E(name, next_row_id, layers, spaces, chunks, cell_rows, records) WHERE checksum IS NULL;
    COMMIT)";

format::ByteView bytes_of(sqlite3_value *value) {
    const auto *data = static_cast<const std::byte *>(sqlite3_value_blob(value));
    return {data, static_cast<std::size_t>(sqlite3_value_bytes(value))};
}

void sql_hash(sqlite3_context *context, int count, sqlite3_value **values) {
    const auto seed = static_cast<std::uint64_t>(count > 1 ? sqlite3_value_int64(values[1]) : 0);
    sqlite3_result_int64(context, static_cast<std::int64_t>(format::checksum(bytes_of(values[0]), seed)));
}

void sql_entry_hash(sqlite3_context *context, int count, sqlite3_value **values) {
    std::vector<std::int64_t> numbers;
    for (int at = 1; at < count; ++at) numbers.push_back(sqlite3_value_int64(values[at]));
    const std::uint64_t seed = format::checksum(bytes_of(values[0]));
    sqlite3_result_int64(context, static_cast<std::int64_t>(format::checksum(std::as_bytes(std::span(numbers)), seed)));
}

void sql_sealed(sqlite3_context *context, int, sqlite3_value **values) {
    const format::ByteView key = bytes_of(values[0]);
    const format::ByteView given = bytes_of(values[1]);
    format::Bytes record(given.begin(), given.end());
    format::Bytes entry = save::entry::key(save::entry::Kind::brick);
    entry.insert(entry.end(), key.begin(), key.end());
    if (key.size() == sizeof(Key) && key[3] < std::byte{OWS_MAX_LODS} && record.size() >= format::checksum_bytes) {
        const format::ByteView payload = given.subspan(format::checksum_bytes);
        format::put(record.data(), format::record_checksum(payload, save::entry::cell_in(entry)));
    }
    sqlite3_result_blob64(context, record.data(), record.size(), SQLITE_TRANSIENT);
}

// Each value is a byte for its type, and then nothing, 8 bytes, or a length in two bytes and that many.
void bind_value(sqlite3_stmt *insert, int column, std::string_view &row) {
    const int type = take<std::uint8_t>(row) % 4;
    if (type == 1) sqlite3_bind_int64(insert, column, take<std::int64_t>(row));
    if (type < 2) return;
    const std::size_t size = take<std::uint16_t>(row);
    const std::string_view bytes = row.substr(0, size);
    row.remove_prefix(bytes.size());
    if (type == 2) sqlite3_bind_text64(insert, column, bytes.data(), bytes.size(), SQLITE_STATIC, SQLITE_UTF8);
    if (type == 3) sqlite3_bind_blob64(insert, column, bytes.data(), bytes.size(), SQLITE_STATIC);
}

void insert_row(sqlite3 *database, const std::string &table, std::string_view row) {
    sqlite3_stmt *statement = nullptr;
    sqlite3_prepare_v2(database, ("SELECT * FROM \"" + table + '"').c_str(), -1, &statement, nullptr);
    const int columns = sqlite3_column_count(statement);
    sqlite3_finalize(statement);
    std::string sql = "REPLACE INTO \"" + table + "\" VALUES (?";
    for (int column = 1; column < columns; ++column) sql += ",?";
    if (sqlite3_prepare_v2(database, (sql + ")").c_str(), -1, &statement, nullptr) != SQLITE_OK) return;
    for (int column = 1; column <= columns; ++column) bind_value(statement, column, row);
    sqlite3_step(statement);
    sqlite3_finalize(statement);
}

std::string empty_save() {
    {
        save::Database database("empty.save", save::Database::Mode::write_alone, "empty.save");
        database.execute("PRAGMA application_id = 0x4F575376; PRAGMA user_version = 1");
        for (const std::string_view sql : save::format1_schema) database.execute(std::string(sql).c_str());
    }
    return read_file("empty.save");
}

void write_format1(const char *name, std::string_view rows) {
    static const std::string empty = empty_save();
    write_file(name, empty);
    sqlite3 *database = nullptr;
    sqlite3_open(name, &database);
    for (const auto &[function, body] :
         {std::pair("H", &sql_hash), std::pair("E", &sql_entry_hash), std::pair("sealed", &sql_sealed)})
        sqlite3_create_function(database, function, -1, SQLITE_UTF8, nullptr, body, nullptr, nullptr);
    const auto execute = [database](const char *sql) {
        if (sqlite3_exec(database, sql, nullptr, nullptr, nullptr) != SQLITE_OK) fault(sqlite3_errmsg(database));
    };
    execute("PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN");
    for (const auto &[table, row] : split_files(rows)) insert_row(database, table, row);
    execute(repairs);
    sqlite3_close(database);
}

void write_format2(const char *name, std::string_view rows) {
    using Bulk = save::Tables::Bulk;
    save::Draft draft(".", name);
    save::Tables &tables = draft.tables();
    draft.set_head({{"world"}});
    for (const auto &[table, row] : split_files(rows)) {
        std::string_view rest = row;
        const std::uint64_t number = table == "index" ? take<std::uint8_t>(rest) : take<std::uint64_t>(rest);
        const format::ByteView bytes = std::as_bytes(std::span(rest));
        if (table == "index" && number <= bytes.size()) tables.index.put(bytes.first(number), bytes.subspan(number), 1);
        if (table == "entities")
            tables.put(ows::save::Tables::Bulk::entities, number, ows::save::body_row(number, bytes));
        if (table == "parts") tables.put(Bulk::parts, number, bytes);
        if (table == "positions") tables.put(Bulk::positions, number, bytes);
    }
    // A draft is not finished without a head.
    if (save::damage_in([&] { static_cast<void>(tables.head()); })) draft.set_head({{"world"}});
    platform::replace_file(draft.release(), name);
}

} // namespace

// The first byte says whether it is opened as the save, or as a snapshot to start one from, and in which format.
void run(std::string_view input) {
    const auto choice = take<std::uint8_t>(input);
    const bool as_snapshot = choice % 4 == 1;
    write_file("world.ows", sample_world());
    auto desc = sized<ows_world_desc>();
    desc.path = "world.ows";
    desc.save = "game.save";
    desc.snapshot = as_snapshot ? "slot.save" : nullptr;
    ((choice & 4U) != 0 ? write_format1 : write_format2)(as_snapshot ? desc.snapshot : desc.save, input);
    tour(desc);
}

} // namespace ows::fuzz
