#pragma once

#include "base/ring.hpp"
#include "interest/observers.hpp"

namespace ows::interest {

// Brings the windows, and their claims on bricks, into line with the observers.
//
// An ordinary move is merged at once. An observer that joins, leaves, jumps or is described anew is a burst, which is
// merged in steps. The bricks that a burst leaves are kept until all bursts of that update have entered theirs, so a
// hand-over between observers lets go of nothing.
class Merger {
public:
    Merger(Observers &observers, Bricks &bricks, double hysteresis_s) noexcept
        : observers_(observers), bricks_(bricks), margin_lag_s_(std::min(hysteresis_s / 8, 1.0)) {}

    // Once an update, at a time that never goes back. Merges the ordinary moves, and queues the bursts.
    void merge_moves(double time_s);

    [[nodiscard]] bool has_burst() const noexcept {
        return !bursts_.empty() || !departures_.empty() || !lone_departures_.empty();
    }
    // A few microseconds of that work, or the rows of one window.
    void merge_burst_step();
    // These count the bursts that have been queued, and those that have entered their bricks.
    [[nodiscard]] std::uint64_t bursts_begun() const noexcept { return bursts_entered_ + bursts_.size(); }
    [[nodiscard]] std::uint64_t bursts_entered() const noexcept { return bursts_entered_; }

    // All the bricks whose claims have been worked out.
    [[nodiscard]] std::uint64_t bricks_visited() const noexcept { return bricks_visited_; }
    [[nodiscard]] std::size_t bytes() const noexcept {
        return window_bytes_ + departures_.bytes() + lone_departures_.bytes() + bytes_of(left_) + bytes_of(moved_) +
               bytes_of(cell_changes_) + bytes_of(to_reshape_);
    }

private:
    struct Departure {
        Foothold foothold;
        std::uint64_t after_bursts = 0;
    };
    // How the windows of one observer are to be made.
    struct Plan {
        bool moves_anchor = false;
        bool renews_margins = false;
        std::int64_t lead_cells = 0;
        double leeway = 0; // How far it may move on before its margins and its anchor are looked at again.
    };

    struct Reshape {
        Observer *observer;
        std::size_t index;
        Plan plan;
    };

    // The moves are gathered first, and then carried to the bricks together.
    void merge_move(Observer &observer);
    void finish_moves();
    [[nodiscard]] Plan plan_for(Observer &observer);
    [[nodiscard]] double nudge(Observer &observer, std::size_t index, const Plan &plan);
    void reshape(Observer &observer, std::size_t index, const Plan &plan);
    void draw_outline(const ObserverSpec &spec, const Reach &reach, std::uint32_t lod, bool with_margin);
    void claim(Window &window, std::size_t most_bricks);
    void enter_step();

    Observers &observers_;
    Bricks &bricks_;
    const double margin_lag_s_;
    double now_s_ = 0;

    Ring<std::uint64_t> stale_margins_; // Handles, which may be stale.
    Ring<Observer *> bursts_;
    Ring<Departure> departures_;
    Ring<Foothold> lone_departures_; // From bricks that nothing else holds, in which there is nothing to hand over.
    std::uint64_t bursts_entered_ = 0;
    // Of the first burst.
    Plan burst_plan_;
    std::size_t windows_reshaped_ = 0;

    std::vector<Observer *> moved_;
    Outline next_;
    Spans coarse_;
    std::vector<Spans::Change> scratch_;
    std::vector<CellChange> cell_changes_;
    std::vector<Reshape> to_reshape_;
    std::vector<Foothold> left_;
    std::size_t window_bytes_ = 0;
    std::uint64_t bricks_visited_ = 0;
};

} // namespace ows::interest
