#pragma once

#include "base/ring.hpp"
#include "residency/brick_state.hpp"
#include "residency/budget.hpp"
#include "residency/change_feed.hpp"

namespace ows::residency {

// The newest bytes of these cells are to be let go of, and their loads cancelled.
struct Discard {
    BrickId brick = no_id;
    Mask cells, in_flight;
};

// The state of every brick, and the one rule that says what follows from it: `settle`.
//
// Whoever changes a brick's masks settles it afterwards. Everything is reversible until Arrivals hands an event to the
// host, so the order of changes does not matter.
class Residency {
public:
    Residency(interest::Bricks &bricks, Budget &budget, double hysteresis_s)
        : bricks_(bricks), budget_(budget), hysteresis_s_(hysteresis_s) {}

    [[nodiscard]] Layer &layer(std::uint32_t number) noexcept { return layers_[number]; }
    [[nodiscard]] const Layer &layer(std::uint32_t number) const noexcept { return layers_[number]; }
    [[nodiscard]] Layer &layer_of(BrickId id) noexcept { return layers_[bricks_[id].key.layer]; }
    [[nodiscard]] const interest::Bricks &bricks() const noexcept { return bricks_; }
    [[nodiscard]] Budget &budget() const noexcept { return budget_; }

    // For any id.
    [[nodiscard]] const BrickState &operator[](BrickId id) const noexcept {
        return id < states_.size() && states_[id] != nullptr ? *states_[id] : nothing_;
    }
    [[nodiscard]] BrickState &edit(BrickId id) { return id < states_.size() && states_[id] ? *states_[id] : add(id); }
    [[nodiscard]] RareState &edit_rare(BrickId id);
    [[nodiscard]] Cells &edit_cells(BrickId id);
    // Calls edit(costs), and counts the memory that it takes.
    template <class Edit>
    void edit_pools(BrickId id, Edit &&edit) {
        PoolCosts &costs = edit_rare(id).pools;
        const std::size_t before = costs.bytes();
        edit(costs);
        pool_table_bytes_ += costs.bytes() - before;
    }

    void settle(BrickId id);
    // Settles the bricks that are asked for differently.
    void settle_interest();
    // Lets go of the cells' newest bytes, and does not settle.
    void drop(BrickId id, const Mask &cells);
    void set_loading(BrickId id, const Mask &cells, bool is_loading);
    void set_charged(BrickId id, const Mask &cells, bool is_charged);
    void set_usable(ChunkId id, bool is_usable);
    // Forgets all of a brick, of which nothing may be resident, and does not settle.
    void clear(BrickId id);

    // Time never goes back.
    void set_time(double time_s) noexcept { now_s_ = time_s; }
    [[nodiscard]] std::uint32_t now_ms() const noexcept;
    // Ends the hysteresis of one brick's cells, if that of any is over.
    bool expire_next();
    // From now on there is no hysteresis, or there is again.
    void set_hysteresis_enabled(bool is_enabled);

    // What giving these cells up would free, and what starting them takes.
    [[nodiscard]] Weight weight_held(BrickId id, const Mask &cells) const noexcept;
    [[nodiscard]] Weight weight_of_one(ChunkId id) const noexcept;
    [[nodiscard]] Weight weight_to_start(BrickId id, const Mask &cells) const noexcept;
    [[nodiscard]] std::uint32_t bytes_to_load(BrickId id, std::uint32_t slot) const noexcept;

    // ---- What follows, for others to act on.
    [[nodiscard]] ChangeFeed &feed() noexcept { return feed_; }
    // Whoever carries them out clears the list.
    [[nodiscard]] std::vector<Discard> &discards() noexcept { return discards_; }
    // Cells that have turned out to be absent, in the layers that report those. The same holds.
    [[nodiscard]] std::vector<std::pair<Key, Mask>> &absences() noexcept { return absences_; }
    // The bricks with cells that nobody asks for, in the order in which those should go.
    [[nodiscard]] LruList &cache() noexcept { return cache_; }
    [[nodiscard]] const LruList &with_outdated() const noexcept { return with_outdated_; }
    [[nodiscard]] const LruList &with_oversized() const noexcept { return with_oversized_; }
    [[nodiscard]] const LruList &with_locks() const noexcept { return with_locks_; }
    // True if a load in flight may have become more urgent since the last call.
    [[nodiscard]] bool take_promotions() noexcept { return std::exchange(has_promotions_, false); }

    [[nodiscard]] std::uint64_t loading_count() const noexcept { return loading_count_; }
    [[nodiscard]] std::uint64_t upload_count() const noexcept { return upload_count_; }
    // True if a load or an upload is under way, which may open a gate.
    [[nodiscard]] bool is_busy() const noexcept { return loading_count_ + upload_count_ > 0; }
    [[nodiscard]] std::uint64_t sources_in_flight() const noexcept { return sources_in_flight_; }
    [[nodiscard]] std::uint64_t host_bytes() const noexcept { return host_bytes_; }
    [[nodiscard]] std::size_t bytes() const noexcept;
    // Gets memory ready for the bricks to come, a little at each call.
    void stock();

    // The work done so far. The first also tells whether anything has changed.
    struct Visits {
        std::uint64_t bricks = 0, cells = 0;
    };
    // How many bricks have been asked for differently, or changed in urgency, since the last call.
    [[nodiscard]] std::uint64_t take_unsettled() noexcept { return std::exchange(unsettled_, 0); }
    [[nodiscard]] const Visits &visits() const noexcept { return visits_; }
    void count_cells(std::uint32_t cells) const noexcept { visits_.cells += cells; }

private:
    // Hysteresis lasts equally long for all, so its timing wheel is a queue.
    struct Timer {
        BrickId brick = no_id;
        std::uint32_t since_ms = 0;
        double due_s = 0;
    };

    BrickState &add(BrickId id);
    void settle_hysteresis(BrickId id, const interest::Brick &brick, BrickState &state);
    void settle_rare(BrickId id, const interest::Brick &brick, BrickState &state);
    void count_uploads(RareState &rare) noexcept;
    [[nodiscard]] Weight weigh(BrickId id, std::uint64_t bytes, std::uint32_t count) const noexcept;
    [[nodiscard]] Weight costs_of(BrickId id, const Mask &cells) const noexcept;

    interest::Bricks &bricks_;
    Budget &budget_;
    const double hysteresis_s_;
    bool has_hysteresis_ = true;
    double now_s_ = 0;
    std::array<Layer, 256> layers_{};

    const BrickState nothing_{};
    std::vector<std::unique_ptr<BrickState>> states_;
    Recycler<BrickState> spare_states_;
    Recycler<RareState> spare_rare_states_;
    Recycler<Cells> spare_cells_;
    Ring<Timer> timers_;

    ChangeFeed feed_;
    std::vector<Discard> discards_;
    std::vector<std::pair<Key, Mask>> absences_;
    LruList cache_, with_outdated_, with_oversized_, with_locks_;
    bool has_promotions_ = false;
    std::uint64_t loading_count_ = 0, sources_in_flight_ = 0, host_bytes_ = 0;
    std::uint64_t upload_count_ = 0;
    std::size_t pool_table_bytes_ = 0;
    mutable Visits visits_;
    std::uint64_t unsettled_ = 0;
};

} // namespace ows::residency
