// The end of the life cycle that faces the host: which event is next, and what the host's calls do to a chunk.

#include "core/chunks.hpp"

namespace ows::core {

void Chunks::invalidate(ChunkId id) {
    Cell &cell = bricks_.cell(id);
    drop_bytes(id, cell);
    if (cell.content != Content::unavailable) cell.failure_told = false;
    cell.content = Content::unlocated;
    if (cell.shown == Shown::current) {
        cell.shown = Shown::outdated;
        cell.displaced = cell.displaced || (!cell.is_asset && layers_[bricks_.key(id).layer].never_changes);
    }
    ++version_;
    settle(id, cell);
}

void Chunks::written(ChunkId id, std::optional<std::uint32_t> size, bool has_needs) {
    Cell &cell = bricks_.cell(id);
    shelves_.take_off(cell);
    cell.content = size ? Content::loaded : Content::absent;
    cell.size = size.value_or(0);
    cell.urgency = urgency_of(Need::wanted, highest_priority, 0, 0);
    cell.has_needs = has_needs;
    cell.unprepared = size && policy_.prepares;
    cell.from_source = cell.failure_told = false;
    cell.written = size.has_value();
    note_if_absent(id, cell);
    proceed(id, cell);
}

void Chunks::pin(ChunkId id, bool pinned) {
    Cell &cell = bricks_.cell(id);
    cell.pinned = pinned;
    ++version_;
    proceed(id, cell);
}

void Chunks::lock(ChunkId id, bool locked) {
    Cell &cell = bricks_.cell(id);
    cell.locked = locked;
    locked_count_ = locked ? locked_count_ + 1 : locked_count_ - 1;
    ++version_;
    settle(id, cell);
}

void Chunks::set_cost(ChunkId id, std::uint32_t bytes, bool drop) {
    Cell &cell = bricks_.cell(id);
    if (drop && cell.shown == Shown::current) drop_bytes(id, cell);
    shelves_.take_off(cell);
    take_cost(cell, false);
    cell.cost = bytes;
    drop_cache_for(bytes);
    take_cost(cell, true);
    ++version_;
    settle(id, cell);
}

void Chunks::set_shown_size(ChunkId id, std::uint32_t size) {
    Cell &cell = bricks_.cell(id);
    if (cell.size >= size || cell.content != Content::loaded || cell.shown != Shown::current) return;
    shelves_.take_off(cell);
    cell.size = size;
    ++version_;
    settle(id, cell);
}

void Chunks::set_shown_needs(ChunkId id, std::span<const std::uint32_t> assets) {
    bricks_.cell(id).shows_needs = !assets.empty();
    needs_.set_shown(id, assets);
}

void Chunks::unblock(ChunkId id) {
    Cell &cell = bricks_.cell(id);
    cell.blocked = false;
    proceed(id, cell);
}

void Chunks::spoil(ChunkId id, ChunkId corrupt_asset) {
    Cell &cell = bricks_.cell(id);
    drop_bytes(id, cell);
    commands_.blame(id, corrupt_asset);
    cell.content = Content::corrupt;
    cell.failure_told = false;
    asset_news_ = asset_news_ || cell.is_asset;
    proceed(id, cell);
}

// Drops stale entries from the front of the arrivals. Null if none is left.
Cell *Chunks::first_arrival() {
    for (; !arrivals_.empty(); arrivals_.pop()) {
        const ChunkId id = arrivals_.top().id;
        if (!bricks_.exists(brick_of(id))) continue;
        Cell &cell = bricks_.cell(id);
        if (cell.is_plain(Content::loaded, Shown::no) ? cell.wanted > 0 : cell.has_event()) return &cell;
    }
    return nullptr;
}

bool Chunks::has_event() { return shelves_.count(Shelf::evicting) > 0 || first_arrival() != nullptr; }

// Required chunks come first, then evicts, which free memory, then the rest of the windows.
OWS_FLAT Event Chunks::next_event() {
    const ChunkId leaving = shelves_.oldest(Shelf::evicting);
    Cell *cell = first_arrival();
    if (leaving != no_id && (cell == nullptr || cell->required == 0)) return evict(leaving);
    if (cell == nullptr) return {};
    const ChunkId id = arrivals_.top().id;
    arrivals_.look_ahead([this](std::span<const ChunkId> ids) { commands_.expect(ids); });
    arrivals_.pop();
    if (!cell->is_plain(Content::loaded, Shown::no)) return show_any(id, *cell);
    cell->shown = Shown::current;
    cell->unprepared = policy_.prepares;
    hold_brick(id, *cell, true);
    assert(is_settled(*cell));
    return {Event::Kind::load, id};
}

OWS_APART Event Chunks::show_any(ChunkId id, Cell &cell) {
    if (cell.failed()) {
        cell.failure_told = true;
        return {Event::Kind::fail, id};
    }
    const Event event{cell.shown == Shown::no ? Event::Kind::load : Event::Kind::change, id};
    if (event.kind == Event::Kind::change) ++version_;
    if (cell.holds_needs || cell.shows_needs) needs_.show_coming(id);
    cell.shows_needs = cell.holds_needs;
    cell.holds_needs = false;
    cell.shown = Shown::current;
    cell.unprepared = policy_.prepares;
    asset_news_ = asset_news_ || cell.is_asset;
    settle(id, cell);
    return event;
}

Event Chunks::evict(ChunkId id) {
    Cell &cell = bricks_.cell(id);
    ++version_;
    cell.given_up = false;
    if (cell.is_plain(Content::loaded, Shown::current)) {
        cell.shown = Shown::no;
        shelves_.put(id, cell, cell.foreseen > 0 ? Shelf::foreseen : Shelf::cache, cell.size);
        hold_brick(id, cell, false);
        assert(is_settled(cell));
    } else {
        evict_any(id, cell);
    }
    return {Event::Kind::evict, id};
}

OWS_APART void Chunks::evict_any(ChunkId id, Cell &cell) {
    shelves_.take_off(cell);
    if (cell.displaced) drop_bytes(id, cell);
    if (cell.shows_needs) set_shown_needs(id, {});
    take_cost(cell, false);
    cell.shown = Shown::no;
    cell.displaced = false;
    proceed(id, cell);
}

} // namespace ows::core
