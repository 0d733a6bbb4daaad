#pragma once

#include "core/observer.hpp"

namespace ows::core {

// The runs of cells that windows have entered and left, on their way into the cells' counts.
//
// A crowd touches a few cells each in a thousand places. Runs wait here for a moment, in order, while the processor
// fetches their cells.
class Crossings {
public:
    Crossings(Bricks &bricks, Chunks &chunks) noexcept : bricks_(bricks), chunks_(chunks) {}

    // The observer and its window must stay as they are until `count`.
    void enter(Observer &observer, const Window &window, const Window &before);
    // `held` covers `before`.
    void leave(const Window &before, const HeldBricks &held, const Window &after);
    // Counts all that waits. No brick may be erased before this.
    void count();

private:
    enum class Kind : std::uint8_t { want, require, promote, keep, unkeep, unrequire, unwant };

    // Within one brick.
    struct Crossing {
        Kind kind;
        std::uint16_t required_too;
        ChunkId first;
        Run run;
        Observer *observer;
        const Window *window;
    };

    void add(Crossing crossing, const HeldBricks &held);
    void count(const Crossing &crossing);
    void offer(const Crossing &crossing, ChunkId id, Cell &cell, std::int64_t x);

    Bricks &bricks_;
    Chunks &chunks_;
    std::array<Crossing, 32> waiting_{};
    std::size_t waiting_count_ = 0;
};

} // namespace ows::core
