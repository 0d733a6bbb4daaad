#include "world/chunks.hpp"

#include "format/bytes.hpp"

namespace ows::world {

using residency::Weight;

ChunkId Chunks::find(const Key &key) const noexcept {
    const BrickShape shape(residency_.layer(key.layer).cell_size);
    const BrickId brick = bricks_.find(shape.brick_of(key));
    return brick != no_id ? chunk_id(brick, shape.slot_of(key)) : no_id;
}

BrickId Chunks::keep_brick(const Key &brick_key) {
    return bricks_.acquire(brick_key, BrickShape(residency_.layer(brick_key.layer).cell_size));
}

void Chunks::fail(ChunkId id, std::string message) {
    // Its prepare may be under way.
    residency_.drop(brick_of(id), Mask::of(slot_of(id)));
    loader_.fail(id, residency::Failure::corrupt, std::move(message));
}

void Chunks::set_parting(ChunkId id) {
    if (id != no_id) bricks_.hold(brick_of(id));
    if (const ChunkId before = std::exchange(parting_, id); before != no_id) bricks_.release(brick_of(before));
}

bool Chunks::set_pool_cost(ChunkId id, std::size_t pool, std::uint32_t bytes) {
    // The host has the parting chunk until its evict, though the pool has its room back.
    const std::int64_t parting = parting_ != no_id ? arrivals_.last_freed().pool_bytes[pool] : 0;
    const std::int64_t more = bytes - state(brick_of(id)).rare().pools.held(Mask::of(slot_of(id))).pool_bytes[pool];
    if (parting > 0 && more >= 0 && parting + more > residency_.budget().left().pool_bytes[pool]) return false;
    return residency::set_pool_cost(residency_, id, pool, bytes);
}

void Chunks::invalidate(ChunkId id) {
    if (on_invalidate_) on_invalidate_(bricks_.key_of(id));
    invalidate(brick_of(id), Mask::of(slot_of(id)));
}

void Chunks::invalidate(BrickId id, const Mask &cells) {
    slots_.outdate(id, cells);
    residency::invalidate(residency_, id, cells);
    loader_.discard();
}

void Chunks::invalidate(const Key &min, const Key &max) {
    for (BrickId id = 0; id < bricks_.id_limit(); ++id) {
        if (!bricks_.exists(id)) continue;
        // An asset never changes, but one that was corrupt would fail at once the chunks that are tried again.
        const bool of_assets = bricks_[id].key.layer == asset_layer;
        const Mask cells =
            of_assets ? residency_[id].rare().corrupt : cells_between(bricks_[id].key, bricks_[id].shape, min, max);
        if (cells.any()) invalidate(id, cells);
    }
}

void Chunks::refresh(BrickId id, const Mask &cells) {
    slots_.outdate(id, cells);
    residency::refresh(residency_, id, cells);
    loader_.discard();
}

// One that has no room is not waited for.
Mask Chunks::unready_to_reveal(BrickId id, const Mask &cells) const {
    const residency::BrickState &state = residency_[id];
    const residency::RareState &rare = state.rare();
    // One that is leaving may yet be wanted again.
    const Mask awaited = cells & rare.withheld & (state.owed(bricks_[id]) | state.to_evict());
    return awaited - (state.admitted() - (rare.gated - rare.opened)) - state.absent() - scheduler_.cannot_fit(id);
}

void Chunks::offer(ChunkId id, const content::Version &version) {
    const residency::BrickState &state = residency_[brick_of(id)];
    const bool is_current =
        ((state.resident & state.loaded) - state.rare().outdated - state.rare().frozen).has(slot_of(id));
    io::Payload *shown = is_current ? slots_.shown(id).payload : nullptr;
    io::Payload &payload = *version.payload;
    if (shown != nullptr && shown->asset_count == payload.asset_count &&
        format::same_bytes(shown->bytes(), payload.bytes())) {
        trash_.destroy(bricks_.key_of(id), version);
        return relocate(brick_of(id), Mask::of(slot_of(id)));
    }
    slots_.open(brick_of(id));
    invalidate(brick_of(id), Mask::of(slot_of(id)));
    slots_.put(id, version);
    residency::offered(residency_, id, payload.size, payload.asset_count > 0);
}

void Chunks::write(ChunkId id, io::Payload *payload) {
    slots_.open(brick_of(id));
    invalidate(brick_of(id), Mask::of(slot_of(id)));
    slots_.put(id, {io::Payloads::share(payload), nullptr});
    residency::written(residency_, id, payload != nullptr ? std::optional(payload->size) : std::nullopt,
                       payload != nullptr && payload->asset_count > 0);
    trash_.free_some();
}

template <class Lack>
bool Chunks::drop_cache(Lack &&lack) {
    while (lack().is_positive() && trash_.free_some()) {
    }
    if (lack().is_positive()) arrivals_.end_turn();
    while (lack().is_positive()) {
        if (!room_.drop_cache(lack())) return false;
        loader_.discard();
        trash_.free_all();
    }
    return true;
}

bool Chunks::make_room_for_write(const Weight &weight) {
    return drop_cache([&] { return residency_.budget().lack_for_write(weight); });
}

void Chunks::set_cost(ChunkId id, std::uint32_t bytes, bool drops_bytes) {
    if (drops_bytes) slots_.drop_shown(id);
    residency::set_cost(residency_, id, 0, drops_bytes);
    loader_.discard();
    drop_cache([&] { return residency_.budget().lack_for_load(Weight::of(bytes)); });
    residency::set_cost(residency_, id, bytes, false);
}

} // namespace ows::world
