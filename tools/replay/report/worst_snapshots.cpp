#include "replay/report/worst_snapshots.hpp"

namespace ows::tools {

uint64_t WorstSnapshots::frames_to_beat() const { return kept_.size() < max_worst_places ? 0 : kept_.back().frames; }

void WorstSnapshots::on_frame(const ReplayFrame &frame) {
    if (!frame.late()) return end_stretch();
    if (open_.frames++ == 0) open_.first_frame = frame.number;
    // A cause with fewer frames than this cannot be the commonest in a stretch that is long enough.
    if (++open_.frames_by_cause[frame.cause] * cause_count <= frames_to_beat()) return;
    std::optional<Snapshot> &snapshot = open_snapshots_[frame.cause];
    if (!snapshot || is_much_worse(frame, *snapshot)) snapshot = taker_.take(frame, Snapshot::Detail::full);
}

void WorstSnapshots::end_stretch() {
    if (open_.frames == 0) return;
    std::optional<Snapshot> &snapshot = open_snapshots_[open_.cause()];
    if (snapshot && open_.frames > frames_to_beat()) {
        const auto shorter = [&](const Kept &other) { return other.frames < open_.frames; };
        kept_.insert(std::find_if(kept_.begin(), kept_.end(), shorter),
                     {open_.first_frame, open_.frames, std::move(*snapshot)});
        if (kept_.size() > max_worst_places) kept_.pop_back();
    }
    open_ = {};
    open_snapshots_ = {};
}

const Snapshot *WorstSnapshots::find(const LateStretch &stretch) const {
    for (const Kept &kept : kept_)
        if (kept.first_frame == stretch.first_frame) return &kept.snapshot;
    return nullptr;
}

} // namespace ows::tools
