#include "save/postgres/frame_writer.hpp"

#include "base/messages.hpp"
#include "save/name_entries.hpp"
#include "save/postgres/chunk_rows.hpp"
#include "save/postgres/database_reader.hpp"
#include "save/postgres/entity_rows.hpp"
#include "save/postgres/tables.hpp"

namespace ows::save::postgres {

// ---- The session.

Connection &WriterSession::connection() {
    member_.check_not_lost();
    if (!connection_.is_sound()) connection_ = member_.connect_writer();
    return connection_;
}

// The row that counts the commits is also the fence: it goes with the membership, and that waits for its lock.
Rows WriterSession::begin() {
    connection_.send("BEGIN");
    connection_.send(
        "UPDATE owstream_commits SET frames = frames + 1, written_s = $2 WHERE server = $1 RETURNING frames - 1",
        {member_.id(), wall_time_s()});
    connection_.send("SELECT zone FROM owstream_leases WHERE server = $1", {member_.id()});
    std::vector<Rows> results = connection_.finish();
    if (results[1].empty()) member_.note_lost(taken_over);
    const std::uint64_t frames = results[1].first().number(0);
    if (doubtful_gifts_ && frames == frames_ + 1) {
        given_away_.insert(doubtful_gifts_->begin(), doubtful_gifts_->end());
        ++frames_;
    }
    doubtful_gifts_.reset();
    if (frames != frames_) member_.note_lost("the database has lost some of its commits, as when a standby takes over");
    return std::move(results[2]);
}

std::vector<Rows> WriterSession::commit(const std::vector<std::uint64_t> &gifts) {
    doubtful_gifts_ = gifts;
    connection_.send("COMMIT");
    return connection_.finish();
}

// ---- A frame.

FrameWriter::FrameWriter(Membership &member, WriterSession &session, const RowKeys &keys, Registered &registered,
                         std::function<void(const RowKeys &)> on_regrid)
    : member_(member), session_(session), connection_(session.connection()), keys_(keys), registered_(registered),
      will_have_(registered), on_regrid_(std::move(on_regrid)) {}

FrameWriter::~FrameWriter() {
    if (footprint_) connection_.roll_back();
}

Footprint &FrameWriter::footprint() {
    if (footprint_) return *footprint_;
    try {
        return footprint_.emplace(member_, keys_, session_.begin());
    } catch (...) {
        connection_.roll_back();
        throw;
    }
}

void FrameWriter::clear() {
    static_cast<void>(footprint());
    clear_tables(connection_, keys_.zone_size());
    will_have_ = {};
}

std::vector<SavedBrick> FrameWriter::apply(const Changes &changes) {
    Footprint &touched = footprint();
    write_names(changes);
    // The lock on that row also keeps two servers from writing the list at once.
    if ((changes.stack && changes.stack != will_have_.stack) || changes.over_changed) {
        will_have_.stack = changes.stack.value_or(0);
        connection_.send("UPDATE owstream_world SET stack = $1", {changes.stack.value_or(0)});
    }
    if (changes.over_changed) write_over_changed(*changes.over_changed);
    ChunkRows plain(connection_, keys_, touched);
    plain.write_chunks(changes);
    EntityRows(connection_, keys_, touched, session_.given_away()).write(changes);
    plain.write_records(changes);
    next_id_ = std::max(next_id_, changes.next_id);
    return {};
}

// All that can fail on this side is done before the session counts the commit as known.
Committed FrameWriter::commit() {
    const Footprint &touched = footprint();
    // A server's ids come in blocks.
    if (!member_.sharing()) connection_.send("UPDATE owstream_world SET next_id = $1 WHERE next_id < $1", {next_id_});
    touched.send_news(connection_);
    connection_.send(DatabaseReader::outline_statement);
    const std::vector<Rows> results = session_.commit(touched.gifts());
    Committed done{.outline = DatabaseReader::outline_in(results[results.size() - 2].first()),
                   .unread_bricks = touched.bricks()};
    if (has_regridded_) on_regrid_(keys_);
    session_.note_known();
    registered_ = will_have_;
    footprint_.reset();
    return done;
}

void FrameWriter::write_names(const Changes &changes) {
    if (changes.names == nullptr) return;
    keys_.learn(*changes.names);
    const auto &[layers, spaces] = *changes.names;
    for (std::size_t number = 0; number < layers.size(); ++number) {
        const bool is_regridded = changes.regridded_layers[number];
        if (is_regridded) keys_.replace_layer(number, layers[number]);
        if (is_regridded || number >= will_have_.layers) write_layer(layers[number], is_regridded);
        has_regridded_ = has_regridded_ || is_regridded;
    }
    Column tags(Column::Type::numbers), entries(Column::Type::bytes);
    for (std::size_t number = will_have_.spaces; number < spaces.size(); ++number) {
        tags.add(RowKeys::tag_of(spaces[number]));
        entries.add(std::as_bytes(std::span(spaces[number])));
    }
    if (tags.count() > 0) {
        connection_.send(R"(INSERT INTO owstream_names (is_layer, tag, entry)
                            SELECT false, * FROM unnest($1::bigint[], $2::bytea[]) ON CONFLICT DO NOTHING)",
                         {tags, entries});
    }
    will_have_.layers = std::max(will_have_.layers, layers.size());
    will_have_.spaces = std::max(will_have_.spaces, spaces.size());
}

// Another server may have added a layer of this name since this one opened the save.
void FrameWriter::write_layer(const SavedNames::Layer &layer, bool replaces) {
    const format::Bytes entry = entry::encode(layer);
    connection_.send(
        replaces ? "UPDATE owstream_names SET entry = $2 WHERE is_layer AND tag = $1"
                 : "INSERT INTO owstream_names (is_layer, tag, entry) VALUES (true, $1, $2) ON CONFLICT DO NOTHING",
        {RowKeys::tag_of(layer.name), entry});
    if (connection_
            .ask("SELECT FROM owstream_names WHERE is_layer AND tag = $1 AND entry <> $2",
                 {RowKeys::tag_of(layer.name), entry})
            .empty())
        return;
    throw Error(OWS_ERROR_MISMATCH, in_quotes(member_.shown()) + " has the layer " + in_quotes(layer.name) +
                                        " with another cell size, kind or grid. Give all its servers the same layers.");
}

void FrameWriter::write_over_changed(const OverChanged &found) {
    Column zones(Column::Type::numbers), ids(zones), cells(Column::Type::bytes);
    const auto add = [&](const Key &cell, std::uint64_t id) {
        zones.add(keys_.zone_of(cell));
        cells.add(keys_.encode(cell));
        ids.add(id);
    };
    for (const Key &chunk : found.chunks) add(chunk, 0);
    for (const auto &[id, origin] : found.entities) add(origin, id);
    connection_.send("DELETE FROM owstream_over_changed");
    connection_.send("INSERT INTO owstream_over_changed SELECT * FROM unnest($1::bigint[], $2::bytea[], $3::bigint[])",
                     {zones, cells, ids});
}

} // namespace ows::save::postgres
