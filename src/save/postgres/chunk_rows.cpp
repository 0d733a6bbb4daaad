#include "save/postgres/chunk_rows.hpp"

#include "format/manifest.hpp"
#include "save/postgres/tables.hpp"

namespace ows::save::postgres {

using ColumnType = Column::Type;

void ChunkRows::write_chunks(const Changes &changes) {
    std::vector<Placed> all;
    all.reserve(changes.chunks.size());
    for (const Changes::Chunk *chunk :
         last_chunk_changes(changes, [this](const Key &key) { return keys_.names().shape_of(key); })) {
        const Placed &placed = all.emplace_back(Placed{chunk, keys_.zone_of(chunk->key), keys_.encode(chunk->key)});
        footprint_.check(placed.zone);
        footprint_.note(chunk->key, placed.zone);
    }
    find_saved(all);
    remove(all);
    std::erase_if(all, [](const Placed &placed) { return placed.chunk->action == Action::remove; });
    for (std::span<const Placed> rest = all; !rest.empty();) rest = rest.subspan(put_some(rest, changes));
}

// A chunk that the save has keeps its base, which spares reading the packs.
void ChunkRows::find_saved(std::span<Placed> all) {
    if (all.empty()) return;
    Column zones(ColumnType::numbers), cells(ColumnType::bytes);
    for (const Placed &placed : all) {
        zones.add(placed.zone);
        cells.add(placed.cell);
    }
    const Rows saved = connection_.ask(R"(
        SELECT place - 1 FROM unnest($1::bigint[], $2::bytea[]) WITH ORDINALITY AS u (zone, cell, place),
        LATERAL (SELECT FROM owstream_chunks c WHERE c.zone = u.zone AND c.cell = u.cell LIMIT 1) found)",
                                       {zones, cells});
    for (const Row &row : saved) all[static_cast<std::size_t>(row.number(0))].is_saved = true;
}

void ChunkRows::remove(std::span<const Placed> all) {
    Column zones(ColumnType::numbers), cells(ColumnType::bytes), are_removed(ColumnType::numbers);
    for (const auto &[chunk, zone, cell, is_saved] : all) {
        if (!is_saved || !(chunk->renews_base || chunk->action == Action::remove)) continue;
        zones.add(zone);
        cells.add(cell);
        are_removed.add(std::uint64_t{chunk->action == Action::remove ? 1U : 0U});
    }
    if (zones.count() == 0) return;
    connection_.send(R"(
        WITH u AS (SELECT * FROM unnest($1::bigint[], $2::bytea[], $3::bigint[]) AS u (zone, cell, is_removed)),
             settled AS (DELETE FROM owstream_over_changed o USING u WHERE (o.zone, o.cell, o.id) = (u.zone, u.cell, 0))
        DELETE FROM owstream_chunks c USING u WHERE (c.zone, c.cell, u.is_removed) = (u.zone, u.cell, 1))",
                     {zones, cells, are_removed});
}

std::size_t ChunkRows::put_some(std::span<const Placed> all, const Changes &changes) {
    Column zones(ColumnType::numbers), sizes(zones), versions(zones), times(zones), bases(zones);
    Column cells(ColumnType::bytes), assets(cells), records(cells);
    format::Bytes names;
    for (const auto &[chunk, zone, cell, is_saved] : all.first(std::min(all.size(), most_batch_rows))) {
        if (records.bytes().size() + assets.bytes().size() >= most_batch_bytes) break;
        const bool is_put = chunk->action == Action::put;
        names.clear();
        append_asset_names(chunk->assets, names);
        zones.add(zone);
        cells.add(cell);
        is_put ? sizes.add(std::uint64_t{chunk->lost_size.value_or(chunk->bytes.size())}) : sizes.add_null();
        versions.add(std::uint64_t{chunk->generator_version});
        times.add(static_cast<std::uint64_t>(chunk->written_s));
        is_saved && !chunk->renews_base ? bases.add_null()
                                        : bases.add(chunk->base ? *chunk->base : changes.base_of(chunk->key));
        assets.add(names);
        is_put && !chunk->lost_size ? records.add(codec_.encode(seed_of_row(cell, names), chunk->bytes))
                                    : records.add_null();
    }
    connection_.send(R"(
        INSERT INTO owstream_chunks AS c
        SELECT * FROM unnest($1::bigint[], $2::bytea[], $3::bigint[], $4::bigint[], $5::bigint[], $6::bigint[], $7::bytea[],
                             $8::bytea[])
        ON CONFLICT (zone, cell) DO UPDATE
        SET size = excluded.size, generator_version = excluded.generator_version, written_s = excluded.written_s,
            base = coalesce(excluded.base, c.base), assets = excluded.assets, record = excluded.record)",
                     {zones, cells, sizes, versions, times, bases, assets, records});
    connection_.flush();
    return zones.count();
}

// In the order of their names, since several servers may write the library's own records at once.
void ChunkRows::write_records(const Changes &changes) {
    std::map<std::string_view, const Changes::Record *> last;
    for (const Changes::Record &record : changes.records) last[record.name] = &record;
    for (auto next = last.begin(); next != last.end();) {
        Column zones(ColumnType::numbers), sizes(zones), names(ColumnType::bytes), records(names);
        for (; next != last.end() && records.bytes().size() < most_batch_bytes; ++next) {
            const auto &[name, record] = *next;
            const format::ByteView key = std::as_bytes(std::span(name));
            const bool is_put = record->action == Action::put;
            if (!name.starts_with(format::own_record_prefix)) footprint_.check(RowKeys::zone_of(name));
            footprint_.note_record(RowKeys::zone_of(name));
            zones.add(RowKeys::zone_of(name));
            names.add(key);
            is_put ? sizes.add(std::uint64_t{record->bytes.size()}) : sizes.add_null();
            is_put && !record->is_lost ? records.add(codec_.encode(seed_of_row(key), record->bytes))
                                       : records.add_null();
        }
        connection_.send(R"(
            WITH u AS (SELECT * FROM unnest($1::bigint[], $2::bytea[], $3::bigint[], $4::bytea[]) AS u (zone, name, size, record)),
                 removed AS (DELETE FROM owstream_records r USING u WHERE (r.zone, r.name) = (u.zone, u.name) AND u.size IS NULL)
            INSERT INTO owstream_records SELECT * FROM u WHERE size IS NOT NULL
            ON CONFLICT (zone, name) DO UPDATE SET size = excluded.size, record = excluded.record)",
                         {zones, names, sizes, records});
        connection_.flush();
    }
}

} // namespace ows::save::postgres
