#pragma once

#include "base/inlining.hpp"
#include "base/radix_sort.hpp"
#include "core/commands.hpp"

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
    [[nodiscard]] bool empty() const noexcept { return left_ == 0 && fresh_.empty(); }

    // The queue must not be empty.
    [[nodiscard]] Ranked top() {
        if (!fresh_.empty()) take_in_fresh();
        return *rest();
    }
    // Removes what top gave.
    void pop() noexcept { --left_; }
    // After top. Calls hint(ids) with the next few entries, if it has not yet.
    template <class Hint>
    void look_ahead(Hint &&hint) {
        if (left_ > unhinted_) return;
        std::array<ChunkId, Commands::hint_batch> ids{};
        const std::size_t count = std::min(left_, ids.size());
        for (std::size_t i = 0; i < count; ++i) ids[i] = rest()[static_cast<std::ptrdiff_t>(i)].id;
        unhinted_ = left_ - count;
        hint(std::span(ids).first(count));
    }

    void clear() noexcept {
        fresh_.clear();
        left_ = 0;
    }

    // Keeps the entries for which rank(entry) is true; it may change their urgency.
    template <class Rank>
    void rerank(Rank &&rank) {
        fresh_.insert(fresh_.end(), rest(), sorted_.end());
        left_ = 0;
        std::size_t kept = 0;
        for (Ranked entry : fresh_) {
            if (rank(entry)) fresh_[kept++] = entry;
        }
        fresh_.resize(kept);
    }

private:
    [[nodiscard]] std::vector<Ranked>::iterator rest() noexcept {
        return sorted_.end() - static_cast<std::ptrdiff_t>(left_);
    }

    OWS_APART void take_in_fresh() {
        radix_sort(fresh_, scratch_, [](const Ranked &entry) { return entry.urgency; });
        if (left_ == 0) {
            sorted_.swap(fresh_);
        } else {
            scratch_.resize(left_ + fresh_.size());
            std::merge(rest(), sorted_.end(), fresh_.begin(), fresh_.end(), scratch_.begin(),
                       [](const Ranked &a, const Ranked &b) { return a.urgency < b.urgency; });
            const auto same = [](const Ranked &a, const Ranked &b) { return a.id == b.id && a.urgency == b.urgency; };
            sorted_.assign(scratch_.begin(), std::unique(scratch_.begin(), scratch_.end(), same));
        }
        fresh_.clear();
        left_ = unhinted_ = sorted_.size();
    }

    std::size_t left_ = 0; // At the end of sorted_.
    std::vector<Ranked> fresh_, sorted_, scratch_;
    std::size_t unhinted_ = 0;
};

// Chunks that need a start. Those that wait for a generator step aside, so that reads need not wait behind them.
struct StartQueue {
    void push(Ranked entry) { main.push(entry); }
    [[nodiscard]] bool empty() const noexcept { return main.empty() && aside.empty(); }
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
