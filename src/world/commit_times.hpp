#pragma once

#include <owstream/owstream.h>

#include <algorithm>
#include <cstdint>
#include <limits>
#include <utility>

namespace ows::world {

// Knows how long the last commit took, and since when a change has been waiting for one.
//
// Changes are open, then sealed, then in flight. Those of a commit that fails stay in flight here, since the next
// commit takes them along.
class CommitTimes {
public:
    // A frame has ended with the journal at this revision.
    void note_frame(std::uint64_t revision, double now_s) noexcept {
        if (std::exchange(revision_, revision) != revision) open_since_s_ = std::min(open_since_s_, now_s);
    }
    void note_seal() noexcept { sealed_since_s_ = std::min(sealed_since_s_, std::exchange(open_since_s_, never)); }
    void note_start() noexcept { flying_since_s_ = std::min(flying_since_s_, std::exchange(sealed_since_s_, never)); }
    void note_durable(double started_s, double finished_s) noexcept {
        flying_since_s_ = never;
        took_s_ = finished_s - started_s;
        finished_s_ = finished_s;
    }

    [[nodiscard]] bool has_times() const noexcept { return std::min(finished_s_, unsaved_since_s()) < never; }
    void add_statistics(ows_stats &stats, double now_s) const noexcept {
        stats.commit_s = took_s_;
        stats.since_commit_s = std::max(0.0, now_s - finished_s_);
        stats.unsaved_age_s = std::max(0.0, now_s - unsaved_since_s());
    }

private:
    static constexpr double never = std::numeric_limits<double>::infinity();

    [[nodiscard]] double unsaved_since_s() const noexcept {
        return std::min({open_since_s_, sealed_since_s_, flying_since_s_});
    }

    std::uint64_t revision_ = 0;
    double open_since_s_ = never, sealed_since_s_ = never, flying_since_s_ = never;
    double took_s_ = 0, finished_s_ = never;
};

} // namespace ows::world
