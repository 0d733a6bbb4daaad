// Giving up chunks: from the cache, from hysteresis, and from windows.

#include "core/chunks.hpp"

namespace ows::core {

// Leaves the cell off its shelf, for the caller to settle.
OWS_APART void Chunks::drop_bytes(ChunkId id, Cell &cell) {
    shelves_.take_off(cell);
    if (!cell.in_flight() && cell.content != Content::loaded) return;
    commands_.discard(id, cell.in_flight());
    if (cell.in_flight()) end_flight(cell);
    cell.content = Content::missing;
    cell.unprepared = cell.written = false;
    if (cell.holds_needs) settle_needs(id, cell);
}

// Gives notice of the next chunks to be dropped.
OWS_APART void Chunks::expect_drops(ChunkId oldest) const noexcept {
    std::array<ChunkId, Commands::hint_batch> ids{};
    std::size_t count = 0;
    for (ChunkId id = oldest; id != no_id && count < ids.size(); id = shelves_.next(id)) ids[count++] = id;
    commands_.expect(std::span(ids).first(count));
}

bool Chunks::drop_oldest_cached() {
    const ChunkId id = shelves_.oldest(Shelf::cache);
    if (id == no_id) return false;
    if (drops_++ % Commands::hint_batch == 0) expect_drops(id);
    Cell &cell = bricks_.cell(id);
    if (!cell.is_plain(Content::loaded, Shown::no)) {
        drop_bytes(id, cell);
        return true;
    }
    shelves_.put(id, cell, Shelf::none, cell.size);
    cell.content = Content::missing;
    cell.written = false;
    commands_.discard(id, false);
    return true;
}

OWS_FLAT bool Chunks::drop_cache_for(std::uint64_t bytes) {
    while (!budget_.fits(bytes)) {
        if (!drop_oldest_cached()) return false;
    }
    return true;
}

bool Chunks::drop_cache_for_write(std::uint64_t bytes) {
    while (!budget_.fits_write(bytes)) {
        if (!drop_oldest_cached()) return false;
    }
    return true;
}

ChunkId Chunks::give_up_hysteresis() {
    ChunkId id = shelves_.oldest(Shelf::lingering);
    if (id == no_id) id = shelves_.oldest(Shelf::margin);
    if (id == no_id) return id;
    Cell &cell = bricks_.cell(id);
    cell.given_up = true;
    settle(id, cell);
    return id;
}

void Chunks::displace(ChunkId id) {
    Cell &cell = bricks_.cell(id);
    if (cell.shown != Shown::current) drop_bytes(id, cell);
    cell.displaced = cell.shown != Shown::no;
    ++version_;
    proceed(id, cell);
}

void Chunks::empty_brick(BrickId brick) {
    std::array<ChunkId, brick_cells> ids{};
    std::size_t count = 0;
    for (std::uint32_t slot = 0; slot < brick_cells; ++slot) {
        if (bricks_[brick].cells[slot].content == Content::loaded) ids[count++] = chunk_id(brick, slot);
    }
    const std::span<const ChunkId> cached = std::span(ids).first(count);
    commands_.expect(cached);
    for (const ChunkId id : cached) drop_bytes(id, bricks_.cell(id));
}

} // namespace ows::core
