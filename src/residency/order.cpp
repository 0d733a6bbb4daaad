#include "residency/order.hpp"

#include <functional>

namespace ows::residency {

Mask Order::cells_to_start(BrickId id, Device device) const noexcept {
    const BrickState &state = residency_[id];
    const RareState &rare = state.rare();
    const Mask cells = state.to_start - state.promised;
    switch (device) {
    case Device::memory: return cells & state.in_hand();
    case Device::packs: return cells - state.in_hand() - rare.sourced - rare.saved;
    case Device::save: return (cells & rare.saved) - state.in_hand() - rare.sourced;
    default: return (cells & rare.sourced) - state.in_hand();
    }
}

void Order::place(BrickId id, Device device) {
    const auto line = static_cast<std::size_t>(device);
    const Mask cells = cells_to_start(id, device);
    if (cells.none()) {
        if (line < lines_.size()) lines_[line].remove(id);
        return;
    }
    if (line >= lines_.size()) lines_.resize(line + 1);
    if (lines_[line].empty() && std::ranges::count(busy_lines_, device) == 0) busy_lines_.push_back(device);
    lines_[line].set({interest::most_urgent_bound(bricks_[id], cells, rules_), id});
}

void Order::catch_up_starts() {
    while (residency_.feed().has(ChangeFeed::starts)) {
        const BrickId id = residency_.feed().take(ChangeFeed::starts);
        for (const Device device : {Device::packs, Device::save, Device::memory}) place(id, device);
        if (id >= source_lines_.size()) source_lines_.resize(std::size_t{id} + 1, Device::generators);
        // The id may have gone to a brick of another layer.
        const Device device = bricks_.exists(id) ? residency_.layer_of(id).source_device : Device::generators;
        const auto before = static_cast<std::size_t>(std::exchange(source_lines_[id], device));
        if (before != static_cast<std::size_t>(device) && before < lines_.size()) lines_[before].remove(id);
        place(id, device);
    }
}

Batch Order::first_brick(Device device) const {
    const BrickHeap::Entry &first = lines_[static_cast<std::size_t>(device)].top();
    return {first.id, interest::most_needed(bricks_[first.id], cells_to_start(first.id, device)), first.key};
}

template <class Before>
Batch Order::extreme_of(RankCache &cache, BrickId id, const Mask &cells, interest::RankRules rules) {
    std::uint32_t ranked = 0;
    const interest::Ranks &ranks = cache.of(bricks_[id], id, cells, rules, ranked);
    residency_.count_cells(ranked);
    Batch batch{id, {}, ranks[cells.first()]};
    cells.for_each([&](std::uint32_t slot) {
        if (Before()(batch.urgency, ranks[slot])) return;
        if (batch.urgency != ranks[slot]) batch = {id, {}, ranks[slot]};
        batch.cells.add(slot);
    });
    return batch;
}

Batch Order::first_batch(Device device) {
    const Batch whole = first_brick(device);
    Batch batch = extreme_of<std::less<>>(start_ranks_, whole.brick, whole.cells, rules_);
    BrickHeap &line = lines_[static_cast<std::size_t>(device)];
    line.set({batch.urgency, batch.brick});
    bool is_first = line.top().id == batch.brick;
    // A tie goes back to the choice of device, so that it falls the same way in every step.
    if (batch.urgency > whole.urgency)
        for_each_line(
            [&](Device other, Urgency bound) { is_first = is_first && (other == device || bound > batch.urgency); });
    if (!is_first) batch.cells = {};
    return batch;
}

void Order::promise(const Batch &batch) {
    promised_.push_back(batch.brick);
    residency_.edit(batch.brick).promised |= batch.cells;
    residency_.feed().note(batch.brick, ChangeFeed::bit(ChangeFeed::starts));
}

void Order::end_pass() {
    start_ranks_.clear();
    holder_ranks_.clear();
    for (const BrickId id : promised_) {
        residency_.edit(id).promised = {};
        residency_.feed().note(id, ChangeFeed::bit(ChangeFeed::starts));
    }
    promised_.clear();
}

void Order::set_rules(interest::RankRules rules) {
    const interest::RankRules before = std::exchange(rules_, rules);
    if (before == rules) return;
    start_ranks_.clear();
    const Need last = before.wanted_by_time != rules.wanted_by_time ? Need::wanted : Need::required;
    for (const BrickHeap &line : lines_) {
        for (const BrickHeap::Entry &entry : line.entries()) {
            if (need_of(entry.key) <= last) residency_.feed().note(entry.id, ChangeFeed::bit(ChangeFeed::starts));
        }
    }
}

Mask Order::cells_to_give(BrickId id, std::size_t heap) const noexcept {
    const BrickState &state = residency_[id];
    if (state.holding().none()) return {};
    const interest::Brick &brick = bricks_[id];
    const Mask cells = state.holding() - state.leaving - state.rare().held - (state.cached(brick) - brick.foreseen);
    if (heap == 0) return cells - brick.firm();
    const PoolCosts &costs = state.rare().pools;
    const auto pool = static_cast<PoolSet>(1U << (heap - 1));
    return (cells - brick.firm()) & ((costs.costly(pool) & costs.holding()) | costs.indirect(pool));
}

Batch Order::last_of(BrickId id, const Mask &cells) {
    return extreme_of<std::greater<>>(holder_ranks_, id, interest::least_needed(bricks_[id], cells), {});
}

Batch Order::last_batch(PoolSet pools) {
    while (residency_.feed().has(ChangeFeed::victims)) {
        const BrickId id = residency_.feed().take(ChangeFeed::victims);
        const bool has_costs = residency_[id].rare().pools.bytes() > 0;
        for (std::size_t heap = 0; heap < holders_.size(); ++heap) {
            if (const Mask cells = heap == 0 || has_costs ? cells_to_give(id, heap) : Mask{}; cells.any()) {
                holders_[heap].set({~interest::least_urgent_bound(bricks_[id], cells), id});
            } else {
                holders_[heap].remove(id);
            }
        }
    }
    const std::size_t heap = pools == 0 ? 0 : 1 + static_cast<std::size_t>(std::countr_zero(pools));
    BrickHeap &holders = holders_[heap];
    if (holders.empty()) return {};
    const BrickId id = holders.top().id;
    Batch batch = last_of(id, cells_to_give(id, heap));
    holders.set({~batch.urgency, id});
    if (holders.top().id != id) batch.cells = {};
    return batch;
}

std::size_t Order::bytes() const noexcept {
    std::size_t bytes = bytes_of(source_lines_) + start_ranks_.bytes() + holder_ranks_.bytes();
    for (const BrickHeap &line : lines_) bytes += line.bytes();
    for (const BrickHeap &holders : holders_) bytes += holders.bytes();
    return bytes;
}

} // namespace ows::residency
