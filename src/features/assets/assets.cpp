#include "features/assets/assets.hpp"

namespace ows::assets {
namespace {

using residency::ChangeFeed;
using Kind = world::Transition::Kind;

// Ahead of every chunk, but not underfoot, so that many of them still take turns on the device.
constexpr Urgency host_urgency = measured(urgency_of(Need::required), Measure::time, 0);
// What a resident entity has come to need has no chunk waiting for it.
constexpr Urgency unasked_urgency = urgency_of(Need::wanted, 0);
// One step sees to about this many assets.
constexpr std::size_t links_per_step = 256;

// Each asset comes before those that it needs.
std::vector<std::uint32_t> users_first(const std::deque<pack::AssetInfo> &assets) {
    std::vector<std::uint32_t> users(assets.size());
    for (const pack::AssetInfo &asset : assets) {
        for (const std::uint32_t need : asset.needs) ++users[need];
    }
    std::vector<std::uint32_t> order;
    for (std::uint32_t asset = 0; asset < assets.size(); ++asset) {
        if (users[asset] == 0) order.push_back(asset);
    }
    for (std::size_t next = 0; next < order.size(); ++next) {
        for (const std::uint32_t need : assets[order[next]].needs) {
            if (--users[need] == 0) order.push_back(need);
        }
    }
    return order;
}

} // namespace

Assets::Assets(world::Chunks &chunks, const pack::Schema &schema, const content::Origins &origins, bool are_prepared,
               std::uint64_t handle_salt)
    : chunks_(chunks), schema_(schema), origins_(origins), users_(chunks, schema), acquired_(handle_salt) {
    residency::Layer &layer = chunks.layer(asset_layer);
    layer.cell_size = asset_cell_size;
    layer.has_hysteresis = false;
    layer.is_prepared = are_prepared;
    for (std::uint32_t asset = 0; asset < users_.count(); ++asset) {
        if (!schema.assets[asset].resident) continue;
        residents_.push_back(asset);
        resident_cells_.push_back(users_.cell_of(asset));
    }
    resume();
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
    use_for_host(asset);
    return handle;
}

bool Assets::release(std::uint64_t handle) {
    const std::uint32_t *asset = acquired_.find(handle);
    if (asset == nullptr) return false;
    users_.change(*asset, -1, -1);
    acquired_.erase(handle);
    users_.apply();
    return true;
}

void Assets::resume() {
    if (std::exchange(uses_residents_, true)) return;
    for (const std::uint32_t asset : residents_) use_for_host(asset);
}

void Assets::wind_down() {
    acquired_.for_each([this](std::uint64_t handle, std::uint32_t) { release(handle); });
    if (!std::exchange(uses_residents_, false)) return;
    for (const std::uint32_t asset : residents_) users_.change(asset, -1, -1);
    users_.apply();
}

// ---- The chunks' lists.

Assets::Followed &Assets::followed(BrickId id) {
    if (id >= followed_.size()) followed_.resize(std::size_t{id} + 1);
    return followed_[id];
}

// Numbers that are no asset's are passed over.
std::uint32_t Assets::make_list(std::span<const std::uint32_t> assets) {
    std::uint32_t first = no_id;
    for (const std::uint32_t asset : assets) {
        if (asset >= users_.count()) continue;
        if (free_link_ == no_id) {
            links_.grow_to(links_.size() + 1);
            free_link_ = static_cast<std::uint32_t>(links_.size() - 1);
        }
        const std::uint32_t link = std::exchange(free_link_, links_[free_link_].next);
        links_[link] = {asset, std::exchange(first, link)};
        users_.change(asset, 1, 1);
        ++links_seen_;
    }
    return first;
}

void Assets::free_list(std::uint32_t link, bool is_leaving) {
    for (; link != no_id; ++links_seen_) {
        users_.change(links_[link].asset, -1, is_leaving ? 0 : -1);
        const std::uint32_t next = std::exchange(links_[link].next, free_link_);
        free_link_ = std::exchange(link, next);
    }
}

void Assets::drop_list(ChunkId id, std::uint32_t Needs::*list) {
    Followed &masks = followed(brick_of(id));
    const std::uint32_t slot = slot_of(id);
    const bool is_shown = list == &Needs::shown;
    if (!(is_shown ? masks.shown : masks.coming).has(slot)) return;
    free_list(std::exchange(needs_.find(id)->*list, no_id), is_shown && masks.leaving.has(slot));
    (is_shown ? masks.shown : masks.coming).remove(slot);
    if (is_shown) masks.leaving.remove(slot);
    if (!masks.shown.has(slot) && !masks.coming.has(slot)) needs_.erase(id);
}

void Assets::set_needs(ChunkId id, std::span<const std::uint32_t> assets) {
    const std::uint32_t list = make_list(assets);
    drop_list(id, &Needs::shown);
    if (list != no_id) {
        needs_[id].shown = list;
        followed(brick_of(id)).shown.add(slot_of(id));
        chunks_.follow(brick_of(id));
    }
    users_.apply();
    for (std::uint32_t link = list; link != no_id; link = links_[link].next)
        users_.hurry(links_[link].asset, unasked_urgency);
}

// ---- The gates.

void Assets::list_needs(ChunkId id) {
    const Key key = chunks_.bricks().key_of(id);
    io::Payload &payload = *chunks_.slots().newest(id);
    numbers_.clear();
    if (key.layer == asset_layer) numbers_ = schema_.assets[static_cast<std::size_t>(key.x)].needs;
    if (origins_.has_rows(key)) origins_.rows()->list_needs(key, {payload, chunks_.slots().location(id)}, numbers_);
    for (std::size_t i = 0; i < payload.asset_count; ++i) numbers_.push_back(payload.asset_at(i));
}

void Assets::examine(BrickId id, const Mask &cells) {
    Mask examined, opened;
    // A worker has written them last.
    chunks_.slots().expect(id, cells);
    for (Mask rest = cells; rest.any() && links_seen_ < links_per_step; rest -= examined) {
        const std::uint32_t slot = rest.first();
        list_needs(chunk_id(id, slot));
        const std::uint32_t list = make_list(numbers_);
        drop_list(chunk_id(id, slot), &Needs::coming);
        Needs &needs = needs_[chunk_id(id, slot)];
        needs = {list, needs.shown, list};
        followed(id).coming.add(slot);
        examined.add(slot);
    }
    users_.apply();
    examined.for_each([&](std::uint32_t slot) { opened.set(slot, advance(chunk_id(id, slot))); });
    // Some may have failed meanwhile.
    chunks_.examine(id, examined, opened);
    hurry(id, (examined & chunks_.state(id).rare().examined) - opened);
}

void Assets::hurry(BrickId id, const Mask &cells) {
    if (cells.none()) return;
    interest::rank(chunks_.bricks()[id], cells, {}, ranks_);
    cells.for_each([&](std::uint32_t slot) {
        Needs &needs = *needs_.find(chunk_id(id, slot));
        if (ranks_[slot] >= needs.urgency) return;
        needs.urgency = ranks_[slot];
        for (std::uint32_t link = needs.awaited; link != no_id; link = links_[link].next)
            users_.hurry(links_[link].asset, needs.urgency);
    });
}

// A chunk waits for one asset at a time, so an asset's arrival costs only the chunks that it lets go on.
bool Assets::advance(ChunkId id) {
    std::uint32_t &link = needs_.find(id)->awaited;
    for (; link != no_id && is_resident(links_[link].asset); link = links_[link].next) ++links_seen_;
    if (link == no_id) return true;
    const ChunkId awaited = users_.cell_of(links_[link].asset);
    if (chunks_.state(brick_of(awaited)).rare().corrupt.has(slot_of(awaited))) {
        fail(id, awaited);
    } else {
        users_.waiters(links_[link].asset).push_back(id);
    }
    return false;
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
    Followed &masks = followed(id);
    const Mask leaving = (state.leaving - state.rare().locked) & masks.shown;
    Mask changed = (masks.coming - state.rare().examined) | (leaving - masks.leaving) | (masks.leaving - leaving);
    for (; changed.any() && links_seen_ < links_per_step; changed.remove(changed.first())) {
        const std::uint32_t slot = changed.first();
        if (!state.rare().examined.has(slot)) drop_list(chunk_id(id, slot), &Needs::coming);
        if (leaving.has(slot) == masks.leaving.has(slot)) continue;
        masks.leaving.set(slot, leaving.has(slot));
        for (std::uint32_t link = needs_.find(chunk_id(id, slot))->shown; link != no_id;
             link = links_[link].next, ++links_seen_) {
            users_.change(links_[link].asset, 0, leaving.has(slot) ? -1 : 1);
        }
    }
    users_.apply();
    return changed.none();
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
    Mask opened;
    for (; !to_advance_.empty() && brick_of(to_advance_.back()) == brick && ++links_seen_ < links_per_step;
         to_advance_.pop_back()) {
        const ChunkId id = to_advance_.back();
        if ((rare.examined - rare.opened).has(slot_of(id)) && advance(id)) opened.add(slot_of(id));
    }
    if (opened.any()) chunks_.examine(brick, {}, opened);
}

// ---- Events.

void Assets::on_transition(world::Transition &transition, ows_event &event) {
    const ChunkId id = transition.id;
    if (event.key.layer == asset_layer) {
        const auto asset = static_cast<std::uint32_t>(event.key.x);
        if (transition.kind != Kind::fail) event.text = schema_.assets[asset].name.c_str();
        if (transition.kind == Kind::load) event.kind = OWS_EVENT_ASSET_LOAD;
        if (transition.kind == Kind::evict) event.kind = OWS_EVENT_ASSET_EVICT;
        std::vector<ChunkId> &waiters = users_.waiters(asset);
        to_advance_.insert(to_advance_.end(), waiters.begin(), waiters.end());
        waiters.clear();
    }
    if (transition.kind == Kind::fail || brick_of(id) >= followed_.size()) return;
    drop_list(id, &Needs::shown);
    if (Followed &masks = followed_[brick_of(id)]; transition.kind != Kind::evict && masks.coming.has(slot_of(id))) {
        Needs &needs = *needs_.find(id);
        needs.shown = std::exchange(needs.coming, no_id);
        masks.coming.remove(slot_of(id));
        masks.shown.add(slot_of(id));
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
    return {users_.bytes() + acquired_.bytes() + needs_.bytes() + links_.bytes() + bytes_of(followed_) +
            bytes_of(to_advance_)};
}

} // namespace ows::assets
