#pragma once

#include "world/chunks.hpp"

#include <deque>
#include <map>

namespace ows::zones {

// Loads again the cells that other servers have changed. The host keeps what it has until the new content is there.
//
// A brick has one round of that at a time, or a cell that changes faster than it loads would never arrive.
class Refresher {
public:
    Refresher(world::Chunks &chunks, save::Journal &journal) noexcept : chunks_(chunks), journal_(journal) {}

    void note_changed(const Key &brick, const Mask &cells);
    // The same, once all of this server's changes so far are durable.
    void note_after_commit(const Key &brick, const Mask &cells);
    // Begins at once with those of `cells` that are known to have changed, and with `also`. From now on nothing older
    // is delivered for them.
    void hurry(const Key &brick, const Mask &cells, const Mask &also);

    // Once an update.
    void advance();
    // True while the host has not been given all that was hurried.
    [[nodiscard]] bool is_hurrying(const Key &brick, const Mask &cells) const noexcept;
    [[nodiscard]] bool is_idle() const noexcept { return bricks_.empty(); }
    [[nodiscard]] std::size_t bytes() const noexcept;

private:
    struct Cells {
        Mask changed; // For the next round.
        Mask coming;  // Of this one.
        Mask hurried;
    };
    struct AfterCommit {
        std::uint64_t revision;
        Key brick;
        Mask cells;
    };

    void begin(BrickId id, Cells &cells, const Mask &chosen);
    bool advance(const Key &brick, Cells &cells);

    world::Chunks &chunks_;
    save::Journal &journal_;
    std::map<Key, Cells> bricks_;
    std::deque<AfterCommit> after_commit_;
};

} // namespace ows::zones
