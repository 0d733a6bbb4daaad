#include "features/states/states.hpp"

#include <algorithm>
#include <array>
#include <span>
#include <string_view>

namespace ows::states {
namespace {

constexpr std::array<std::string_view, 3> state_names{"on", "preloaded", "off"};

bool turns_on(const States::ByLayer &states, std::uint8_t layer) noexcept {
    const auto found = states.find(layer);
    return found != states.end() && found->second == OWS_LAYER_ON;
}

} // namespace

std::uint32_t first_state(const pack::LayerInfo &layer, const format::Bytes *record) noexcept {
    for (std::uint32_t state = 0; record != nullptr && state < state_names.size(); ++state) {
        if (std::ranges::equal(*record, std::as_bytes(std::span(state_names[state])))) return state;
    }
    return layer.state;
}

void States::adopt_layers() {
    for (std::size_t layer = now_.size(); layer < schema_.layers.size(); ++layer) {
        const pack::LayerInfo &info = schema_.layers[layer];
        now_.push_back(first_state(info, journal_.records().find(state_record(info.name)).get()));
        observers_.set_layer_state(static_cast<std::uint8_t>(layer), now_.back());
        // So that the host gets the same kinds of event in a new game as in an old one.
        if (now_.back() != OWS_LAYER_ON || info.state != OWS_LAYER_ON)
            shows_.hide_layer(static_cast<std::uint8_t>(layer), now_.back() != OWS_LAYER_ON);
    }
}

States::ByLayer States::with_proxies(ByLayer states) const {
    for (std::size_t count = 0; count != states.size();) {
        count = states.size();
        for (const shows::Proxies::Link &link : shows_.proxies().links()) {
            if (!states.contains(link.fine) && !states.contains(link.proxy)) continue;
            const std::uint32_t state = states.at(states.contains(link.fine) ? link.fine : link.proxy);
            require(states.emplace(link.fine, state).first->second == states.emplace(link.proxy, state).first->second,
                    "A proxy and the layers that it stands for must have the same state.");
        }
    }
    return states;
}

void States::start(const ByLayer &states, std::uint64_t ticket) {
    for (const auto &[layer, state] : with_proxies(states)) {
        shows_.enable(layer);
        journal_.note_own_record(state_record(schema_.layers[layer].name),
                                 std::as_bytes(std::span(state_names[state])));
        asked_[layer] = state;
    }
    tickets_.push_back(ticket);
    restream();
}

void States::prepare(const ByLayer &states) {
    prepared_ = states;
    restream();
}

std::uint32_t States::streamed_state(std::uint8_t layer) const noexcept {
    const bool is_coming = turns_on(asked_, layer) || turns_on(prepared_, layer);
    return now_[layer] == OWS_LAYER_OFF && is_coming ? std::uint32_t{OWS_LAYER_PRELOADED} : now_[layer];
}

void States::restream() {
    for (std::size_t layer = 0; layer < now_.size(); ++layer)
        observers_.set_layer_state(static_cast<std::uint8_t>(layer), streamed_state(static_cast<std::uint8_t>(layer)));
    awaited_.reset();
    unmerged_.clear();
    observers_.for_each([this](const interest::Observer &observer) { unmerged_.push_back(observer.handle); });
}

void States::list_awaited() {
    std::vector<std::pair<Key, Mask>> &awaited = awaited_.emplace();
    const interest::Bricks &bricks = chunks_.bricks();
    for (BrickId id = 0; id < bricks.id_limit(); ++id) {
        const std::uint8_t layer = bricks.exists(id) ? bricks[id].key.layer : asset_layer;
        if ((turns_on(asked_, layer) || turns_on(prepared_, layer)) && now_[layer] != OWS_LAYER_ON)
            awaited.emplace_back(bricks[id].key, bricks[id].wanted);
    }
}

bool States::has_more_to_load() {
    std::erase_if(unmerged_, [this](std::uint64_t handle) {
        const interest::Observer *observer = observers_.find(handle);
        return observer == nullptr || (!observer->news.jumped && !observer->is_in_burst);
    });
    if (!unmerged_.empty()) return true;
    if (!awaited_) list_awaited();
    return !awaited_ || !std::ranges::all_of(*awaited_, [this](std::pair<Key, Mask> &brick) {
        const BrickId id = chunks_.bricks().find(brick.first);
        const residency::BrickState &state = chunks_.state(id);
        brick.second &= id != no_id ? chunks_.bricks()[id].wanted : Mask{};
        if (brick.second.none()) return true;
        return (brick.second - state.usable() - state.absent() - state.rare().corrupt -
                chunks_.scheduler().cannot_fit(id))
            .none();
    });
}

void States::jump(const ByLayer &states) {
    for (const auto &[layer, state] : states) {
        if (std::exchange(now_[layer], state) != state) shows_.hide_layer(layer, state != OWS_LAYER_ON);
    }
    // So that readiness waits for the entities that are to appear.
    static_cast<void>(shows_.has_event());
    asked_.clear();
    restream();
    for (const std::uint64_t ticket : tickets_) notices_.push_back({.kind = OWS_EVENT_SWITCHED, .handle = ticket});
    tickets_.clear();
}

// With the observers gone, there is nothing to wait for.
void States::wind_down() {
    unmerged_.clear();
    awaited_.emplace();
}

void States::begin_update(double /*played_s*/) {
    if (!tickets_.empty() && !has_more_to_load()) jump(ByLayer(asked_));
}

// A host that polls has not seen a switch until it has taken the notice, which follows the shows and hides.
bool States::holds_up_waits() const noexcept {
    const auto is_of_switch = [](const world::Notice &notice) { return notice.kind == OWS_EVENT_SWITCHED; };
    return !tickets_.empty() || std::ranges::any_of(notices_, is_of_switch);
}

} // namespace ows::states
