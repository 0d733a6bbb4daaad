#include "save/postgres/database_reader.hpp"

#include "save/postgres/entity_rows.hpp"
#include "save/postgres/tables.hpp"

#include <owstream/entities.h>

namespace ows::save::postgres {
namespace {

constexpr std::uint64_t most_bytes_ahead = 1U << 20U;

// The time, the position and the body are in the columns from `first`.
void visit_entity_row(std::uint64_t id, const Row &row, int first, const Reader::VisitEntity &visit) {
    Reader::Entity entity{
        id, {row.real(first + 1), row.real(first + 2), row.real(first + 3)}, body_in(id, row.bytes(first + 4))};
    entity.written_s = static_cast<std::int64_t>(row.number(first));
    if (!std::ranges::all_of(entity.position, [](double value) { return std::isfinite(value); }))
        entity.damage = "its position is wrong";
    if (entity.body.empty()) entity.damage = row.is_null(first + 4) ? "it is missing" : "its checksum is wrong";
    if (entity.damage != nullptr) entity.body = {};
    visit(entity);
}

std::uint32_t size_in(const Row &row, int column) noexcept {
    return static_cast<std::uint32_t>(std::min<std::uint64_t>(row.number(column), OWS_MAX_SAVED_BYTES));
}

} // namespace

Rows DatabaseReader::ask(const char *sql, Connection::Parameters parameters) {
    const std::scoped_lock in_turn(session_->turn);
    return session_->connection.ask(sql, parameters);
}

void DatabaseReader::report(const OnDamage &on_damage, const char *cause) const {
    if (!on_damage) throw damage_error(shown_, cause);
    on_damage({.cause = cause});
}

// ---- The whole.

// As signed numbers, the ids that chunks may have all lie below the spawned ones.
const char *const DatabaseReader::outline_statement = R"(
    SELECT name, next_id, stack, coalesce((SELECT min(id) FROM owstream_entities) < 1::bigint << 62, false)
    FROM owstream_world)";

Outline DatabaseReader::outline_in(const Row &row) {
    return {row.text(0), row.number(1), row.number(2), std::bitset<256>().set(), row.number(3) != 0};
}

Summary DatabaseReader::summary() {
    const Outline known = outline();
    const Rows counts = ask(R"(
        SELECT w.frames + coalesce(c.frames, 0), greatest(w.written_s, c.written_s), (SELECT count(*) FROM owstream_chunks),
               e.all_of_them, (SELECT count(*) FROM owstream_records), e.overrides
        FROM owstream_world w, (SELECT sum(frames)::bigint AS frames, max(written_s) AS written_s FROM owstream_commits) c,
             (SELECT count(*) AS all_of_them, count(*) FILTER (WHERE id < 1::bigint << 62) AS overrides
              FROM owstream_entities) e)");
    const Row row = counts.first();
    return {known.world_name, row.number(0), static_cast<std::int64_t>(row.number(1)),
            known.next_id,    row.number(2), row.number(3),
            row.number(4),    row.number(5), known.stack,
            known.used_layers};
}

// Those that other servers have added come after the world's own.
void DatabaseReader::learn_all_names() {
    if (has_all_names_) return;
    auto all = std::make_shared<RowKeys>(*keys_);
    const std::scoped_lock in_turn(session_->turn);
    read_names(session_->connection, shown_, *all);
    keys_ = std::move(all);
    has_all_names_ = true;
}

std::vector<Key> DatabaseReader::brick_keys(const OnDamage &on_damage) {
    learn_all_names();
    std::vector<Key> keys;
    for (const Row &row : ask(R"(SELECT substr(cell, 1, 29) FROM owstream_chunks
                                 UNION SELECT substr(cell, 1, 29) FROM owstream_entities WHERE x IS NOT NULL)")) {
        const std::optional<Key> key = keys_->decode(row.bytes(0));
        key ? keys.push_back(*key) : report(on_damage, "a brick fits no layer");
    }
    std::sort(keys.begin(), keys.end());
    return keys;
}

OverChanged DatabaseReader::over_changed() {
    OverChanged found;
    for (const Row &row : ask("SELECT cell, id FROM owstream_over_changed")) {
        const std::optional<Key> cell = keys_->decode(row.bytes(0));
        if (cell && row.number(1) == 0) found.chunks.push_back(*cell);
        if (cell && row.number(1) != 0) found.entities.emplace(row.number(1), *cell);
    }
    return found;
}

// ---- Bricks and chunks.

