#include "base/messages.hpp"
#include "format/checksum.hpp"
#include "format/manifest.hpp"
#include "save/sqlite/save_tables.hpp"

#include <algorithm>
#include <limits>

namespace ows::save {
namespace {

// A count from the file is trusted this far before the rows have been seen.
constexpr std::uint64_t max_reserved_entries = std::uint64_t{1} << 20U;

std::string saved_chunk_text(const Key &key) {
    return "the chunk " + cell_text(key) + " of its layer " + std::to_string(key.layer) + ", space " +
           std::to_string(key.space) + ", level " + std::to_string(key.lod);
}

void expect_count(Database &database, std::size_t found, std::uint64_t expected, const char *what) {
    if (found == expected) return;
    throw database.damage("it has " + std::to_string(found) + " of its " + std::to_string(expected) + " " + what);
}

void limit_saved_name(Database &database, std::string_view name, std::size_t most_bytes) {
    if (name.size() > most_bytes)
        throw database.damage("a name is longer than " + std::to_string(most_bytes) + " bytes");
}

bool is_saved_key(format::ByteView stored, const SaveHead &head) noexcept {
    if (stored.size() != sizeof(StoredKey)) return false;
    const Key key = key_from_stored(stored);
    return key.layer < head.layers && key.space < head.spaces && key.lod < OWS_MAX_LODS;
}

std::uint32_t size_in_index(Database &database, std::uint64_t size) {
    if (size == tombstone_size) return 0;
    if (size > OWS_MAX_SAVED_BYTES) throw database.damage("it gives a chunk or an entity more than 256 MiB");
    return static_cast<std::uint32_t>(size);
}

SavedChunkEntry chunk_entry_of(const Query &row) noexcept {
    return {row.number(0), row.number(1), {row.number(2), row.number(3)}};
}

SavedNames read_saved_names(Database &database, const SaveHead &head) {
    if (head.layers > OWS_MAX_LAYERS) throw database.damage("it has more than 255 layers");
    if (head.spaces > OWS_MAX_SPACES) throw database.damage("it has more than 65,535 spaces");
    SavedNames names;
    for (Query row(database, "SELECT name, cell_size, format, parameters, checksum FROM layers ORDER BY number");
         row.next();) {
        const std::uint64_t number = names.layers.size();
        const format::ByteView parameters = row.bytes(3);
        limit_saved_name(database, row.text(0), OWS_MAX_NAME_BYTES);
        limit_saved_name(database, row.text(2), OWS_MAX_NAME_BYTES);
        const bool fits = row.bytes(1).size() == sizeof(Vec3) && parameters.size() <= format::max_metadata_bytes &&
                          number <= std::numeric_limits<std::uint8_t>::max();
        if (fits) {
            names.layers.push_back({std::string(row.text(0)),
                                    format::load<Vec3>(row.bytes(1).data()),
                                    std::string(row.text(2)),
                                    {parameters.begin(), parameters.end()}});
        }
        if (!fits || layer_checksum(number, names.layers.back()) != row.number(4)) {
            throw database.damage("the entry of its layer " + std::to_string(number) + " is wrong");
        }
        try {
            check_cell_size(names.layers.back().cell_size);
        } catch (const Error &) {
            throw database.damage("its layer " + in_quotes(row.text(0)) + " has an impossible cell size");
        }
    }
    for (Query row(database, "SELECT name, checksum FROM spaces ORDER BY number"); row.next();) {
        const std::uint64_t number = names.spaces.size();
        limit_saved_name(database, row.text(0), OWS_MAX_NAME_BYTES);
        if (number > std::numeric_limits<std::uint16_t>::max() ||
            entry_checksum(row.text(0), {number}) != row.number(1)) {
            throw database.damage("the entry of its space " + std::to_string(number) + " is wrong");
        }
        names.spaces.emplace_back(row.text(0));
    }
    expect_count(database, names.layers.size(), head.layers, "layers");
    expect_count(database, names.spaces.size(), head.spaces, "spaces");
    return names;
}

std::vector<SaveIndex::Chunk> read_chunk_entries(Database &database, const SaveHead &head) {
    std::vector<SaveIndex::Chunk> chunks;
    chunks.reserve(std::min(head.chunks, max_reserved_entries));
    Query row(database, "SELECT size, asset_count, base_stack, base_content, checksum, key FROM chunks ORDER BY key");
    while (row.next()) {
        const SavedChunkEntry entry = chunk_entry_of(row);
        const format::ByteView key = row.bytes(5);
        if (entry.checksum(key) != row.number(4) || !is_saved_key(key, head) ||
            (!chunks.empty() && !(chunks.back().key < key_from_stored(key)))) {
            throw database.damage("entry " + std::to_string(chunks.size() + 1) + " of its index of chunks is wrong");
        }
        if (entry.asset_count > format::max_chunk_assets)
            throw database.damage("a chunk needs more than 65,535 assets");
        chunks.push_back({key_from_stored(key), size_in_index(database, entry.size),
                          static_cast<std::uint16_t>(entry.asset_count), entry.size == tombstone_size, entry.base});
    }
    expect_count(database, chunks.size(), head.chunks, "chunks");
    return chunks;
}

std::vector<SaveIndex::Row> read_row_entries(Database &database, const SaveHead &head) {
    std::vector<SaveIndex::Row> rows;
    rows.reserve(std::min(head.rows, max_reserved_entries));
    Query row(database, "SELECT cell, id, size, checksum FROM cell_rows INDEXED BY rows_by_cell ORDER BY cell, id");
    while (row.next()) {
        const format::ByteView cell = row.bytes(0);
        const std::uint64_t id = row.number(1);
        const std::uint64_t size = row.number(2);
        if (entry_checksum(cell, {id, size}) != row.number(3) || !is_saved_key(cell, head) ||
            (!rows.empty() && rows.back().id == id)) {
            throw database.damage("entry " + std::to_string(rows.size() + 1) + " of its index of entities is wrong");
        }
        rows.push_back({id, key_from_stored(cell), size_in_index(database, size), size == tombstone_size});
    }
    expect_count(database, rows.size(), head.rows, "entities");
    return rows;
}

decltype(SaveIndex::records) read_saved_records(Database &database, const SaveHead &head) {
    decltype(SaveIndex::records) records;
    std::uint64_t total_bytes = 0;
    for (Query row(database, "SELECT name, checksum, bytes FROM records"); row.next();) {
        const std::string_view name = row.text(0);
        const format::ByteView bytes = row.bytes(2);
        // The library's own names may hold a whole name of the host's.
        limit_saved_name(database, name, std::size_t{2} * OWS_MAX_NAME_BYTES);
        if (entry_checksum(name, {format::checksum(bytes)}) != row.number(1)) {
            throw database.damage("the record " + in_quotes(name.substr(0, 100)) + " has a wrong checksum");
        }
        total_bytes += bytes.size();
        if (total_bytes > OWS_MAX_SAVED_BYTES) throw database.damage("its records have more than 256 MiB");
        records.emplace(name, format::Bytes(bytes.begin(), bytes.end()));
    }
    expect_count(database, records.size(), head.records, "records");
    return records;
}

// Each name ends with a zero byte.
std::vector<std::string> split_asset_names(std::string_view text) {
    std::vector<std::string> names;
    while (names.size() <= std::numeric_limits<std::uint16_t>::max()) {
        const std::size_t end = text.find('\0');
        if (end == std::string_view::npos) break;
        names.emplace_back(text.substr(0, end));
        text.remove_prefix(end + 1);
    }
    return names;
}

} // namespace

SaveIndex read_save_index(Database &database) {
    const SaveHead head = read_save_head(database);
    return {read_saved_names(database, head), read_chunk_entries(database, head), read_row_entries(database, head),
            read_saved_records(database, head), head.next_row_id};
}

std::optional<SavedChunkEntry> find_saved_chunk(Database &database, const Key &key) {
    const StoredKey stored = stored_key(key);
    Query row(database, "SELECT size, asset_count, base_stack, base_content, checksum FROM chunks WHERE key = ?",
              stored);
    if (!row.next()) return std::nullopt;
    const SavedChunkEntry entry = chunk_entry_of(row);
    if (entry.checksum(stored) != row.number(4)) {
        throw database.damage("the entry of " + saved_chunk_text(key) + " is wrong");
    }
    return entry;
}

std::vector<std::string> read_saved_chunk(Database &database, format::Decoder &decoder, const Key &key,
                                          std::span<std::byte> out) {
    const auto unreadable = [&](const char *cause) {
        return database.damage(saved_chunk_text(key) + " cannot be read: " + cause);
    };
    const StoredKey stored = stored_key(key);
    const std::optional<SavedChunkEntry> entry = find_saved_chunk(database, key);
    Query row(database, "SELECT assets, assets_checksum, record FROM chunk_bytes WHERE key = ?", stored);
    if (!entry || !row.next()) throw unreadable("it is missing");
    if (entry->size != out.size()) throw unreadable("its size is not that in the index");
    std::vector<std::string> assets = split_asset_names(row.text(0));
    if (entry_checksum(stored, {entry->size, format::checksum(row.bytes(0))}) != row.number(1) ||
        assets.size() != entry->asset_count) {
        throw unreadable("its list of assets is wrong");
    }
    if (const char *cause = decoder.decode({}, key, row.bytes(2), out, out.size())) throw unreadable(cause);
    return assets;
}

void read_saved_row(Database &database, std::uint64_t id, std::span<std::byte> out) {
    Query row(database, "SELECT cell, bytes_checksum, bytes FROM cell_rows WHERE id = ?", id);
    if (!row.next()) throw database.damage("the entity " + std::to_string(id) + " is missing");
    const format::ByteView bytes = row.bytes(2);
    if (bytes.size() != out.size() ||
        format::checksum(bytes, entry_checksum(row.bytes(0), {id, bytes.size()})) != row.number(1)) {
        throw database.damage("the entity " + std::to_string(id) + " has a wrong checksum");
    }
    std::ranges::copy(bytes, out.begin());
}

std::uint64_t verify_save(Database &database, const std::function<void(const std::string &)> &on_damage) {
    std::uint64_t damaged = 0;
    const auto attempt = [&](const auto &check) {
        try {
            check();
        } catch (const Error &error) {
            if (error.status() != OWS_ERROR_CORRUPT) throw;
            ++damaged;
            on_damage(error.what());
        }
    };
    attempt([&] { database.check_integrity(); });
    SaveIndex index;
    attempt([&] { index = read_save_index(database); });
    format::Decoder decoder;
    // Uninitialised, so that a size that lies touches no memory.
    std::unique_ptr<std::byte[]> buffer;
    const auto room = [&buffer](std::size_t size) {
        buffer.reset();
        buffer.reset(new std::byte[size]);
        return std::span(buffer.get(), size);
    };
    for (const SaveIndex::Chunk &chunk : index.chunks) {
        if (!chunk.deleted) attempt([&] { read_saved_chunk(database, decoder, chunk.key, room(chunk.size)); });
    }
    std::ranges::sort(index.rows, {}, &SaveIndex::Row::id);
    for (const SaveIndex::Row &row : index.rows) {
        if (!row.deleted) attempt([&] { read_saved_row(database, row.id, room(row.size)); });
    }
    return damaged;
}

} // namespace ows::save
