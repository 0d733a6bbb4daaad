#include "residency/transitions.hpp"

namespace ows::residency {
namespace {

void learn_source_size(Layer &layer, std::uint32_t size) noexcept {
    layer.usual_source_bytes =
        static_cast<std::uint32_t>(((3 * std::uint64_t{layer.usual_source_bytes}) + size + 3) / 4);
}

void close_gates(Residency &residency, BrickId id, const Mask &cells) {
    if (cells.none()) return;
    follow(residency, id);
    residency.edit_rare(id).gated |= cells;
}

void note_absences(Residency &residency, BrickId id, const Mask &cells) {
    const interest::Brick &brick = residency.bricks()[id];
    const Layer::Absences reported = residency.layer_of(id).reported_absences;
    if (reported == Layer::Absences::none) return;
    const Mask missed =
        reported == Layer::Absences::all ? cells : cells & (brick.wanted | brick.foreseen | residency[id].resident);
    if (missed.any()) residency.absences().emplace_back(brick.key, missed);
}

void note_origins(Residency &residency, BrickId id, const Mask &fresh, const Findings &findings) {
    RareState &rare = residency.edit_rare(id);
    rare.sourced = (rare.sourced - fresh) | (findings.sourced & fresh);
    rare.saved = (rare.saved - fresh) | (findings.saved & fresh);
    rare.failure_told -= fresh - findings.exists;
    rare.unpriced -= fresh;
    for (Mask *mask : {&rare.awaited, &rare.failed, &rare.failure_told}) *mask |= findings.awaited & fresh;
    (findings.sourced & fresh).for_each([&](std::uint32_t slot) {
        if (rare.beside_source == nullptr && findings.sizes[slot] > 0) rare.beside_source = std::make_unique<Sizes>();
        if (rare.beside_source != nullptr) (*rare.beside_source)[slot] = findings.sizes[slot];
    });
}

} // namespace

void located(Residency &residency, BrickId id, const Findings &findings) {
    BrickState &state = residency.edit(id);
    const Mask fresh = Mask::all() - state.located;
    const Mask found = findings.exists & fresh;
    state.located |= fresh;
    state.exists |= found;
    note_absences(residency, id, fresh - found);
    if (state.rare_state != nullptr || (findings.sourced | findings.saved | findings.awaited).any())
        note_origins(residency, id, fresh, findings);
    if (findings.costs.pools != 0 || state.rare().pools.bytes() > 0)
        residency.edit_pools(id, [&](PoolCosts &pools) { pools.state(fresh, findings.costs); });
    if (found.any()) {
        Cells &cells = residency.edit_cells(id);
        // A source's chunk is known only by the size that it last had, and one in memory by the size that it has.
        const Mask in_memory = state.loading | state.loaded;
        (found - findings.sourced).for_each([&](std::uint32_t slot) {
            if (!in_memory.has(slot)) cells[slot].size = findings.sizes[slot];
            cells[slot].transfer = findings.transfers[slot];
        });
        (found & findings.sourced).for_each([&](std::uint32_t slot) { cells[slot].transfer = request_transfer; });
    }
    residency.settle(id);
}

void not_located(Residency &residency, BrickId id, bool is_corrupt) {
    RareState &rare = residency.edit_rare(id);
    BrickState &state = residency.edit(id);
    const Mask fresh = Mask::all() - state.located;
    state.located |= fresh;
    state.exists |= fresh;
    rare.failed |= fresh;
    if (is_corrupt) {
        rare.corrupt |= fresh;
        rare.failure_told -= fresh;
    }
    residency.settle(id);
}

void loaded(Residency &residency, BrickId id, const Mask &cells, const Mask &gated, bool goes_on) {
    BrickState &state = residency.edit(id);
    ((cells & state.rare().sourced) - state.loaded).for_each([&](std::uint32_t slot) {
        learn_source_size(residency.layer_of(id), (*state.cells)[slot].size);
    });
    residency.set_loading(id, cells, false);
    state.loaded |= cells;
    if (goes_on) residency.set_loading(id, cells, true);
    state.unprepared -= cells;
    if (state.rare_state != nullptr) state.rare_state->failure_told -= cells;
    close_gates(residency, id, gated);
    residency.settle(id);
}

void resize(Residency &residency, ChunkId id, std::uint32_t size) {
    residency.edit_cells(brick_of(id))[slot_of(id)].size = size;
}

void fail(Residency &residency, ChunkId id, Failure failure) {
    const BrickId brick = brick_of(id);
    const Mask cell = Mask::of(slot_of(id));
    RareState &rare = residency.edit_rare(brick);
    residency.set_loading(brick, cell, false);
    residency.drop(brick, cell);
    if (failure != Failure::unavailable) rare.failure_told -= cell;
    if (failure == Failure::corrupt) rare.corrupt |= cell;
    if (failure == Failure::absent) {
        learn_source_size(residency.layer_of(brick), 0);
        residency.edit(brick).exists -= cell;
        note_absences(residency, brick, cell);
    } else {
        rare.failed |= cell;
    }
    residency.settle(brick);
}

void kept(Residency &residency, ChunkId id) {
    RareState &rare = residency.edit_rare(brick_of(id));
    rare.sourced.remove(slot_of(id));
    rare.saved.add(slot_of(id));
    residency.settle(brick_of(id));
}

Mask start(Residency &residency, BrickId id, const Mask &cells) {
    BrickState &state = residency.edit(id);
    const Mask missing = cells - state.in_hand();
    Cells &table = *state.cells;
    (missing & state.rare().sourced).for_each([&](std::uint32_t slot) {
        table[slot].size = residency.bytes_to_load(id, slot);
    });
    (missing - state.resident).for_each([&, now_ms = residency.now_ms()](std::uint32_t slot) {
        table[slot].since_ms = now_ms;
    });
    std::uint64_t bytes = 0;
    missing.for_each([&](std::uint32_t slot) { bytes += table[slot].size; });
    residency.budget().take(bytes);
    residency.set_charged(id, cells & state.rare().costly & residency.bricks()[id].due(), true);
    if (state.rare_state != nullptr)
        state.rare_state->pools.pay(cells & (residency.bricks()[id].due() | state.resident), residency.budget());
    const Mask started = missing | (cells & state.unprepared & state.owed(residency.bricks()[id]));
    residency.set_loading(id, started, true);
    state.jobless |= started;
    residency.settle(id);
    return started;
}

Mask hand_over(Residency &residency, BrickId id, const Mask &cells) {
    const Mask jobless = cells & residency[id].jobless;
    if (jobless.any()) residency.edit(id).jobless -= jobless;
    return jobless;
}

void displace(Residency &residency, BrickId id, const Mask &cells) {
    const BrickState &state = residency[id];
    const Mask due = residency.bricks()[id].due();
    residency.drop(id, (cells - state.resident) | (cells & due & state.rare().outdated));
    if (const Mask resident = cells & state.resident; resident.any()) {
        RareState &rare = residency.edit_rare(id);
        rare.displaced |= resident & due;
        rare.given_up |= resident - due;
    }
    residency.settle(id);
}

void invalidate(Residency &residency, BrickId id, const Mask &cells) {
    BrickState &state = residency.edit(id);
    residency.drop(id, cells);
    state.located -= cells;
    state.exists -= cells;
    if (state.rare_state != nullptr || (cells & state.resident).any()) {
        RareState &rare = residency.edit_rare(id);
        // A chunk that is still unavailable at its next try is no news.
        rare.failure_told -= cells & (rare.corrupt | rare.awaited);
        for (Mask *mask : {&rare.failed, &rare.corrupt, &rare.awaited, &rare.oversized}) *mask -= cells;
        rare.outdated |= cells & state.resident;
        if (!residency.layer_of(id).has_changes) rare.displaced |= (cells & state.resident) - rare.withheld;
    }
    residency.settle(id);
}

void refresh(Residency &residency, BrickId id, const Mask &cells) {
    if (cells.none()) return;
    residency.edit_rare(id).withheld |= cells;
    invalidate(residency, id, cells);
}

void reveal(Residency &residency, BrickId id, const Mask &cells) {
    residency.edit_rare(id).withheld -= cells;
    residency.settle(id);
}

void relocate(Residency &residency, BrickId id, const Mask &cells) {
    BrickState &state = residency.edit(id);
    state.located -= cells;
    state.exists -= cells;
    residency.settle(id);
}

void offered(Residency &residency, ChunkId id, std::uint32_t size, bool is_gated) {
    const BrickId brick = brick_of(id);
    residency.edit_cells(brick)[slot_of(id)].size = size;
    residency.edit(brick).loaded.add(slot_of(id));
    if (residency.budget().limits_a_pool()) residency.edit_rare(brick).unpriced.add(slot_of(id));
    if (is_gated) close_gates(residency, brick, Mask::of(slot_of(id)));
    residency.settle(brick);
}

void written(Residency &residency, ChunkId id, std::optional<std::uint32_t> size, bool is_gated) {
    const BrickId brick = brick_of(id);
    const std::uint32_t slot = slot_of(id);
    RareState &rare = residency.edit_rare(brick);
    BrickState &state = residency.edit(brick);
    Cell &cell = residency.edit_cells(brick)[slot];
    cell.size = size.value_or(0);
    cell.transfer = request_transfer;
    state.located.add(slot);
    for (Mask *mask : {&state.exists, &state.loaded, &rare.written, &rare.saved}) mask->set(slot, size.has_value());
    state.unprepared.set(slot, size && residency.layer_of(brick).is_prepared);
    rare.sourced.remove(slot);
    rare.failure_told.remove(slot);
    if (!size) note_absences(residency, brick, Mask::of(slot));
    if (is_gated) close_gates(residency, brick, Mask::of(slot));
    residency.settle(brick);
}

void set_cost(Residency &residency, ChunkId id, std::uint32_t bytes, bool drops) {
    const BrickId brick = brick_of(id);
    const Mask cell = Mask::of(slot_of(id));
    RareState &rare = residency.edit_rare(brick);
    if (rare.costs == nullptr) rare.costs = std::make_unique<Sizes>();
    if (drops) residency.drop(brick, cell - rare.outdated);
    residency.set_charged(brick, cell, false);
    (*rare.costs)[slot_of(id)] = bytes;
    rare.costly.set(slot_of(id), bytes > 0);
    rare.oversized -= cell;
    residency.set_charged(brick, cell, true);
    residency.settle(brick);
}

bool set_pool_cost(Residency &residency, ChunkId id, std::size_t pool, std::uint32_t bytes) {
    // A host asks again in every frame, which must not void the scheduler's verdict.
    const PoolCosts &known = residency[brick_of(id)].rare().pools;
    const std::int64_t owed = known.owed(Mask::of(slot_of(id))).pool_bytes[pool];
    if (known.cost(pool, slot_of(id)) == bytes && owed > 0 && owed > residency.budget().left().pool_bytes[pool])
        return false;
    bool fits = false;
    residency.edit_pools(brick_of(id),
                         [&](PoolCosts &pools) { fits = pools.declare(slot_of(id), pool, bytes, residency.budget()); });
    residency.edit_rare(brick_of(id)).oversized.remove(slot_of(id));
    residency.settle(brick_of(id));
    return fits;
}

void prolong(Residency &residency, BrickId id, const Mask &cells, bool is_prolonged) {
    Mask &prolonged = residency.edit_rare(id).prolonged;
    prolonged = is_prolonged ? prolonged | cells : prolonged - cells;
    residency.settle(id);
}

void set_resident_size(Residency &residency, ChunkId id, std::uint32_t size) {
    const BrickState &state = residency[brick_of(id)];
    if (!((state.loaded & state.resident) - state.rare().outdated).has(slot_of(id))) return;
    Cell &cell = (*state.cells)[slot_of(id)];
    if (std::exchange(cell.size, std::max(cell.size, size)) < size) residency.settle(brick_of(id));
}

void follow(Residency &residency, BrickId id) {
    static_cast<void>(residency.edit_rare(id));
    residency.edit(id).has_keeper = true;
    residency.feed().note(id, ChangeFeed::bit(ChangeFeed::gates));
}

void examine(Residency &residency, BrickId id, const Mask &cells, const Mask &opened) {
    RareState &rare = residency.edit_rare(id);
    rare.examined |= cells;
    rare.opened |= opened;
    residency.settle(id);
}

void set_indirect_pools(Residency &residency, ChunkId id, PoolSet pools) {
    residency.edit_pools(brick_of(id), [&](PoolCosts &costs) { costs.set_indirect(slot_of(id), pools); });
    residency.feed().note(brick_of(id), ChangeFeed::bit(ChangeFeed::victims));
}

} // namespace ows::residency
