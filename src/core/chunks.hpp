#pragma once

#include "core/budget.hpp"
#include "core/commands.hpp"
#include "core/needs.hpp"
#include "core/shelves.hpp"
#include "core/urgent_queue.hpp"

#include <cassert>
#include <optional>

namespace ows::core {

struct Policy {
    double hysteresis_cells = 0;
    double hysteresis_s = 0;
    bool prepares = false; // Each delivery needs a run of the host's prepare.
    std::size_t idle_bricks = 0;
};

struct Event {
    enum class Kind : std::uint32_t { none, load, change, evict, fail };
    Kind kind = Kind::none;
    ChunkId id = no_id;
};

// The life cycle of every chunk: located, loaded, delivered, lingering, evicted, cached, dropped.
//
// Interest changes the counts in the cells, and the scheduler says what starts and what goes. Everything here is
// reversible until next_event hands it to the host, so the order in which windows are merged does not matter.
class Chunks {
public:
    Chunks(const Policy &policy, const std::vector<Layer> &layers, Bricks &bricks, Needs &needs, Budget &budget,
           Commands &commands)
        : policy_(policy), layers_(layers), bricks_(bricks), needs_(needs), budget_(budget), commands_(commands),
          shelves_(bricks) {}

    // ---- Interest has changed a cell's counts.
    // A window holds the cell, at this urgency. True if that window's observer should queue a start for it.
    [[nodiscard]] bool want(ChunkId id, Cell &cell, Urgency urgency);
    void note_interest(ChunkId id, Cell &cell) {
        if (cell.holds_brick || cell.content == Content::loaded) reconsider(id, cell);
    }
    void reconsider(ChunkId id, Cell &cell);
    void foresee(ChunkId id, Cell &cell, Urgency urgency);
    // Before windows are merged, so that lingering starts from this frame.
    void begin_merge(double time_s) noexcept;
    // After: cancels what nobody is near, and ends the lingering that is over.
    void end_merge();

    // ---- Results of commands.
    void located(ChunkId id, Cell &cell, Content content, std::uint32_t size, bool from_source);
    void loaded(ChunkId id, std::uint32_t size, bool has_needs);
    // What a generator made of the cell comes from the save from now on, and takes at least `size`.
    void kept(ChunkId id, std::uint32_t size);
    // `content` is absent, unavailable or corrupt. The bytes in flight are already freed.
    void not_loaded(ChunkId id, Content content);

    // ---- The scheduler's decisions.
    [[nodiscard]] std::uint64_t bytes_to_start(ChunkId id, const Cell &cell) const noexcept;
    // The same, with what a source will probably give in place of what is reserved for it.
    [[nodiscard]] std::uint64_t bytes_to_stay(ChunkId id, const Cell &cell) const noexcept;
    [[nodiscard]] bool needs_generator(ChunkId id, const Cell &cell) const noexcept {
        return cell.from_source && cell.content == Content::missing && layer_of(id).generated;
    }
    void start(ChunkId id, Cell &cell, Urgency urgency);
    // These drop cached chunks until `bytes` fit; false if they still do not.
    bool drop_cache_for(std::uint64_t bytes);
    bool drop_cache_for_write(std::uint64_t bytes);
    // Ends one chunk's hysteresis early, and returns it; no_id if none has any.
    ChunkId give_up_hysteresis();
    void displace(ChunkId id);

    // ---- Assets.
    // Settles a cell whose content has changed, and sends it on to the host or back to the queues.
    void proceed(ChunkId id, Cell &cell);
    // True if a chunk has begun to wait for assets, or an asset has been delivered or has failed, since the last
    // review.
    [[nodiscard]] bool has_asset_news() const noexcept { return asset_news_; }
    // Forgets each waiting chunk for which done(id) is true. The list may hold stale ids.
    template <class Done>
    void review_blocked(Done &&done) {
        if (!std::exchange(asset_news_, false)) return;
        reviewed_.swap(blocked_);
        for (const ChunkId id : reviewed_) {
            if (!done(id)) blocked_.push_back(id);
        }
        reviewed_.clear();
    }
    [[nodiscard]] std::span<const ChunkId> blocked() const noexcept { return blocked_; }
    void unblock(ChunkId id);
    void spoil(ChunkId id, ChunkId corrupt_asset);
    // What evicting a delivered cell of rows would free, where its rows have bytes of their own. It only grows.
    void set_shown_size(ChunkId id, std::uint32_t size);
    // Replaces the assets that a delivered chunk holds.
    void set_shown_needs(ChunkId id, std::span<const std::uint32_t> assets);

