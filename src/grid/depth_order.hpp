#pragma once

#include "base/radix_sort.hpp"
#include "grid/box_forest.hpp"

#include <cmath>

namespace ows {

// Sorts what a search has found by depth, with memory that it keeps for the next time.
class DepthOrder {
public:
    // Reorders `finds.values`. Those of equal depth go by less(value, value).
    template <class Less>
    void sort(Finds &finds, bool far_first, Less &&less) {
        if (finds.values.empty()) return;
        for (double &depth : finds.depths) depth = far_first ? -depth : depth;
        const auto [least, most] = std::ranges::minmax(finds.depths);
        // Three passes over a rough depth leave only short runs for comparisons to settle.
        constexpr double roughest = 0xFFFFFF;
        const double scale = roughest / (most - least);
        const bool spread = scale > 0 && std::isfinite(scale);
        ranks_.clear();
        for (const double depth : finds.depths) {
            const double rough = spread ? std::min((depth - least) * scale, roughest) : 0;
            ranks_.push_back({static_cast<std::uint32_t>(rough), static_cast<std::uint32_t>(ranks_.size())});
        }
        radix_sort(ranks_, scratch_, [](Rank rank) { return std::uint64_t{rank.rough}; });
        const auto before = [&](Rank a, Rank b) {
            const double first = finds.depths[a.index];
            const double second = finds.depths[b.index];
            return first != second ? first < second : less(finds.values[a.index], finds.values[b.index]);
        };
        for (auto run = ranks_.begin(), end = run; run != ranks_.end(); run = end) {
            end = std::find_if(run + 1, ranks_.end(), [&](Rank rank) { return rank.rough != run->rough; });
            if (end - run > 1) std::sort(run, end, before);
        }
        sorted_.clear();
        for (const Rank rank : ranks_) sorted_.push_back(finds.values[rank.index]);
        finds.values.assign(sorted_.begin(), sorted_.end());
    }

private:
    struct Rank {
        std::uint32_t rough, index;
    };
    std::vector<Rank> ranks_, scratch_;
    std::vector<std::uint64_t> sorted_;
};

} // namespace ows
