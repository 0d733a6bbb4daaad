// What must hold after any step, and what must hold at rest.

#include "sim/game.hpp"

namespace ows::test::sim {

void Game::check_step() {
    check_budget();
    check_active();
    if (!observers_.empty() && random_.chance(0.15)) check_readiness(*random_.among(observers_));
}

// The library lists once, and as last edited, each entity that has appeared and is not destroyed.
void Game::check_active() {
    std::array<ows_entity, 16> page;
    std::vector<Name> listed;
    std::uint64_t cursor = 0;
    for (std::uint32_t count = 1; count > 0;) {
        ok(ows_entity_list(world_, &cursor, page.data(), page.size(), &count, nullptr));
        for (std::uint32_t at = 0; at < count; ++at) {
            const Thing thing = Thing::of(page[at]);
            const auto known = ledger_.active.find(thing.name);
            expect(known != ledger_.active.end() && known->second == thing && ledger_.is_live(thing.name), thing,
                   "is listed, and is not active as that");
            listed.push_back(thing.name);
        }
    }
    std::ranges::sort(listed);
    expect(std::ranges::adjacent_find(listed) == listed.end(), "an entity is listed twice");
    if (listed.size() == ledger_.active.size()) return;
    for (const auto &[name, thing] : ledger_.active)
        expect(std::ranges::binary_search(listed, name) == ledger_.is_live(name), thing,
               "is wrongly listed or left out");
}

// False if they are not loaded.
bool Game::check_tiles(const Id &cell) {
    const ows_tile_box box = tile_box(cell);
    TileIds ids{};
    ok(ows_tile_copy(world_, &box, OWS_PLANE_ID, 0, ids.data(), &error_));
    if (ids[0] == OWS_TILE_NOT_LOADED) return false;
    expect(tile_tag(ids) == model_.chunk(cell).value_or(Content{}).tag, "the tiles of", cell,
           "are older than their last edit");
    return true;
}

// The host has the newest of a chunk. An entity that has come to need an asset may still be waiting for it.
void Game::check_delivered(const Id &id, bool with_all_assets) {
    if (id.layer == things) {
        for (const Thing &thing : model_.things_in(id)) {
            const bool waits = !with_all_assets && !ledger_.has_assets(thing.data.assets);
            expect(waits || ledger_.active.contains(thing.name), thing, "should be active");
        }
        return;
    }
    if (ledger_.marked.contains(id)) return;
    const auto found = ledger_.resident.find(id);
    const MaybeContent has = found != ledger_.resident.end() ? MaybeContent(found->second.content) : std::nullopt;
    expect(has == model_.chunk(id), "the host has", id, "as", or_nothing(has), "and not", or_nothing(model_.chunk(id)));
}

std::uint32_t Game::check_readiness(const Observer &observer) {
    auto info = sized<ows_observer_info>();
    ok(ows_observer_get_info(world_, observer.handle, &info, nullptr));
    trace.note(std::array{"pending", "ready", "readiness failed", "cannot fit"}.at(info.readiness), info.missing_cells);
    expect(info.readiness != OWS_READINESS_FAILED || devices_.corruptions > 0,
           "an observer has failed with no corrupt read");
    for (int layer = 0; info.readiness == OWS_READINESS_READY && layer < layer_count; ++layer) {
        for (const Id &id : observer.window(layer, observer.reach[layer].required)) {
            if (layer == things || !may_have_left(id) || model_.chunk(id)) check_delivered(id, false);
        }
    }
    return info.readiness;
}

// The library's reasons for the required chunks and the assets that the host lacks.
std::string Game::explain(const Observer &observer) const {
    Ids ids;
    for (int layer = 0; layer < layer_count; ++layer) ids.merge(observer.window(layer, observer.reach[layer].required));
    for (int asset = 0; plan_.land->style.has_assets && asset < 4; ++asset) ids.insert({asset, 0, 0, OWS_ASSET_LAYER});
    std::string text;
    for (const Id &id : ids) {
        auto info = sized<ows_chunk_info>();
        const ows_key key = id.key();
        ok(ows_chunk_get_info(world_, &key, &info, nullptr));
        if (info.state != OWS_CHUNK_RESIDENT && info.state != OWS_CHUNK_ABSENT) text += words("\n ", id, info.reason);
    }
    return text;
}

void Game::check_rest() {
    const ows_stats now = stats();
    expect(tickets_.empty(), "a flush or a snapshot never ends");
    if (ledger_.marked.empty()) {
        expect(now.unsaved_bytes == 0 && now.unsaved_entities == 0 && commits_ == OWS_OK, "commits have stopped, with",
               now.unsaved_bytes, "bytes unsaved");
        model_.fix_positions();
        if (!plan_.is_soak) save_.confirm(save_.add(model_.frozen()));
    } else {
        trace.note("marks that cannot fit");
        std::uint64_t largest = 0;
        for (const Id &id : ledger_.marked)
            largest = std::max<std::uint64_t>(largest, model_.chunk(id).value().size + 16);
        expect(now.used_bytes - now.cached_bytes - evictable_bytes() + largest > sure_room_bytes(),
               "marked chunks that could fit are never written");
        expect(commits_ != OWS_OK, "the host was not told that commits have stopped");
    }
    ledger_.check_levels();
    for (const auto &[id, chunk] : ledger_.resident) {
        ledger_.check_bytes(id, chunk);
        if (id.layer == OWS_ASSET_LAYER) continue;
        check_delivered(id, false);
        if (id.layer != things) check_peek(id, chunk.data != nullptr && devices_.corruptions == 0);
    }
    for (const Retained &kept : retained_) ledger_.check_bytes(kept.id, kept.chunk);
    expect(now.observers == observers_.size() && (now.retained_bytes == 0 || !retained_.empty()),
           "a released handle lives on");
    const bool cannot_shed = ledger_.marked.empty() ? now.used_bytes <= pinned_bytes() : evictable_bytes() == 0;
    expect(now.used_bytes <= budget_bytes_ || cannot_shed, now.used_bytes, "bytes stay in a budget of", budget_bytes_);
    // What the host can pin is far less than any total limit.
    expect(plan_.total_limit_bytes == 0 || now.total_bytes <= plan_.total_limit_bytes, now.total_bytes,
           "bytes stay under a total limit of", plan_.total_limit_bytes);

    for (const Observer &observer : observers_) {
        const std::uint32_t readiness = check_readiness(observer);
        if (readiness == OWS_READINESS_PENDING) expect(false, "an observer is pending for ever:", explain(observer));
        if (readiness != OWS_READINESS_CANNOT_FIT || !ledger_.marked.empty()) continue;
        expect(most_required_bytes() > sure_room_bytes(), "an observer cannot fit, though", most_required_bytes(),
               "bytes would do");
        if (plan_.total_limit_bytes > 0 && budget_bytes_ == ample_bytes &&
            now.used_bytes + now.shortfall_bytes < budget_bytes_)
            trace.note("cannot fit the total limit");
    }
    if (sure_room_bytes() == ample_bytes && devices_.corruptions == 0) check_windows();
}

// With room for everything, the host has the windows, and nothing beyond their hysteresis.
void Game::check_windows() {
    trace.note("whole windows");
    Ids allowed;
    for (const Observer &observer : observers_) {
        for (int layer = 0; layer < layer_count; ++layer) {
            const Reach &reach = observer.reach[layer];
            for (int lod = 0; reach.radius >= 0 && lod < reach.levels; ++lod) {
                for (const Id &id : observer.window(layer, reach.radius, lod)) check_delivered(id, true);
                allowed.merge(observer.window(layer, reach.radius + (hysteresis_cells_ * cell_size_of(layer)[0]), lod));
            }
        }
    }
    std::uint64_t bytes = 0;
    for (const auto &[id, chunk] : ledger_.resident) {
        expect(id.layer == OWS_ASSET_LAYER || ledger_.shows_levels[id.layer] || allowed.contains(id), "the chunk", id,
               "is never evicted");
        bytes += chunk.cost;
    }
    for (const auto &[name, thing] : ledger_.active) expect(allowed.contains(thing.cell), thing, "never disappears");
    for (const auto &[asset, handle] : ledger_.acquired)
        expect(ledger_.has_assets(1U << asset), "an acquired asset never loads");
    const ows_stats now = stats();
    // A cell that has lost all its entities has no load, but its old cost is still reserved.
    std::uint64_t remembered = 0;
    for (const Id &id : allowed) remembered += id.layer == things && !ledger_.resident.contains(id) ? cost_of(id) : 0;
    expect(now.host_bytes >= bytes && now.host_bytes <= bytes + remembered, "costs of", now.host_bytes,
           "are counted, and not", bytes);
    // An entity that has moved may hold the bytes of a cell that has left.
    const std::uint64_t explained = now.resident_bytes + now.cached_bytes + now.retained_bytes + now.host_bytes;
    expect(!ledger_.active.empty() || now.used_bytes <= explained, now.used_bytes - explained,
           "bytes of the budget are lost");
}

// After a refusal, updates make room for a write that the budget can hold.
void Game::check_room_is_made() {
    const Content content{random_.next(), 8 + random_.below(most_written_bytes - 8)};
    if (!ledger_.marked.empty() || pinned_bytes() + content.size > budget_bytes_) return;
    const Id id = near(ground);
    GivenWrites given;
    given.add(OWS_WRITE_CHUNK, id, content);
    for (int frames = 0; !accepted(ows_world_write(world_, given.data(), 1, &error_), content.size, false); ++frames) {
        expect(frames < 400, "no room is made for a write:", error_.message);
        update(0.01);
        poll_all();
        ok(ows_world_run_jobs(world_, 0, nullptr, nullptr));
    }
    trace.note("insist on a write", id, content);
    model_.write(id, content);
}

} // namespace ows::test::sim
