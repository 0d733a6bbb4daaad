#pragma once

#include "core/locating.hpp"

namespace ows::core {

// Streams the assets that something needs, as cells that are wanted while they are held, and lets each chunk through
// once its assets have been delivered.
class Assets {
public:
    Assets(Bricks &bricks, Needs &needs, Chunks &chunks, Locating &locating)
        : bricks_(bricks), needs_(needs), chunks_(chunks), locating_(locating) {}

    // The host's own holds. A resident asset also counts towards every observer's readiness.
    void hold(std::uint32_t asset, bool resident);
    void release(std::uint32_t asset);
    void release_residents();
    void hold_residents();

    // Brings the cells into line with the holders. Call it before deciding or delivering anything.
    void catch_up() {
        if (!needs_.changed().empty() || chunks_.has_asset_news()) apply_changes();
    }
    // The same, but a long run of assets may be delivered in batches.
    void catch_up_between_events() {
        if (!needs_.changed().empty() || (chunks_.has_asset_news() && !puts_off_review())) apply_changes();
    }

    // Refills the queue of assets that need a start, each as urgent as the most urgent chunk that waits for it.
    void rank();
    [[nodiscard]] UrgentQueue &queue() noexcept { return queue_; }
    [[nodiscard]] bool any_pending() const noexcept { return !pending_.empty(); }
    [[nodiscard]] std::uint64_t unstarted_required_bytes() const;

    [[nodiscard]] bool is_resident(std::uint32_t asset) const noexcept;
    // Calls visit(id, cell) for each asset that is marked resident.
    template <class Visit>
    void for_each_resident(Visit &&visit) const {
        for (const std::uint32_t asset : residents_) {
            const ChunkId id = needs_.assets()[asset].cell;
            if (id != no_id) visit(id, bricks_.cell(id));
        }
    }

private:
    void apply_changes();
    [[nodiscard]] bool puts_off_review();
    void want(std::uint32_t number);
    void unwant(std::uint32_t number);
    [[nodiscard]] bool let_through(ChunkId id);
    void raise(std::uint32_t asset, Urgency urgency);

    Bricks &bricks_;
    Needs &needs_;
    Chunks &chunks_;
    Locating &locating_;
    std::vector<std::uint32_t> pending_, residents_, to_raise_;
    UrgentQueue queue_;
    std::size_t reviews_put_off_ = 0;
    bool residents_held_ = true;
};

} // namespace ows::core
