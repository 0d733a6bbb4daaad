#pragma once

#include "core/chunks.hpp"

#include <span>

namespace ows::core {

// What the index says of one cell.
struct Finding {
    std::uint32_t size = 0;
    Content content = Content::absent; // Or missing, which is to say that it exists.
    bool from_source = false;
};

// Decides when bricks are located, tried again and forgotten.
class Locating {
public:
    Locating(const Policy &policy, Bricks &bricks, Chunks &chunks, Commands &commands)
        : policy_(policy), bricks_(bricks), chunks_(chunks), commands_(commands) {}

    // Holds a brick, and sees that it is located.
    BrickId acquire(const Key &brick_key, const BrickShape &shape, Urgency urgency);
    // Once the windows are merged.
    void update(double time_s);
    void start_waiting();

    void located(BrickId id, std::span<const Finding, brick_cells> findings);
    // `content` is unavailable or corrupt.
    void not_located(BrickId id, Content content);
    // A cell of this brick was unavailable.
    void retry_later(BrickId id);

    // Assets are left alone.
    void invalidate(const Key &min, const Key &max);
    void invalidate(ChunkId id);

    // True while cells of some window wait for their index.
    [[nodiscard]] bool holds_up_windows() const noexcept { return urgent_in_flight_ > 0; }
    // True if another update would do more at once.
    [[nodiscard]] bool has_work() const noexcept { return !waiting_.empty() && in_flight_ < most_in_flight; }

private:
    // Bounds the index reads that a teleport can leave behind, and the time that one update spends here.
    static constexpr std::size_t most_in_flight = 128;
    static constexpr std::size_t most_per_update = 512;

    void ask_again(BrickId id);
    void retry_due();

    void finish(BrickId id);

    const Policy &policy_;
    Bricks &bricks_;
    Chunks &chunks_;
    Commands &commands_;
    std::vector<BrickId> waiting_, retrying_;
    std::vector<Ranked> order_, scratch_;
    std::size_t in_flight_ = 0, urgent_in_flight_ = 0;
    double now_s_ = 0;
};

} // namespace ows::core
