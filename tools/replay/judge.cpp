#include "replay/judge.hpp"

namespace ows::tools {
namespace {

constexpr size_t max_missing_listed = 4096;

} // namespace

std::vector<ows_cell_entry> list_cells(const World &world, ows_observer observer, uint32_t flags, uint8_t first_layer) {
    const ows_cell_query query{sizeof query,
                               flags,
                               {INT32_MIN, INT32_MIN, INT32_MIN, 0, first_layer, 0},
                               {INT32_MAX, INT32_MAX, INT32_MAX, OWS_MAX_SPACES, OWS_ASSET_LAYER, OWS_MAX_LODS},
                               observer};
    std::vector<ows_cell_entry> cells;
    for (uint32_t count = 32; cells.size() != count;) {
        const bool is_short = count > cells.size();
        cells.resize(count);
        if (is_short) check(ows_cell_list(world.get(), &query, cells.data(), count, &count, nullptr));
    }
    return cells;
}

bool LatenessJudge::is_excused(const ows_cell_entry &cell) const {
    if (presence_ == nullptr) return false;
    if (cell.state == OWS_CHUNK_EVICTING || cell.state == OWS_CHUNK_RESIDENT) return true;
    // In a layer of entities an empty cell is loaded too, with no event.
    const bool may_be_empty =
        cell.state == OWS_CHUNK_LOCATING || cell.state == OWS_CHUNK_UNWANTED ||
        (cell.key.layer != OWS_ASSET_LAYER && cell.size == 0 && world_.holds_entities(cell.key.layer));
    return may_be_empty && !presence_->has(cell.key);
}

// The levels of a layer by bounds hold different things, and all are required.
uint32_t LatenessJudge::level_of(const ows_key &key) const {
    return key.layer != OWS_ASSET_LAYER && (world_.layers()[key.layer].flags & OWS_LAYER_BY_BOUNDS) != 0 ? 0 : key.lod;
}

Lateness LatenessJudge::judge() {
    Lateness lateness;
    KeySet distinct;
    std::optional<std::vector<ows_cell_entry>> assets;
    const auto add = [&](const ows_cell_entry &cell, uint32_t observer) {
        distinct.insert(cell.key);
        if (lateness.missing.size() < max_missing_listed) lateness.missing.push_back({cell, observer});
    };
    bool any_is_late = false;
    for (uint32_t observer = 0; observer < cast_.observers().size(); ++observer) {
        const bool is_unready = cast_.may_be_late(observer);
        const bool judges_coarse = last_lod_ > 0 && cast_.has_moved(observer) && cast_.handle(observer) != 0;
        bool &is_late = cast_.observers()[observer].late = is_unready && presence_ == nullptr;
        if (!is_unready && !judges_coarse) continue;
        bool needs_assets = false;
        for (const ows_cell_entry &cell :
             list_cells(world_, cast_.handle(observer), OWS_CELLS_REQUIRED | OWS_CELLS_MISSING)) {
            const uint32_t lod = level_of(cell.key);
            if ((lod == 0 ? !is_unready : !judges_coarse || lod > last_lod_) || is_excused(cell)) continue;
            uint32_t &finest = lateness.finest_lod.try_emplace(cell.key.layer, lod).first->second;
            finest = std::min(finest, lod);
            if (lod > 0) continue;
            is_late = true;
            needs_assets = needs_assets || cell.state == OWS_CHUNK_NEEDS_ASSETS;
            add(cell, observer);
        }
        any_is_late = any_is_late || is_late;
        if (!needs_assets) continue;
        if (!assets) assets = list_cells(world_, 0, OWS_CELLS_REQUIRED | OWS_CELLS_MISSING, OWS_ASSET_LAYER);
        for (const ows_cell_entry &asset : *assets) add(asset, observer);
    }
    // Entities that are still to be told keep an observer waiting with no cell missing.
    lateness.count = std::max<uint64_t>(distinct.size(), any_is_late ? 1 : 0);
    return lateness;
}

} // namespace ows::tools
