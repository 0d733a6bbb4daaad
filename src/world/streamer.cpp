#include "world/streamer.hpp"

#include "world/cell_listing.hpp"

namespace ows::world {
namespace {

// What a brick takes, and what it takes besides once it is known to hold chunks.
constexpr std::uint64_t brick_bytes = sizeof(interest::Brick) + sizeof(residency::BrickState);
constexpr std::uint64_t table_bytes = sizeof(residency::Cells) + sizeof(content::BrickSlots);

// So many batches are gathered into jobs at a time.
constexpr std::size_t most_gathered_starts = 64;
// Making the jobs for more cells than this would overrun a slice of time, and so would copying more bytes for them.
constexpr std::uint64_t most_gathered_cells = 64;
constexpr std::uint64_t most_gathered_bytes = 256U << 10U;

} // namespace

Streamer::Streamer(const Settings &settings, residency::Budget &budget, pack::Catalog &catalog,
                   const content::Origins &origins, save::Journal &journal, save::Backend &backend, content::PackIo &io,
                   content::Fetcher &fetcher, io::Payloads &payloads, content::Trash &trash, exec::Executor &executor,
                   const Features &features, Notices &notices, std::function<std::uint64_t()> measure_beside,
                   std::uint64_t handle_salt)
    : settings_(settings), budget_(budget), saved_bricks_(journal.saved_bricks()), io_(io), trash_(trash),
      executor_(executor), features_(features), notices_(notices), measure_beside_(std::move(measure_beside)),
      observers_(settings.hysteresis_cells, handle_salt), merger_(observers_, bricks_, settings.hysteresis_s),
      forecaster_(observers_, bricks_, mix_bits(~handle_salt)), residency_(bricks_, budget, settings.hysteresis_s),
      slots_(bricks_, trash), devices_(catalog, origins, residency_, settings.workers),
      save_locator_(journal, backend, executor),
      // A quarter of the index cache is for blocks of the packs' indexes, and the rest for idle bricks.
      locator_(catalog, save_locator_, origins, slots_, residency_, locating_, io, devices_, executor,
               settings.index_cache_bytes / 4),
      loader_(fetcher, catalog, origins, journal, residency_, locating_, slots_, payloads, io, devices_, executor),
      job_maker_(loader_, fetcher, catalog, origins, journal, residency_, slots_, io, devices_, executor),
      chunks_(bricks_, residency_, room_, scheduler_, arrivals_, slots_, trash, loader_) {}

void Streamer::collect(exec::TimeSlice &slice) {
    arrivals_.end_round();
    while (executor_.finish_next() && !slice.is_over()) {
    }
}

void Streamer::merge(double time_s, predict::Moment moment, exec::TimeSlice &slice, double share_s) {
    const double start_s = slice.is_limited() ? platform::Clock().now_s() : 0;
    frame_s_ = moment.frame_s;
    moment.is_roomy = slots_.resident_bytes() + residency_.host_bytes() <= budget_.capacity() / 2;
    moment.is_full = scheduler_.waits_for_room();
    moment.has_optional_demands = bricks_.has_optional_demands();
    residency_.set_time(time_s);
    observers_.sort_dirty();
    forecaster_.observe(moment, devices_.timings(settings_.lookahead_s));
    merger_.merge_moves(time_s);
    if (!merger_.has_burst()) chunks_.settle();
    moves_s_ = slice.is_limited() ? platform::Clock().now_s() - start_s : 0;

    merge_bursts(slice.extend(moves_s_ + share_s));
    slice.extend(share_s);
    for (int count = 1; forecaster_.has_due() && !slice.is_over(); ++count) {
        renew_forecast();
        if (count % 16 == 0) chunks_.settle();
    }
    chunks_.settle();
    locating_.retry_due(time_s);
    slice.extend(share_s);
    while ((residency_.expire_next() || forget_idle_brick()) && !slice.is_over()) loader_.discard();
    loader_.discard();
}

void Streamer::merge_bursts(exec::TimeSlice &slice) {
    // However the bursts keep coming, the evicts wait only for those that are there when they begin to wait.
    const bool was_waiting = merger_.bursts_entered() < evicts_wait_for_;
    if (!was_waiting) evicts_wait_for_ = merger_.bursts_begun();
    for (int count = 1; merger_.has_burst() && !slice.is_over(); ++count) {
        // So the bricks that a burst enters take the memory of those that it has left.
        if (!forget_idle_brick()) merger_.merge_burst_step();
        if (slice.is_limited() && count % 8 == 0) chunks_.settle();
    }
    const bool is_short = scheduler_.waits_for_room() || (residency::Weight{} - budget_.left()).is_positive();
    arrivals_.pause_evicts(merger_.bursts_entered() < evicts_wait_for_ && !is_short);
    if (!merger_.has_burst()) unmerged_window_bytes_ = 0;
}

void Streamer::renew_forecast() {
    const auto [observer, contacts] = forecaster_.renew_next();
    const auto late = std::ranges::find_if(contacts, [this](const auto &contact) { return would_be_late(contact); });
    if (late != contacts.end() && forecaster_.note_miss(observer))
        notices_.push_back({.kind = OWS_EVENT_LATE_WARNING, .handle = observer, .number = late->delay_s});
}

bool Streamer::would_be_late(const predict::Contact &contact) const noexcept {
    const ChunkId id = chunks_.find(contact.cell);
    const residency::BrickState &state = residency_[brick_of(id)];
    if ((state.missing() - state.resident).has(slot_of(id))) return contact.slack_s < frame_s_;
    if (!(state.loading - state.loaded - state.resident).has(slot_of(id))) return false;
    return contact.slack_s + ((residency_.now_ms() - (*state.cells)[slot_of(id)].since_ms) / 1e3) < 0;
}

void Streamer::clear_brick(BrickId id) {
    residency_.clear(id);
    loader_.discard();
    slots_.forget(id);
    locating_.forget(id);
    saved_bricks_.forget(bricks_[id].key);
}

bool Streamer::forget_idle_brick() {
    if (bricks_.idle().size() <= settings_.index_cache_bytes / 4 * 3 / (brick_bytes + table_bytes)) return false;
    const BrickId id = bricks_.idle().oldest();
    clear_brick(id);
    bricks_.forget(id);
    return true;
}

// Under a total limit the bricks' tables give way too. Past a quarter of it only required bricks are located, each in
// the place of one that holds nothing.
bool Streamer::has_room_for_index(Urgency urgency) {
    const auto tables = [this] { return slots_.open_count() * table_bytes; };
    if (tables() < budget_.total_limit() / 4) return true;
    if (need_of(urgency) != Need::required) return false;
    for (BrickId tries = std::min(bricks_.id_limit(), brick_cells); tries > 0; --tries) {
        const BrickId id = next_to_unlocate_++ % bricks_.id_limit();
        if (slots_.find(id) == nullptr || locating_.is_in_flight(id) || bricks_[id].demand != nullptr) continue;
        if ((residency_[id].holding() | bricks_[id].required).any()) continue;
        clear_brick(id);
        residency_.settle(id);
        break;
    }
    return tables() < budget_.total_limit() / 2;
}

bool Streamer::locate_next() {
    if (locator_.resume_next()) return true;
    residency::BrickHeap::Entry first = locating_.first();
    const bool is_stalled = first.id != no_id && !has_room_for_index(first.key);
    index_stalled_at_ = is_stalled ? first.key : least_urgent;
    // These have their tables already, and the host must not be left with outdated chunks.
    if (is_stalled) first = locating_.first_resident();
    if (first.id == no_id) return false;
    locator_.locate(first);
    return true;
}

// Frees what has been dropped, and lets the features follow. False if the time ran out first.
bool Streamer::catch_up(exec::TimeSlice &slice) {
    for (;;) {
        chunks_.settle();
        if (!trash_.free_some() && !trash_.dispose_some() && !features_.any(&Feature::catch_up)) return true;
        if (slice.is_over()) break;
    }
    chunks_.settle();
    return false;
}

// One pass of the scheduler. True if it has brought about more to do.
bool Streamer::schedule(exec::TimeSlice &slice, bool is_caught_up) {
    if (budget_.has_total_limit()) budget_.set_beside(measure_beside_() + room_.overhead_to_come());
    std::vector<residency::Batch> &starts = scheduler_.starts();
    bool has_answers = false;
    std::uint64_t with_jobs = residency_.loading_count(), bytes_with_jobs = budget_.used();
    const auto make_jobs = [&] {
        has_answers = (!starts.empty() && job_maker_.make_jobs(starts)) || has_answers;
        with_jobs = residency_.loading_count();
        bytes_with_jobs = budget_.used();
    };

    const std::uint64_t visits = residency_.visits().bricks;
    // A brick that the windows have unsettled takes a step at each end of the order to rank again, before anything can
    // be decided. Those steps are part of what the moves cost: a crowd would otherwise use up every slice with them.
    auto is_ranking = [this, seen = visits, left = 2 * residency_.take_unsettled()]() mutable {
        if (std::exchange(seen, residency_.visits().bricks) != residency_.visits().bricks || left == 0) return false;
        --left;
        return true;
    };
    scheduler_.begin({devices_.allowances(), !locating_.holds_up_windows(), is_caught_up, index_stalled_at_});
    while (scheduler_.step()) {
        const bool are_many = slice.is_limited() && (residency_.loading_count() >= with_jobs + most_gathered_cells ||
                                                     budget_.used() >= bytes_with_jobs + most_gathered_bytes);
        if (starts.size() >= most_gathered_starts || are_many) make_jobs();
        if (are_many && slice.overrun_s() > 0) break;
        if (is_caught_up) {
            if (!catch_up(slice)) break;
        } else {
            loader_.discard();
            trash_.free_some();
        }
        if (!is_ranking() && slice.is_over()) break;
    }
    scheduler_.end();
    const bool is_held_up = !scheduler_.has_finished() || (!is_caught_up && scheduler_.waits_for_room());
    const bool has_got_on =
        std::exchange(used_at_last_pass_, budget_.used()) != budget_.used() || visits != residency_.visits().bricks;
    fruitless_passes_ = has_got_on ? 0 : fruitless_passes_ + (is_held_up ? 1 : 0);
    make_jobs();
    pass_on_alarm();
    return has_answers;
}

void Streamer::pass_on_alarm() {
    const std::uint64_t over = scheduler_.take_alarm();
    if (over == 0) return;
    notices_.push_back({.kind = OWS_EVENT_OVER_BUDGET,
                        .status = OWS_ERROR_BUDGET,
                        .text = "The required chunks and the declared costs exceed the budget, or a pool's. Raise "
                                "it, or shrink a radius.",
                        .size = over});
}

void Streamer::dispatch(exec::WakePolicy policy, exec::TimeSlice &slice) {
    arrivals_.end_round();
    // A pass starts afresh in each update, so slices that are too short for it must grow.
    slice.multiply_least_steps(1 + fruitless_passes_);
    // A cancelled load gives its budget back at once, and one that needs no job may go on to need assets.
    for (bool again = true; again;) {
        if (loader_.sweep()) collect(slice.extend(0));
        bool is_caught_up = catch_up(slice.extend(0));
        const std::uint64_t visits = residency_.visits().bricks;
        for (slice.extend(0); locate_next() && !slice.is_over();) {
        }
        locator_.make_jobs();
        if (visits != residency_.visits().bricks) is_caught_up = is_caught_up && catch_up(slice);
        if (residency_.take_promotions()) loader_.promote();

        again = schedule(slice.extend(0), is_caught_up) || loader_.has_cancellations() ||
                residency_.feed().has(residency::ChangeFeed::locating);
        io_.set_observers(observers_.count());
        has_new_jobs_ = executor_.submit(policy) || has_new_jobs_;
        again = again && !slice.is_over();
    }
}

void Streamer::stock() {
    if (std::exchange(visits_at_last_update_, residency_.visits().bricks) != residency_.visits().bricks) return;
    bricks_.stock();
    residency_.stock();
    slots_.stock();
}

void Streamer::favour(std::uint64_t observer, bool is_first) {
    const interest::Observer &whose = observers_.get(observer);
    if (observers_.count() > 1 && whose.is_merged() && (std::exchange(has_new_jobs_, false) || is_first))
        loader_.put_first(whose);
}

residency::Readiness Streamer::readiness(std::uint64_t observer, ChunkId delivering, bool is_state_only) const {
    residency::ReadinessCheck check(residency_, scheduler_, {delivering, is_state_only});
    check.count_windows(observers_.get(observer), scratch_);
    for (const std::unique_ptr<Feature> &feature : features_) {
        for (const ChunkId id : feature->required_chunks()) check.count(brick_of(id), Mask::of(slot_of(id)), true);
    }
    residency::Readiness readiness = check.result();
    if (features_.any(&Feature::holds_up_readiness)) readiness.state = residency::Readiness::State::pending;
    return readiness;
}

std::uint64_t Streamer::list_cells(const ows_cell_query &query, std::span<ows_cell_entry> entries) const {
    CellListing listing(chunks_, query.min, query.max, query.flags, entries);
    if (query.observer == 0) {
        listing.add_all();
        return listing.count();
    }
    listing.add_windows(observers_.get(query.observer));
    for (const std::unique_ptr<Feature> &feature : features_) {
        for (const ChunkId id : feature->required_chunks()) listing.add(id);
    }
    return listing.count();
}

void Streamer::admit_windows(const interest::ObserverSpec &spec, bool is_new) {
    const double bytes = observers_.check(spec) * (brick_bytes + sizeof(interest::Claim) + 64);
    const auto merged_bytes = static_cast<double>((bricks_.count() - bricks_.idle().size()) * brick_bytes);
    const double all = bytes + (is_new ? merged_bytes + unmerged_window_bytes_ : 0);
    if (all > static_cast<double>(budget_.total_limit()) / 2) {
        throw Error(OWS_ERROR_BUDGET,
                    "The state of the windows would take " + std::to_string(static_cast<std::uint64_t>(all)) +
                        " bytes, which is more than half of total_limit_bytes. Raise that, or shrink a radius.");
    }
    if (is_new) unmerged_window_bytes_ += bytes;
}

void Streamer::add_statistics(ows_stats &stats) {
    const std::uint64_t idle = bricks_.idle().size();
    const std::uint64_t idle_tables = std::min<std::uint64_t>(idle, slots_.open_count());
    stats.observers = static_cast<std::uint32_t>(observers_.count());
    stats.resident_bytes = slots_.resident_bytes();
    stats.cached_bytes = static_cast<std::uint64_t>(room_.cached().weight.budget_bytes);
    stats.cached_chunks = static_cast<std::uint64_t>(room_.cached().cells);
    stats.host_bytes = residency_.host_bytes();
    stats.shortfall_bytes = scheduler_.shortfall();
    stats.index_cache_bytes += (idle * brick_bytes) + (idle_tables * table_bytes);
    stats.window_bytes = ((bricks_.count() - idle) * brick_bytes) + ((slots_.open_count() - idle_tables) * table_bytes);
    stats.loading_chunks = residency_.loading_count();
    stats.wasted_bytes += loader_.gap_bytes();
    stats.latency_s = devices_.slowest().latency_s();
    stats.bytes_per_s = devices_.slowest().bytes_per_s();
    stats.lookahead_s = settings_.lookahead_s.value_or(0);
    for (const predict::Timing &timing : devices_.timings(settings_.lookahead_s))
        stats.lookahead_s = std::max(stats.lookahead_s, timing.lookahead_s);
}

void Streamer::add_statistics(std::uint8_t layer, ows_layer_stats &stats) {
    stats.resident_bytes = slots_.resident_bytes(layer);
    stats.upload_s = residency_.layer(layer).upload_s;
    for (BrickId id = 0; id < bricks_.id_limit(); ++id) {
        if (!bricks_.exists(id) || bricks_[id].key.layer != layer) continue;
        const residency::BrickState &state = residency_[id];
        const residency::Tally::Sum cached = room_.cached(id);
        stats.cached_chunks += static_cast<std::uint64_t>(cached.cells);
        stats.cached_bytes += static_cast<std::uint64_t>(cached.weight.budget_bytes);
        stats.loading_chunks += state.loading.count();
        if (state.rare_state == nullptr) continue;
        stats.uploading_chunks += state.rare().unusable.count();
        const residency::Weight held = state.rare().pools.held(state.rare().pools.holding());
        for (std::size_t pool = 0; pool < most_pools; ++pool)
            stats.pool_bytes[pool] += static_cast<std::uint64_t>(held.pool_bytes[pool]);
    }
}

std::uint64_t Streamer::bytes() const noexcept {
    const std::uint64_t of_bricks = bricks_.bytes() + residency_.bytes() + slots_.bytes();
    // A brick that waits for its index is counted with all its tables.
    return std::max(of_bricks, (bricks_.count() * brick_bytes) + (slots_.open_count() * table_bytes)) +
           observers_.bytes() + merger_.bytes() + forecaster_.bytes() + order_.bytes() + room_.bytes() +
           arrivals_.bytes() + locating_.bytes() + chunks_.bytes();
}

} // namespace ows::world
