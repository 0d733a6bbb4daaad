#include "features/assets/assets.hpp"

#include "base/prefetch.hpp"

namespace ows::assets {
namespace {

using residency::ChangeFeed;
using Kind = world::Transition::Kind;

// Ahead of every chunk, but not underfoot, so that many of them still take turns on the device.
constexpr Urgency host_urgency = measured(urgency_of(Need::required), Measure::time, 0);
// What a resident entity has come to need has no chunk waiting for it. It is no more urgent than this, or than the
// entity's cell, which it would otherwise displace.
constexpr Urgency unasked_urgency = urgency_of(Need::wanted, 0);
// One step follows about this many links. An asset that comes to be demanded, or ceases to be, counts as several.
constexpr std::size_t links_per_step = 256;
constexpr std::size_t links_per_change = 6;
constexpr int most_links_for_a_reason = 2048;

} // namespace

Assets::Assets(world::Chunks &chunks, const pack::Schema &schema, const content::Origins &origins, bool are_prepared,
               std::uint64_t handle_salt)
    : chunks_(chunks), schema_(schema), origins_(origins), users_(chunks, schema), acquired_(handle_salt),
      requests_(users_, mix_bits(~handle_salt)) {
    residency::Layer &layer = chunks.layer(asset_layer);
    layer.cell_size = asset_cell_size;
    layer.has_hysteresis = false;
    layer.is_prepared = are_prepared;
    for (std::uint32_t asset = 0; asset < users_.count(); ++asset) set_resident(asset, schema.assets[asset].resident);
    resume();
}

void Assets::set_resident(std::uint32_t asset, bool is_resident) {
    const auto place = std::ranges::lower_bound(residents_, asset);
    if ((place != residents_.end() && *place == asset) == is_resident) return;
    const auto cell = resident_cells_.begin() + (place - residents_.begin());
    is_resident ? resident_cells_.insert(cell, users_.cell_of(asset)) : resident_cells_.erase(cell);
    is_resident ? residents_.insert(place, asset) : residents_.erase(place);
    if (uses_residents_) is_resident ? use_for_host(asset) : users_.change(asset, -1, -1);
}

// An asset that is gone stays while the host has it, and nothing waits for it.
void Assets::on_mount(std::span<const pack::AssetChange> changes) {
    users_.follow(changes);
    for (const pack::AssetChange &change : changes) {
        set_resident(change.number, schema_.assets[change.number].resident);
        if (schema_.assets[change.number].is_gone) users_.take_waiters(change.number, to_advance_);
    }
    users_.apply();
    pools_.gather();
    pools_are_stale_ = !pools_.empty();
}

void Assets::hurry_outdated(BrickId id) {
    const auto first = static_cast<std::uint32_t>(chunks_.bricks()[id].key.x);
    chunks_.state(id).rare().outdated.for_each([&](std::uint32_t slot) { users_.hurry(first + slot, host_urgency); });
}

bool Assets::is_on_its_way(std::uint32_t asset) {
    const ChunkId id = users_.cell_of(asset);
    const residency::BrickState &state = chunks_.state(brick_of(id));
    return !users_.is_usable(asset) &&
           !(state.absent() | state.rare().corrupt | chunks_.scheduler().cannot_fit(brick_of(id))).has(slot_of(id));
}

// ---- The host's own use.

void Assets::use_for_host(std::uint32_t asset) {
    users_.change(asset, 1, 1);
    users_.apply();
    users_.hurry(asset, host_urgency);
    chunks_.settle();
}

std::uint64_t Assets::acquire(std::uint32_t asset) {
    const std::uint64_t handle = acquired_.insert(asset);
    users_.count_handles(asset, 1);
    use_for_host(asset);
    return handle;
}

bool Assets::release(std::uint64_t handle) {
    const std::uint32_t *asset = acquired_.find(handle);
    if (asset == nullptr) return requests_.release(handle);
    users_.change(*asset, -1, -1);
    users_.count_handles(*asset, -1);
    acquired_.erase(handle);
    users_.apply();
    return true;
}

void Assets::resume() {
    if (std::exchange(uses_residents_, true)) return;
    for (const std::uint32_t asset : residents_) use_for_host(asset);
}

void Assets::wind_down() {
    requests_.release_all();
    acquired_.for_each([this](std::uint64_t handle, std::uint32_t) { release(handle); });
    if (!std::exchange(uses_residents_, false)) return;
    for (const std::uint32_t asset : residents_) users_.change(asset, -1, -1);
    users_.apply();
}

// ---- The chunks' lists.

Assets::Followed &Assets::followed(BrickId id) {
    if (id >= followed_.size()) followed_.resize(std::size_t{id} + 1);
    if (followed_[id] == nullptr) followed_[id] = spares_.take();
    return *followed_[id];
}

inline bool Assets::is_step_over() const noexcept {
    return links_seen_ + (links_per_change * users_.changes()) >= links_per_step;
}

// A number that is no asset's is passed over.
inline void Assets::add_need(ChunkId user, std::uint32_t &list, std::uint32_t asset) {
    if (asset >= users_.count()) return;
    lists_.push(list, asset);
    users_.note_user(asset, user);
    users_.change(asset, 1, 1);
    ++links_seen_;
}

inline void Assets::free_list(std::uint32_t &list, bool is_leaving) {
    for (; list != no_id; ++links_seen_) users_.change(lists_.pop(list), -1, is_leaving ? 0 : -1);
}

inline void Assets::drop_shown(Followed &brick, std::uint32_t slot) {
    if (!brick.shown.has(slot)) return;
    free_list(brick.needs[slot].shown, brick.leaving.has(slot));
    brick.shown.remove(slot);
    brick.leaving.remove(slot);
}

void Assets::set_needs(ChunkId id, std::span<const std::uint32_t> assets) {
    if (assets.empty() && find(brick_of(id)) == nullptr) return;
    std::uint32_t list = no_id;
    for (const std::uint32_t asset : assets) add_need(id, list, asset);
    Followed &brick = followed(brick_of(id));
    drop_shown(brick, slot_of(id));
    brick.needs[slot_of(id)].shown = list;
    brick.shown.set(slot_of(id), list != no_id);
    tell_pools(id, brick.needs[slot_of(id)]);
    chunks_.follow(brick_of(id));
    users_.apply();
    for (Urgency urgency = 0; list != no_id; list = lists_[list].next) {
        if (users_.is_usable(lists_[list].number)) continue;
        if (urgency == 0) {
            interest::rank(chunks_.bricks()[brick_of(id)], Mask::of(slot_of(id)), {}, ranks_);
            urgency = std::clamp(ranks_[slot_of(id)], unasked_urgency, last_of(Need::wanted));
        }
        users_.hurry(lists_[list].number, urgency);
    }
}

// A short pool takes its room from the chunks whose assets fill it.
void Assets::tell_pools(ChunkId id, const Needs &needs) {
    if (pools_.empty()) return;
    PoolSet pools = 0;
    for (std::uint32_t link : {needs.coming, needs.shown}) {
        for (; link != no_id; link = lists_[link].next) pools |= pools_.of(lists_[link].number);
    }
    chunks_.set_indirect_pools(id, pools);
}

void Assets::begin_update(double /*played_s*/) {
    const bool is_short = chunks_.scheduler().waits_for_room() || chunks_.scheduler().shortfall() > 0;
    if (!is_short || !std::exchange(pools_are_stale_, false)) return;
    pools_.gather();
    for (BrickId id = 0; id < followed_.size(); ++id) {
        const Followed *brick = find(id);
        if (brick == nullptr) continue;
        ((brick->coming | brick->shown) & chunks_.state(id).holding()).for_each([&](std::uint32_t slot) {
            tell_pools(chunk_id(id, slot), brick->needs[slot]);
        });
    }
}

// ---- The gates.

std::uint32_t Assets::list_needs(ChunkId id) {
    const interest::Brick &brick = chunks_.bricks()[brick_of(id)];
    io::Payload &payload = *chunks_.slots().newest(id);
    std::uint32_t list = no_id;
    if (brick.key.layer == asset_layer) {
        for (const std::uint32_t need : schema_.assets[static_cast<std::size_t>(brick.key.x) + slot_of(id)].needs)
            add_need(id, list, need);
    } else if (origins_.has_rows(brick.key)) {
        numbers_.clear();
        origins_.rows()->list_needs(brick.cell_at(slot_of(id)), {payload, chunks_.slots().location(id)}, numbers_);
        for (const std::uint32_t need : numbers_) add_need(id, list, need);
    }
    for (std::size_t i = 0; i < payload.asset_count; ++i) add_need(id, list, payload.asset_at(i));
    return list;
}

void Assets::examine(BrickId id, const Mask &cells) {
    Followed &brick = followed(id);
    // A worker has written them last, and the numbers of their assets are at their ends.
    cells.for_each([&, &sizes = *chunks_.state(id).cells](std::uint32_t slot) {
        const io::Payload *payload = chunks_.slots().newest(chunk_id(id, slot));
        prefetch(payload);
        prefetch(reinterpret_cast<const char *>(payload + 1) + sizes[slot].size - 1);
    });
    const Mask examined = cells.where([&](std::uint32_t slot) {
        if (is_step_over()) return false;
        const std::uint32_t list = list_needs(chunk_id(id, slot));
        Needs &needs = brick.needs[slot];
        free_list(needs.coming, false);
        needs = {list, needs.shown, list};
        tell_pools(chunk_id(id, slot), needs);
        return true;
    });
    brick.coming |= examined;
    users_.apply();
    const Mask opened =
        examined.where([&](std::uint32_t slot) { return advance(chunk_id(id, slot), brick.needs[slot]); });
    // Some may have failed meanwhile.
    chunks_.examine(id, examined, opened);
    hurry(id, (examined & chunks_.state(id).rare().examined) - opened);
}

void Assets::hurry(BrickId id, const Mask &cells) {
    if (cells.none()) return;
    interest::rank(chunks_.bricks()[id], cells, {}, ranks_);
    cells.for_each([&, &brick = followed(id)](std::uint32_t slot) {
        Needs &needs = brick.needs[slot];
        if (ranks_[slot] >= needs.urgency) return;
        needs.urgency = ranks_[slot];
        for (std::uint32_t link = needs.awaited; link != no_id; link = lists_[link].next, ++links_seen_)
            users_.hurry(lists_[link].number, needs.urgency);
    });
}

// A chunk waits for one asset at a time, so an asset's arrival costs only the chunks that it lets go on.
bool Assets::advance(ChunkId id, Needs &needs) {
    for (; needs.awaited != no_id; ++links_seen_) {
        const auto [asset, next] = lists_[needs.awaited];
        const residency::BrickState &state = users_.state_of(asset);
        if (users_.is_usable(asset) || schema_.assets[asset].is_gone) {
            needs.awaited = next;
            continue;
        }
        state.rare().corrupt.has(asset % brick_cells) ? fail(id, users_.cell_of(asset)) : users_.add_waiter(asset, id);
        return false;
    }
    return true;
}

void Assets::fail(ChunkId id, ChunkId corrupt_asset) {
    // The first cause only, so that a long chain of assets gives a short message.
    const std::string &cause = chunks_.slots().failure(corrupt_asset);
    const std::string ending = " It is needed by ";
    chunks_.fail(id,
                 cause.substr(0, cause.rfind(ending)) + ending + schema_.describe(chunks_.bricks().key_of(id)) + ".");
}

// Brings one brick's lists into line with its state, or takes a step towards that. True once they are.
bool Assets::follow(BrickId id) {
    const residency::BrickState &state = chunks_.state(id);
    if (const Mask fresh = state.has_keeper ? state.at_gate(chunks_.bricks()[id]) - state.rare().examined : Mask{};
        fresh.any()) {
        examine(id, fresh);
        return false;
    }
    Followed *brick = find(id);
    if (brick == nullptr) return true;
    const Mask gone = brick->coming - state.rare().examined;
    const Mask leaving = (state.leaving - state.rare().locked) & brick->shown;
    const Mask turned = (leaving - brick->leaving) | (brick->leaving - leaving);
    const Mask done = (gone | turned).where([&](std::uint32_t slot) {
        if (is_step_over()) return false;
        if (gone.has(slot)) free_list(brick->needs[slot].coming, false);
        for (auto link = turned.has(slot) ? brick->needs[slot].shown : no_id; link != no_id; link = lists_[link].next) {
            users_.change(lists_[link].number, 0, leaving.has(slot) ? -1 : 1);
            ++links_seen_;
        }
        return true;
    });
    brick->coming -= gone & done;
    brick->leaving = (brick->leaving - done) | (leaving & done);
    if ((brick->coming | brick->shown).none()) spares_.give(std::move(followed_[id]));
    users_.apply();
    return done == (gone | turned);
}

bool Assets::has_work() {
    return in_hand_ != no_id || !to_advance_.empty() || chunks_.feed().has(ChangeFeed::gates) ||
           chunks_.feed().has(ChangeFeed::gate_ranks);
}

bool Assets::catch_up() {
    if (!has_work()) return false;
    links_seen_ = 0;
    if (in_hand_ == no_id && chunks_.feed().has(ChangeFeed::gates)) in_hand_ = chunks_.feed().take(ChangeFeed::gates);
    if (in_hand_ != no_id) {
        if (follow(in_hand_)) in_hand_ = no_id;
    } else if (to_advance_.empty()) {
        const BrickId id = chunks_.feed().take(ChangeFeed::gate_ranks);
        hurry(id, chunks_.state(id).rare().examined - chunks_.state(id).rare().opened);
    } else {
        open_gates();
    }
    return true;
}

void Assets::open_gates() {
    const BrickId brick = brick_of(to_advance_.back());
    const residency::RareState &rare = chunks_.state(brick).rare();
    Mask woken;
    for (; !to_advance_.empty() && brick_of(to_advance_.back()) == brick; to_advance_.pop_back())
        woken.add(slot_of(to_advance_.back()));
    const Mask opened = (woken & (rare.examined - rare.opened)).where([&](std::uint32_t slot) {
        return advance(chunk_id(brick, slot), followed_[brick]->needs[slot]);
    });
    if (opened.any()) chunks_.examine(brick, {}, opened);
}

// ---- Reasons.

std::uint32_t Assets::awaited_by(ChunkId id) const noexcept {
    const Followed *brick = brick_of(id) < followed_.size() ? followed_[brick_of(id)].get() : nullptr;
    std::uint32_t link = brick != nullptr && brick->coming.has(slot_of(id)) ? brick->needs[slot_of(id)].awaited : no_id;
    for (int left = most_links_for_a_reason; link != no_id && left > 0; link = lists_[link].next, --left) {
        const std::uint32_t asset = lists_[link].number;
        if (!users_.is_usable(asset) && !schema_.assets[asset].is_gone) return asset;
    }
    return no_id;
}

bool Assets::uses(ChunkId id, std::uint32_t asset, int &links_left) const noexcept {
    if (id == no_id || !chunks_.bricks().exists(brick_of(id))) return false;
    if (const Key key = chunks_.bricks().key_of(id); key.layer == asset_layer) {
        const auto number = static_cast<std::uint32_t>(key.x);
        if (number < users_.count() && users_.is_demanded(number)) {
            const std::vector<std::uint32_t> &needs = schema_.assets[number].needs;
            const auto count = std::min(std::ssize(needs), std::ptrdiff_t{links_left});
            links_left -= static_cast<int>(count);
            return std::count(needs.begin(), needs.begin() + count, asset) > 0;
        }
    }
    if (brick_of(id) >= followed_.size() || followed_[brick_of(id)] == nullptr) return false;
    const Needs &needs = followed_[brick_of(id)]->needs[slot_of(id)];
    for (std::uint32_t link : {needs.coming, needs.shown}) {
        for (; link != no_id && links_left > 0; link = lists_[link].next, --links_left) {
            if (lists_[link].number == asset) return true;
        }
    }
    return false;
}

// Lists lead from chunks to assets and not back, so once the last user has gone there is only searching.
ChunkId Assets::find_user(std::uint32_t asset) const noexcept {
    int left = most_links_for_a_reason;
    if (uses(users_.last_user(asset), asset, left)) return users_.last_user(asset);
    for (BrickId id = 0; id < followed_.size() && left > 0; ++id, --left) {
        Mask cells = followed_[id] != nullptr ? followed_[id]->coming | followed_[id]->shown : Mask{};
        for (; cells.any() && left > 0; cells.remove(cells.first())) {
            if (uses(chunk_id(id, cells.first()), asset, left)) return chunk_id(id, cells.first());
        }
    }
    return no_id;
}

// ---- Events.

void Assets::on_usable(ChunkId id) {
    const Key key = chunks_.bricks().key_of(id);
    if (key.layer == asset_layer) users_.take_waiters(static_cast<std::uint32_t>(key.x), to_advance_);
}

void Assets::on_transition(world::Transition &transition, ows_event &event) {
    const ChunkId id = transition.id;
    if (event.key.layer == asset_layer) {
        const auto asset = static_cast<std::uint32_t>(event.key.x);
        if (transition.kind != Kind::fail) event.text = schema_.assets[asset].name.c_str();
        if (transition.kind == Kind::load) event.kind = OWS_EVENT_ASSET_LOAD;
        if (transition.kind == Kind::evict) event.kind = OWS_EVENT_ASSET_EVICT;
        if (transition.kind == Kind::change) event.kind = OWS_EVENT_ASSET_CHANGE;
        if (transition.kind == Kind::evict && schema_.assets[asset].is_gone) chunks_.invalidate(id);
        users_.take_waiters(asset, to_advance_);
    }
    Followed *brick = find(brick_of(id));
    if (transition.kind == Kind::fail || brick == nullptr) return;
    const std::uint32_t slot = slot_of(id);
    drop_shown(*brick, slot);
    if (transition.kind != Kind::evict && brick->coming.has(slot)) {
        brick->needs[slot].shown = std::exchange(brick->needs[slot].coming, no_id);
        brick->coming.remove(slot);
        brick->shown.add(slot);
    }
    users_.apply();
}

void Assets::revise_shutdown_events(std::deque<ows_event> &events) {
    std::map<std::uint32_t, ows_event> of_assets;
    std::erase_if(events, [&](const ows_event &event) {
        if (event.key.layer == asset_layer) of_assets[static_cast<std::uint32_t>(event.key.x)] = event;
        return event.key.layer == asset_layer;
    });
    for (const std::uint32_t asset : users_first(schema_.assets)) {
        const auto found = of_assets.find(asset);
        if (found == of_assets.end()) continue;
        ows_event &event = events.emplace_back(found->second);
        event.kind = OWS_EVENT_ASSET_EVICT;
        event.text = schema_.assets[asset].name.c_str();
    }
}

world::MemoryUse Assets::memory() const noexcept {
    return {users_.bytes() + requests_.bytes() + acquired_.bytes() + spares_.bytes() + lists_.bytes() +
            bytes_of(followed_) + bytes_of(to_advance_)};
}

} // namespace ows::assets
