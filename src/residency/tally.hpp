#pragma once

#include "residency/residency.hpp"

namespace ows::residency {

// The weight of one kind of cell over all bricks. Each reading catches up with the bricks that have changed since the
// last, so a tally that nobody reads costs nothing.
class Tally {
public:
    using Select = Mask (*)(const interest::Brick &brick, const BrickState &state);
    using Weigh = Weight (Residency::*)(BrickId id, const Mask &cells) const noexcept;

    Tally(Residency &residency, ChangeFeed::Reader reader, Select select,
          Weigh weigh = &Residency::weight_held) noexcept
        : residency_(residency), reader_(reader), select_(select), weigh_(weigh) {}

    struct Sum {
        Weight weight;
        std::int64_t cells = 0;
    };

    [[nodiscard]] const Sum &read() {
        while (residency_.feed().has(reader_)) {
            const BrickId id = residency_.feed().take(reader_);
            const Mask cells =
                residency_.bricks().exists(id) ? select_(residency_.bricks()[id], residency_[id]) : Mask{};
            if (id >= sums_.size() && cells.none()) continue;
            if (id >= sums_.size()) sums_.resize(std::size_t{id} + 1);
            const Sum now{(residency_.*weigh_)(id, cells), cells.count()};
            total_.weight += now.weight - sums_[id].weight;
            total_.cells += now.cells - sums_[id].cells;
            sums_[id] = now;
        }
        return total_;
    }

    // One brick's part of it.
    [[nodiscard]] Sum read(BrickId id) {
        static_cast<void>(read());
        return id < sums_.size() ? sums_[id] : Sum{};
    }

    [[nodiscard]] std::size_t bytes() const noexcept { return sums_.capacity() * sizeof(Sum); }

private:
    Residency &residency_;
    const ChangeFeed::Reader reader_;
    const Select select_;
    const Weigh weigh_;
    std::vector<Sum> sums_; // By brick.
    Sum total_;
};

} // namespace ows::residency
