#include "core/chunks.hpp"

namespace ows::core {
namespace {

std::uint64_t microseconds(double time_s) noexcept { return static_cast<std::uint64_t>(std::min(time_s, 1e12) * 1e6); }

} // namespace

Shelf Chunks::shelf_for(const Cell &cell) const noexcept {
    if (cell.shown == Shown::no) {
        if (cell.content != Content::loaded || cell.wanted > 0) return Shelf::none;
        return cell.foreseen > 0 ? Shelf::foreseen : Shelf::cache;
    }
    if (cell.pinned) return Shelf::none;
    const bool gone = cell.content == Content::absent || cell.content == Content::corrupt;
    if (cell.displaced || gone) return Shelf::evicting;
    if (cell.wanted > 0) return Shelf::none;
    // Hysteresis saves a reload. It is no reason to start one.
    if (cell.given_up || (cell.shown == Shown::outdated && !cell.admitted())) return Shelf::evicting;
    if (cell.kept > 0) return Shelf::margin;
    return policy_.hysteresis_s > 0 ? Shelf::lingering : Shelf::evicting;
}

// For assertions: a short cut has done all that settle would.
bool Chunks::is_settled(const Cell &cell) const noexcept {
    return cell.shelf == shelf_for(cell) && cell.holds_brick == (cell.shown != Shown::no || cell.in_flight()) &&
           !(cell.given_up && cell.wanted > 0);
}

void Chunks::shelve(ChunkId id, Cell &cell, Shelf shelf, std::uint64_t held_bytes) noexcept {
    if (shelf == cell.shelf) return;
    shelves_.put(id, cell, shelf, held_bytes);
    if (shelf == Shelf::lingering) cell.urgency = now_us_ + microseconds(policy_.hysteresis_s);
}

// Brings the cell's shelf, its cost and its hold on the brick into line with its state.
OWS_APART void Chunks::settle(ChunkId id, Cell &cell) {
    if (cell.cost_taken && cell.shown == Shown::no) {
        const bool on_its_way = cell.wanted > 0 && (cell.in_flight() || cell.content == Content::loaded);
        if (!on_its_way) take_cost(cell, false);
    }
    if (cell.wanted > 0) cell.given_up = false;
    Shelf shelf = shelf_for(cell);
    if (cell.locked && shelf == Shelf::evicting) shelf = Shelf::locked;
    shelve(id, cell, shelf, cell.held_bytes());
    if (cell.has_needs || cell.holds_needs) settle_needs(id, cell);
    const bool in_use = cell.shown != Shown::no || cell.in_flight();
    if (in_use != cell.holds_brick) hold_brick(id, cell, in_use);
}

// An asset's own needs are known before it is read, and a chunk's once it has been.
OWS_APART void Chunks::settle_needs(ChunkId id, Cell &cell) {
    const bool known = cell.is_asset ? cell.content != Content::corrupt
                                     : cell.content == Content::loaded || cell.content == Content::preparing;
    const bool holds = cell.has_needs && known && (cell.owed() || cell.awaited());
    if (holds == cell.holds_needs) return;
    cell.holds_needs = cell.blocked = holds;
    needed_.clear();
    if (holds) {
        commands_.list_needs(id, needed_);
        blocked_.push_back(id);
        asset_news_ = true;
    }
    needs_.set_coming(id, needed_);
}

OWS_APART void Chunks::proceed(ChunkId id, Cell &cell) {
    const Urgency urgency = cell.urgency;
    settle(id, cell);
    if (cell.has_event()) {
        arrivals_.push({urgency, id});
    } else if (cell.needs_start()) {
        stir(brick_of(id));
    }
}

void Chunks::stir(BrickId brick) {
    if (!std::exchange(bricks_[brick].stirred, true)) stirred_.push_back(brick);
}

void Chunks::take_cost(Cell &cell, bool taken) noexcept {
    if (cell.cost_taken == taken) return;
    cell.cost_taken = taken;
    if (taken) {
        budget_.take(cell.cost);
        host_bytes_ += cell.cost;
    } else {
        budget_.give_back(cell.cost);
        host_bytes_ -= cell.cost;
    }
}

void Chunks::note_source_answer(ChunkId id, std::uint32_t size) noexcept {
    std::uint32_t &usual = usual_source_bytes_[bricks_[brick_of(id)].key.layer];
    usual = static_cast<std::uint32_t>(((3 * std::uint64_t{usual}) + size + 3) / 4);
}

void Chunks::end_flight(Cell &cell) noexcept {
    --loading_count_;
    if (cell.from_source && cell.content == Content::loading) --sources_in_flight_;
}

bool Chunks::want(ChunkId id, Cell &cell, Urgency urgency) {
    if (cell.shelf != Shelf::none) settle(id, cell);
    if (cell.needs_start()) return true;
    if (cell.has_event()) arrivals_.push({urgency, id});
    if (cell.in_flight() || cell.blocked) cell.urgency = cell.wanted > 1 ? std::min(cell.urgency, urgency) : urgency;
    promoted_ = promoted_ || cell.in_flight();
    return false;
}

OWS_FLAT void Chunks::reconsider(ChunkId id, Cell &cell) {
    if (cell.is_plain(Content::loaded, Shown::current) && cell.wanted == 0)
        return shelve(id, cell, shelf_for(cell), cell.size);
    if (cell.deserted()) deserted_.push_back(id);
    // Saved from its evict, an outdated chunk is owed its change again.
    if (cell.shown == Shown::outdated) return proceed(id, cell);
    settle(id, cell);
}

void Chunks::foresee(ChunkId id, Cell &cell, Urgency urgency) {
    ++cell.foreseen;
    if (cell.wanted > 0 || cell.shown != Shown::no) return;
    cell.urgency = urgency;
    if (cell.shelf == Shelf::cache) settle(id, cell);
}

void Chunks::note_if_absent(ChunkId id, const Cell &cell) {
    if (cell.content != Content::absent || cell.is_asset) return;
    const Key key = bricks_.key(id);
    if (layers_[key.layer].shows_levels) absences_.push_back(key);
}

void Chunks::begin_merge(double time_s) noexcept {
    now_us_ = microseconds(time_s);
    tick_ = static_cast<std::uint16_t>(now_us_ / 3906);
}

void Chunks::end_merge() {
    for (const ChunkId id : deserted_) {
        Cell &cell = bricks_.cell(id);
        if (!cell.deserted()) continue;
        drop_bytes(id, cell);
        settle(id, cell);
    }
    deserted_.clear();
    for (ChunkId id = shelves_.oldest(Shelf::lingering); id != no_id; id = shelves_.oldest(Shelf::lingering)) {
        Cell &cell = bricks_.cell(id);
        if (cell.urgency > now_us_) break;
        cell.given_up = true;
        if (cell.is_plain(Content::loaded, Shown::current)) {
            shelves_.put(id, cell, Shelf::evicting, cell.size);
            assert(is_settled(cell));
        } else {
            settle(id, cell);
        }
    }
}

void Chunks::located(ChunkId id, Cell &cell, Content content, std::uint32_t size, bool from_source) {
    shelves_.take_off(cell);
    if (content == Content::corrupt) cell.failure_told = false;
    cell.content = content;
    // A source's chunk is known only by the size that it last had.
    if (!from_source) cell.size = size;
    cell.from_source = from_source;
    note_if_absent(id, cell);
    ++version_;
    proceed(id, cell);
}

OWS_FLAT void Chunks::loaded(ChunkId id, std::uint32_t size, bool has_needs) {
    Cell &cell = bricks_.cell(id);
    ++version_;
    if (has_needs || !cell.is_plain(Content::loading, Shown::no)) return loaded_any(id, cell, size, has_needs);
    --loading_count_;
    cell.content = Content::loaded;
    cell.size = size;
    hold_brick(id, cell, false);
    if (cell.wanted > 0) {
        arrivals_.push({cell.urgency, id});
    } else {
        shelves_.put(id, cell, cell.foreseen > 0 ? Shelf::foreseen : Shelf::cache, size);
    }
    assert(is_settled(cell));
}

OWS_APART void Chunks::loaded_any(ChunkId id, Cell &cell, std::uint32_t size, bool has_needs) {
    shelves_.take_off(cell);
    end_flight(cell);
    if (cell.from_source) note_source_answer(id, size);
    if (cell.failure_told) bricks_[brick_of(id)].failures = 0;
    cell.content = Content::loaded;
    cell.size = size;
    cell.unprepared = cell.failure_told = false;
    cell.has_needs = has_needs || (cell.is_asset && cell.has_needs);
    proceed(id, cell);
}

void Chunks::kept(ChunkId id, std::uint32_t size) {
    Cell &cell = bricks_.cell(id);
    shelves_.take_off(cell);
    cell.from_source = false;
    cell.size = std::max(cell.size, size);
    settle(id, cell);
}

void Chunks::not_loaded(ChunkId id, Content content) {
    Cell &cell = bricks_.cell(id);
    shelves_.take_off(cell);
    end_flight(cell);
    if (content == Content::absent) note_source_answer(id, 0);
    if (content != Content::unavailable) cell.failure_told = false;
    cell.content = content;
    cell.unprepared = false;
    asset_news_ = asset_news_ || cell.is_asset;
    note_if_absent(id, cell);
    ++version_;
    proceed(id, cell);
}

std::uint32_t Chunks::bytes_to_load(ChunkId id, const Cell &cell) const noexcept {
    if (cell.content == Content::loaded) return 0;
    return cell.from_source ? layer_of(id).source_bytes + commands_.bytes_beside_source(id) : cell.size;
}

std::uint64_t Chunks::bytes_to_start(ChunkId id, const Cell &cell) const noexcept {
    return std::uint64_t{bytes_to_load(id, cell)} + (cell.cost_taken || cell.wanted == 0 ? 0 : cell.cost);
}

std::uint64_t Chunks::bytes_to_stay(ChunkId id, const Cell &cell) const noexcept {
    const std::uint64_t bytes = bytes_to_start(id, cell);
    if (!cell.from_source || cell.content == Content::loaded) return bytes;
    const std::uint32_t reserved = layer_of(id).source_bytes;
    return bytes - reserved + std::min(reserved, usual_source_bytes_[bricks_[brick_of(id)].key.layer]);
}

OWS_FLAT void Chunks::start(ChunkId id, Cell &cell, Urgency urgency) {
    cell.urgency = urgency;
    cell.started_tick = tick_;
    ++version_;
    if (!cell.is_plain(Content::missing, Shown::no)) return start_any(id, cell);
    commands_.load(id, cell.size, urgency);
    cell.content = Content::loading;
    ++loading_count_;
    hold_brick(id, cell, true);
    assert(is_settled(cell));
}

OWS_APART void Chunks::start_any(ChunkId id, Cell &cell) {
    const Urgency urgency = cell.urgency;
    shelves_.take_off(cell);
    if (cell.cost > 0 && cell.wanted > 0) take_cost(cell, true);
    if (cell.content == Content::missing) {
        cell.size = bytes_to_load(id, cell);
        commands_.load(id, cell.size, urgency);
        cell.content = Content::loading;
        sources_in_flight_ += cell.from_source ? 1 : 0;
        ++loading_count_;
    } else if (cell.unprepared) {
        commands_.prepare(id, urgency);
        cell.content = Content::preparing;
        ++loading_count_;
    }
    proceed(id, cell);
}

} // namespace ows::core