SavedBrick DatabaseReader::brick(const Key &brick_key, const BrickShape &shape) {
    Column zones(Column::Type::numbers);
    for (const std::uint64_t zone : keys_->zones_of_brick(brick_key)) zones.add(zone);
    const RowKeys::Cell first = keys_->encode(brick_key);
    RowKeys::Cell last = first;
    last.back() = std::byte{255};
    const Rows rows = ask(R"(
        SELECT get_byte(cell, 29), written_s, 0::bigint, size, generator_version, base, assets
        FROM owstream_chunks WHERE zone = ANY($1::bigint[]) AND cell BETWEEN $2 AND $3
        UNION ALL SELECT get_byte(cell, 29), max(written_s), count(*), sum(greatest(octet_length(body) - 8, 0)), 0, 0, ''
        FROM owstream_entities WHERE zone = ANY($1::bigint[]) AND cell BETWEEN $2 AND $3 AND x IS NOT NULL GROUP BY cell
        ORDER BY 1)",
                          {zones, format::ByteView(first), format::ByteView(last)});
    SavedBrick brick{brick_key, shape};
    for (const Row &row : rows) {
        const auto slot = static_cast<std::uint8_t>(row.number(0));
        if (brick.cells.empty() || brick.cells.back().slot != slot) brick.cells.push_back({slot});
        SavedCell &cell = brick.cells.back();
        cell.written_s = std::max(cell.written_s, static_cast<std::int64_t>(row.number(1)));
        if (row.number(2) > 0) {
            cell.entity_count = static_cast<std::uint32_t>(row.number(2));
            cell.entity_bytes = std::min<std::uint64_t>(row.number(3), OWS_MAX_CHUNK_BYTES);
            continue;
        }
        cell.chunk = row.is_null(3) ? SavedCell::Chunk::deleted : SavedCell::Chunk::present;
        cell.size = size_in(row, 3);
        cell.generator_version = static_cast<std::uint32_t>(row.number(4));
        cell.base = row.number(5);
        cell.asset_count = static_cast<std::uint16_t>(std::ranges::count(row.bytes(6), std::byte{}));
    }
    return brick;
}

// The statement takes the cells' zones and keys, and gives each row's key first.
void DatabaseReader::fetch(Fetched &fetched, const char *sql, const Key &brick, const Mask &cells) {
    Column zones(Column::Type::numbers), keys(Column::Type::bytes);
    cells.for_each([&](std::uint32_t slot) {
        const Key cell = keys_->names().shape_of(brick).cell_at(brick, slot);
        zones.add(keys_->zone_of(cell));
        keys.add(keys_->encode(cell));
    });
    fetched = {};
    if (cells.any()) fetched = {brick, cells, ask(sql, {zones, keys}), {}};
    for (const Row &row : fetched.rows)
        fetched.by_slot.emplace(std::to_integer<std::uint8_t>(row.bytes(0).back()), row);
}

void DatabaseReader::read_chunks(const SavedBrick &brick, std::span<ChunkRead> reads) {
    Mask cells;
    for (const ChunkRead &read : reads) cells.add(read.slot);
    if (!(chunks_.brick == brick.key) || (cells - chunks_.cells).any()) {
        std::uint64_t bytes_ahead = 0;
        for (const SavedCell &cell : brick.cells) {
            if (!reads_ahead_ || cell.slot <= cells.first()) continue;
            bytes_ahead += cell.size;
            if (bytes_ahead < most_bytes_ahead) cells.add(cell.slot);
        }
        fetch(chunks_, R"(SELECT c.* FROM unnest($1::bigint[], $2::bytea[]) AS u (zone, cell), LATERAL (
                            SELECT cell, size, assets, record FROM owstream_chunks c
                            WHERE c.zone = u.zone AND c.cell = u.cell LIMIT 1) c)",
              brick.key, cells);
    }
    for (ChunkRead &read : reads) {
        const auto found = chunks_.by_slot.find(read.slot);
        read.damage = "it is missing";
        if (found == chunks_.by_slot.end() || found->second.is_null(3)) continue;
        const Row &row = found->second;
        read.assets = asset_names_in(row.bytes(2));
        read.damage = row.number(1) != read.into.size()
                          ? "its size is wrong"
                          : codec_.decode(seed_of_row(row.bytes(0), row.bytes(2)), row.bytes(3), read.into);
    }
}

void DatabaseReader::for_each_brick(const std::function<void(const SavedBrick &)> &visit, const OnDamage &on_damage) {
    read_chunks_ahead();
    for (const Key &key : brick_keys(on_damage)) visit(brick(key, keys_->names().shape_of(key)));
}

// ---- Entities.

