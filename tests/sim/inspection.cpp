// What the library says of itself: the statistics of layers, and the lists of observers and of cells.

#include "sim/game.hpp"

#include <owstream/inspect.h>

namespace ows::test::sim {
namespace {

bool is_with_host(std::uint32_t state) {
    return state == OWS_CHUNK_RESIDENT || state == OWS_CHUNK_LINGERING || state == OWS_CHUNK_EVICTING ||
           state == OWS_CHUNK_UPLOADING;
}

} // namespace

void Game::check_inspection() {
    watchers_.check();
    if (trace.step % 8 != 0 || plan_.is_soak) return;
    trace.note("inspect");
    std::array<std::uint64_t, OWS_MAX_POOLS> pool_bytes{};
    for (int layer = 0; layer <= layer_count; ++layer) {
        const ows_layer_stats stats = check_layer_stats(layer < layer_count ? layer : int{OWS_ASSET_LAYER});
        for (std::size_t pool = 0; pool < pool_bytes.size(); ++pool) pool_bytes[pool] += stats.pool_bytes[pool];
    }
    auto pool = sized<ows_pool_info>();
    for (std::uint32_t number = 0; ows_pool_get_info(world_, number, &pool, nullptr) == OWS_OK; ++number)
        expect(pool.used_bytes == pool_bytes.at(number), "the layers' parts of the pool", pool.name, "do not add up");
    if (ledger_.unpatched) return;
    check_cell_list();

    std::vector<ows_observer_entry> entries(observers_.size());
    std::uint32_t count = 0;
    ok(ows_observer_list(world_, entries.data(), static_cast<std::uint32_t>(entries.size()), &count, &error_));
    expect(count == observers_.size(), count, "observers are listed, and not", observers_.size());
    for (const Observer &observer : observers_) {
        const auto entry = std::ranges::find(entries, observer.handle, &ows_observer_entry::observer);
        expect(entry != entries.end(), "an observer is not listed");
        check_observer_entry(observer, *entry);
    }
}

ows_layer_stats Game::check_layer_stats(int layer) {
    auto stats = sized<ows_layer_stats>();
    ok(ows_layer_get_stats(world_, static_cast<std::uint32_t>(layer), &stats, &error_));
    const Ledger::Totals totals = ledger_.totals[layer];
    expect(stats.loads == totals.loads && stats.evictions == totals.evictions && stats.failures == totals.failures,
           "the totals of layer", layer, "are not those of its events");
    std::uint64_t chunks = 0, uploading = 0, least_bytes = 0, most_bytes = 0;
    for (const auto &[id, chunk] : ledger_.resident) {
        if (id.layer != layer) continue;
        ++chunks;
        const bool has_left = ledger_.may_have_left(id) && !is_with_host(info_of(id).state);
        uploading += chunk.is_usable || has_left ? 0 : 1;
        if (chunk.data == nullptr || has_left) continue;
        least_bytes += chunk.size;
        most_bytes += chunk.size + (4 * std::popcount(chunk.content.assets));
    }
    expect(stats.resident_chunks == chunks && stats.uploading_chunks == uploading, "layer", layer, "has", chunks,
           "chunks and", uploading, "uploads, and not", stats.resident_chunks, "and", stats.uploading_chunks);
    expect(layer == things || (stats.resident_bytes >= least_bytes && stats.resident_bytes <= most_bytes), "layer",
           layer, "has from", least_bytes, "to", most_bytes, "bytes, and not", stats.resident_bytes);
    return stats;
}

Game::CellStates Game::list_cells(std::uint32_t flags, ows_observer observer, int last_layer) {
    const Id last{INT32_MAX, INT32_MAX, INT32_MAX, last_layer, OWS_MAX_SPACES, OWS_MAX_LODS};
    const ows_cell_query query{sizeof query, flags, Id{INT32_MIN, INT32_MIN, INT32_MIN}.key(), last.key(), observer};
    std::uint32_t count = 0;
    ok(ows_cell_list(world_, &query, nullptr, 0, &count, &error_));
    std::vector<ows_cell_entry> entries(count);
    ok(ows_cell_list(world_, &query, entries.data(), count, &count, &error_));
    CellStates cells;
    for (const ows_cell_entry &entry : entries) cells[Id::of(entry.key)] = entry.state;
    expect(cells.size() == count, "a cell is listed twice");
    return cells;
}

// An empty cell of entities has no events.
void Game::check_cell_list() {
    const CellStates cells = list_cells(0, 0, OWS_ASSET_LAYER);
    for (const auto &[id, state] : cells) {
        expect(id.layer == things || !is_with_host(state) || ledger_.resident.contains(id), "the chunk", id,
               "is listed as delivered");
    }
    for (const auto &[id, chunk] : ledger_.resident) {
        expect(ledger_.may_have_left(id) || (cells.contains(id) && is_with_host(cells.at(id))), "the chunk", id,
               "is not listed as delivered");
    }
}

void Game::check_listed_windows(const Observer &observer, const CellStates &wanted) {
    const CellStates required = list_cells(OWS_CELLS_REQUIRED, observer.handle, layer_count - 1);
    Ids may_want, may_require;
    for (int layer = 0; layer < layer_count; ++layer) {
        const Reach &reach = observer.reach[layer];
        const bool is_off = switches_.state(layer) == OWS_LAYER_OFF;
        if (!is_off || switches_.is_under_way() || live_) may_want.merge(observer.most_kept(layer, 0));
        for (int lod = 0; !is_off && lod < reach.levels; ++lod) {
            for (const Id &id : observer.window(layer, reach.radius_at(lod), lod))
                expect(wanted.contains(id), "the cell", id, "is not listed as wanted");
        }
        if (!switches_.is_on(layer)) continue;
        may_require.merge(observer.most_required(layer));
        for (const Id &id : observer.window(layer, reach.required))
            expect(required.contains(id), "the cell", id, "is not listed as required");
    }
    for (const auto &[id, state] : wanted) expect(may_want.contains(id), "the cell", id, "is listed as wanted");
    for (const auto &[id, state] : required) {
        expect(wanted.contains(id) && (id.lod > 0 || may_require.contains(id)), "the cell", id,
               "is listed as required");
    }
}

void Game::check_observer_entry(const Observer &observer, const ows_observer_entry &entry) {
    const ows_observer_info info = info_of(observer);
    expect(entry.name == observer.name && std::to_array(entry.position) == observer.position &&
               std::cmp_equal(entry.space, observer.space) && entry.readiness == info.readiness &&
               entry.required_cells == info.required_cells && entry.missing_cells == info.missing_cells,
           "an observer is listed as another");
    const CellStates wanted = list_cells(0, observer.handle, layer_count - 1);
    const CellStates missing = list_cells(OWS_CELLS_MISSING, observer.handle, layer_count - 1);
    check_listed_windows(observer, wanted);
    std::uint64_t usable = 0, least_bytes = 0;
    for (const auto &[id, state] : wanted) {
        const bool is_usable = is_with_host(state) && (id.layer == things || ledger_.is_usable(id));
        usable += is_usable ? 1 : 0;
        if (id.layer == things) continue;
        least_bytes += is_usable ? ledger_.resident.at(id).cost : 0;
        expect(missing.contains(id) || is_usable || !model_.chunk(id), "the chunk", id, "is not listed as missing");
    }
    if (!missing.empty() && usable > 0) trace.note("observer that has a part of its windows");
    expect(entry.wanted_cells == wanted.size() && entry.missing_wanted_cells == missing.size() &&
               entry.usable_chunks == usable && entry.usable_bytes >= least_bytes,
           "an observer wants", wanted.size(), "cells, lacks", missing.size(), "and can use", usable, "and not",
           entry.wanted_cells, entry.missing_wanted_cells, entry.usable_chunks);
}

} // namespace ows::test::sim
