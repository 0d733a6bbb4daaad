#include "save/sqlite/tables.hpp"

#include "format/checksum.hpp"

#include <algorithm>
#include <cmath>

namespace ows::save {
namespace {

using entry::Kind;

// Part of the format, to the letter. `witness` comes first, so that it has the second page.
constexpr std::array<std::string_view, 6> save_schema = {
    "CREATE TABLE witness(value)",
    "CREATE TABLE index_a(key PRIMARY KEY,value)WITHOUT ROWID",
    "CREATE TABLE parts(id INTEGER PRIMARY KEY,value)",
    "CREATE TABLE positions(id INTEGER PRIMARY KEY,value)",
    "CREATE TABLE entities(id INTEGER PRIMARY KEY,value)",
    "CREATE TABLE index_b(key PRIMARY KEY,value)WITHOUT ROWID",
};

// By Tables::Bulk.
constexpr std::array read_row = {"SELECT value FROM parts WHERE id = ?", "SELECT value FROM positions WHERE id = ?",
                                 "SELECT value FROM entities WHERE id = ?"};
constexpr std::array put_row = {"REPLACE INTO parts VALUES (?, ?)", "REPLACE INTO positions VALUES (?, ?)",
                                "REPLACE INTO entities VALUES (?, ?)"};
constexpr std::array erase_rows = {"DELETE FROM parts WHERE id BETWEEN ? AND ?",
                                   "DELETE FROM positions WHERE id BETWEEN ? AND ?",
                                   "DELETE FROM entities WHERE id BETWEEN ? AND ?"};

std::uint32_t position_check(std::uint64_t id, const Vec3 &position) noexcept {
    return static_cast<std::uint32_t>(format::checksum(std::as_bytes(std::span(position)), id));
}

} // namespace

Blob::Blob(const entry::Record &record, std::string_view name) noexcept
    : Blob(record.number, 0, RowCodec::seed_of(format::checksum(std::as_bytes(std::span(name))), 0), record.size) {}

Key Blob::seed_of(std::uint32_t part) const noexcept {
    return part == 1 ? seed_ : RowCodec::seed_of(format::record_checksum({}, seed_), part);
}

StoredPosition store_position(std::uint64_t id, const Vec3 &position) noexcept {
    StoredPosition stored;
    format::put(stored.data(), position);
    format::put(&stored[sizeof(Vec3)], position_check(id, position));
    return stored;
}

std::optional<Vec3> load_position(std::uint64_t id, const StoredPosition &stored) noexcept {
    const auto position = format::load<Vec3>(stored.data());
    const bool is_sound = format::load<std::uint32_t>(&stored[sizeof(Vec3)]) == position_check(id, position) &&
                          std::ranges::all_of(position, [](double value) { return std::isfinite(value); });
    return is_sound ? std::optional(position) : std::nullopt;
}

void Tables::create() {
    const std::string start = "PRAGMA application_id = " + std::to_string(save_application_id) +
                              "; PRAGMA user_version = " + std::to_string(save_version);
    database.execute(start.c_str());
    for (const std::string_view sql : save_schema) database.execute(std::string(sql).c_str());
}

// An administrator's tables and plain indexes do no harm. A unique index would make a write delete other rows.
void check_schema(Database &database, std::span<const std::string_view> schema) {
    std::size_t known = 0;
    bool is_ours = true;
    for (Query part(database, "SELECT sql FROM sqlite_master WHERE sql IS NOT NULL"); part.next();) {
        const std::string_view sql = part.text(0);
        known += static_cast<std::size_t>(std::ranges::count(schema, sql));
        is_ours = is_ours && (sql.starts_with("CREATE TABLE ") || sql.starts_with("CREATE INDEX "));
    }
    if (!is_ours || known != schema.size()) throw database.damage("its tables are not those of a save");
}

void Tables::check_schema() { save::check_schema(database, save_schema); }

std::size_t Tables::bytes() const noexcept {
    std::size_t sum = database.cache_bytes() + codec.bytes();
    for (const auto &entry : recent_) sum += entry.second.cells.size() * sizeof(SavedCell);
    return sum;
}

entry::Head Tables::head() {
    const std::optional<format::Bytes> value = index.get(entry::head_key());
    if (!value) throw database.damage("its world's entry is missing");
    return decoding([&] { return entry::decode_head(*value); });
}

SavedNames Tables::names(const entry::Head &head) {
    const auto value_of = [&](Kind kind, std::uint64_t number) {
        std::optional<format::Bytes> value = index.get(entry::key(kind, number));
        if (!value) throw database.damage("the entry of a layer or a space is missing");
        return std::move(*value);
    };
    return decoding([&] {
        SavedNames names;
        for (std::uint64_t layer = 0; layer < head.layers; ++layer)
            names.layers.push_back(entry::decode_layer(value_of(Kind::layer, layer)));
        for (std::uint64_t space = 0; space < head.spaces; ++space) {
            const format::Bytes name = value_of(Kind::space, space);
            names.spaces.push_back(entry::checked_name({reinterpret_cast<const char *>(name.data()), name.size()}));
        }
        return names;
    });
}

SavedBrick Tables::brick(const Key &brick_key, const BrickShape &shape) {
    auto &[known_version, known] = recent_[KeyHash{}(brick_key) % recent_.size()];
    std::uint64_t version = known_version;
    const std::optional<format::Bytes> value = index.get(entry::key(Kind::brick, brick_key), version);
    if (!value) return {brick_key, shape};
    if (version != known_version) known = decoding([&] { return entry::decode_brick(brick_key, *value); });
    known_version = version;
    if (known.shape != shape) throw database.damage("a brick has another shape than its layer");
    return known;
}

entry::Group Tables::group(const Key &group_key) {
    const std::optional<format::Bytes> value = index.get(entry::key(Kind::group, group_key));
    return value ? decoding([&] { return entry::decode_group(*value); }) : entry::Group{};
}

entry::Homes Tables::homes(std::uint64_t bucket) {
    const std::optional<format::Bytes> value = index.get(entry::key(Kind::homes, bucket));
    return value ? decoding([&] { return entry::decode_homes(bucket, *value); }) : entry::Homes{};
}

std::optional<entry::Record> Tables::record(std::string_view name) {
    const std::optional<format::Bytes> value = index.get(entry::key(Kind::record, name));
    return value ? std::optional(decoding([&] { return entry::decode_record(*value); })) : std::nullopt;
}

std::vector<StoredPosition> Tables::positions(const entry::Group &group) {
    std::vector<StoredPosition> all(group.members.size());
    if (all.empty()) return all;
    read(Bulk::positions, group.number, [&](format::ByteView row) {
        const std::span<std::byte> into = std::as_writable_bytes(std::span(all));
        std::copy_n(row.begin(), std::min(row.size(), into.size()), into.begin());
        return nullptr;
    });
    return all;
}

const char *Tables::read(Bulk table, std::uint64_t row, const std::function<const char *(format::ByteView)> &use) {
    Query query(database, read_row[static_cast<std::size_t>(table)], row);
    bool is_there = false;
    if (damage_in([&] { is_there = query.next(); })) return "its page of the file is wrong";
    return is_there ? use(query.bytes(0)) : "it is missing";
}

void Tables::put(Bulk table, std::uint64_t row, format::ByteView bytes) {
    Query(database, put_row[static_cast<std::size_t>(table)], row, bytes).run();
}

void Tables::erase(Bulk table, std::uint64_t first_row, std::uint64_t last_row) {
    Query(database, erase_rows[static_cast<std::size_t>(table)], first_row, last_row).run();
}

const char *Tables::read_blob(const Blob &blob, std::span<std::byte> into) {
    const char *damage = nullptr;
    for (std::uint32_t part = 1; part <= blob.last_part() && damage == nullptr; ++part) {
        damage = read(Bulk::parts, blob.row_of(part), [&](format::ByteView row) {
            return codec.decode(blob.seed_of(part), row, Blob::piece(into, part));
        });
    }
    return damage;
}

void Tables::put_blob(const Blob &blob, format::ByteView bytes) {
    for (std::uint32_t part = 1; part <= blob.last_part(); ++part)
        put(Bulk::parts, blob.row_of(part), codec.encode(blob.seed_of(part), Blob::piece(bytes, part)));
}

} // namespace ows::save
