#pragma once

#include "grid/key.hpp"

#include <span>
#include <unordered_map>
#include <vector>

namespace ows::regions {

// A region is named by a key whose layer and level are 0.
using Region = Key;

struct Masks {
    std::uint64_t reads = 0;
    std::uint64_t writes = 0;

    [[nodiscard]] std::uint64_t all() const noexcept { return reads | writes; }
    [[nodiscard]] bool conflicts_with(const Masks &other) const noexcept {
        return ((writes & other.all()) | (other.writes & all())) != 0;
    }
};

// Who holds and who waits for each region, in the order that they asked.
//
// A request joins the lines of all its regions at once, and has its turn when nobody ahead of it conflicts. So the
// earliest waiter waits only for holders, which rules out both deadlock and starvation.
class LockTable {
public:
    using Ticket = std::uint64_t;

    // The regions must be distinct.
    Ticket join(std::span<const Region> regions, Masks masks);
    [[nodiscard]] bool has_turn(Ticket ticket, std::span<const Region> regions, Masks masks) const noexcept;
    void grant(Ticket ticket, std::span<const Region> regions) noexcept;
    void leave(Ticket ticket, std::span<const Region> regions) noexcept;

    // True if a lock that has been granted reads or writes any of these bits there.
    [[nodiscard]] bool is_held(const Region &region, std::uint64_t bits) const noexcept;

private:
    struct Place {
        Ticket ticket;
        Masks masks;
        bool granted;
    };

    std::unordered_map<Region, std::vector<Place>, KeyHash> lines_;
    Ticket last_ticket_ = 0;
};

} // namespace ows::regions
