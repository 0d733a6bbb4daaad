#pragma once

#include "sim/switches.hpp"

namespace ows::test::sim {

// Checks what the host draws against the rules of levels, proxies and states.
//
// A cell's coarser one is that of the next level, or else that of its layer's proxy.
class Swaps {
public:
    Swaps(const Plan &plan, const Model &model, const Ledger &ledger, const Switches &switches)
        : plan_(plan), model_(model), ledger_(ledger), switches_(switches) {}

    // After an update whose shows and hides have all been delivered: each swap has exactly one side. Until the world is
    // at rest, an entity that play has changed may still have an event to come.
    void check(bool is_at_rest) const;
    // At rest with room for all: a proxy is shown only if it has to be.
    void check_proxies_give_way(std::span<const Observer> observers) const;

    // True if a coarser chunk is shown in its place.
    [[nodiscard]] bool is_covered(const Id &id) const;
    // True if a coarser chunk is usable, so that its show may be waiting for a poll.
    [[nodiscard]] bool may_be_covered(const Id &id) const;

private:
    [[nodiscard]] std::optional<Id> coarser_of(const Id &id) const;
    [[nodiscard]] std::vector<Id> finer_of(const Id &id) const;
    void check_nothing_twice(bool is_at_rest) const;
    // Fails unless the cell, or the finer ones in its place, are shown whole. False if nothing is there.
    bool check_whole(const Id &id, const Id &hidden) const;
    void check_things_are_whole(const Id &cell, const Id &hidden) const;

    const Plan &plan_;
    const Model &model_;
    const Ledger &ledger_;
    const Switches &switches_;
};

} // namespace ows::test::sim
