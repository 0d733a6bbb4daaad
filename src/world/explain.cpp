#include "world/explain.hpp"

#include "interest/claimants.hpp"
#include "interest/ranking.hpp"

namespace ows::world {
namespace {

struct Explanation {
    std::uint32_t state;
    const char *reason;
};

constexpr Explanation unwanted{OWS_CHUNK_UNWANTED, "It is in no observer's window."};

Explanation explain_resident(const interest::Brick &brick, const residency::BrickState &state,
                             std::uint32_t slot) noexcept {
    const residency::RareState &rare = state.rare();
    if (rare.frozen.has(slot)) return {OWS_CHUNK_RESIDENT, "It is marked, and stays until it has been written."};
    if (rare.locked.has(slot)) return {OWS_CHUNK_RESIDENT, "A lock holds its region, and it stays until that ends."};
    if (rare.unusable.has(slot) && !state.leaving.has(slot))
        return {OWS_CHUNK_UPLOADING, "It has been delivered, and waits for ows_chunk_set_usable."};
    if (rare.held.has(slot) || brick.firm().has(slot)) return {OWS_CHUNK_RESIDENT, "Something needs it."};
    if (rare.displaced.has(slot)) return {OWS_CHUNK_EVICTING, "It is making room for a more urgent chunk."};
    if (state.leaving.has(slot)) return {OWS_CHUNK_EVICTING, "Its evict waits for frame time or a poll."};
    if ((brick.kept - brick.wanted).has(slot))
        return {OWS_CHUNK_LINGERING, "It is within the hysteresis distance of a window."};
    if ((rare.prolonged - brick.wanted).has(slot))
        return {OWS_CHUNK_LINGERING, "The chunk that is to take its place is not usable yet."};
    if (!brick.wanted.has(slot))
        return {OWS_CHUNK_LINGERING, "It left the last window less than the hysteresis time ago."};
    if (brick.demand != nullptr) return {OWS_CHUNK_RESIDENT, "It has been requested, and stays while there is room."};
    if (rare.outdated.has(slot)) return {OWS_CHUNK_RESIDENT, "It is in a window, and its new bytes are on their way."};
    return {OWS_CHUNK_RESIDENT, "It is in a window."};
}

Explanation explain_undelivered(const Chunks &chunks, ChunkId id) {
    const interest::Brick &brick = chunks.bricks()[brick_of(id)];
    const residency::BrickState &state = chunks.state(brick_of(id));
    const residency::RareState &rare = state.rare();
    const std::uint32_t slot = slot_of(id);
    if (rare.corrupt.has(slot)) return {OWS_CHUNK_CORRUPT, chunks.slots().failure(id).c_str()};
    if (state.absent().has(slot)) return {OWS_CHUNK_ABSENT, "The world has no chunk there."};
    if (state.loading.has(slot)) return {OWS_CHUNK_LOADING, "It is being read, generated, decoded or prepared."};
    if (!brick.wanted.has(slot)) {
        if (!state.loaded.has(slot)) return unwanted;
        if (brick.foreseen.has(slot))
            return {OWS_CHUNK_CACHED, "It has been read ahead, for an observer that may come its way."};
        return {OWS_CHUNK_CACHED, "It is in no window, and waits in the cache while the budget has room."};
    }
    if (rare.awaited.has(slot)) return {OWS_CHUNK_AWAITED, "The server has not sent it."};
    if (rare.failed.has(slot)) return {OWS_CHUNK_RETRYING, chunks.slots().failure(id).c_str()};
    if (!state.located.has(slot))
        return {OWS_CHUNK_LOCATING, "Its part of the index is being read, or waits for room."};
    if ((state.admitted() & (rare.gated - rare.opened)).has(slot))
        return {OWS_CHUNK_NEEDS_ASSETS, "It waits for the assets that it needs."};
    if (state.admitted().has(slot)) return {OWS_CHUNK_UNDELIVERED, "Its load event waits for frame time or a poll."};
    if (chunks.scheduler().cannot_fit(brick_of(id)).has(slot))
        return {OWS_CHUNK_NO_ROOM, "More urgent chunks leave no room for it in the budget, or in a pool."};
    if (chunks.scheduler().waits_for_room())
        return {OWS_CHUNK_NO_ROOM, "It waits for memory that is being given back."};
    return {OWS_CHUNK_QUEUED, "It waits behind more urgent loads."};
}

Explanation explain_state(const Chunks &chunks, ChunkId id) {
    return chunks.is_resident(id)
               ? explain_resident(chunks.bricks()[brick_of(id)], chunks.state(brick_of(id)), slot_of(id))
               : explain_undelivered(chunks, id);
}

} // namespace

std::uint32_t state_of(const Chunks &chunks, ChunkId id) { return explain_state(chunks, id).state; }

const char *plain_reason(const Chunks &chunks, const Key &key) {
    const ChunkId id = chunks.find(key);
    return (id != no_id ? explain_state(chunks, id) : unwanted).reason;
}

ows_chunk_info explain(const Chunks &chunks, const interest::Observers &observers, const Key &key,
                       std::string &reason) {
    ows_chunk_info info{};
    info.urgency = least_urgent;
    const ChunkId id = chunks.find(key);
    const Explanation explanation = id != no_id ? explain_state(chunks, id) : unwanted;
    info.state = explanation.state;
    reason = explanation.reason;
    if (id == no_id) return info;

    const interest::Brick &brick = chunks.bricks()[brick_of(id)];
    const residency::BrickState &state = chunks.state(brick_of(id));
    const std::uint32_t slot = slot_of(id);
    const interest::Claimants claimants(brick, slot);
    claimants.describe(reason, observers);
    info.wanted_by = claimants.wanting() + (brick.demand != nullptr && brick.demand->cells.has(slot) ? 1 : 0);
    info.required_by = claimants.requiring() + (brick.firm().has(slot) ? 1 : 0);
    interest::Ranks ranks;
    interest::rank(brick, Mask::of(slot), {true, true}, ranks);
    info.urgency = ranks[slot];
    for (std::size_t pool = 0; pool < most_pools; ++pool) info.pool_bytes[pool] = state.rare().pools.cost(pool, slot);
    info.host_bytes = state.rare().costly.has(slot) ? (*state.rare().costs)[slot] : 0;
    if (state.resident.has(slot)) {
        const content::Version &version = chunks.slots().shown(id);
        info.prepared = version.prepared;
        info.data = version.payload != nullptr ? version.payload->bytes().data() : nullptr;
        info.size = version.payload != nullptr ? version.payload->host_size() : 0;
    }
    return info;
}

} // namespace ows::world
