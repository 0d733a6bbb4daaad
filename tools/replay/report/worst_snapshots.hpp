#pragma once

#include "replay/report/snapshot.hpp"

namespace ows::tools {

// Keeps a snapshot from inside each of the longest late stretches, of a frame that has the stretch's own cause.
//
// Neither the length nor the cause is known before a stretch ends, so the open stretch has a snapshot for each cause.
class WorstSnapshots {
public:
    explicit WorstSnapshots(const SnapshotTaker &taker) : taker_(taker) {}

    void on_frame(const ReplayFrame &frame);
    void end_stretch();

    // Null if the stretch is not among those kept.
    [[nodiscard]] const Snapshot *find(const LateStretch &stretch) const;

private:
    struct Kept {
        uint64_t first_frame;
        uint64_t frames;
        Snapshot snapshot;
    };

    [[nodiscard]] uint64_t frames_to_beat() const;

    const SnapshotTaker &taker_;
    LateStretch open_;
    std::array<std::optional<Snapshot>, cause_count> open_snapshots_;
    std::vector<Kept> kept_; // The longest first.
};

} // namespace ows::tools
