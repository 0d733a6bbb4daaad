#pragma once

#include "interest/bricks.hpp"

namespace ows::residency {

// For each of several readers, the bricks that have changed since it last looked, each once. A reader that seldom
// looks costs next to nothing, so what only a short budget needs is worked out only when the budget is short.
class ChangeFeed {
public:
    enum Reader : std::uint8_t {
        locating,
        starts,
        arrivals,
        evicts,
        gates,
        gate_ranks,
        // These hear of every change.
        victims,
        cached_tally,
        leaving_tally,
        undelivered_tally,
        spare_tally,
        required_tally,
        unstarted_tally,
        zones,
        subscribers, // Also of each change of a claim.
        reader_count
    };
    using Readers = std::uint16_t;
    static constexpr Readers bit(Reader reader, bool when = true) noexcept {
        return static_cast<Readers>(when ? 1U << reader : 0);
    }
    static constexpr auto lazy_readers = static_cast<Readers>((1U << reader_count) - (1U << victims));

    void note(BrickId id, Readers readers) {
        if (id >= listed_.size() || (readers & ~listed_[id]) != 0) list(id, readers);
    }

    [[nodiscard]] bool has(Reader reader) const noexcept { return !lists_[reader].empty(); }
    // There must be one. The brick may have been forgotten since.
    BrickId take(Reader reader) noexcept {
        const BrickId id = lists_[reader].back();
        lists_[reader].pop_back();
        listed_[id] &= static_cast<Readers>(~bit(reader));
        return id;
    }

    [[nodiscard]] std::size_t bytes() const noexcept { return listed_.size() * reader_count * sizeof(BrickId); }

private:
    void list(BrickId id, Readers readers) {
        if (id >= listed_.size()) listed_.resize(std::size_t{id} + 1);
        for (unsigned fresh = readers & ~listed_[id]; fresh != 0; fresh &= fresh - 1)
            lists_[static_cast<std::size_t>(std::countr_zero(fresh))].push_back(id);
        listed_[id] |= readers;
    }

    std::vector<Readers> listed_;
    std::array<std::vector<BrickId>, reader_count> lists_;
};

} // namespace ows::residency
