// What a world says about itself.

#include "runtime/world.hpp"

namespace ows::runtime {
namespace {

struct Explanation {
    std::uint32_t state;
    const char *reason;
};

Explanation explain_delivered(const core::Cell &cell) noexcept {
    if (cell.pinned) return {OWS_CHUNK_RESIDENT, "It is marked, and stays until it has been written."};
    if (cell.locked) return {OWS_CHUNK_RESIDENT, "A lock holds its region, and it stays until that ends."};
    if (cell.is_asset && cell.wanted > 0) return {OWS_CHUNK_RESIDENT, "Something needs it."};
    if (cell.displaced) return {OWS_CHUNK_EVICTING, "It is making room for a more urgent chunk."};
    switch (cell.shelf) {
    case core::Shelf::evicting: return {OWS_CHUNK_EVICTING, "Its evict waits for frame time or a poll."};
    case core::Shelf::margin: return {OWS_CHUNK_LINGERING, "It is within the hysteresis distance of a window."};
    case core::Shelf::lingering:
        return {OWS_CHUNK_LINGERING, "It left the last window less than the hysteresis time ago."};
    default: break;
    }
    if (cell.shown == core::Shown::outdated)
        return {OWS_CHUNK_RESIDENT, "It is in a window, and its new bytes are on their way."};
    return {OWS_CHUNK_RESIDENT, "It is in a window."};
}

constexpr Explanation unwanted{OWS_CHUNK_UNWANTED, "It is in no observer's window."};

Explanation explain_undelivered(const Parts &parts, core::ChunkId id, const core::Cell &cell) {
    using core::Content;
    if (cell.content == Content::corrupt) return {OWS_CHUNK_CORRUPT, parts.slots.failure(id).c_str()};
    if (cell.content == Content::absent) return {OWS_CHUNK_ABSENT, "The world has no chunk there."};
    if (cell.in_flight()) return {OWS_CHUNK_LOADING, "It is being read, generated, decoded or prepared."};
    if (cell.wanted == 0) {
        if (cell.content != Content::loaded) return unwanted;
        if (cell.foreseen > 0)
            return {OWS_CHUNK_CACHED, "It has been read ahead, for an observer that is heading its way."};
        return {OWS_CHUNK_CACHED, "It is in no window, and waits in the cache while the budget has room."};
    }
    if (cell.content == Content::unavailable) return {OWS_CHUNK_RETRYING, parts.slots.failure(id).c_str()};
    if (cell.content == Content::unlocated) return {OWS_CHUNK_LOCATING, "Its part of the index is being read."};
    if (cell.admitted() && cell.blocked) return {OWS_CHUNK_NEEDS_ASSETS, "It waits for the assets that it needs."};
    if (cell.admitted()) return {OWS_CHUNK_UNDELIVERED, "Its load event waits for frame time or a poll."};
    const core::Scheduler &scheduler = parts.core.scheduler();
    if (scheduler.cannot_fit(id, cell))
        return {OWS_CHUNK_NO_ROOM, "More urgent chunks leave no room for it in the budget."};
    if (scheduler.waits_for_room()) return {OWS_CHUNK_NO_ROOM, "It waits for memory that is being given back."};
    return {OWS_CHUNK_QUEUED, "It waits behind more urgent loads."};
}

} // namespace

core::Readiness World::readiness(std::uint64_t observer, bool state_only) const {
    core::Readiness readiness = parts_.core.readiness(observer, delivery_.delivering(), state_only);
    if (rows_ != nullptr && rows_->has_event()) readiness.state = core::Readiness::State::pending;
    return readiness;
}

void World::check_key(const Key &key) const {
    if (key.layer == asset_layer) {
        const bool known = key.x >= 0 && static_cast<std::size_t>(key.x) < schema().assets.size();
        require(known && key == Key{key.x, 0, 0, 0, asset_layer, 0}, "The key is not that of an asset of this world.");
        return;
    }
    require(key.layer < schema().layers.size(), "The key's layer is not one of this world's.");
    require(key.space < parts_.space_count, "The key's space is not one of this world's.");
    require(key.lod < OWS_MAX_LODS, "The key's level of detail must be under 16.");
    require(BrickShape(schema().layers[key.layer].cell_size).holds(key),
            "The key must be 0 on its layer's unsliced axes.");
}

ows_chunk_info World::explain(const Key &key) const {
    ows_chunk_info info{};
    Explanation explanation = unwanted;
    if (const core::ChunkId id = parts_.core.find(key); id != core::no_id) {
        const core::Cell &cell = parts_.core.bricks().cell(id);
        info.wanted_by = cell.wanted;
        info.required_by = cell.required;
        info.host_bytes = cell.cost;
        if (cell.shown == core::Shown::no) {
            explanation = explain_undelivered(parts_, id, cell);
        } else {
            explanation = explain_delivered(cell);
            info.prepared = delivery_.prepared_of(id);
            if (Payload *payload = parts_.slots.held(id).shown) {
                info.data = parts_.has_rows(key) ? nullptr : payload->bytes().data();
                info.size = payload->host_size();
            }
        }
    }
    info.state = explanation.state;
    info.reason = explanation.reason;
    return info;
}

ows_stats World::stats() const {
    const core::Chunks &chunks = parts_.core.chunks();
    const core::Bricks &bricks = parts_.core.bricks();
    const Totals &totals = parts_.totals;
    constexpr std::uint64_t brick_bytes = sizeof(core::Brick) + sizeof(BrickSlots);
    const std::uint64_t pool_in_use =
        parts_.payloads.live_bytes() + parts_.jobs.live_bytes() + parts_.catalog.cached_bytes();

    ows_stats stats{};
    stats.observers = static_cast<std::uint32_t>(parts_.core.interest().count());
    stats.budget_bytes = parts_.budget.limit();
    stats.used_bytes = parts_.budget.used();
    stats.peak_bytes = parts_.budget.peak();
    stats.resident_bytes = delivery_.resident_bytes();
    stats.cached_bytes = chunks.shelves().bytes(core::Shelf::cache) + chunks.shelves().bytes(core::Shelf::foreseen);
    stats.retained_bytes = delivery_.retained_bytes();
    stats.host_bytes = chunks.host_bytes();
    stats.shortfall_bytes = parts_.core.scheduler().shortfall();
    stats.slack_bytes = parts_.pool.held_bytes() - std::min(parts_.pool.held_bytes(), pool_in_use);
    stats.staging_bytes = parts_.jobs.live_bytes();
    stats.index_cache_bytes = parts_.catalog.cached_bytes() + (bricks.idle_count() * brick_bytes);
    stats.window_bytes = (bricks.count() - bricks.idle_count()) * brick_bytes;
    stats.resident_chunks = totals.loads - totals.evictions;
    stats.cached_chunks = chunks.shelves().count(core::Shelf::cache) + chunks.shelves().count(core::Shelf::foreseen);
    stats.loading_chunks = chunks.loading_count();
    stats.pending_jobs = parts_.jobs.live_jobs();
    stats.loads = totals.loads;
    stats.evictions = totals.evictions;
    stats.failures = totals.failures;
    stats.reads = totals.reads;
    stats.read_bytes = totals.read_bytes;
    stats.wasted_bytes = totals.gap_bytes + parts_.payloads.wasted_bytes();
    stats.unsaved_bytes = parts_.budget.unsaved();
    stats.commits = totals.commits;
    stats.latency_s = parts_.flow.latency_s();
    stats.bytes_per_s = parts_.flow.bytes_per_s();
    stats.lookahead_s = timing().lookahead_s;
    if (parts_.generator != nullptr) {
        stats.generated_chunks = parts_.generator->runs();
        stats.generator_cache_bytes = parts_.generator->cached_bytes();
    }
    return stats;
}

} // namespace ows::runtime
