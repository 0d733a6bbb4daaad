#pragma once

#include "base/inlining.hpp"
#include "base/radix_sort.hpp"
#include "core/cell.hpp"

#include <algorithm>
#include <vector>

namespace ows::core {

struct Ranked {
    Urgency urgency;
    ChunkId id;
};

// Chunks, most urgent first. They come in bursts and leave in order, so sorting each burst beats a heap.
// An entry may be stale or doubled: whoever pops it checks.
class UrgentQueue {
public:
    void push(Ranked entry) {
        Ranked &added = fresh_.emplace_back();
        added.urgency = entry.urgency;
        added.id = entry.id;
    }
    [[nodiscard]] bool empty() const noexcept { return fresh_.empty() && next_ == sorted_.size(); }

    // The queue must not be empty.
    [[nodiscard]] Ranked top() {
        if (!fresh_.empty()) take_in_fresh();
        return sorted_[next_];
    }
    // The id a few places behind the top, or no_id.
    [[nodiscard]] ChunkId soon() const noexcept { return next_ + 6 < sorted_.size() ? sorted_[next_ + 6].id : no_id; }
    // Removes what top gave.
    void pop() noexcept { ++next_; }

    void clear() noexcept {
        fresh_.clear();
        sorted_.clear();
        next_ = 0;
    }

    // Keeps the entries for which rank(entry) is true; it may change their urgency.
    template <class Rank>
    void rerank(Rank &&rank) {
        fresh_.insert(fresh_.end(), sorted_.begin() + static_cast<std::ptrdiff_t>(next_), sorted_.end());
        sorted_.clear();
        next_ = 0;
        std::size_t kept = 0;
        for (Ranked entry : fresh_) {
            if (rank(entry)) fresh_[kept++] = entry;
        }
        fresh_.resize(kept);
    }

private:
    OWS_APART void take_in_fresh() {
        radix_sort(fresh_, scratch_, [](const Ranked &entry) { return entry.urgency; });
        if (next_ == sorted_.size()) {
            sorted_.clear();
            sorted_.swap(fresh_);
            next_ = 0;
            return;
        }
        scratch_.resize(sorted_.size() - next_ + fresh_.size());
        std::merge(sorted_.begin() + static_cast<std::ptrdiff_t>(next_), sorted_.end(), fresh_.begin(), fresh_.end(),
                   scratch_.begin(), [](const Ranked &a, const Ranked &b) { return a.urgency < b.urgency; });
        const auto same = [](const Ranked &a, const Ranked &b) { return a.id == b.id && a.urgency == b.urgency; };
        sorted_.assign(scratch_.begin(), std::unique(scratch_.begin(), scratch_.end(), same));
        fresh_.clear();
        next_ = 0;
    }

    std::vector<Ranked> sorted_, fresh_, scratch_;
    std::size_t next_ = 0;
};

// Chunks that need a start. Those that wait for a generator step aside, so that reads need not wait behind them.
struct StartQueue {
    void push(Ranked entry) { main.push(entry); }
    void clear() noexcept {
        main.clear();
        aside.clear();
    }
    template <class Rank>
    void rerank(const Rank &rank) {
        main.rerank(rank);
        aside.rerank(rank);
    }

    UrgentQueue main, aside;
};

} // namespace ows::core
