#pragma once

#include "format/index.hpp"

#include <string>
#include <string_view>

namespace ows::pack {

struct PoolCost {
    std::string_view pool;
    std::uint64_t bytes = 0;
};

// The pools of a pack in the making. Each has a provisional number from its first mention, and a final one by its
// name, so that the order of adding does not show in the pack.
class PoolList {
public:
    // The costs by provisional number. It may have added pools when it refuses one.
    [[nodiscard]] format::Costs mention(std::span<const PoolCost> costs);

    [[nodiscard]] std::size_t size() const noexcept { return names_.size(); }
    // Forgets the pools from number `count` on.
    void truncate(std::size_t count) noexcept {
        while (names_.size() > count) names_.pop_back();
    }

    // Ends the adding, and returns the names by final number.
    [[nodiscard]] std::vector<std::string> close();
    [[nodiscard]] format::Costs by_final_number(const format::Costs &costs) const noexcept;

private:
    std::vector<std::string> names_;
    std::array<std::size_t, most_pools> final_numbers_{};
};

} // namespace ows::pack
