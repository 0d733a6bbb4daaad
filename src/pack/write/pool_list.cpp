#include "pack/write/pool_list.hpp"

#include "base/messages.hpp"

#include <algorithm>
#include <utility>

namespace ows::pack {

format::Costs PoolList::mention(std::span<const PoolCost> costs) {
    format::Costs numbered{};
    std::array<bool, most_pools> is_given{};
    for (const PoolCost &cost : costs) {
        const auto refuse = [&](const char *reason) {
            throw Error(OWS_ERROR_ARGUMENT, "Cannot add a cost in pool " + in_quotes(cost.pool) + ": " + reason + ".");
        };
        const auto pool = static_cast<std::size_t>(std::ranges::find(names_, cost.pool) - names_.begin());
        if (pool == most_pools) refuse("a pack has at most 4 pools");
        if (cost.bytes > UINT32_MAX) refuse("it must be under 4 GiB");
        if (std::exchange(is_given[pool], true)) refuse("that pool is given twice");
        if (pool == names_.size()) names_.emplace_back(cost.pool);
        numbered[pool] = static_cast<std::uint32_t>(cost.bytes);
    }
    return numbered;
}

std::vector<std::string> PoolList::close() {
    std::vector<std::string> sorted = names_;
    std::ranges::sort(sorted);
    for (std::size_t pool = 0; pool < names_.size(); ++pool) {
        final_numbers_[pool] = static_cast<std::size_t>(std::ranges::find(sorted, names_[pool]) - sorted.begin());
    }
    return sorted;
}

format::Costs PoolList::by_final_number(const format::Costs &costs) const noexcept {
    format::Costs renumbered{};
    for (std::size_t pool = 0; pool < names_.size(); ++pool) renumbered[final_numbers_[pool]] = costs[pool];
    return renumbered;
}

} // namespace ows::pack
