// What the observers' windows promise: readiness, and with room for everything, all of each window and no more.

#include "sim/game.hpp"

namespace ows::test::sim {

// Unless the world has settled with room for all, an entity that has come to need an asset may be waiting for it.
void Game::check_appeared(const Thing &thing, bool has_settled) const {
    if (ledger_.active.contains(thing.name) || !switches_.is_on(things)) return;
    if (swaps_.is_covered(thing.cell)) return trace.note("entity under a shown proxy", thing.name);
    const bool may_wait = !ledger_.has_assets(thing.data.assets) || (polls_ && swaps_.may_be_covered(thing.cell));
    expect(!has_settled && may_wait, thing, "should be active");
}

// The host has the newest of a chunk.
void Game::check_delivered(const Id &id, bool has_settled) const {
    if (id.layer == things) {
        for (const Thing &thing : model_.things_in(id)) check_appeared(thing, has_settled);
        return;
    }
    if (ledger_.marked.contains(id)) return;
    const auto found = ledger_.resident.find(id);
    const Content has = found != ledger_.resident.end() ? found->second.content : or_nothing({});
    const Content newest = or_nothing(model_.chunk(id));
    if (has != newest) expect(false, "the host has", id, "as", has, "and not", newest, info_of(id).reason);
}

// In a layer by bounds, wherever the entities' positions are.
void Game::check_reaching_things(const Observer &observer, double radius, bool has_settled) const {
    if (!plan_.is_by_bounds(things) || radius < 0) return;
    for (const Thing &thing : model_.all_things()) {
        if (!model_.is_on_map(thing) || !observer.is_reached_by(thing, radius)) continue;
        if (!observer.is_reached_by({thing.name, thing.x, thing.y, thing.cell, {}}, radius))
            trace.note("entity that reaches in from outside", thing.name);
        check_appeared(thing, has_settled);
    }
}

std::uint32_t Game::check_readiness(const Observer &observer) {
    const ows_observer_info info = info_of(observer);
    trace.note(std::array{"pending", "ready", "readiness failed", "cannot fit"}.at(info.readiness), info.missing_cells);
    expect(info.readiness != OWS_READINESS_FAILED || devices_.corruptions > 0,
           "an observer has failed with no corrupt read");
    if (info.readiness != OWS_READINESS_READY) return info.readiness;
    for (int layer = 0; layer < layer_count; ++layer) {
        for (const Id &id : observer.window(layer, switches_.is_on(layer) ? observer.reach[layer].required : -1)) {
            if (layer == things || !ledger_.may_have_left(id) || model_.chunk(id)) check_delivered(id, false);
            expect(layer == things || !model_.chunk(id) || ledger_.is_usable(id), "an observer is ready, and", id,
                   "is not usable");
        }
    }
    check_reaching_things(observer, observer.reach[things].required, false);
    return info.readiness;
}

// The library's reasons for the chunks and the assets that are waited for.
std::string Game::explain() const {
    Ids ids = most_required();
    for (const Observer &observer : observers_) {
        for (int layer = 0; switches_.is_under_way() && layer < layer_count; ++layer)
            ids.merge(observer.most_kept(layer, 0));
    }
    for (unsigned asset = 0; plan_.land->style.has_assets && asset < (model_.patched ? 5U : 4U); ++asset)
        ids.insert(asset_id(asset));
    std::string text;
    for (const Id &id : ids) {
        const ows_chunk_info info = info_of(id);
        const bool is_there = info.state == OWS_CHUNK_RESIDENT && !mentions(info.reason, "on their way");
        if (!is_there && info.state != OWS_CHUNK_ABSENT && info.state != OWS_CHUNK_UNWANTED)
            text += words("\n ", id, info.reason);
    }
    return text;
}

ows_chunk_info Game::info_of(const Id &id) const {
    auto info = sized<ows_chunk_info>();
    const ows_key key = id.key();
    ok(ows_chunk_get_info(world_, &key, &info, nullptr));
    return info;
}

ows_observer_info Game::info_of(const Observer &observer) const {
    auto info = sized<ows_observer_info>();
    ok(ows_observer_get_info(world_, observer.handle, &info, nullptr));
    return info;
}

Ids Game::most_required() const {
    Ids cells;
    for (const Observer &observer : observers_) {
        for (int layer = 0; layer < layer_count; ++layer) {
            if (switches_.is_on(layer)) cells.merge(observer.most_required(layer));
        }
    }
    return cells;
}

// By the library's word, a switch, an observer or a cell of a window has yet to have its turn.
bool Game::is_pending() const {
    const auto is_queued = [this](const Id &id) { return info_of(id).state == OWS_CHUNK_QUEUED; };
    for (const Observer &observer : observers_) {
        if (info_of(observer).readiness == OWS_READINESS_PENDING) return true;
        for (int layer = 0; has_room_for_all() && layer < layer_count; ++layer) {
            if (std::ranges::any_of(observer.most_kept(layer, 0), is_queued)) return true;
        }
    }
    return switches_.is_under_way();
}

// At rest.
void Game::check_observers() {
    for (const Observer &observer : observers_) {
        const std::uint32_t readiness = check_readiness(observer);
        if (readiness == OWS_READINESS_PENDING) expect(false, "an observer is pending for ever:", explain());
        if (readiness != OWS_READINESS_CANNOT_FIT || !ledger_.marked.empty()) continue;
        const Ids required = most_required();
        const bool fits_budget = most_bytes_for(required) <= sure_room_bytes();
        if (fits_budget && pools_.has_room_for(required))
            expect(false, "an observer cannot fit, though there is room:", explain());
        if (fits_budget) trace.note("cannot fit a pool");
        const ows_stats now = stats();
        if (plan_.total_limit_bytes > 0 && budget_bytes_ == ample_bytes && pools_.are_ample() &&
            now.used_bytes + now.shortfall_bytes < budget_bytes_)
            trace.note("cannot fit the total limit");
    }
    if (observers_.size() == 1) check_priorities(observers_.front());
}

// Of the required cells underfoot, that of the layer with the higher priority is the more urgent.
void Game::check_priorities(const Observer &observer) const {
    std::multimap<int, std::uint64_t, std::greater<>> urgencies;
    for (int layer = 0; layer < layer_count; ++layer) {
        const Reach &reach = observer.reach[layer];
        const Id id = cell_at(observer.position, layer, observer.space);
        if (switches_.is_on(layer) && observer.window(layer, reach.required).contains(id))
            urgencies.emplace(reach.priority, info_of(id).urgency);
    }
    for (const auto &[priority, urgency] : urgencies) {
        for (auto lower = urgencies.upper_bound(priority); lower != urgencies.end(); ++lower) {
            trace.note("layers by priority", priority, lower->first);
            expect(urgency < lower->second, "a layer of priority", lower->first, "is ahead of one of", priority);
        }
    }
}

// Returns the cells that the observer may keep.
Ids Game::check_window(const Observer &observer, int layer) const {
    if (switches_.state(layer) == OWS_LAYER_OFF) return {};
    const Reach &reach = observer.reach[layer];
    for (int lod = 0; lod < reach.levels; ++lod) {
        for (const Id &id : observer.window(layer, reach.radius_at(lod), lod)) check_delivered(id, true);
    }
    if (layer == things) check_reaching_things(observer, reach.radius, true);
    return observer.most_kept(layer, hysteresis_cells_);
}

// A chunk that is about to be required may come early, and a forecast may go anywhere.
bool Game::may_be_early(const Id &id) const {
    const auto requires_layer = [&](const Observer &observer) { return observer.reach[id.layer].required >= 0; };
    return plan_.has_uploads(id.layer) && id.lod == 0 && switches_.is_on(id.layer) &&
           std::ranges::any_of(observers_, requires_layer);
}

// With room for everything, the host has the windows, and nothing beyond their hysteresis.
void Game::check_windows() {
    trace.note("whole windows");
    Ids allowed;
    for (const Observer &observer : observers_) {
        for (int layer = 0; layer < layer_count; ++layer) allowed.merge(check_window(observer, layer));
    }
    std::uint64_t bytes = 0;
    for (const auto &[id, chunk] : ledger_.resident) {
        expect(id.layer == OWS_ASSET_LAYER || allowed.contains(id) || may_be_early(id), "the chunk", id,
               "is never evicted");
        expect(chunk.is_usable, "the cost of", id, "never fits");
        bytes += chunk.cost;
    }
    swaps_.check_proxies_give_way(observers_);
    for (const auto &[name, thing] : ledger_.active) expect(allowed.contains(thing.cell), thing, "never disappears");
    for (const auto *assets : {&ledger_.acquired, &ledger_.requested}) {
        for (const auto &[asset, handle] : *assets)
            expect(ledger_.has_assets(1U << asset), "the asset", asset_names[asset], "was asked for, and never loads");
    }
    const ows_stats now = stats();
    // A cell that has lost all its entities has no load, but its old cost is still reserved.
    std::uint64_t remembered = 0;
    for (const Id &id : allowed) remembered += id.layer == things && !ledger_.resident.contains(id) ? cost_of(id) : 0;
    expect(now.host_bytes >= bytes && now.host_bytes <= bytes + remembered, "costs of", now.host_bytes,
           "are counted, and not", bytes);
    // An entity that has moved may hold the bytes of a cell that has left.
    const std::uint64_t explained = now.resident_bytes + now.cached_bytes + now.retained_bytes + now.host_bytes;
    const bool holds_things = ledger_.has_shows[things] || !ledger_.active.empty();
    expect(holds_things || now.used_bytes <= explained, now.used_bytes - explained, "bytes of the budget are lost");
}

} // namespace ows::test::sim
