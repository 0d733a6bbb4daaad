#include "residency/pool_costs.hpp"

#include <algorithm>
#include <utility>

namespace ows::residency {

PoolCosts::Row &PoolCosts::row(std::size_t pool) {
    if (rows_[pool] == nullptr) rows_[pool] = std::make_unique<Row>();
    return *rows_[pool];
}

Mask PoolCosts::gather(PoolSet pools, Mask Row::*part) const noexcept {
    Mask cells;
    for (std::size_t pool = 0; pool < most_pools; ++pool) {
        if ((pools >> pool & 1U) != 0 && rows_[pool] != nullptr) cells |= (*rows_[pool]).*part;
    }
    return cells;
}

template <class Visit>
void PoolCosts::for_each(const Mask &cells, Visit &&visit) const {
    for (std::size_t pool = 0; pool < most_pools; ++pool) {
        if (rows_[pool] != nullptr) cells.for_each([&](std::uint32_t slot) { visit(pool, *rows_[pool], slot); });
    }
}

void PoolCosts::recount(const Mask &cells) noexcept {
    unpaid_ -= cells;
    holding_ -= cells;
    for_each(cells, [this](std::size_t, Row &row, std::uint32_t slot) {
        row.costly.set(slot, row.costs[slot] > 0 || row.held[slot] > 0);
        if (row.costs[slot] > row.held[slot]) unpaid_.add(slot);
        if (row.held[slot] > 0) holding_.add(slot);
    });
}

Weight PoolCosts::held(const Mask &cells) const noexcept {
    Weight weight;
    for_each(cells & holding_,
             [&](std::size_t pool, const Row &row, std::uint32_t slot) { weight.pool_bytes[pool] += row.held[slot]; });
    return weight;
}

Weight PoolCosts::owed(const Mask &cells) const noexcept {
    Weight weight;
    for_each(cells & unpaid_, [&](std::size_t pool, const Row &row, std::uint32_t slot) {
        weight.pool_bytes[pool] += row.costs[slot] - std::min(row.costs[slot], row.held[slot]);
    });
    return weight;
}

void PoolCosts::state(const Mask &cells, const BrickCosts &costs) {
    for (std::size_t pool = 0; pool < most_pools; ++pool) {
        if (costs.has(pool)) static_cast<void>(row(pool));
    }
    for_each(cells, [&](std::size_t pool, Row &row, std::uint32_t slot) {
        const std::uint32_t stated = costs.has(pool) ? costs.bytes[pool][slot] : 0;
        if (stated > 0 || !row.declared.has(slot)) row.costs[slot] = stated;
    });
    recount(cells);
}

bool PoolCosts::declare(std::uint32_t slot, std::size_t pool, std::uint32_t bytes, Budget &budget) {
    Row &own = row(pool);
    const std::int64_t more = std::int64_t{bytes} - own.held[slot];
    const bool fits = more <= 0 || more <= budget.left().pool_bytes[pool];
    own.costs[slot] = bytes;
    own.declared.add(slot);
    if (fits) {
        budget.add_to_pool(pool, more);
        own.held[slot] = bytes;
    }
    recount(Mask::of(slot));
    return fits;
}

void PoolCosts::set_indirect(std::uint32_t slot, PoolSet pools) {
    for (std::size_t pool = 0; pool < most_pools; ++pool) {
        const bool bears = (pools >> pool & 1U) != 0;
        if (bears || rows_[pool] != nullptr) row(pool).indirect.set(slot, bears);
    }
}

void PoolCosts::pay(const Mask &cells, Budget &budget) noexcept {
    const Mask paid = cells & unpaid_;
    for_each(paid, [&](std::size_t pool, Row &row, std::uint32_t slot) {
        const std::uint32_t bytes = std::max(row.costs[slot], row.held[slot]);
        budget.add_to_pool(pool, bytes - std::exchange(row.held[slot], bytes));
    });
    recount(paid);
}

void PoolCosts::release(const Mask &cells, Budget &budget) noexcept {
    const Mask released = cells & holding_;
    for_each(released, [&](std::size_t pool, Row &row, std::uint32_t slot) {
        budget.add_to_pool(pool, -std::int64_t{std::exchange(row.held[slot], 0)});
    });
    recount(released);
}

std::size_t PoolCosts::bytes() const noexcept {
    return sizeof(Row) *
           static_cast<std::size_t>(std::ranges::count_if(rows_, [](const auto &row) { return row != nullptr; }));
}

} // namespace ows::residency
