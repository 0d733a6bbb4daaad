#pragma once

// The tables of a save, as docs/save-format.md describes them.

#include "format/codec.hpp"
#include "save/save_file.hpp"
#include "save/sqlite/sqlite.hpp"

namespace ows::save {

constexpr std::uint32_t save_application_id = 0x4F575376; // "OWSv"
constexpr std::uint32_t save_version = 1;

// In a `size` column.
constexpr std::uint64_t tombstone_size = ~std::uint64_t{0};

// The one row of the table `world`. Its counts show when damage has hidden a row of another table.
struct SaveHead {
    std::string world_name;
    std::uint64_t next_row_id = 0;
    std::uint64_t layers = 0, spaces = 0, chunks = 0, rows = 0, records = 0;

    bool operator==(const SaveHead &) const = default;
};

void create_save_tables(Database &database, const std::string &world_name);
// Throws unless the version and the tables are ours.
void check_save_tables(Database &database);
[[nodiscard]] SaveHead read_save_head(Database &database);
void write_save_head(Database &database, const SaveHead &head);

// A key as bytes that sort as keys do.
using StoredKey = std::array<std::byte, 16>;
[[nodiscard]] StoredKey stored_key(const Key &key) noexcept;
[[nodiscard]] Key key_from_stored(format::ByteView stored) noexcept;

// The checksum of some numbers, seeded by the checksum of `name`.
[[nodiscard]] std::uint64_t entry_checksum(format::ByteView name,
                                           std::initializer_list<std::uint64_t> numbers) noexcept;
[[nodiscard]] std::uint64_t entry_checksum(std::string_view name,
                                           std::initializer_list<std::uint64_t> numbers) noexcept;

[[nodiscard]] std::uint64_t layer_checksum(std::uint64_t number, const SavedNames::Layer &layer) noexcept;

// A row of the table `chunks`.
struct SavedChunkEntry {
    std::uint64_t size = tombstone_size;
    std::uint64_t asset_count = 0;
    SavedBase base;

    [[nodiscard]] std::uint64_t checksum(format::ByteView key) const noexcept {
        return entry_checksum(key, {size, asset_count, base.stack, base.content});
    }
};

[[nodiscard]] std::optional<SavedChunkEntry> find_saved_chunk(Database &database, const Key &key);
[[nodiscard]] SaveIndex read_save_index(Database &database);
std::vector<std::string> read_saved_chunk(Database &database, format::Decoder &decoder, const Key &key,
                                          std::span<std::byte> out);
void read_saved_row(Database &database, std::uint64_t id, std::span<std::byte> out);
std::uint64_t verify_save(Database &database, const std::function<void(const std::string &)> &on_damage);

// One transaction.
void apply_save_changes(Database &database, const SaveChanges &changes);

} // namespace ows::save
