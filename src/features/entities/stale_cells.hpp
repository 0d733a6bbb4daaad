#pragma once

#include "features/entities/table.hpp"
#include "world/chunks.hpp"

namespace ows::entities {

// A cell's payload has its entities as they were when it was read. While a record is in memory it hides older versions,
// so before a changed one is let go of, no payload that could still be shown may have such a version. This sees to that
// for the cells that are not resident. A resident one is marked as touched, and is dropped when it leaves.
class StaleCells {
public:
    StaleCells(const content::Origins &origins, world::Chunks &chunks, Table &table) noexcept
        : origins_(origins), chunks_(chunks), table_(table) {}

    // A commit has taken an entity out of this cell.
    void drop(const Key &cell);
    // A commit has changed an entity that any cell may have. The record waits until all that were read before are gone.
    void wait_for_all(Slot slot);

    // Once an update. Calls release(slot) for each record whose wait has ended.
    void look_again(const std::function<void(Slot)> &release);

    [[nodiscard]] std::size_t bytes() const noexcept {
        return bytes_of(waiting_) + bytes_of(next_) + bytes_of(suspects_);
    }

private:
    void list_suspects();

    const content::Origins &origins_;
    world::Chunks &chunks_;
    Table &table_;
    std::vector<Slot> waiting_, next_; // For these suspects, and for the next.
    std::vector<Key> suspects_;
};

} // namespace ows::entities
