// Blocking reads and queries.

#include "sim/game.hpp"

#include <owstream/visibility.h>

namespace ows::test::sim {

void Game::read_records(Reading &reading) {
    for (std::size_t number = 0; number < record_names.size(); ++number) {
        const void *data = nullptr;
        std::uint64_t size = 0;
        const ows_status status = ows_record_read(world_, record_names[number], &data, &size, &error_);
        if (status != OWS_ERROR_ABSENT) ok(status);
        reading.records[number] = status == OWS_OK ? MaybeContent(Content::of(data, size)) : std::nullopt;
    }
}

ows_status Game::read_into(Reading &reading, const Id &id) {
    const ows_key key = id.key();
    std::uint32_t count = 0;
    if (id.layer == things) {
        const ows_entity *entities = nullptr;
        const ows_status status = ows_entity_read_cell(world_, &key, &entities, &count, &error_);
        if (status == OWS_OK) reading.cells[id] = things_of(entities, count);
        return status;
    }
    ows_status status = OWS_OK;
    Content content;
    if (id.layer == tiles) {
        const ows_tile_edit *pushes = nullptr;
        status = ows_tile_read_cell(world_, &key, &pushes, &count, &error_);
        TileIds ids = tile_ids(0);
        for (const ows_tile_edit &push : std::span(pushes, count))
            ids.at(((push.y - (id.y * tiles_across)) * tiles_across) + push.x - (id.x * tiles_across)) = push.tile.id;
        content.tag = tile_tag(ids);
    } else {
        const void *data = nullptr;
        std::uint64_t size = 0;
        status = ows_chunk_read(world_, &key, &data, &size, &error_);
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
    read_records(reading);
    const std::uint64_t failures = devices_.failures;
    const ows_status status = read_into(reading, id);
    trace.note("blocking read", id, status);
    if (devices_.failures == failures && !disk_has_failed_) ok(status);
    const std::string difference = model_.difference(model_.state(), reading);
    expect(difference.empty(), "a blocking read is out of date:", difference);
}

// All that is resident or active in a space lies in an endless box.
void Game::check_queries() {
    poll_all();
    const std::array<std::uint32_t, 4> layers{ground, tiles, trees, sky};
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
        if (thing.cell.space == space && model_.thing(name)) active.push_back(ledger_.id_of.at(name));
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
