#include "features/entities/stale_cells.hpp"

namespace ows::entities {
namespace {

Mask unshown_cells(const residency::BrickState &state) noexcept {
    return (state.loading | state.loaded) - (state.resident - state.rare().outdated);
}

} // namespace

void StaleCells::drop(const Key &cell) {
    const ChunkId id = chunks_.find(cell);
    if (id != no_id && unshown_cells(chunks_.state(brick_of(id))).has(slot_of(id))) chunks_.invalidate(id);
}

void StaleCells::wait_for_all(Slot slot) {
    next_.push_back(slot);
    ++table_[slot].waits;
}

void StaleCells::list_suspects() {
    const interest::Bricks &bricks = chunks_.bricks();
    for (BrickId id = 0; id < bricks.id_limit(); ++id) {
        if (!bricks.exists(id) || !origins_.has_rows(bricks[id].key)) continue;
        unshown_cells(chunks_.state(id)).for_each([&](std::uint32_t slot) {
            suspects_.push_back(bricks[id].cell_at(slot));
        });
    }
}

// A wanted cell is left to arrive, or changes in every frame could keep a slow one from ever doing so.
void StaleCells::look_again(const std::function<void(Slot)> &release) {
    if (waiting_.empty()) {
        if (next_.empty()) return;
        waiting_.swap(next_);
        list_suspects();
    }
    std::erase_if(suspects_, [this](const Key &cell) {
        const ChunkId id = chunks_.find(cell);
        if (id == no_id) return true;
        const Mask coming = unshown_cells(chunks_.state(brick_of(id))) & chunks_.bricks()[brick_of(id)].wanted;
        if (!coming.has(slot_of(id))) drop(cell);
        return !coming.has(slot_of(id));
    });
    if (!suspects_.empty()) return;
    for (const Slot slot : std::exchange(waiting_, {})) {
        if (--table_[slot].waits == 0) release(slot);
    }
}

} // namespace ows::entities