    // ---- The host's calls.
    // Forgets what is known of the cell's content. Its brick must be located again.
    void invalidate(ChunkId id);
    // After invalidate, in place of a locate: the host has given the cell's bytes, or deleted it.
    void written(ChunkId id, std::optional<std::uint32_t> size, bool has_needs);
    // A pinned chunk is neither evicted nor changed.
    void pin(ChunkId id, bool pinned);
    // A locked chunk ages like any other, but its evict waits.
    void lock(ChunkId id, bool locked);
    // True if it is delivered and its evict is due, or would be but for a lock.
    [[nodiscard]] bool is_leaving(const Cell &cell) const noexcept { return shelf_for(cell) == Shelf::evicting; }
    void set_cost(ChunkId id, std::uint32_t bytes, bool drop);
    // The most urgent event, which now counts as delivered.
    Event next_event();
    [[nodiscard]] bool has_event();

    // Drops an idle brick's cached chunks.
    void empty_brick(BrickId brick);

    // Bricks with a cell that needs a start and may be in no queue. The caller clears both this and their flags.
    [[nodiscard]] std::vector<BrickId> &stirred() noexcept { return stirred_; }
    void stir(BrickId brick);
    // Cells of layers that show levels which have turned out to be absent. The caller clears it.
    [[nodiscard]] std::vector<Key> &absences() noexcept { return absences_; }

    // True if a load in flight may have become more urgent since the last call.
    [[nodiscard]] bool take_promotions() noexcept { return std::exchange(promoted_, false); }
    // How long ago the cell's load started.
    [[nodiscard]] double age_s(const Cell &cell) const noexcept {
        return static_cast<std::uint16_t>(tick_ - cell.started_tick) / 256.0;
    }
    [[nodiscard]] const Shelves &shelves() const noexcept { return shelves_; }
    [[nodiscard]] std::uint64_t loading_count() const noexcept { return loading_count_; }
    [[nodiscard]] std::uint64_t sources_in_flight() const noexcept { return sources_in_flight_; }
    [[nodiscard]] bool any_locked() const noexcept { return locked_count_ > 0; }
    [[nodiscard]] std::uint64_t host_bytes() const noexcept { return host_bytes_; }
    // Changes whenever something happens that could let a stalled chunk start.
    [[nodiscard]] std::uint64_t version() const noexcept { return version_; }
    void touch() noexcept { ++version_; }

private:
    [[nodiscard]] Shelf shelf_for(const Cell &cell) const noexcept;
    [[nodiscard]] const Layer &layer_of(ChunkId id) const noexcept { return layers_[bricks_[brick_of(id)].key.layer]; }
    void settle(ChunkId id, Cell &cell);
    void settle_needs(ChunkId id, Cell &cell);
    [[nodiscard]] bool is_settled(const Cell &cell) const noexcept;
    void shelve(ChunkId id, Cell &cell, Shelf shelf, std::uint64_t held_bytes) noexcept;
    void hold_brick(ChunkId id, Cell &cell, bool holds) noexcept {
        cell.holds_brick = holds;
        if (holds) return bricks_.hold(brick_of(id));
        bricks_.release(brick_of(id));
    }
    // The ways of start, loaded, show and evict for any cell.
    void start_any(ChunkId id, Cell &cell);
    void loaded_any(ChunkId id, Cell &cell, std::uint32_t size, bool has_needs);
    Event show_any(ChunkId id, Cell &cell);
    void evict_any(ChunkId id, Cell &cell);
    [[nodiscard]] bool drop_oldest_cached();
    void note_if_absent(ChunkId id, const Cell &cell);
    void note_source_answer(ChunkId id, std::uint32_t size) noexcept;
    void end_flight(Cell &cell) noexcept;
    void expect_drops(ChunkId oldest) const noexcept;
    void drop_bytes(ChunkId id, Cell &cell);
    void take_cost(Cell &cell, bool taken) noexcept;
    [[nodiscard]] std::uint32_t bytes_to_load(ChunkId id, const Cell &cell) const noexcept;
    [[nodiscard]] Cell *first_arrival();
    Event evict(ChunkId id);

    const Policy &policy_;
    const std::vector<Layer> &layers_;
    Bricks &bricks_;
    Needs &needs_;
    Budget &budget_;
    Commands &commands_;
    Shelves shelves_;
    UrgentQueue arrivals_; // Loads, changes and failures for the host.
    std::vector<ChunkId> deserted_, blocked_, reviewed_;
    std::vector<std::uint32_t> needed_;
    bool asset_news_ = false;
    bool promoted_ = false;
    std::vector<BrickId> stirred_;
    std::vector<Key> absences_;
    std::uint32_t drops_ = 0;
    std::uint64_t now_us_ = 0;
    std::uint16_t tick_ = 0;
    std::uint64_t loading_count_ = 0;
    std::uint64_t sources_in_flight_ = 0;
    std::uint64_t locked_count_ = 0;
    std::uint64_t host_bytes_ = 0;
    std::uint64_t version_ = 0;
    std::array<std::uint32_t, 256> usual_source_bytes_{}; // By layer.
};

} // namespace ows::core
