#include "save/postgres/lease_keeper.hpp"

#include "save/postgres/database_reader.hpp"
#include "save/postgres/footprint.hpp"
#include "save/spawned_ids.hpp"

namespace ows::save::postgres {
namespace {

Cursor cursor_in(const Row &row) {
    return std::make_shared<const format::Bytes>(row.bytes(0).begin(), row.bytes(0).end());
}

} // namespace

LeaseKeeper::LeaseKeeper(Membership &member, double lease_s, CurrentKeys keys)
    : member_(member), lease_s_(lease_s), keys_(std::move(keys)), connection_(connect()),
      first_cursor_(cursor_in(connection_.ask("SELECT pg_current_snapshot()").first())) {}

// Waiting for another's lock must leave time to renew.
Connection LeaseKeeper::connect() const {
    Connection session = member_.connect("leases");
    session.set_patience(std::max(lease_s_, 5.0));
    session.ask("SELECT set_config('lock_timeout', ceil(least($1::float8 * 200, 5000))::text, false)", {lease_s_});
    return session;
}

Connection &LeaseKeeper::connection() {
    member_.check_not_lost();
    if (connection_.is_sound()) return connection_;
    connection_ = connect();
    returned_at_s_ = platform::Clock().now_s();
    return connection_;
}

// What has kept this server away may have kept the others away too, so they get a lease's time to come back. One server
// clears out the news that all have seen.
void LeaseKeeper::renew(const Cursor &oldest) {
    Connection &session = connection();
    const Rows renewed =
        session.ask(R"(UPDATE owstream_servers SET heard_at = clock_timestamp(), seen = pg_snapshot_xmin($2)
                                        WHERE id = $1 RETURNING id)",
                    {member_.id(), *oldest});
    if (renewed.empty()) member_.note_lost(taken_over);
    Membership::remove_silent(session, returned_at_s_ ? platform::Clock().now_s() - *returned_at_s_
                                                      : std::numeric_limits<double>::infinity());
    session.ask(R"(DELETE FROM owstream_changes WHERE $1 = (SELECT min(id) FROM owstream_servers)
                   AND xid < (SELECT seen FROM owstream_servers ORDER BY seen LIMIT 1))",
                {member_.id()});
}

// Each in a transaction of its own, and in order, so that two servers cannot wait for each other.
void LeaseKeeper::change_leases(const Survey &survey, std::span<const std::uint64_t> zones) {
    Column given_up(Column::Type::numbers), taken(given_up);
    for (std::size_t place = 0; place < zones.size(); ++place) {
        if (survey.items[place].wish == Survey::Wish::give_up) given_up.add(zones[place]);
        if (survey.items[place].wish == Survey::Wish::take) taken.add(zones[place]);
    }
    if (given_up.count() > 0)
        connection_.ask("DELETE FROM owstream_leases WHERE server = $1 AND zone = ANY($2::bigint[])",
                        {member_.id(), given_up});
    if (taken.count() == 0) return;
    connection_.ask(R"(INSERT INTO owstream_leases SELECT zone, id FROM unnest($2::bigint[]) zone, owstream_servers
                       WHERE id = $1 ORDER BY zone ON CONFLICT DO NOTHING)",
                    {member_.id(), taken});
}

// Gives the results of the start, of the cursor, of the leases, of the news since each cursor, and of the end.
std::vector<Rows> LeaseKeeper::look(const Survey &survey, std::span<const std::uint64_t> zones) {
    Column all(Column::Type::numbers);
    std::map<Cursor, Column> by_cursor;
    for (std::size_t place = 0; place < zones.size(); ++place) {
        all.add(zones[place]);
        by_cursor.try_emplace(survey.items[place].since, Column::Type::numbers).first->second.add(zones[place]);
    }
    try {
        connection_.send(begin_frozen);
        connection_.send("SELECT pg_current_snapshot() FROM owstream_servers WHERE id = $1", {member_.id()});
        connection_.send(R"(SELECT zone, id, name FROM owstream_leases JOIN owstream_servers ON id = server
                            WHERE zone = ANY($1::bigint[]))",
                         {all});
        for (const auto &[cursor, some] : by_cursor) {
            connection_.send(
                R"(SELECT zone, bricks FROM owstream_changes WHERE zone = ANY($1::bigint[]) AND server <> $2
                                AND xid >= pg_snapshot_xmin($3) AND NOT pg_visible_in_snapshot(xid, $3))",
                {some, member_.id(), *cursor});
        }
        connection_.send("COMMIT");
        return connection_.finish();
    } catch (...) {
        connection_.roll_back();
        throw;
    }
}

void LeaseKeeper::survey(Survey &survey) {
    static_cast<void>(connection());
    const std::shared_ptr<const RowKeys> keys = keys_();
    std::vector<std::uint64_t> zones;
    std::unordered_map<std::uint64_t, Survey::Item *> items;
    zones.reserve(survey.items.size());
    for (Survey::Item &item : survey.items) items[zones.emplace_back(keys->zone_of(item.what))] = &item;
    change_leases(survey, zones);

    const std::vector<Rows> results = look(survey, zones);
    if (results[1].empty()) member_.note_lost(taken_over);
    survey.cursor = cursor_in(results[1].first());
    for (const Row &lease : results[2]) {
        Survey::Item &item = *items.at(lease.number(0));
        item.is_own = lease.number(1) == member_.id();
        if (!item.is_own) item.holder = lease.text(2);
    }
    for (const Rows &news : std::span(results).subspan(3)) {
        for (const Row &row : news) {
            items.at(row.number(0))->has_changed = true;
            Footprint::read_news(row.bytes(1), *keys, survey.changed_cells);
        }
    }
}

std::optional<format::Bytes> LeaseKeeper::read_record(const std::string &name) {
    const Rows rows = connection().ask("SELECT name, size, record FROM owstream_records WHERE zone = $1 AND name = $2",
                                       {RowKeys::zone_of(std::string_view(name)), name});
    if (rows.empty()) return std::nullopt;
    RowCodec codec;
    std::optional<format::Bytes> bytes = DatabaseReader::record_in(rows.first(), codec);
    if (!bytes) throw damage_error(member_.shown(), "a record's checksum is wrong");
    return bytes;
}

IdBlock LeaseKeeper::take_ids(std::uint64_t least) {
    const Rows taken = connection().ask(
        "UPDATE owstream_world SET next_id = greatest(next_id, $1) + id_block RETURNING next_id - id_block, id_block",
        {least});
    const IdBlock block{taken.first().number(0), taken.first().number(1)};
    if (block.first == 0 || block.first > SpawnedIds::highest_first ||
        block.count > SpawnedIds::highest_first - block.first)
        throw damage_error(member_.shown(), "its next id is out of range");
    return block;
}

} // namespace ows::save::postgres
