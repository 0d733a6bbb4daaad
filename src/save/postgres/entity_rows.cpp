#include "save/postgres/entity_rows.hpp"

#include "format/checksum.hpp"
#include "save/postgres/chunk_rows.hpp"

namespace ows::save::postgres {

Rows find_homes(Connection &connection, const Column &ids) {
    return connection.ask(R"(SELECT id, cell, origin, base, x IS NULL, written_s, octet_length(body)::bigint, zone
                             FROM owstream_entities WHERE id = ANY($1::bigint[]))",
                          {ids});
}

EntityHome home_in(const Row &row, const RowKeys &keys) noexcept {
    const auto cell_in = [&](int column) {
        constexpr Key in_no_layer{0, 0, 0, OWS_MAX_SPACES, OWS_MAX_LAYERS, 0};
        const format::ByteView bytes = row.bytes(column);
        return bytes.empty() ? std::nullopt : std::optional(keys.decode(bytes).value_or(in_no_layer));
    };
    const bool is_destroyed = row.number(4) != 0;
    const std::uint64_t row_bytes = std::max<std::uint64_t>(row.number(6), format::checksum_bytes);
    return {row.number(0),
            is_destroyed,
            cell_in(1),
            cell_in(2),
            static_cast<std::uint32_t>(row_bytes - format::checksum_bytes),
            static_cast<std::uint32_t>(row.number(3)),
            is_destroyed ? static_cast<std::int64_t>(row.number(5)) : 0};
}

// The rows of one statement. It adds those that have no old zone, and changes the others.
class EntityRows::Batch {
public:
    explicit Batch(Connection &connection) : connection_(connection) {}

    // A destroyed entity has no position.
    void add(const EntityChange &change, const EntityHome &home, std::optional<std::uint64_t> old_zone,
             std::uint64_t zone, const RowKeys &keys) {
        // A cell that this server has no name for has not changed.
        const auto add_cell = [&](Column &column, const std::optional<Key> &cell) {
            cell &&keys.names().has(*cell) ? column.add(keys.encode(*cell)) : column.add_null();
        };
        Columns &to = columns_;
        to.old_zones.add(old_zone);
        to.zones.add(zone);
        add_cell(to.cells, home.cell);
        to.ids.add(home.id);
        for (std::size_t axis = 0; axis < 3; ++axis)
            home.is_destroyed ? to.places[axis].add_null() : to.places[axis].add_real(change.last->position[axis]);
        to.times.add(static_cast<std::uint64_t>(change.last->written_s));
        to.bases.add(std::uint64_t{home.base});
        add_cell(to.origins, home.origin);
        home.is_destroyed || change.body.empty() ? to.bodies.add_null() : to.bodies.add(body_row(home.id, change.body));
        if (to.ids.count() >= most_batch_rows || to.bodies.bytes().size() >= most_batch_bytes) send();
    }

    void send() {
        const Columns all = std::exchange(columns_, {});
        if (all.ids.count() == 0) return;
        connection_.send(R"(
            WITH u AS (
                SELECT * FROM unnest($1::bigint[], $2::bigint[], $3::bytea[], $4::bigint[], $5::float8[], $6::float8[],
                                     $7::float8[], $8::bigint[], $9::bigint[], $10::bytea[], $11::bytea[])
                AS u (old_zone, zone, cell, id, x, y, z, written_s, base, origin, body)),
            added AS (
                INSERT INTO owstream_entities SELECT zone, coalesce(cell, ''), id, x, y, z, written_s, base, origin, body
                FROM u WHERE old_zone IS NULL)
            UPDATE owstream_entities e
            SET zone = u.zone, cell = coalesce(u.cell, e.cell), x = u.x, y = u.y, z = u.z, written_s = u.written_s,
                base = u.base, origin = coalesce(u.origin, e.origin),
                body = CASE WHEN u.x IS NOT NULL THEN coalesce(u.body, e.body) END
            FROM u WHERE e.id = u.id AND e.zone = u.old_zone)",
                         {all.old_zones, all.zones, all.cells, all.ids, all.places[0], all.places[1], all.places[2],
                          all.times, all.bases, all.origins, all.bodies});
        connection_.flush();
    }

