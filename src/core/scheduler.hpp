#pragma once

#include "core/forecaster.hpp"
#include "core/room.hpp"

namespace ows::core {

// Starts loads in order of urgency over all observers, as far as the device and the budget allow.
//
// Nothing overtakes a chunk that waits for room. That keeps near cells ahead of far ones, and a displaced
// chunk from coming straight back. Reads do overtake a chunk that waits for a generator.
class Scheduler {
public:
    Scheduler(Bricks &bricks, const Budget &budget, Chunks &chunks, Interest &interest, Needs &needs, Assets &assets,
              const Locating &locating, Forecaster &forecaster, const Commands &commands)
        : bricks_(bricks), budget_(budget), chunks_(chunks), interest_(interest), assets_(assets), locating_(locating),
          forecaster_(forecaster), commands_(commands), room_(bricks, budget, chunks, interest, needs, assets) {}

    void run();

    // True if a cell that needs a start, or waits for assets, cannot go on until the host changes something.
    [[nodiscard]] bool cannot_fit(ChunkId id, const Cell &cell) const noexcept;
    [[nodiscard]] bool waits_for_room() const noexcept { return waits_for_room_; }
    // False from when a chunk of a window finds no room, until all of them have started.
    [[nodiscard]] bool windows_fit() const noexcept { return windows_fit_; }
    [[nodiscard]] std::uint64_t shortfall() const noexcept { return shortfall_; }
    // The size of a shortfall or an excess that has begun since the last call, or 0.
    [[nodiscard]] std::uint64_t take_alarm() noexcept { return std::exchange(alarm_bytes_, 0); }
    [[nodiscard]] bool has_alarm() const noexcept { return alarm_bytes_ > 0; }

private:
    struct Head {
        Urgency urgency;
        std::uint32_t order;
        UrgentQueue *queue;
        UrgentQueue *aside;       // Null if the queue is that itself.
        const Observer *observer; // If the queue is of its windows.
    };
    struct Deferred {
        UrgentQueue *queue;
        Ranked entry;
    };

    [[nodiscard]] bool unchanged() const noexcept { return version_ == chunks_.version() && budget_then_ == budget_; }
    [[nodiscard]] bool find_head(UrgentQueue &queue, const Observer *observer, Ranked &head);
    [[nodiscard]] bool serve(UrgentQueue &queue, Ranked entry);
    [[nodiscard]] bool find_room(UrgentQueue &queue, Ranked entry, std::uint64_t bytes);
    void requeue();
    [[nodiscard]] bool waits_for_generator(Ranked entry) const;
    void list_heads();
    void start_plain(const Head &head, Urgency rival);
    void serve_queues();
    [[nodiscard]] std::uint64_t shed_excess();

    Bricks &bricks_;
    const Budget &budget_;
    Chunks &chunks_;
    Interest &interest_;
    Assets &assets_;
    const Locating &locating_;
    Forecaster &forecaster_;
    const Commands &commands_;
    Room room_;

    std::vector<Head> heads_;
    std::vector<Deferred> deferred_; // Those for which room is coming.
    std::uint64_t promised_bytes_ = 0;

    bool windows_fit_ = true;
    bool waits_for_room_ = false;
    bool stalled_ = false;   // A chunk of some window cannot fit.
    bool full_ = false;      // Nothing more can start, even if it is only foreseen.
    bool promising_ = false; // Room is on its way for some.
    bool reordered_ = false;
    bool generators_busy_ = false; // A chunk has had to step aside.
    bool too_large_ = false;
    bool asset_too_large_ = false;
    std::uint64_t shortfall_ = 0;
    std::uint64_t alarm_bytes_ = 0;
    // As the last pass left them.
    std::uint64_t version_ = 0;
    Budget budget_then_{0};
};

} // namespace ows::core
