#include "replay/script/reactions.hpp"

#include <cmath>
#include <tuple>

namespace ows::tools {
namespace {

// A delay is the difference of two frames' times, and its rounding must not cost a frame.
constexpr double rounding_s = 1e-7;

} // namespace

void Reactions::attach(ows_world *world, std::vector<uint32_t> pools) {
    world_ = world;
    pools_ = std::move(pools);
}

ows_key Reactions::recorded_key(ows_key key) const {
    if (key.layer != OWS_ASSET_LAYER) key.layer = script_.layers[key.layer].shadow_of.value_or(key.layer);
    return key;
}

double Reactions::delay_of(const Reaction &reaction) const {
    return reaction.kind == Reaction::upload ? reaction.delay_s / options_.upload_speed : reaction.delay_s;
}

// A call that fails otherwise is one that this world has no use for, such as dropping the bytes of entities.
bool Reactions::react(const ows_key &key, const Reaction &reaction) {
    if (reaction.kind == Reaction::pool_cost)
        return ows_chunk_set_pool_cost(world_, &key, pools_[reaction.detail], reaction.bytes, nullptr) !=
               OWS_ERROR_BUDGET;
    if (reaction.kind == Reaction::cost) ows_chunk_set_cost(world_, &key, reaction.bytes, reaction.detail, nullptr);
    if (reaction.kind == Reaction::upload) ows_chunk_set_usable(world_, &key, nullptr);
    return true;
}

bool Reactions::go_on(const ows_key &key, Held &held) {
    const std::vector<Reaction> &reactions = held.stay->reactions;
    for (; held.next < reactions.size(); ++held.next) {
        const Reaction &reaction = reactions[held.next];
        const bool is_at_once =
            reaction.is_at_once || (reaction.kind == Reaction::upload && std::isinf(options_.upload_speed));
        const bool is_due = update_ > held.update && now_s_ - held.since_s >= delay_of(reaction) - rounding_s;
        if (!(is_at_once || is_due) || !react(key, reaction)) return false;
        held.since_s = now_s_;
        held.update = update_;
    }
    return true;
}

void Reactions::catch_up() {
    now_s_ = device_.now_s();
    ++update_;
    // In the game's order, and otherwise in one that no hash table decides.
    std::vector<std::pair<uint64_t, ows_key>> order;
    order.reserve(unfinished_.size());
    for (const auto &[key, held] : unfinished_) order.emplace_back(held.stay->reactions[held.next].order, key);
    std::ranges::sort(order, {}, [](const auto &one) {
        const ows_key &key = one.second;
        return std::tuple(one.first, key.layer, key.space, key.lod, key.z, key.y, key.x);
    });
    for (const auto &[place, key] : order)
        if (go_on(key, unfinished_.at(key))) unfinished_.erase(key);
}

void Reactions::on_event(const ows_event &event) {
    const Habits &habits = script_.habits;
    const ows_key key = recorded_key(event.key);
    const std::optional<double> &cost_s = options_.callback_cost_s;
    if (event.kind == OWS_EVENT_LOAD || event.kind == OWS_EVENT_ASSET_LOAD) {
        Held held{&habits.stay(key, habits.has_stays(key) ? loads_[key]++ : 0), 0, now_s_, update_};
        device_.spend(cost_s.value_or(held.stay->load_s));
        if (!go_on(event.key, held)) unfinished_[event.key] = held;
    } else if (event.kind == OWS_EVENT_EVICT || event.kind == OWS_EVENT_ASSET_EVICT) {
        unfinished_.erase(event.key);
        if (!cost_s) device_.spend(habits.stay(key, habits.has_stays(key) ? loads_[key] - 1 : 0).evict_s);
    } else if (!cost_s && habits.has_callbacks(key)) {
        device_.spend(habits.callback_s(key, event.kind, other_events_[key][event.kind]++));
    }
}

} // namespace ows::tools
