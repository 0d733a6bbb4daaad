#pragma once

#include "base/paged_vector.hpp"
#include "interest/ranking.hpp"

namespace ows::residency {

// The ranks of the cells that one pass has looked at. On the edge of a short budget it comes back to the same bricks
// many times, for a few cells each.
class RankCache {
public:
    explicit RankCache(std::uint32_t entry_count) noexcept : entry_count_(entry_count) {}

    // Returns ranks that are right for `cells`, and adds to `ranked` how many had to be worked out.
    const interest::Ranks &of(const interest::Brick &brick, BrickId id, const Mask &cells, interest::RankRules rules,
                              std::uint32_t &ranked) {
        if (entries_.empty()) entries_.resize(entry_count_);
        Entry &entry = entries_[id % entry_count_];
        // A feature's demands change in mid-pass.
        if (entry.brick != id || entry.round != round_ || brick.demand != nullptr) entry.known = {};
        entry.brick = id;
        entry.round = round_;
        if (const Mask fresh = cells - entry.known; fresh.any()) {
            interest::rank(brick, fresh, rules, entry.ranks);
            entry.known |= fresh;
            ranked += fresh.count();
        }
        return entry.ranks;
    }

    // The windows, the forecasts or the rules may have changed.
    void clear() noexcept { ++round_; }
    [[nodiscard]] std::size_t bytes() const noexcept { return bytes_of(entries_); }

private:
    struct Entry {
        BrickId brick = no_id;
        std::uint64_t round = 0;
        Mask known;
        interest::Ranks ranks{};
    };

    const std::uint32_t entry_count_;
    std::vector<Entry> entries_;
    std::uint64_t round_ = 0;
};

} // namespace ows::residency
