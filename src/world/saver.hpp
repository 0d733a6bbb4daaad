#pragma once

#include "save/sealed_frame.hpp"
#include "world/commit_times.hpp"
#include "world/edits.hpp"
#include "world/feature.hpp"

#include <limits>

namespace ows::world {

// Decides when frames are committed, and tells the host how flushes and snapshots end.
//
// One commit is in flight at a time, so that frames land in order. Snapshots go beside them, but a snapshot must begin
// before a later frame is committed.
class Saver {
public:
    Saver(const Settings &settings, ows_world *world, const pack::Schema &schema, save::Journal &journal,
          save::Backend &backend, const content::Origins &origins, Edits &edits, residency::Budget &budget,
          exec::Executor &executor, Notices &notices, WorldLock &lock, OutOfMemoryLatch &latch)
        : settings_(settings), world_(world), schema_(schema), journal_(journal), backend_(backend), origins_(origins),
          edits_(edits), budget_(budget), executor_(executor), notices_(notices), lock_(lock), latch_(latch) {}

    // ---- Each of these is the end of a frame.
    // Commits if the interval is over, or unsaved bytes are piling up. Time passes here by the game's clock or by the
    // steady clock, whichever has moved further since the last tick, so that a paused game is saved too.
    void tick(double game_time_s, const Chunks &chunks);
    // These return a ticket. Unless the caller `waits` for it, an event tells how it ends.
    std::uint64_t flush(bool waits);
    std::uint64_t snapshot(const std::string &path, bool waits);

    // True once a ticket that is waited for has ended; throws if it has failed.
    [[nodiscard]] bool has_ended(std::uint64_t ticket);
    // The caller waits no longer, so an event will tell.
    void stop_waiting(std::uint64_t ticket) noexcept;

    // Asks the host for the marked chunks. Throws if it leaves any unwritten.
    void ask_for_marks();
    [[nodiscard]] bool has_unsaved() const noexcept { return journal_.revision() > journal_.durable_revision(); }

    // Throws if this world has committed to a save that has since been deleted or replaced.
    void check_still_there() const {
        if (commits_ > 0) backend_.store().check_still_there();
    }

    // In a stopped world, once no job runs: commits on this thread what is unsaved, or throws if that is no whole
    // frame.
    void rescue();

    // Lets go of a little of what commits are done with. False if there was nothing.
    bool tidy() { return journal_.tidy() || (origins_.rows() != nullptr && origins_.rows()->tidy()); }
    // Hands the sealed frames to the executor.
    void make_jobs();
    void add_statistics(ows_stats &stats) const;

private:
    class FrameJob;
    class UpkeepJob;
    using SealedFrame = save::SealedFrame;
    struct Ticket {
        std::uint64_t number;
        std::uint64_t revision; // That a flush needs; 0 for a snapshot.
        bool waits;
        std::optional<Error> outcome{};
    };

    void end_frame_whole();
    [[nodiscard]] bool would_free_room(const Chunks &chunks) const;
    [[nodiscard]] std::unique_ptr<SealedFrame> seal_frame(std::string snapshot_path) const;
    void seal();
    void start(std::unique_ptr<SealedFrame> frame);
    void collect(const FrameJob &job);
    void conclude(const SealedFrame &frame, const Error &outcome);
    void note_failure(const Error &failure);
    void announce();

    const Settings &settings_;
    ows_world *const world_;
    const pack::Schema &schema_;
    save::Journal &journal_;
    save::Backend &backend_;
    const content::Origins &origins_;
    Edits &edits_;

    residency::Budget &budget_;
    exec::Executor &executor_;
    Notices &notices_;
    WorldLock &lock_;
    OutOfMemoryLatch &latch_;

    std::unique_ptr<SealedFrame> sealed_;                // The next commit.
    std::deque<std::unique_ptr<SealedFrame>> snapshots_; // Those that have not begun.
    std::vector<Ticket> tickets_;
    CommitTimes times_;
    std::uint64_t last_ticket_ = 0, commits_ = 0;
    std::uint64_t sealed_revision_ = 0;
    unsigned commits_in_flight_ = 0, snapshots_in_flight_ = 0;
    double now_s_ = 0;
    double lag_s_ = std::numeric_limits<double>::infinity(); // The steady clock less the game's, at the last tick.
    double paused_s_ = 0;                                    // All the steady time that the game's clock has missed.
    double clean_at_s_ = 0;                                  // When all changes were last sealed.
    double retry_at_s_ = 0;
    double demand_since_s_ = 0;
    int failures_ = 0;
};

} // namespace ows::world
