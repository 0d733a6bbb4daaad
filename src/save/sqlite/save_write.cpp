#include "format/checksum.hpp"
#include "save/sqlite/save_tables.hpp"

#include <algorithm>
#include <limits>

namespace ows::save {
namespace {

constexpr std::size_t min_compressed_chunk_bytes = 256;

// Applies changes inside a transaction, and keeps the head's counts in step.
class ChangeWriter {
public:
    using Action = SaveChanges::Action;

    ChangeWriter(Database &database, SaveHead &head) : database_(database), head_(head) {}

    void write(const SavedNames &names) {
        for (; head_.layers < names.layers.size(); ++head_.layers) {
            const SavedNames::Layer &layer = names.layers[head_.layers];
            run("INSERT INTO layers VALUES (?, ?, ?, ?, ?, ?)", head_.layers, layer.name,
                std::as_bytes(std::span(layer.cell_size)), layer.format, layer.parameters,
                layer_checksum(head_.layers, layer));
        }
        for (; head_.spaces < names.spaces.size(); ++head_.spaces) {
            const std::string &name = names.spaces[head_.spaces];
            run("INSERT INTO spaces VALUES (?, ?, ?)", head_.spaces, name, entry_checksum(name, {head_.spaces}));
        }
    }

    void write(const SaveChanges::Chunk &chunk) {
        const StoredKey key = stored_key(chunk.key);
        if (chunk.action != Action::put) run("DELETE FROM chunk_bytes WHERE key = ?", key);
        if (chunk.action == Action::remove) {
            head_.chunks -= run("DELETE FROM chunks WHERE key = ?", key);
            return;
        }
        check_readable(chunk.key, chunk.bytes);
        const std::optional<SavedChunkEntry> old = find_saved_chunk(database_, chunk.key);
        if (!old) ++head_.chunks;
        SavedChunkEntry entry;
        entry.base = chunk.base.value_or(old ? old->base : SavedBase{});
        if (chunk.action == Action::put) {
            entry.size = chunk.bytes.size();
            entry.asset_count = chunk.assets.size();
            write_bytes(key, chunk);
        }
        write_entry(key, entry);
    }

    void write(const std::pair<Key, SavedBase> &base) {
        std::optional<SavedChunkEntry> entry = find_saved_chunk(database_, base.first);
        if (!entry) return;
        entry->base = base.second;
        write_entry(stored_key(base.first), *entry);
    }

    void write(const SaveChanges::Row &row) {
        if (row.action == Action::remove) {
            head_.rows -= run("DELETE FROM cell_rows WHERE id = ?", row.id);
            return;
        }
        check_readable(row.cell, row.bytes);
        const StoredKey cell = stored_key(row.cell);
        const format::ByteView bytes = row.action == Action::put ? row.bytes : format::ByteView();
        const std::uint64_t size = row.action == Action::put ? bytes.size() : tombstone_size;
        const std::uint64_t checksum = entry_checksum(cell, {row.id, size});
        const auto put = [&](const char *sql) {
            return run(sql, row.id, cell, size, checksum, format::checksum(bytes, checksum), bytes) != 0;
        };
        // Most changes keep the cell and the size, and then the index need not be touched.
        if (put("UPDATE cell_rows SET bytes_checksum = ?5, bytes = ?6 "
                "WHERE id = ?1 AND cell = ?2 AND size = ?3 AND checksum = ?4") ||
            put("UPDATE cell_rows SET cell = ?2, size = ?3, checksum = ?4, bytes_checksum = ?5, bytes = ?6 "
                "WHERE id = ?1")) {
            return;
        }
        put("INSERT INTO cell_rows VALUES (?, ?, ?, ?, ?, ?)");
        ++head_.rows;
    }

    void write(const SaveChanges::Record &record) {
        head_.records -= run("DELETE FROM records WHERE name = ?", record.name);
        if (record.action != Action::put) return;
        head_.records += run("INSERT INTO records VALUES (?, ?, ?)", record.name,
                             entry_checksum(record.name, {format::checksum(record.bytes)}), record.bytes);
    }

private:
    template <class... Values>
    std::uint64_t run(const char *sql, const Values &...values) {
        return Query(database_, sql, values...).run();
    }

    // An entry that the reader refuses would cost the whole save.
    void check_readable(const Key &key, format::ByteView bytes) const {
        require(key.layer < head_.layers && key.space < head_.spaces && key.lod < OWS_MAX_LODS,
                "A change's layer, space or level is not one of the save's.");
        require(bytes.size() <= OWS_MAX_SAVED_BYTES, "A change is larger than OWS_MAX_SAVED_BYTES.");
    }

    void write_entry(const StoredKey &key, const SavedChunkEntry &entry) {
        run("REPLACE INTO chunks VALUES (?, ?, ?, ?, ?, ?)", key, entry.size, entry.asset_count, entry.base.stack,
            entry.base.content, entry.checksum(key));
    }

    void write_bytes(const StoredKey &key, const SaveChanges::Chunk &chunk) {
        require(chunk.assets.size() <= std::numeric_limits<std::uint16_t>::max(), "A chunk needs too many assets.");
        std::string names;
        for (const std::string &name : chunk.assets) names.append(name).push_back('\0');
        const format::ByteView assets = std::as_bytes(std::span(names));

        if (!encoder_) encoder_.emplace();
        const format::EncodeTable table({}, chunk.bytes.size() > min_compressed_chunk_bytes ? 1 : 0);
        record_.clear();
        encoder_->encode(table, chunk.key, chunk.bytes, chunk.bytes.size(), record_);
        run("INSERT INTO chunk_bytes VALUES (?1, ?2, ?3, ?4) "
            "ON CONFLICT (key) DO UPDATE SET assets = ?2, assets_checksum = ?3, record = ?4",
            key, assets, entry_checksum(key, {chunk.bytes.size(), format::checksum(assets)}), record_);
    }

    Database &database_;
    SaveHead &head_;
    std::optional<format::Encoder> encoder_;
    format::Bytes record_;
};

} // namespace

void apply_save_changes(Database &database, const SaveChanges &changes) {
    try {
        Query(database, "BEGIN IMMEDIATE").run();
        const SaveHead before = read_save_head(database);
        SaveHead head = before;
        ChangeWriter writer(database, head);
        writer.write(changes.names);
        for (const auto &chunk : changes.chunks) writer.write(chunk);
        for (const auto &base : changes.bases) writer.write(base);
        for (const auto &row : changes.rows) writer.write(row);
        for (const auto &record : changes.records) writer.write(record);
        head.next_row_id = std::max(head.next_row_id, changes.next_row_id);
        if (head != before) write_save_head(database, head);
        Query(database, "COMMIT").run();
    } catch (...) {
        database.try_roll_back();
        throw;
    }
}

} // namespace ows::save
