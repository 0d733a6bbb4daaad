#include "sim/switches.hpp"

namespace ows::test::sim {

LayerStates Switches::read(ows_world *world) {
    LayerStates states{};
    for (std::uint32_t layer = 0; layer < layer_count; ++layer) {
        auto info = sized<ows_layer_info>();
        expect(ows_layer_get_info(world, layer, &info, nullptr) == OWS_OK, "the layer", layer, "has gone");
        states[layer] = info.state;
    }
    return states;
}

void Switches::begin_session(ows_world *world) {
    world_ = world;
    tickets_.clear();
    awaited_.clear();
    now_ = model_.layer_states();
    if (now_ != plan_.land->first_states()) trace.note("open with saved states");
    for (int layer = 0; layer < layer_count; ++layer) {
        if (!is_on(layer) || plan_.land->first_states()[layer] != OWS_LAYER_ON) ledger_.has_shows[layer] = true;
    }
}

void Switches::refuse_two_states(int fine) {
    const std::array<ows_layer_state, 2> states{{{static_cast<std::uint32_t>(fine), OWS_LAYER_ON},
                                                 {static_cast<std::uint32_t>(*plan_.proxy_of[fine]), OWS_LAYER_OFF}}};
    trace.note("refusal: two states for a proxy", fine);
    expect(ows_layer_switch(world_, states.data(), states.size(), nullptr, nullptr) == OWS_ERROR_ARGUMENT,
           "a proxy was given a state of its own");
}

void Switches::start(std::span<const Observer> observers, bool has_room) {
    follow();
    // By the topmost proxy over each, since all under that share one state.
    std::map<int, ows_layer_state> groups;
    for (int left = random_.between(1, 3); left > 0; --left) {
        const int layer = plan_.any_layer(random_);
        if (plan_.proxy_of[layer] && random_.chance(0.05)) return refuse_two_states(layer);
        const auto other = random_.pick<std::uint32_t>({OWS_LAYER_OFF, OWS_LAYER_OFF, OWS_LAYER_PRELOADED});
        groups[plan_.top_of(layer)] = {static_cast<std::uint32_t>(layer),
                                       random_.chance(is_on(layer) ? 0.3 : 0.85) ? unsigned{OWS_LAYER_ON} : other};
    }
    // Otherwise a long run would have most of its layers off.
    for (int layer = 0; layer < layer_count; ++layer) {
        if (!is_on(layer) && random_.chance(0.6))
            groups.try_emplace(plan_.top_of(layer), ows_layer_state{static_cast<std::uint32_t>(layer), OWS_LAYER_ON});
    }
    std::vector<ows_layer_state> given;
    for (const auto &[top, each] : groups) {
        trace.note("ask for a state", each.layer, each.state);
        given.push_back(each);
    }
    std::uint64_t ticket = 0;
    ows_error error{};
    trace.note(is_under_way() ? "join a switch" : "switch");
    expect(ows_layer_switch(world_, given.data(), static_cast<std::uint32_t>(given.size()), &ticket, &error) ==
               OWS_STARTED,
           "a switch did not start:", error.message);
    expect(tickets_.emplace(ticket, false).second, "the ticket", ticket, "was given twice");
    for (int layer = 0; layer < layer_count; ++layer) {
        const auto group = groups.find(plan_.top_of(layer));
        if (group == groups.end()) continue;
        model_.set_layer_state(layer, group->second.state);
        ledger_.has_shows[layer] = true;
    }
    awaited_ = has_room ? coming_cells(observers) : Ids{};
    expect(read(world_) == now_, "a switch took effect in its call");
    follow();
}

Ids Switches::coming_cells(std::span<const Observer> observers) const {
    Ids cells;
    for (int layer = 0; layer < layer_count; ++layer) {
        if (layer == things || is_on(layer) || model_.layer_states()[layer] != OWS_LAYER_ON) continue;
        for (const Observer &observer : observers) cells.merge(observer.window(layer, observer.reach[layer].radius));
    }
    return cells;
}

void Switches::keep_to(std::span<const Observer> observers) {
    if (awaited_.empty()) return;
    const Ids cells = coming_cells(observers);
    std::erase_if(awaited_, [&](const Id &id) { return !cells.contains(id); });
}

void Switches::follow() {
    if (!is_under_way()) return;
    const LayerStates seen = read(world_);
    if (seen != model_.layer_states()) return expect(seen == now_, "only a part of a switch has taken effect");
    for (const Id &id : std::exchange(awaited_, {})) {
        if (!model_.has_always_existed(id)) continue;
        trace.note("chunk that a switch waited for", id);
        expect(ledger_.is_usable(id), "a switch did not wait for", id);
    }
    now_ = seen;
    for (auto &[ticket, may_end] : tickets_) may_end = true;
}

void Switches::jump() {
    const LayerStates states = model_.layer_states();
    expect(read(world_) == states, "a restore has left the layers in other states");
    for (int layer = 0; layer < layer_count; ++layer) {
        if (states[layer] != now_[layer]) ledger_.has_shows[layer] = true;
    }
    if (states != now_) trace.note("restored states");
    now_ = states;
    awaited_.clear();
    for (auto &[ticket, may_end] : tickets_) may_end = true;
}

void Switches::hear(const ows_event &event) {
    trace.note("event: switched", event.status);
    const auto ticket = tickets_.extract(event.handle);
    expect(ticket && ticket.mapped() && event.status == OWS_OK, "a switch ended twice, or before it took effect");
}

} // namespace ows::test::sim
