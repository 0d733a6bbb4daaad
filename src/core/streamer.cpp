#include "core/streamer.hpp"

namespace ows::core {
namespace {

// Sorts the required cells of one observer by what they wait for.
class ReadinessTally {
public:
    ReadinessTally(const Scheduler &scheduler, ChunkId delivering) : scheduler_(scheduler), delivering_(delivering) {}

    void count_unknown(std::uint64_t cells) noexcept {
        result_.required_cells += cells;
        result_.missing_cells += cells;
    }

    [[nodiscard]] bool is_pending() const noexcept { return result_.missing_cells > corrupt_ + without_room_; }

    void count(ChunkId id, const Cell &cell, bool merged) noexcept {
        ++result_.required_cells;
        const bool there = cell.shown == Shown::no ? cell.content == Content::absent
                                                   : cell.pinned || (cell.shown == Shown::current && !cell.displaced);
        if (!there || id == delivering_) count_missing(id, cell, merged);
    }

    void count_missing(ChunkId id, const Cell &cell, bool merged) noexcept {
        ++result_.missing_cells;
        if (cell.failed() && (result_.failure == no_id || cell.content == Content::corrupt)) result_.failure = id;
        if (cell.content == Content::corrupt && cell.failure_told) {
            ++corrupt_;
        } else if (merged && (cell.needs_start() || cell.blocked) && scheduler_.cannot_fit(id, cell)) {
            ++without_room_;
        } else if (cell.in_flight()) {
            in_flight_ = id;
        }
    }

    // One of the missing cells that is on its way, or no_id.
    [[nodiscard]] ChunkId in_flight() const noexcept { return in_flight_; }

    [[nodiscard]] Readiness finish() noexcept {
        if (result_.missing_cells == 0) {
            result_.state = Readiness::State::ready;
        } else if (result_.missing_cells == corrupt_ + without_room_) {
            result_.state = corrupt_ > 0 ? Readiness::State::failed : Readiness::State::cannot_fit;
        }
        return result_;
    }

private:
    const Scheduler &scheduler_;
    ChunkId delivering_;
    ChunkId in_flight_ = no_id;
    Readiness result_;
    std::uint64_t corrupt_ = 0;
    std::uint64_t without_room_ = 0;
};

} // namespace

void Streamer::merge(double time_s, const Timing &timing) {
    chunks_.begin_merge(time_s);
    forecaster_.observe(timing);
    interest_.merge(time_s);
    forecaster_.plan(timing, scheduler_.windows_fit());
    assets_.catch_up();
    chunks_.end_merge();
    locating_.update(time_s);
}

void Streamer::wind_down(double time_s) {
    interest_.remove_all();
    assets_.release_residents();
    merge(time_s, {});
    while (chunks_.give_up_hysteresis() != no_id) {
    }
}

ChunkId Streamer::find(const Key &key) const noexcept {
    if (key.layer >= layers_.size() && key.layer != asset_layer) return no_id;
    const BrickShape shape(key.layer == asset_layer ? asset_cell_size : layers_[key.layer].cell_size);
    const BrickId brick = bricks_.find(shape.brick_of(key));
    return brick != no_id ? chunk_id(brick, shape.slot_of(key)) : no_id;
}

// A wait asks after every job. While the chunk that was last found in flight still is, nothing need be counted.
bool Streamer::still_awaits(const Observer &observer) const noexcept {
    if (!bricks_.has_cell(awaited_)) return false;
    const Cell &cell = bricks_.cell(awaited_);
    const Key key = bricks_.key(awaited_);
    return cell.in_flight() && cell.shown == Shown::no && !cell.blocked && key.lod == 0 &&
           observer.holds(key, Need::required);
}

Readiness Streamer::readiness(std::uint64_t handle, ChunkId delivering, bool state_only) const {
    const Observer &observer = interest_.get(handle);
    if (state_only && !observer.moved && still_awaits(observer)) return {};
    ReadinessTally tally(scheduler_, delivering);
    assets_.for_each_resident([&](ChunkId id, const Cell &cell) { tally.count(id, cell, true); });
    for (std::size_t layer = 0; layer < layers_.size(); ++layer) {
        const Window &window = observer.windows[layer];
        if (!observer.moved) {
            window.required_part().for_each([&](const Run &run) {
                if (state_only && tally.is_pending()) return;
                window.bricks.for_each(bricks_, run,
                                       [&](ChunkId id, const Cell &cell, auto) { tally.count(id, cell, true); });
            });
            continue;
        }
        // Its windows are out of date, and the answer must be for where it is now.
        const ObserverSpec &spec = observer.spec;
        if (spec.reach[layer].required < 0) continue;
        scratch_.assign(place_of(spec.position, layers_[layer].cell_size), spec.reach[layer].required, spec.shape);
        scratch_.for_each([&](const Run &run) {
            for (std::int64_t x = run.first; x <= run.last; ++x) {
                const ChunkId id =
                    find({static_cast<std::int32_t>(x), static_cast<std::int32_t>(run.y),
                          static_cast<std::int32_t>(run.z), spec.space, static_cast<std::uint8_t>(layer), 0});
                if (id == no_id) {
                    tally.count_unknown(1);
                } else {
                    tally.count(id, bricks_.cell(id), false);
                }
            }
        });
    }
    awaited_ = tally.in_flight();
    return tally.finish();
}

} // namespace ows::core
