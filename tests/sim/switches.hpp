#pragma once

#include "sim/ledger.hpp"
#include "sim/observer.hpp"

namespace ows::test::sim {

// The states of the layers in one session, and the switches that are under way.
class Switches {
public:
    Switches(const Plan &plan, Model &model, Ledger &ledger, Random &random)
        : plan_(plan), model_(model), ledger_(ledger), random_(random) {}

    // Once the model has the state that the world has opened with.
    void begin_session(ows_world *world);
    // `has_room` is true if nothing keeps the windows from loading whole.
    void start(std::span<const Observer> observers, bool has_room);
    // Looks at the states, which are all as they were or all as they were last asked for.
    void follow();
    // A restore has given the layers the states that the model now has, and has ended the switches.
    void jump();
    void hear(const ows_event &event);

    // A switch need not wait for a cell that has left the windows, if only for a moment, or for one that may not fit.
    void keep_to(std::span<const Observer> observers);
    void excuse_all() { awaited_.clear(); }

    [[nodiscard]] std::uint32_t state(int layer) const { return now_[layer]; }
    [[nodiscard]] bool is_on(int layer) const { return now_[layer] == OWS_LAYER_ON; }
    [[nodiscard]] bool is_under_way() const { return !tickets_.empty(); }

    [[nodiscard]] static LayerStates read(ows_world *world);

private:
    [[nodiscard]] Ids coming_cells(std::span<const Observer> observers) const;
    void refuse_two_states(int fine);

    const Plan &plan_;
    Model &model_;
    Ledger &ledger_;
    Random &random_;
    ows_world *world_ = nullptr;
    LayerStates now_{};
    std::map<std::uint64_t, bool> tickets_; // With whether the states have been seen as they were asked for.
    Ids awaited_;
};

} // namespace ows::test::sim
