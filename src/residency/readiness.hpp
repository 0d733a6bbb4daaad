#pragma once

#include "interest/observers.hpp"
#include "residency/scheduler.hpp"

namespace ows::residency {

struct Readiness {
    enum class State : std::uint8_t { pending, ready, failed, cannot_fit };
    State state = State::pending;
    std::uint64_t required_cells = 0;
    std::uint64_t missing_cells = 0;
    ChunkId failure = no_id; // A required chunk that is corrupt, or else one that is unavailable.
};

// Sorts the required cells of one observer by what they wait for.
class ReadinessCheck {
public:
    struct Options {
        ChunkId delivering = no_id; // A chunk whose callback has not returned.
        bool is_state_only = false; // Counting may stop once it is pending.
    };

    ReadinessCheck(const Residency &residency, const Scheduler &scheduler, const Options &options) noexcept
        : residency_(residency), scheduler_(scheduler), options_(options) {}

    // The answer is for where the observer is now, even if its windows are out of date. `scratch` is for that case.
    void count_windows(const interest::Observer &observer, std::array<Spans, 2> &scratch) {
        const interest::ObserverSpec &spec = observer.spec;
        for (std::size_t layer = 0; layer < spec.reach.size(); ++layer) {
            const interest::Reach &reach = spec.reach[layer];
            for (std::uint32_t lod = 0; reach.required >= 0 && lod < reach.required_levels() && !is_decided(); ++lod) {
                if (!observer.is_merged()) reach.draw_required(scratch[0], scratch[1], spec.position, lod);
                const std::size_t window = (lod * spec.reach.size()) + layer;
                count_window(observer.is_merged() ? observer.windows[window].outline().required_part() : scratch[0],
                             {0, 0, 0, spec.space, static_cast<std::uint8_t>(layer), static_cast<std::uint8_t>(lod)},
                             BrickShape(reach.cell_size), observer.is_merged());
            }
        }
    }

    // `id` may be no_id.
    void count(BrickId id, const Mask &cells, bool is_merged) noexcept {
        const BrickState &state = residency_[id];
        const RareState &rare = state.rare();
        Mask there = state.settled();
        if (options_.delivering != no_id && brick_of(options_.delivering) == id)
            there.remove(slot_of(options_.delivering));
        const Mask missing = cells - there;
        result_.required_cells += options_.is_state_only ? 0 : cells.count();
        if (missing.none()) return;
        result_.missing_cells += missing.count();

        if ((missing & rare.corrupt).any()) result_.failure = chunk_id(id, (missing & rare.corrupt).first());
        if (result_.failure == no_id && (missing & rare.failed).any())
            result_.failure = chunk_id(id, (missing & rare.failed).first());
        corrupt_ += (missing & rare.corrupt & rare.failure_told).count();
        if (!is_merged || id == no_id) return;
        without_room_ += (missing & scheduler_.cannot_fit(id)).count();
    }

    [[nodiscard]] Readiness result() const noexcept {
        Readiness result = result_;
        if (result.missing_cells == 0) {
            result.state = Readiness::State::ready;
        } else if (result.missing_cells == corrupt_ + without_room_) {
            result.state = corrupt_ > 0 ? Readiness::State::failed : Readiness::State::cannot_fit;
        }
        return result;
    }

private:
    void count_window(const Spans &cells, const Key &grid, const BrickShape &shape, bool is_merged) noexcept {
        for_each_brick(cells.bounds(), grid, shape, [&](const Key &brick) {
            const Mask mask = is_decided() ? Mask{} : cells.mask_in(brick, shape);
            if (mask.any()) count(residency_.bricks().find(brick), mask, is_merged);
        });
    }

    [[nodiscard]] bool is_decided() const noexcept {
        return options_.is_state_only && result_.missing_cells > corrupt_ + without_room_;
    }

    const Residency &residency_;
    const Scheduler &scheduler_;
    const Options options_;
    Readiness result_;
    std::uint64_t corrupt_ = 0, without_room_ = 0;
};

} // namespace ows::residency