private:
    struct Columns {
        Column ids{Column::Type::numbers}, old_zones{ids}, zones{ids}, times{ids}, bases{ids};
        Column cells{Column::Type::bytes}, origins{cells}, bodies{cells};
        std::array<Column, 3> places{Column(Column::Type::reals), Column(Column::Type::reals),
                                     Column(Column::Type::reals)};
    };

    Connection &connection_;
    Columns columns_;
};

std::vector<std::optional<EntityRows::Saved>> EntityRows::find_saved(std::span<const EntityChange> merged) {
    if (merged.empty()) return {};
    Column ids(Column::Type::numbers);
    for (const EntityChange &change : merged) ids.add(change.id());
    std::vector<std::optional<Saved>> saved(merged.size());
    for (const Row &row : find_homes(connection_, ids)) {
        const auto change = std::ranges::lower_bound(merged, row.number(0), {}, &EntityChange::id);
        saved.at(static_cast<std::size_t>(change - merged.begin())) = {home_in(row, keys_), row.number(home_columns)};
    }
    return saved;
}

void EntityRows::note(const std::optional<Key> &cell, bool is_news_here) {
    if (cell && keys_.names().has(*cell)) footprint_.note(*cell, keys_.zone_of(*cell), is_news_here);
}

// The chunk that an entity came from shows it again, or no longer does, as its row comes and goes.
void EntityRows::note_change(const EntityChange &change, const std::optional<Saved> &old,
                             const std::optional<EntityHome> &next) {
    const bool followed_chunk = !old || old->home.is_data_only();
    if (old && !old->home.is_destroyed && (!next || old->home.cell != next->cell)) note(old->home.cell);
    if (next) note(next->cell);
    if (next && followed_chunk) note(next->origin);
    if (!next && old) note(old->home.origin, true);
    if (!next && !old) note(change.origin, true);
}

void EntityRows::write(const Changes &changes) {
    const std::vector<EntityChange> merged = merge_entity_changes(changes);
    const std::vector<std::optional<Saved>> saved = find_saved(merged);
    Batch batch(connection_);
    Column removed(Column::Type::numbers), settled(removed);
    for (std::size_t place = 0; place < merged.size(); ++place) {
        const EntityChange &change = merged[place];
        const std::optional<Saved> &old = saved[place];
        if (given_away_.contains(change.id())) {
            note(change.last->cell);
            continue;
        }
        // The bytes alone belong to whichever chunk has the entity, which a patch may have changed.
        if (old && !old->home.is_data_only()) footprint_.check(old->zone);
        const auto [next, is_settled] = next_home(change, old ? &old->home : nullptr, changes);
        note_change(change, old, next);
        if (is_settled) settled.add(change.id());

        std::optional<Key> ruling_cell = next ? next->ruling_cell() : old ? old->home.origin : std::nullopt;
        if (ruling_cell && !keys_.names().has(*ruling_cell)) ruling_cell = change.last->cell;
        const std::uint64_t zone = zone_of(ruling_cell);
        if (!footprint_.holds(zone)) footprint_.note_gift(change.id());
        if (next) batch.add(change, *next, old ? std::optional(old->zone) : std::nullopt, zone, keys_);
        if (!next && old) removed.add(change.id());
    }
    batch.send();
    if (removed.count() > 0) connection_.send("DELETE FROM owstream_entities WHERE id = ANY($1::bigint[])", {removed});
    if (settled.count() > 0)
        connection_.send("DELETE FROM owstream_over_changed WHERE id = ANY($1::bigint[])", {settled});
    replace_bases(changes.entity_bases);
}

// Those in others' zones are left to their holders.
void EntityRows::replace_bases(const EntityBases &bases) {
    if (bases.empty()) return;
    Column all(Column::Type::numbers), ids(all), values(all);
    for (const auto &[id, base] : bases) all.add(id);
    for (const Row &row : find_homes(connection_, all)) {
        const EntityHome home = home_in(row, keys_);
        if (!home.origin || home.is_data_only() || !footprint_.holds(row.number(home_columns))) continue;
        ids.add(home.id);
        values.add(std::uint64_t{bases.at(home.id)});
    }
    connection_.send(R"(UPDATE owstream_entities e SET base = u.base
                        FROM unnest($1::bigint[], $2::bigint[]) AS u (id, base) WHERE e.id = u.id)",
                     {ids, values});
}

} // namespace ows::save::postgres
