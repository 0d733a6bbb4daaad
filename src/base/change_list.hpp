#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace ows {

// The slots of a table that have changed since a reader last looked, each once. Until it first does, nothing is kept.
class ChangeList {
public:
    void note(std::uint32_t slot) {
        if (!watched_) return;
        if (slot >= listed_.size()) listed_.resize(std::size_t{slot} + 1);
        if (listed_[slot]) return;
        slots_.push_back(slot);
        listed_[slot] = true;
    }

    // Calls visit(slot) for each that has changed: the first time, for all under `slot_limit`.
    template <class Visit>
    void drain(std::uint32_t slot_limit, Visit &&visit) {
        for (std::uint32_t slot = 0; !watched_ && slot < slot_limit; ++slot) visit(slot);
        watched_ = true;
        for (const std::uint32_t slot : slots_) {
            visit(slot);
            listed_[slot] = false;
        }
        slots_.clear();
    }

    // Those that `drain` will visit, in its order, once it has been called before.
    [[nodiscard]] std::span<const std::uint32_t> waiting() const noexcept { return slots_; }

private:
    std::vector<std::uint32_t> slots_;
    std::vector<bool> listed_;
    bool watched_ = false;
};

} // namespace ows
