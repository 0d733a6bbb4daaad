#pragma once

#include "base/paged_vector.hpp"
#include "base/prefetch.hpp"
#include "grid/mask.hpp"

#include <owstream/clients.h>

#include <span>

namespace ows::subscriptions {

// Counts the changes that subscribers hear of.
using Stamp = std::uint64_t;

// The latest move of each entity that has lately moved within its cell, in one brick.
//
// Whoever is equally far behind shares one table of those moves, sorted by cell, and copies the runs that it sees.
class MoveLog {
public:
    struct Table {
        std::vector<ows_move> moves;
        std::array<std::uint32_t, brick_cells + 1> starts{};
        Mask without_moves;
        Stamp least_since = 0, since_limit = 0; // It serves those from the first, and under the second.

        [[nodiscard]] std::span<const ows_move> in_cells(std::uint32_t first, std::uint32_t end) const noexcept {
            return std::span(moves).subspan(starts[first], starts[end] - starts[first]);
        }
    };

    // `owner` is the caller's number for an entity, and `place` is where the log last said that it lies.
    [[nodiscard]] bool has(std::uint32_t place, std::uint32_t owner) const noexcept {
        return place < entries_.size() && entries_[place].owner == owner;
    }
    // A hint that a move is about to be noted there.
    void expect(std::uint32_t place) const noexcept {
        if (place < entries_.size()) prefetch(&entries_[place]);
    }
    // Returns its place.
    std::uint32_t add(std::uint32_t owner, std::uint64_t entity, std::uint32_t cell);
    void note(std::uint32_t place, const Vec3 &position, Stamp stamp) noexcept {
        Entry &entry = entries_[place];
        std::ranges::copy(position, entry.move.position);
        entry.stamp = stamp;
        moved_.add(entry.cell);
        ++move_count_;
    }
    // Returns the owner that has this place now, or no_id.
    std::uint32_t remove(std::uint32_t place) noexcept;

    // Ends a round of changes, and returns the cells in which something has moved.
    Mask end_changes() noexcept;
    // True if most of its entries did not move in the round that is under way.
    [[nodiscard]] bool is_mostly_old() const noexcept { return entries_.size() > (2 * move_count_) + 16; }
    // Forgets the moves before `stamp`, and calls set_place(owner, place) for the others.
    template <class SetPlace>
    void forget_before(Stamp stamp, SetPlace &&set_place) {
        std::erase_if(entries_, [stamp](const Entry &entry) { return entry.stamp < stamp; });
        for (std::uint32_t place = 0; place < entries_.size(); ++place) set_place(entries_[place].owner, place);
    }

    // The moves after `since`. Valid until the next call.
    [[nodiscard]] const Table &table(Stamp since);
    [[nodiscard]] std::size_t bytes() const noexcept;

private:
    struct Entry {
        ows_move move{};
        Stamp stamp = 0;
        std::uint32_t owner = no_id;
        std::uint32_t cell = 0;
    };

    void fill(Table &table, Stamp since) const;

    std::vector<Entry> entries_;
    Mask moved_;
    std::size_t move_count_ = 0;
    std::vector<Table> tables_;
    std::size_t tables_filled_ = 0; // Since the last change.
};

} // namespace ows::subscriptions
