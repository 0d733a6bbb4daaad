#pragma once

#include "residency/order.hpp"
#include "residency/tally.hpp"

namespace ows::residency {

// Gives up memory when the budget is short: the cache, and then the least urgent end of the order, which holds the
// hysteresis, what was read ahead, and the windows.
//
// It works in steps. What a step drops has to be freed, and the gates' keeper told, before the next can know what is
// still lacking.
class Room {
public:
    Room(Residency &residency, Order &order) noexcept;

    enum class Outlook : std::uint8_t {
        ask_again,
        coming, // It is free, or will be once the evicts are delivered.
        none    // Nothing more can go.
    };
    // One step towards freeing `lack`, with nothing as urgent as `protect`.
    [[nodiscard]] Outlook make(const Weight &lack, Urgency protect);
    // The same with locked chunks, whose room comes only when their locks end. For after `make` has given none.
    [[nodiscard]] Outlook make_from_locks(const Weight &lack, Urgency protect);
    // The pools in which `lack` remains once the evicts are delivered.
    [[nodiscard]] PoolSet short_pools(const Weight &lack) { return after_evicts(lack).pools(); }
    // Drops some of the cache. False if it is empty, or only pools are lacking.
    bool drop_cache(Weight lack);
    // Gives up the outdated chunks that wait to start, or at a gate. False if there were none.
    enum class Among : std::uint8_t { all, outside_windows };
    bool give_up_outdated(bool to_start, bool at_gates, Among among = Among::all);

    // All that could be given up.
    [[nodiscard]] Weight available();
    // How far the required chunks exceed the limits.
    [[nodiscard]] std::uint64_t shortfall();
    [[nodiscard]] const Tally::Sum &cached() { return cached_.read(); }
    [[nodiscard]] Tally::Sum cached(BrickId id) { return cached_.read(id); }
    // What the required chunks hold, and what those of them that wait would take.
    [[nodiscard]] Weight required() { return required_.read().weight + unstarted_.read().weight; }
    // The bookkeeping that the chunks on their way will bring.
    [[nodiscard]] std::uint64_t overhead_to_come();
    [[nodiscard]] std::size_t bytes() const noexcept;

private:
    // The first of the cells, as many as make up `lack`, which is lessened by them.
    [[nodiscard]] Mask enough_of(BrickId id, const Mask &cells, Weight &lack) const;
    [[nodiscard]] Weight after_evicts(const Weight &lack);
    void give_up(const Batch &batch, Weight lack);

    Residency &residency_;
    Order &order_;
    Tally cached_, leaving_, undelivered_, spare_, required_, unstarted_;
};

} // namespace ows::residency
