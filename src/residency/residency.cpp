#include "residency/residency.hpp"

#include "base/paged_vector.hpp"
#include "base/prefetch.hpp"

namespace ows::residency {
namespace {

using interest::Brick;

// A block's header, its link and its rounding.
constexpr std::uint64_t chunk_overhead_bytes = 48;

} // namespace

BrickState &Residency::add(BrickId id) {
    if (id >= states_.size()) states_.resize(std::size_t{id} + 1);
    states_[id] = spare_states_.take();
    return *states_[id];
}

RareState &Residency::edit_rare(BrickId id) {
    BrickState &state = edit(id);
    if (state.rare_state == nullptr) state.rare_state = spare_rare_states_.take();
    return *state.rare_state;
}

Cells &Residency::edit_cells(BrickId id) {
    BrickState &state = edit(id);
    if (state.cells == nullptr) state.cells = spare_cells_.take();
    return *state.cells;
}

void Residency::clear(BrickId id) {
    drop(id, Mask::all());
    BrickState &state = edit(id);
    set_charged(id, state.rare().charged, false);
    if (state.rare_state != nullptr) {
        state.rare_state->pools.release(Mask::all(), budget_);
        pool_table_bytes_ -= state.rare_state->pools.bytes();
        *state.rare_state = {};
        spare_rare_states_.give(std::move(state.rare_state));
    }
    if (state.cells != nullptr) spare_cells_.give(std::move(state.cells));
    state = {};
    spare_states_.give(std::move(states_[id]));
    for (LruList *list : {&cache_, &with_outdated_, &with_oversized_, &with_locks_}) list->remove(id);
    feed_.note(id, ChangeFeed::lazy_readers | ChangeFeed::bit(ChangeFeed::starts) | ChangeFeed::bit(ChangeFeed::gates));
}

void Residency::set_loading(BrickId id, const Mask &cells, bool is_loading) {
    BrickState &state = edit(id);
    const Mask changed = is_loading ? cells - state.loading : cells & state.loading;
    const auto add = [is_loading](auto &counter, std::uint32_t count) {
        is_loading ? counter += count : counter -= count;
    };
    const std::uint32_t sourced = ((changed & state.rare().sourced) - state.loaded).count();
    add(loading_count_, changed.count());
    add(sources_in_flight_, sourced);
    add(layer_of(id).sources_in_flight, sourced);
    state.loading = is_loading ? state.loading | changed : state.loading - changed;
}

void Residency::set_charged(BrickId id, const Mask &cells, bool is_charged) {
    if (cells.none()) return;
    RareState &rare = edit_rare(id);
    const Mask changed = is_charged ? (cells & rare.costly) - rare.charged : cells & rare.charged;
    const std::uint64_t bytes = costs_of(id, changed).worst();
    is_charged ? budget_.take(bytes) : budget_.give_back(bytes);
    host_bytes_ = is_charged ? host_bytes_ + bytes : host_bytes_ - bytes;
    rare.charged = is_charged ? rare.charged | changed : rare.charged - changed;
}

void Residency::set_usable(ChunkId id, bool is_usable) {
    RareState &rare = edit_rare(brick_of(id));
    rare.unusable.set(slot_of(id), !is_usable);
    count_uploads(rare);
}

void Residency::count_uploads(RareState &rare) noexcept {
    const Mask uploading = rare.unusable - rare.pools.unpaid();
    if (uploading == rare.uploading) return;
    upload_count_ = upload_count_ + uploading.count() - rare.uploading.count();
    rare.uploading = uploading;
}

void Residency::drop(BrickId id, const Mask &cells) {
    BrickState &state = edit(id);
    const Mask dropped = cells & (state.loading | state.loaded);
    if (dropped.none()) return;
    discards_.push_back({id, dropped, dropped & (state.loading - state.jobless)});
    ((dropped & state.jobless) - state.loaded).for_each([&](std::uint32_t slot) {
        budget_.give_back((*state.cells)[slot].size);
    });
    state.jobless -= dropped;
    set_loading(id, dropped, false);
    state.loaded -= dropped;
    state.unprepared -= dropped;
    if (state.rare_state == nullptr) return;
    for (Mask *mask : {&state.rare_state->written, &state.rare_state->unpriced, &state.rare_state->gated,
                       &state.rare_state->examined})
        *mask -= dropped;
}

std::uint32_t Residency::now_ms() const noexcept {
    return static_cast<std::uint32_t>(static_cast<std::uint64_t>(std::min(now_s_, 1e12) * 1e3));
}

void Residency::settle_hysteresis(BrickId id, const Brick &brick, BrickState &state) {
    const bool has_hysteresis = has_hysteresis_ && layers_[brick.key.layer].has_hysteresis;
    const Mask outside = state.resident - brick.due() - (has_hysteresis ? brick.kept : Mask{});
    state.lingering &= outside;
    state.expired = has_hysteresis && hysteresis_s_ > 0 ? state.expired & outside : outside;
    const Mask left = outside - state.lingering - state.expired;
    if (left.none()) return;
    timers_.push({id, now_ms(), now_s_ + hysteresis_s_});
    state.lingering |= left;
    left.for_each([&, since_ms = now_ms()](std::uint32_t slot) { (*state.cells)[slot].since_ms = since_ms; });
}

bool Residency::expire_next() {
    // The times are sums of frames, and their rounding must not cost a frame.
    if (timers_.empty() || timers_.front().due_s > now_s_ + 1e-7) return false;
    const Timer timer = timers_.pop();
    const BrickState &state = (*this)[timer.brick];
    const Mask over =
        state.lingering.where([&](std::uint32_t slot) { return (*state.cells)[slot].since_ms == timer.since_ms; });
    if (over.none()) return true;
    edit(timer.brick).lingering -= over;
    edit(timer.brick).expired |= over;
    settle(timer.brick);
    return true;
}

void Residency::set_hysteresis_enabled(bool is_enabled) {
    if (std::exchange(has_hysteresis_, is_enabled) == is_enabled) return;
    for (BrickId id = 0; id < states_.size(); ++id) {
        if ((*this)[id].resident.any()) settle(id);
    }
}

void Residency::settle_rare(BrickId id, const Brick &brick, BrickState &state) {
    RareState &rare = *state.rare_state;
    rare.given_up &= state.resident - brick.due();
    // What was only wished for when it was displaced is saved by a firm demand, since that has users.
    rare.displaced -= brick.firm() - rare.outdated;
    const Mask in_play = state.resident | (brick.due() & (state.loading | state.loaded));
    set_charged(id, rare.charged - in_play, false);
    if (const Mask spare = rare.pools.holding() - in_play; spare.any()) rare.pools.release(spare, budget_);
    count_uploads(rare);
    with_outdated_.set(id, rare.outdated.any());
    with_oversized_.set(id, rare.oversized.any());
    with_locks_.set(id, rare.locked.any());
}

void Residency::settle(BrickId id) {
    const Brick &brick = bricks_[id];
    BrickState &state = edit(id);
    ++visits_.bricks;
    // A read near a forecast has been paid for, and the next forecast may well want it.
    if (brick.foreseen.none() && state.loading.any())
        drop(id,
             state.loading - state.loaded - brick.wanted - brick.kept - (state.rare().outdated & state.rare().held));
    settle_hysteresis(id, brick, state);
    if (state.rare_state != nullptr) settle_rare(id, brick, state);

    const RareState &rare = state.rare();
    const Mask admitted = state.admitted();
    // Hysteresis saves a reload. It is no reason to start one.
    const Mask unwanted = ((state.expired - rare.prolonged) | rare.given_up | (rare.outdated - admitted)) - brick.due();
    state.leaving = (state.resident - rare.frozen) &
                    (unwanted | rare.displaced | ((rare.corrupt | state.absent()) - rare.withheld));

    if (state.has_keeper) {
        state.rare_state->examined &= state.at_gate(brick);
        state.rare_state->opened &= rare.examined;
    }
    const Mask owed = state.owed(brick);
    const bool could_start = state.to_start.any();
    const bool could_deliver = state.to_deliver.any();
    // A cost that was refused is paid in its chunk's turn, with no read.
    const Mask in_debt = (rare.pools.unpaid() & brick.due() & state.resident) - rare.outdated - state.leaving;
    state.to_start = ((state.missing() & (owed | (brick.foreseen - state.resident))) |
                      ((state.loaded - state.loading - admitted) & owed) | in_debt) -
                     rare.oversized - rare.unpriced;
    state.to_deliver =
        (owed - rare.withheld) & ((admitted - (rare.gated - rare.opened)) | (rare.failed - rare.failure_told));

    cache_.set(id, (state.cached(brick) - brick.foreseen).any());
    if (const bool is_in_use = (state.resident | state.loading | state.to_deliver).any();
        std::exchange(state.holds_brick, is_in_use) != is_in_use)
        is_in_use ? bricks_.hold(id) : bricks_.release(id);
    feed_.note(id, ChangeFeed::lazy_readers | ChangeFeed::bit(ChangeFeed::locating, state.located != Mask::all()) |
                       ChangeFeed::bit(ChangeFeed::starts, could_start || state.to_start.any()) |
                       ChangeFeed::bit(ChangeFeed::arrivals, could_deliver || state.to_deliver.any()) |
                       ChangeFeed::bit(ChangeFeed::evicts, state.to_evict().any()) |
                       ChangeFeed::bit(ChangeFeed::gates, state.has_keeper));
}

void Residency::settle_interest() {
    const auto expect = [this](BrickId id) { prefetch_start(std::span(&(*this)[id], 1)); };
    bricks_.take_changed(expect, [this](BrickId id) {
        if (!bricks_.exists(id)) return;
        settle(id);
        ++unsettled_;
        const BrickState &state = *states_[id];
        has_promotions_ = has_promotions_ || (state.loading & bricks_[id].wanted).any();
        feed_.note(id, ChangeFeed::bit(ChangeFeed::gate_ranks, state.has_keeper));
    });
    bricks_.take_reranked([this](BrickId id) {
        ++unsettled_;
        const BrickState &state = (*this)[id];
        feed_.note(id, ChangeFeed::bit(ChangeFeed::victims) | ChangeFeed::bit(ChangeFeed::subscribers) |
                           ChangeFeed::bit(ChangeFeed::starts, state.to_start.any()) |
                           ChangeFeed::bit(ChangeFeed::arrivals, state.to_deliver.any()) |
                           ChangeFeed::bit(ChangeFeed::gate_ranks, state.has_keeper));
    });
}

Weight Residency::weigh(BrickId id, std::uint64_t bytes, std::uint32_t count) const noexcept {
    const std::uint64_t beside =
        (bytes / 16) + (count * chunk_overhead_bytes) + (bytes * layers_[bricks_[id].key.layer].expansion);

    count_cells(count);
    return Weight::of(bytes) + Weight{0, static_cast<std::int64_t>(beside)};
}

Weight Residency::costs_of(BrickId id, const Mask &cells) const noexcept {
    std::uint64_t bytes = 0;
    cells.for_each([&](std::uint32_t slot) { bytes += (*(*this)[id].rare().costs)[slot]; });
    return Weight::of(bytes);
}

Weight Residency::weight_of_one(ChunkId id) const noexcept {
    const BrickState &state = (*this)[brick_of(id)];
    const RareState &rare = state.rare();
    const std::uint32_t slot = slot_of(id);
    const bool has_bytes = state.loaded.has(slot) || state.loading.has(slot) || rare.outdated.has(slot);
    return (has_bytes ? weigh(brick_of(id), (*state.cells)[slot].size, 1) : Weight{}) +
           Weight::of(rare.charged.has(slot) ? (*rare.costs)[slot] : 0) +
           (rare.pools.holding().has(slot) ? rare.pools.held(Mask::of(slot)) : Weight{});
}

Weight Residency::weight_held(BrickId id, const Mask &cells) const noexcept {
    if (cells.none()) return {};
    const BrickState &state = (*this)[id];
    std::uint64_t bytes = 0;
    std::uint32_t count = 0;
    (cells & (state.loading | state.loaded | state.rare().outdated)).for_each([&](std::uint32_t slot) {
        bytes += (*state.cells)[slot].size;
        ++count;
    });
    return weigh(id, bytes, count) + costs_of(id, cells & state.rare().charged) + state.rare().pools.held(cells);
}

std::uint32_t Residency::bytes_to_load(BrickId id, std::uint32_t slot) const noexcept {
    const BrickState &state = (*this)[id];
    const RareState &rare = state.rare();
    if (!rare.sourced.has(slot)) return (*state.cells)[slot].size;
    return layers_[bricks_[id].key.layer].source_bytes + (rare.beside_source ? (*rare.beside_source)[slot] : 0);
}

Weight Residency::weight_to_start(BrickId id, const Mask &cells) const noexcept {
    if (cells.none()) return {};
    const BrickState &state = (*this)[id];
    const RareState &rare = state.rare();
    std::uint64_t bytes = 0;
    std::uint32_t count = 0;
    const auto add = [&](std::uint32_t size) {
        bytes += size;
        ++count;
    };
    const Mask to_read = cells - state.in_hand();
    (to_read - rare.sourced).for_each([&](std::uint32_t slot) { add((*state.cells)[slot].size); });
    if (state.rare_state == nullptr) return weigh(id, bytes, count);
    (to_read & rare.sourced).for_each([&](std::uint32_t slot) { add(bytes_to_load(id, slot)); });
    return weigh(id, bytes, count) + costs_of(id, (cells & rare.costly & bricks_[id].due()) - rare.charged) +
           rare.pools.owed(cells & (bricks_[id].due() | state.resident));
}

std::size_t Residency::bytes() const noexcept {
    // A brick with rare states may have both of their tables.
    return spare_states_.bytes() + (3 * spare_rare_states_.bytes()) + spare_cells_.bytes() + bytes_of(states_) +
           pool_table_bytes_ + timers_.bytes() + feed_.bytes() + bytes_of(discards_);
}

void Residency::stock() {
    spare_states_.stock();
    spare_cells_.stock();
}

} // namespace ows::residency
