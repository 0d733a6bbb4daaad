// Blocking reads and queries.

#include "sim/game.hpp"

#include <owstream/visibility.h>

namespace ows::test::sim {

// True if a call that blocks has failed for a fault of the disk, or of the devices since they had so many failures.
bool Game::is_failed_read(ows_status status, std::uint64_t failures_before) const {
    return (status == OWS_ERROR_UNAVAILABLE && disk_has_failed_) ||
           (devices_.failures > failures_before &&
            (status == OWS_ERROR_UNAVAILABLE || status == OWS_ERROR_CORRUPT || status == OWS_ERROR_NO_MEMORY));
}

void Game::read_records(ows_world *world, Reading &reading) {
    for (std::size_t number = 0; number < record_names.size(); ++number) {
        const void *data = nullptr;
        std::uint64_t size = 0;
        const ows_status status = ows_record_read(world, record_names[number], &data, &size, &error_);
        if (status != OWS_ERROR_ABSENT) ok(status);
        reading.records[number] = status == OWS_OK ? MaybeContent(Content::of(data, size)) : std::nullopt;
    }
}

ows_status Game::read_into(ows_world *world, Reading &reading, const Id &id) {
    const ows_key key = id.key();
    std::uint32_t count = 0;
    if (id.layer == things) {
        const ows_entity *entities = nullptr;
        const ows_status status = ows_entity_read_cell(world, &key, &entities, &count, &error_);
        if (status == OWS_OK) reading.cells[id] = things_of(entities, count);
        return status;
    }
    ows_status status = OWS_OK;
    Content content;
    if (id.layer == tiles) {
        const ows_tile_edit *pushes = nullptr;
        status = ows_tile_read_cell(world, &key, &pushes, &count, &error_);
        TileIds ids = tile_ids(0);
        for (const ows_tile_edit &push : std::span(pushes, count))
            ids.at(((push.y - (id.y * tiles_across)) * tiles_across) + push.x - (id.x * tiles_across)) = push.tile.id;
        content.tag = tile_tag(ids);
    } else {
        const void *data = nullptr;
        std::uint64_t size = 0;
        status = ows_chunk_read(world, &key, &data, &size, &error_);
        content = Content::of(data, size);
    }
    if (status != OWS_OK && status != OWS_ERROR_ABSENT) return status;
    reading.chunks[id] = status == OWS_OK ? MaybeContent(content) : std::nullopt;
    return OWS_OK;
}

void Game::audit() {
    const Id id =
        model_.touched().empty() || random_.chance(0.2) ? near(any_layer()) : *random_.among(model_.touched());
    if (ledger_.marked.contains(id)) return;
    if (id.layer == tiles) check_tiles(id);
    Reading reading;
    read_records(world_, reading);
    const std::uint64_t failures = devices_.failures;
    const ows_status status = read_into(world_, reading, id);
    trace.note("blocking read", id, status);
    if (devices_.failures == failures && !disk_has_failed_) ok(status);
    const std::string difference = model_.difference(model_.state(), reading);
    expect(difference.empty(), "a blocking read is out of date:", difference);
}

void Game::peek() {
    const auto &changed = model_.state().chunks;
    const Id id = changed.empty() || random_.chance(0.5) ? near(any_layer()) : random_.among(changed)->first;
    if (id.layer != things) check_peek(id, false);
}

void Game::check_peek(const Id &id, bool must_be_loaded) {
    if (ledger_.marked.contains(id)) return;
    const ows_key key = id.key();
    const void *data = nullptr;
    std::uint64_t size = 0;
    const ows_status status = ows_chunk_peek(world_, &key, &data, &size, &error_);
    trace.note(status == OWS_OK ? "peek" : "peek at nothing", id, status);
    if (status == OWS_ERROR_NOT_LOADED) return expect(!must_be_loaded, "the chunk", id, "cannot be peeked at");
    if (status != OWS_ERROR_ABSENT) ok(status);
    // The bytes of a chunk of tiles are the library's own.
    if (id.layer == tiles) return;
    const MaybeContent seen = status == OWS_OK ? MaybeContent(Content::of(data, size)) : std::nullopt;
    expect(same_bytes(seen, model_.chunk(id)), "a peek gave", id, "as", or_nothing(seen), "and not",
           or_nothing(model_.chunk(id)));
}

// The newest of the possible states that agrees with a reading of all that was ever changed.
Game::Match Game::identify(const States &possible, const Reading &reading, const char *what) const {
    for (auto state = possible.rbegin(); state != possible.rend(); ++state) {
        const std::shared_ptr<const State> exact = Model::as_read(*state, reading);
        if (!model_.difference(*exact, reading).empty()) continue;
        if (exact->things != (*state)->things) trace.note("found an earlier position");
        return {exact, state - possible.rbegin()};
    }
    const auto against = [&](const auto &state) { return model_.difference(*Model::as_read(state, reading), reading); };
    trace.fail(words(what, "is not the end of any of the", possible.size(),
                     "frames since the last flush. Against the first,", against(possible.front()),
                     "\nAgainst the last,", against(possible.back())));
}

// All that is resident or active in a space lies in an endless box.
void Game::check_queries() {
    poll_all();
    const std::array<std::uint32_t, 7> layers{ground, tiles, ruins, skyline, horizon, trees, sky};
    auto query = sized<ows_query_desc>();
    query.volume = OWS_VOLUME_BOX;
    std::ranges::fill(query.min, -INFINITY);
    std::ranges::fill(query.max, INFINITY);
    query.space = random_.pick({0U, 0U, 1U});
    const auto space = static_cast<int>(query.space);

    std::vector<std::uint64_t> ids(ledger_.active.size() + 1);
    std::uint32_t count = 0;
    ok(ows_query_entities(world_, &query, ids.data(), static_cast<std::uint32_t>(ids.size()), &count, &error_));
    ids.resize(count);
    std::vector<std::uint64_t> active;
    for (const auto &[name, thing] : ledger_.active) {
        if (thing.cell.space == space && ledger_.is_live(name)) active.push_back(ledger_.id_of.at(name));
    }
    std::ranges::sort(ids);
    std::ranges::sort(active);
    expect(ids == active, "a query finds", count, "entities, which are not the", active.size(), "active ones");

    query.layers = layers.data();
    query.layer_count = layers.size();
    query.flags = OWS_QUERY_HIDDEN_TOO;
    std::vector<ows_key> keys(ledger_.resident.size() + 1);
    ok(ows_query_chunks(world_, &query, keys.data(), static_cast<std::uint32_t>(keys.size()), &count, &error_));
    keys.resize(count);
    Ids found;
    for (const ows_key &key : keys) found.insert(Id::of(key));
    Ids resident;
    for (const auto &[id, chunk] : ledger_.resident) {
        if (id.space == space && id.layer != things && id.layer != OWS_ASSET_LAYER) resident.insert(id);
    }
    trace.note("query", count, active.size());
    expect(found == resident && count == found.size(), "a query finds", count, "chunks, which are not the",
           resident.size(), "resident ones");
}

} // namespace ows::test::sim