void DatabaseReader::expect_entities(const SavedBrick &brick, const Mask &cells) {
    const auto has_entities = [&](std::uint32_t slot) {
        return brick.find(slot) != nullptr && brick.find(slot)->entity_count > 0;
    };
    fetch_entities(brick.key, cells.where(has_entities));
}

void DatabaseReader::fetch_entities(const Key &brick, const Mask &cells) {
    fetch(entities_, R"(SELECT e.* FROM unnest($1::bigint[], $2::bytea[]) AS u (zone, cell), LATERAL (
                          SELECT cell, id, written_s, x, y, z, body FROM owstream_entities e
                          WHERE e.zone = u.zone AND e.cell = u.cell AND x IS NOT NULL ORDER BY id) e)",
          brick, cells);
}

void DatabaseReader::read_entities(const Key &cell, const BrickShape &shape, const VisitEntity &visit) {
    const auto slot = static_cast<std::uint8_t>(shape.slot_of(cell));
    if (!(entities_.brick == shape.brick_of(cell)) || !entities_.cells.has(slot))
        fetch_entities(shape.brick_of(cell), Mask::of(slot));
    for (auto [row, end] = entities_.by_slot.equal_range(slot); row != end; ++row)
        visit_entity_row(row->second.number(1), row->second, 2, visit);
}

void DatabaseReader::read_body(std::uint64_t id, const VisitEntity &visit) {
    if (visited_ && visited_->number(0) == id && !visited_->is_null(home_columns + 4))
        return visit_entity_row(id, *visited_, home_columns, visit);
    visit_entity_row(id, ask("SELECT written_s, x, y, z, body FROM owstream_entities WHERE id = $1", {id}).first(), 0,
                     visit);
}

void DatabaseReader::expect_homes(std::span<const std::uint64_t> ids) {
    Column column(Column::Type::numbers);
    for (const std::uint64_t id : ids) column.add(id);
    const std::scoped_lock in_turn(session_->turn);
    const Rows rows = find_homes(session_->connection, column);
    homes_.clear();
    for (const std::uint64_t id : ids) homes_[id].reset();
    for (const Row &row : rows) homes_[row.number(0)] = home_in(row, *keys_);
}

std::optional<EntityHome> DatabaseReader::home_of(std::uint64_t id) {
    if (!homes_.contains(id)) expect_homes({&id, 1});
    return homes_[id];
}

bool DatabaseReader::for_some_homes(std::uint64_t &next, const std::function<void(const EntityHome &)> &visit,
                                    const OnDamage &on_damage) {
    learn_all_names();
    const SavedNames &known = keys_->names();
    visited_.reset();
    page_ = ask(R"(SELECT id, cell, origin, base, x IS NULL, written_s, octet_length(body)::bigint,
                                    written_s, x, y, z, CASE WHEN octet_length(body) <= 1024 THEN body END
                             FROM owstream_entities WHERE id >= $1 ORDER BY id LIMIT 1000)",
                {next});
    for (const Row &row : page_) {
        const EntityHome home = home_in(row, *keys_);
        next = home.id + 1;
        const bool has_place = home.cell ? known.has(*home.cell) : home.is_destroyed;
        if (!has_place || (home.origin && !known.has(*home.origin)) || home.id == 0 ||
            home.id >> 62U > OWS_ENTITY_GENERATED) {
            report(on_damage, "an entity lies in no layer");
            continue;
        }
        visited_ = row;
        visit(home);
    }
    return !page_.empty() && next != first_of_all_ids;
}

void DatabaseReader::for_each_home(const std::function<void(const EntityHome &)> &visit, const OnDamage &on_damage) {
    for (std::uint64_t next = first_of_all_ids; for_some_homes(next, visit, on_damage);) {
    }
}

// ---- Records.

std::optional<format::Bytes> DatabaseReader::record_in(const Row &row, RowCodec &codec) {
    format::Bytes bytes(size_in(row, 1));
    if (codec.decode(seed_of_row(row.bytes(0)), row.bytes(2), bytes) != nullptr) return std::nullopt;
    return bytes;
}

void DatabaseReader::for_each_record(const std::function<void(std::string_view, format::Bytes)> &visit,
                                     const OnDamage &on_damage) {
    for (const Row &row : ask("SELECT name, size, record FROM owstream_records ORDER BY name")) {
        std::optional<format::Bytes> bytes = record_in(row, codec_);
        if (bytes) visit(format::as_text(row.bytes(0)), std::move(*bytes));
        if (!bytes) on_damage({.kind = OWS_DAMAGED_RECORD, .cause = "its checksum is wrong", .record = row.text(0)});
    }
}

} // namespace ows::save::postgres
