#include "world/cell_listing.hpp"

#include "interest/window_cells.hpp"
#include "world/explain.hpp"

namespace ows::world {

void CellListing::add(BrickId id, const Key &brick, const BrickShape &shape, Mask cells) {
    const residency::BrickState &state = chunks_.state(id);
    cells &= cells_between(brick, shape, min_, max_);
    if ((flags_ & OWS_CELLS_MISSING) != 0) cells -= state.settled();
    const std::uint64_t total = count_ + cells.count();
    for (; cells.any() && count_ < entries_.size(); cells.remove(cells.first())) {
        const std::uint32_t slot = cells.first();
        // A source's chunk has only a reservation until it has arrived.
        const Mask sized = (state.exists - state.rare().sourced) | state.loaded | state.resident;
        entries_[count_++] = {shape.cell_at(brick, slot),
                              id != no_id ? state_of(chunks_, chunk_id(id, slot)) : std::uint32_t{OWS_CHUNK_UNWANTED},
                              sized.has(slot) && state.cells != nullptr ? (*state.cells)[slot].size : 0, 0};
    }
    count_ = total;
}

void CellListing::add(ChunkId id) {
    const interest::Brick &brick = chunks_.bricks()[brick_of(id)];
    add(brick_of(id), brick.key, brick.shape, Mask::of(slot_of(id)));
}

void CellListing::add_all() {
    const interest::Bricks &bricks = chunks_.bricks();
    for (BrickId id = 0; id < bricks.id_limit(); ++id) {
        if (!bricks.exists(id)) continue;
        const interest::Brick &brick = bricks[id];
        const Mask beyond = flags_ == 0 ? chunks_.state(id).holding() : Mask{};
        add(id, brick.key, brick.shape, (flags_ & OWS_CELLS_REQUIRED) != 0 ? brick.required : brick.wanted | beyond);
    }
}

void CellListing::add_windows(const interest::Observer &observer) {
    const interest::ObserverSpec &spec = observer.spec;
    const bool is_required = (flags_ & OWS_CELLS_REQUIRED) != 0;
    const auto add_brick = [this](const Key &brick, const BrickShape &shape, const Mask &cells) {
        add(chunks_.bricks().find(brick), brick, shape, cells);
    };
    std::array<Spans, 2> scratch;
    for (std::size_t layer = min_.layer; layer <= max_.layer && layer < spec.reach.size(); ++layer) {
        for (std::uint32_t lod = min_.lod; lod <= max_.lod && lod < spec.reach[layer].levels; ++lod)
            interest::for_each_window_brick(spec, layer, lod, is_required, scratch, add_brick);
    }
}

} // namespace ows::world
