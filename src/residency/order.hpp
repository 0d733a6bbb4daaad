#pragma once

#include "residency/brick_heap.hpp"
#include "residency/rank_cache.hpp"
#include "residency/residency.hpp"

namespace ows::residency {

// Some cells of one brick that are equally urgent, or that go together.
struct Batch {
    BrickId brick = no_id;
    Mask cells;
    Urgency urgency = least_urgent;
};

// The standing order of all bricks, which lasts from frame to frame. Loads come from one end, with a line for each
// device, and what is given up comes from the other.
//
// A brick that has changed takes its place by a bound from its box. Its cells are ranked only once it is at an end, so
// however short the budget is, only the bricks on the edge of what fits are ever ranked.
class Order {
public:
    explicit Order(Residency &residency) noexcept : residency_(residency), bricks_(residency.bricks()) {}

    // ---- The urgent end.
    // Calls visit(device, bound) for each device that has cells to start. None of those is more urgent than the bound.
    template <class Visit>
    void for_each_line(Visit &&visit) {
        catch_up_starts();
        for (const Device device : busy_lines_) {
            const BrickHeap &line = lines_[static_cast<std::size_t>(device)];
            if (!line.empty()) visit(device, line.top().key);
        }
    }
    // The cells of the greatest need in the first brick of a line, with its bound.
    [[nodiscard]] Batch first_brick(Device device) const;
    // The most urgent of those. Empty if they are less urgent than the bound said, and the brick has been moved back.
    [[nodiscard]] Batch first_batch(Device device);
    // The cells are passed over until `end_pass`.
    void promise(const Batch &batch);
    void end_pass();

    [[nodiscard]] interest::RankRules rules() const noexcept { return rules_; }
    void set_rules(interest::RankRules rules);

    // ---- The other end.
    // The least urgent cells that take memory and can be given up at once. Its brick is no_id if there are none, and it
    // is empty if the last brick was more urgent than its bound said, and has been moved. If `pools` has any, they are
    // among those that take memory in the first of these.
    [[nodiscard]] Batch last_batch(PoolSet pools);
    // The least urgent of `cells`, of which there must be some.
    [[nodiscard]] Batch last_of(BrickId id, const Mask &cells);

    [[nodiscard]] std::size_t bytes() const noexcept;

private:
    [[nodiscard]] Mask cells_to_start(BrickId id, Device device) const noexcept;
    // `heap` is 0 for the budget, or one more than a pool's number.
    [[nodiscard]] Mask cells_to_give(BrickId id, std::size_t heap) const noexcept;
    // The cells whose rank comes first by `Before`.
    template <class Before>
    [[nodiscard]] Batch extreme_of(RankCache &cache, BrickId id, const Mask &cells, interest::RankRules rules);
    void catch_up_starts();
    void place(BrickId id, Device device);

    Residency &residency_;
    const interest::Bricks &bricks_;
    interest::RankRules rules_{true, true};
    std::vector<BrickHeap> lines_;                  // By device.
    std::vector<Device> busy_lines_;                // Those that have ever had a brick.
    std::vector<Device> source_lines_;              // By brick: the source's line that it was last put in.
    std::array<BrickHeap, 1 + most_pools> holders_; // By the complement of their urgency.
    std::vector<BrickId> promised_;
    RankCache start_ranks_{64}, holder_ranks_{64};
};

} // namespace ows::residency
