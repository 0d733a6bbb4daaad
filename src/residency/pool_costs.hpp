#pragma once

#include "grid/brick_costs.hpp"
#include "grid/mask.hpp"
#include "residency/budget.hpp"

#include <array>
#include <cstdint>
#include <memory>

namespace ows::residency {

// What the cells of one brick cost in the host's pools, and what they hold there. A cell is delivered only once it is
// paid for. Until its evict it keeps the most that it has held, since the host may have two versions for a while.
class PoolCosts {
public:
    [[nodiscard]] const Mask &unpaid() const noexcept { return unpaid_; }
    [[nodiscard]] const Mask &holding() const noexcept { return holding_; }
    // The cells that cost something in any of these pools, and those whose assets do.
    [[nodiscard]] Mask costly(PoolSet pools) const noexcept { return gather(pools, &Row::costly); }
    [[nodiscard]] Mask indirect(PoolSet pools) const noexcept { return gather(pools, &Row::indirect); }
    [[nodiscard]] std::uint32_t cost(std::size_t pool, std::uint32_t slot) const noexcept {
        return rows_[pool] != nullptr ? rows_[pool]->costs[slot] : 0;
    }
    [[nodiscard]] Weight held(const Mask &cells) const noexcept;
    [[nodiscard]] Weight owed(const Mask &cells) const noexcept;

    // What the packs say. It leaves a cost that the host has declared, where they say nothing.
    void state(const Mask &cells, const BrickCosts &costs);
    // The host's word for a resident cell, which is paid at once if it fits. False if it does not.
    bool declare(std::uint32_t slot, std::size_t pool, std::uint32_t bytes, Budget &budget);
    void set_indirect(std::uint32_t slot, PoolSet pools);
    void pay(const Mask &cells, Budget &budget) noexcept;
    void release(const Mask &cells, Budget &budget) noexcept;

    [[nodiscard]] std::size_t bytes() const noexcept;

private:
    struct Row {
        Mask costly, declared, indirect;
        std::array<std::uint32_t, brick_cells> costs{}, held{};
    };

    [[nodiscard]] Row &row(std::size_t pool);
    [[nodiscard]] Mask gather(PoolSet pools, Mask Row::*part) const noexcept;
    // Calls visit(pool, row, slot) for each of the cells in each pool that the brick knows.
    template <class Visit>
    void for_each(const Mask &cells, Visit &&visit) const;
    void recount(const Mask &cells) noexcept;

    std::array<std::unique_ptr<Row>, most_pools> rows_;
    Mask unpaid_, holding_;
};

} // namespace ows::residency
