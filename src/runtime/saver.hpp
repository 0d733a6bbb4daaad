#pragma once

#include "runtime/save_tasks.hpp"

#include <limits>

namespace ows::runtime {

// Decides when frames are committed, and tells the host how flushes and snapshots end.
//
// One commit is in flight at a time, and none while a snapshot is being copied, so that frames land in order.
class Saver {
public:
    Saver(Parts &parts, SaveEdits &edits) noexcept : parts_(parts), edits_(edits) {}

    // ---- Each of these is the end of a frame.
    // Commits if the interval is over, or unsaved bytes are piling up. Time passes here by the game's clock or by the
    // steady clock, whichever has moved further since the last tick, so that a paused game is saved too.
    void tick(double game_time_s);
    // These return a ticket. Unless the caller `waits` for it, an event tells how it ends.
    std::uint64_t flush(bool waits);
    std::uint64_t snapshot(const std::string &path, bool waits);

    // True once a ticket that is waited for has ended; throws if it has failed.
    [[nodiscard]] bool has_ended(std::uint64_t ticket);
    // The caller waits no longer, so an event will tell.
    void stop_waiting(std::uint64_t ticket) noexcept;

    // Asks the host for the marked chunks. Throws if it leaves any unwritten.
    void ask_for_marks();
    [[nodiscard]] bool has_unsaved() const noexcept { return edits_.revision() > edits_.durable_revision(); }

    // In a stopped world, once no job runs: commits on this thread what is unsaved, or throws if that is no whole
    // frame.
    void rescue();

    void make_jobs(JobList &jobs);
    void collect(const Job &job);

private:
    struct Ticket {
        std::uint64_t number;
        std::uint64_t revision; // That a flush needs; 0 for a snapshot.
        bool waits;
        std::optional<Error> outcome{};
    };

    void seal();
    void start(std::unique_ptr<SealedFrame> frame, JobList &jobs);
    void conclude(const SealedFrame &frame, const Error &outcome);
    void note_failure(const Error &failure);
    void announce();

    Parts &parts_;
    SaveEdits &edits_;
    std::unique_ptr<SealedFrame> sealed_; // The next commit.
    std::vector<std::unique_ptr<SealedFrame>> snapshots_;
    std::vector<Ticket> tickets_;
    std::uint64_t last_ticket_ = 0;
    std::uint64_t sealed_revision_ = 0;
    std::size_t in_flight_ = 0;
    double now_s_ = 0;
    double lag_s_ = std::numeric_limits<double>::infinity(); // The steady clock less the game's, at the last tick.
    double paused_s_ = 0;                                    // All the steady time that the game's clock has missed.
    double clean_at_s_ = 0;                                  // When all changes were last sealed.
    double retry_at_s_ = 0;
    double demand_since_s_ = 0;
    int failures_ = 0;
};

} // namespace ows::runtime
