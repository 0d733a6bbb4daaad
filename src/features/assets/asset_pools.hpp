#pragma once

#include "grid/brick_costs.hpp"
#include "pack/schema.hpp"

#include <cstdint>
#include <deque>
#include <vector>

namespace ows::assets {

// Each asset comes before those that it needs.
[[nodiscard]] inline std::vector<std::uint32_t> users_first(const std::deque<pack::AssetInfo> &assets) {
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

// The pools in which each asset takes memory, itself or through those that it needs.
class AssetPools {
public:
    explicit AssetPools(const pack::Schema &schema) : schema_(schema) { gather(); }

    [[nodiscard]] bool empty() const noexcept { return pools_.empty(); }
    [[nodiscard]] PoolSet of(std::uint32_t asset) const noexcept { return pools_[asset]; }

    // True if that is news. Its users follow at the next `gather`.
    bool add(std::uint32_t asset, std::size_t pool) {
        pools_.resize(schema_.assets.size());
        const PoolSet before = pools_[asset];
        pools_[asset] |= static_cast<PoolSet>(1U << pool);
        return pools_[asset] != before;
    }

    void gather() {
        if (schema_.pools.empty()) return;
        pools_.resize(schema_.assets.size());
        const std::vector<std::uint32_t> order = users_first(schema_.assets);
        for (std::size_t place = order.size(); place-- > 0;) {
            const pack::AssetInfo &asset = schema_.assets[order[place]];
            for (std::size_t pool = 0; pool < most_pools; ++pool) {
                if (asset.costs[pool] > 0) add(order[place], pool);
            }
            for (const std::uint32_t need : asset.needs) pools_[order[place]] |= pools_[need];
        }
    }

private:
    const pack::Schema &schema_;
    std::vector<PoolSet> pools_;
};

} // namespace ows::assets
