#pragma once

#include "content/locator.hpp"
#include "exec/time_slice.hpp"
#include "interest/merger.hpp"
#include "predict/forecaster.hpp"
#include "residency/holdings.hpp"
#include "residency/readiness.hpp"
#include "world/chunks.hpp"
#include "world/feature.hpp"
#include "world/settings.hpp"

#include <owstream/inspect.h>

namespace ows::world {

// The engine of one world. It owns the pure parts and the loaders, and moves work from each to the next.
//
// Every part works in small steps. The ordinary moves are merged whatever they cost, and all else only while the
// update's time slice lasts, so a burst is spread over updates and nothing else needs to know of time.
class Streamer {
public:
    // `measure_beside` gives what the world holds beside the budget. It is called only under a total limit.
    Streamer(const Settings &settings, residency::Budget &budget, pack::Catalog &catalog,
             const content::Origins &origins, save::Journal &journal, save::Backend &backend, content::PackIo &io,
             content::Fetcher &fetcher, io::Payloads &payloads, content::Trash &trash, exec::Executor &executor,
             const Features &features, Notices &notices, std::function<std::uint64_t()> measure_beside,
             std::uint64_t handle_salt);

    // ---- The parts of an update, in order.
    void note_update(double clock_s) noexcept { devices_.note_update(clock_s); }
    // Takes in the jobs that have come back.
    void collect(exec::TimeSlice &slice);
    // Brings what is asked for into line with the observers, at a time that never goes back. Only this forgets bricks.
    void merge(double time_s, predict::Moment moment, exec::TimeSlice &slice, double share_s);
    // Locates, makes room and starts loads, and hands the jobs to the workers. Worth repeating after events.
    void dispatch(exec::WakePolicy policy, exec::TimeSlice &slice);
    // Gets memory ready for the bricks to come, if the update has had nothing else to do.
    void stock();
    // What the last update's ordinary moves took.
    [[nodiscard]] double moves_s() const noexcept { return moves_s_; }

    // ---- For waits.
    // Puts the observer's jobs first, if there are new ones or the wait has just begun.
    void favour(std::uint64_t observer, bool is_first);
    void set_hysteresis_enabled(bool is_enabled) { residency_.set_hysteresis_enabled(is_enabled); }
    void cancel_all() noexcept { loader_.cancel_all(); }
    [[nodiscard]] bool can_locate() const noexcept { return locator_.can_resume(); }
    // `delivering` is a chunk whose callback has not returned, or no_id.
    [[nodiscard]] residency::Readiness readiness(std::uint64_t observer, ChunkId delivering, bool is_state_only) const;

    // ---- For the host's calls.
    // Returns how many there are in all.
    [[nodiscard]] std::uint64_t list_cells(const ows_cell_query &query, std::span<ows_cell_entry> entries) const;
    [[nodiscard]] residency::Holdings holdings(const interest::Observer &observer) const {
        return residency::holdings_of(residency_, observer.spec, scratch_);
    }
    // Throws unless the total limit has room for the windows of a new observer, or of one that is described anew.
    void admit_windows(const interest::ObserverSpec &spec, bool is_new);
    [[nodiscard]] residency::Device add_source_device() { return devices_.add_source(); }
    [[nodiscard]] interest::Observers &observers() noexcept { return observers_; }
    [[nodiscard]] const interest::Observers &observers() const noexcept { return observers_; }
    [[nodiscard]] predict::Forecaster &forecaster() noexcept { return forecaster_; }
    [[nodiscard]] const predict::Forecaster &forecaster() const noexcept { return forecaster_; }
    [[nodiscard]] Chunks &chunks() noexcept { return chunks_; }
    [[nodiscard]] const Chunks &chunks() const noexcept { return chunks_; }
    // For the event queue.
    [[nodiscard]] residency::Arrivals &arrivals() noexcept { return arrivals_; }
    [[nodiscard]] content::Slots &slots() noexcept { return slots_; }

    // Fills in what it knows. To `index_cache_bytes` and `wasted_bytes` it adds.
    void add_statistics(ows_stats &stats);
    // Fills in all but the counts of events.
    void add_statistics(std::uint8_t layer, ows_layer_stats &stats);
    [[nodiscard]] residency::Weight required_weight() { return room_.required(); }
    [[nodiscard]] std::uint64_t host_bytes() const noexcept { return residency_.host_bytes(); }
    // All that it holds, but for the chunks' bytes.
    [[nodiscard]] std::uint64_t bytes() const noexcept;
    // The bricks and the cells that it has looked at so far.
    [[nodiscard]] residency::Residency::Visits visits() const noexcept {
        return {residency_.visits().bricks + merger_.bricks_visited(), residency_.visits().cells};
    }

private:
    void merge_bursts(exec::TimeSlice &slice);
    void renew_forecast();
    [[nodiscard]] bool would_be_late(const predict::Contact &contact) const noexcept;
    [[nodiscard]] bool forget_idle_brick();
    void clear_brick(BrickId id);
    [[nodiscard]] bool locate_next();
    [[nodiscard]] bool has_room_for_index(Urgency urgency);
    [[nodiscard]] bool catch_up(exec::TimeSlice &slice);
    [[nodiscard]] bool schedule(exec::TimeSlice &slice, bool is_caught_up);
    void pass_on_alarm();

    const Settings &settings_;
    residency::Budget &budget_;
    save::SavedBricks &saved_bricks_;
    content::PackIo &io_;
    content::Trash &trash_;
    exec::Executor &executor_;
    const Features &features_;
    Notices &notices_;
    const std::function<std::uint64_t()> measure_beside_;

    interest::Bricks bricks_;
    interest::Observers observers_;
    interest::Merger merger_;
    predict::Forecaster forecaster_;
    residency::Residency residency_;
    residency::Order order_{residency_};
    residency::Room room_{residency_, order_};
    residency::Scheduler scheduler_{residency_, order_, room_};
    residency::Arrivals arrivals_{residency_};
    residency::Locating locating_{residency_, bricks_};
    content::Slots slots_;
    content::Devices devices_;
    content::SaveLocator save_locator_;
    content::Locator locator_;
    content::Loader loader_;
    content::JobMaker job_maker_;
    Chunks chunks_;

    double frame_s_ = 0, moves_s_ = 0;
    std::uint64_t evicts_wait_for_ = 0; // A count of bursts.
    std::uint64_t visits_at_last_update_ = 0, used_at_last_pass_ = 0;
    // The scheduler's passes that have run out of time since one last changed anything.
    std::uint32_t fruitless_passes_ = 0;
    double unmerged_window_bytes_ = 0;
    BrickId next_to_unlocate_ = 0;
    Urgency index_stalled_at_ = least_urgent;
    bool has_new_jobs_ = false;
    mutable std::array<Spans, 2> scratch_;
};

} // namespace ows::world
