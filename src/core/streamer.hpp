#pragma once

#include "core/detail.hpp"
#include "core/scheduler.hpp"

namespace ows::core {

struct Readiness {
    enum class State : std::uint8_t { pending, ready, failed, cannot_fit };
    State state = State::pending;
    std::uint64_t required_cells = 0;
    std::uint64_t missing_cells = 0;
    ChunkId failure = no_id; // A required chunk that is corrupt, or else one that is unavailable.
};

// The policy of a world, as a pure state machine: the host's calls, time and results go in, and commands and
// events come out. It has no threads, clock or files, and sees sizes and ids but never bytes.
class Streamer {
public:
    Streamer(const Policy &policy, Budget &budget, Commands &commands, std::uint64_t handle_salt)
        : policy_(policy), chunks_(policy_, layers_, bricks_, needs_, budget, commands),
          locating_(policy_, bricks_, chunks_, commands), assets_(bricks_, needs_, chunks_, locating_),
          interest_(policy_, layers_, bricks_, chunks_, locating_, handle_salt),
          forecaster_(layers_, bricks_, chunks_, locating_, interest_, mix_bits(~handle_salt)),
          detail_(layers_, bricks_),
          scheduler_(bricks_, budget, chunks_, interest_, needs_, assets_, locating_, forecaster_, commands) {}
    Streamer(const Streamer &) = delete;
    Streamer &operator=(const Streamer &) = delete;

    // Merges all windows at a time that never goes back. Only this forgets bricks.
    void merge(double time_s, const Timing &timing);
    // Starts what can start. Worth repeating after evicts have been delivered.
    void schedule() { scheduler_.run(); }
    // Removes every observer, and makes every evict due.
    void wind_down(double time_s);
    // True if a show or a hide is due, which comes before any other event.
    [[nodiscard]] bool has_swap() {
        for (const Key &key : chunks_.absences()) detail_.note_absent(key);
        chunks_.absences().clear();
        return detail_.has_swap();
    }

    // True if there are neither assets nor levels of detail, so that Chunks alone has events.
    [[nodiscard]] bool is_only_chunks() const noexcept { return needs_.assets().empty() && !detail_.in_use(); }
    [[nodiscard]] Event next_event() {
        assets_.catch_up_between_events();
        return chunks_.next_event();
    }
    [[nodiscard]] bool has_event() {
        assets_.catch_up_between_events();
        return chunks_.has_event();
    }

    // no_id for a key that nobody is near.
    [[nodiscard]] ChunkId find(const Key &key) const noexcept;
    // `delivering` is a chunk whose callback has not returned, or no_id. With `state_only`, counting stops once it is
    // pending.
    [[nodiscard]] Readiness readiness(std::uint64_t handle, ChunkId delivering, bool state_only) const;

    [[nodiscard]] std::vector<Layer> &layers() noexcept { return layers_; }
    [[nodiscard]] Bricks &bricks() noexcept { return bricks_; }
    [[nodiscard]] const Bricks &bricks() const noexcept { return bricks_; }
    [[nodiscard]] Chunks &chunks() noexcept { return chunks_; }
    [[nodiscard]] const Chunks &chunks() const noexcept { return chunks_; }
    [[nodiscard]] Locating &locating() noexcept { return locating_; }
    [[nodiscard]] Forecaster &forecaster() noexcept { return forecaster_; }
    [[nodiscard]] Detail &detail() noexcept { return detail_; }
    [[nodiscard]] Needs &needs() noexcept { return needs_; }
    [[nodiscard]] Assets &assets() noexcept { return assets_; }
    [[nodiscard]] Interest &interest() noexcept { return interest_; }
    [[nodiscard]] const Interest &interest() const noexcept { return interest_; }
    [[nodiscard]] Scheduler &scheduler() noexcept { return scheduler_; }
    [[nodiscard]] const Scheduler &scheduler() const noexcept { return scheduler_; }

private:
    [[nodiscard]] bool still_awaits(const Observer &observer) const noexcept;

    Policy policy_;
    std::vector<Layer> layers_;
    Bricks bricks_;
    Needs needs_;
    Chunks chunks_;
    Locating locating_;
    Assets assets_;
    Interest interest_;
    Forecaster forecaster_;
    Detail detail_;
    Scheduler scheduler_;
    mutable Spans scratch_;
    mutable ChunkId awaited_ = no_id; // May be stale.
};

} // namespace ows::core
