#include "core/assets.hpp"

namespace ows::core {
namespace {

// Ahead of every chunk, but not underfoot, so that many of them still take turns on the device.
constexpr Urgency host_urgency = Urgency{1} << 32U;
constexpr std::size_t most_reviewed_each_time = 256;

} // namespace

void Assets::hold(std::uint32_t asset, bool resident) {
    if (resident) residents_.push_back(asset);
    ++needs_.assets()[asset].host_holders;
    needs_.hold(asset);
    chunks_.touch();
    catch_up();
}

void Assets::release(std::uint32_t asset) {
    --needs_.assets()[asset].host_holders;
    needs_.release(asset);
}

void Assets::release_residents() {
    if (!std::exchange(residents_held_, false)) return;
    for (const std::uint32_t asset : residents_) release(asset);
}

void Assets::hold_residents() {
    if (std::exchange(residents_held_, true)) return;
    for (const std::uint32_t asset : residents_) hold(asset, false);
}

bool Assets::is_resident(std::uint32_t asset) const noexcept {
    const ChunkId id = needs_.assets()[asset].cell;
    return id != no_id && bricks_.cell(id).shown != Shown::no;
}

void Assets::want(std::uint32_t number) {
    constexpr BrickShape shape(asset_cell_size);
    const Key key{static_cast<std::int32_t>(number), 0, 0, 0, asset_layer, 0};
    Needs::Asset &asset = needs_.assets()[number];
    asset.cell = chunk_id(locating_.acquire(shape.brick_of(key), shape, 0), shape.slot_of(key));
    if (!std::exchange(asset.pending, true)) pending_.push_back(number);
    Cell &cell = bricks_.cell(asset.cell);
    cell.wanted = cell.required = 1;
    cell.is_asset = true;
    cell.has_needs = !asset.needs.empty();
    cell.urgency = host_urgency;
    chunks_.proceed(asset.cell, cell);
}

void Assets::unwant(std::uint32_t number) {
    const ChunkId id = std::exchange(needs_.assets()[number].cell, no_id);
    Cell &cell = bricks_.cell(id);
    cell.wanted = cell.required = 0;
    cell.given_up = cell.shown != Shown::no; // Assets have no hysteresis of their own.
    chunks_.reconsider(id, cell);
    bricks_.release(brick_of(id));
}

// True once the cell waits no longer.
bool Assets::let_through(ChunkId id) {
    if (!bricks_.exists(brick_of(id)) || !bricks_.cell(id).blocked) return true;
    bool all_there = true;
    ChunkId corrupt = no_id;
    needs_.for_each_coming(id, [&](std::uint32_t asset) {
        const ChunkId needed = needs_.assets()[asset].cell;
        all_there = all_there && is_resident(asset);
        if (needed != no_id && bricks_.cell(needed).content == Content::corrupt) corrupt = needed;
    });
    if (corrupt != no_id) {
        chunks_.spoil(id, corrupt);
    } else if (all_there) {
        chunks_.unblock(id);
    }
    return all_there || corrupt != no_id;
}

// A review looks at every waiting chunk, so one after each of thousands of assets would take quadratic time.
bool Assets::puts_off_review() {
    const std::size_t waiting = chunks_.blocked().size();
    return waiting > most_reviewed_each_time && ++reviews_put_off_ < waiting / 4 && chunks_.has_event();
}

void Assets::apply_changes() {
    reviews_put_off_ = 0;
    // A worklist, since assets may need each other in chains far deeper than the stack.
    std::vector<std::uint32_t> &changed = needs_.changed();
    while (!changed.empty() || chunks_.has_asset_news()) {
        while (!changed.empty()) {
            const std::uint32_t number = changed.back();
            changed.pop_back();
            const Needs::Asset &asset = needs_.assets()[number];
            if (asset.holders > 0 && asset.cell == no_id) want(number);
            if (asset.holders == 0 && asset.cell != no_id) unwant(number);
        }
        chunks_.review_blocked([this](ChunkId id) { return let_through(id); });
    }
    locating_.start_waiting();
    chunks_.touch();
}

void Assets::raise(std::uint32_t asset, Urgency urgency) {
    for (to_raise_.push_back(asset); !to_raise_.empty();) {
        const Needs::Asset &next = needs_.assets()[to_raise_.back()];
        to_raise_.pop_back();
        if (!next.pending || next.cell == no_id || bricks_.cell(next.cell).urgency <= urgency) continue;
        bricks_.cell(next.cell).urgency = urgency;
        to_raise_.insert(to_raise_.end(), next.needs.begin(), next.needs.end());
    }
}

void Assets::rank() {
    queue_.clear();
    if (pending_.empty()) return;
    // What a resident entity has come to need has no chunk waiting for it.
    const Urgency unasked = urgency_of(Need::wanted, 0, 0, 0);
    std::erase_if(pending_, [&](std::uint32_t number) {
        Needs::Asset &asset = needs_.assets()[number];
        asset.pending = asset.cell != no_id && !is_resident(number);
        if (asset.pending) bricks_.cell(asset.cell).urgency = least_urgent;
        return !asset.pending;
    });
    for (const ChunkId id : chunks_.blocked()) {
        if (!bricks_.exists(brick_of(id))) continue;
        const Cell &cell = bricks_.cell(id);
        if (!cell.blocked || cell.is_asset) continue;
        const Urgency urgency = with_need(cell.urgency, cell.required > 0 ? Need::required : need_of(cell.urgency));
        needs_.for_each_coming(id, [&](std::uint32_t asset) { raise(asset, urgency); });
    }
    for (const std::uint32_t number : pending_) {
        if (needs_.assets()[number].host_holders > 0) raise(number, host_urgency);
    }
    for (const std::uint32_t number : pending_) {
        const ChunkId id = needs_.assets()[number].cell;
        Cell &cell = bricks_.cell(id);
        if (cell.urgency == least_urgent) cell.urgency = unasked;
        if (cell.needs_start()) queue_.push({cell.urgency, id});
    }
}

std::uint64_t Assets::unstarted_required_bytes() const {
    std::uint64_t bytes = 0;
    for (const std::uint32_t number : pending_) {
        const ChunkId id = needs_.assets()[number].cell;
        if (id == no_id) continue;
        const Cell &cell = bricks_.cell(id);
        if (cell.needs_start() && need_of(cell.urgency) == Need::required) bytes += chunks_.bytes_to_start(id, cell);
    }
    return bytes;
}

} // namespace ows::core
