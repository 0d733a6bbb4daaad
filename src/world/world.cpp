#include "world/world.hpp"

#include "platform/file.hpp"
#include "save/provenance.hpp"

namespace ows::world {
namespace {

using exec::WakePolicy;
using State = residency::Readiness::State;

constexpr double never = std::numeric_limits<double>::infinity();
// A wait looks this often for retries that have come due.
constexpr double wait_tick_s = 0.02;
// Once every job is back, the threads that ran them are on their way out.
constexpr double leaving_grace_s = 1;
// Each of the six parts of an update's bookkeeping gets this share of the frame budget, and what those before it have
// left. The callbacks have the frame budget itself.
constexpr double part_share = 0.09;

std::uint64_t first_salt(const void *world) noexcept {
    const auto ticks = static_cast<std::uint64_t>(std::chrono::steady_clock::now().time_since_epoch().count());
    return mix_bits(reinterpret_cast<std::uintptr_t>(world)) ^ ticks;
}

std::uint64_t spare_limit(const Settings &settings) noexcept {
    return std::min(std::clamp<std::uint64_t>(settings.budget_bytes / 16, 1U << 20U, 64U << 20U),
                    settings.total_limit_bytes / 16);
}

[[noreturn]] void ask_for_poll() {
    throw Error(OWS_POLL_FIRST, "Events are waiting. Poll them, then make this call again.");
}

[[noreturn]] void report_started() {
    throw Error(OWS_STARTED, "It has started, and OWS_EVENT_SAVED will tell how it ends.");
}

} // namespace

// Marks the world as inside a call that runs callbacks, and refuses a second.
class World::Call {
public:
    Call(World &world, const char *name) : world_(world) {
        world.refuse_in_callback(name);
        world.is_in_call_ = true;
    }
    Call(const Call &) = delete;
    Call &operator=(const Call &) = delete;
    ~Call() { world_.is_in_call_ = world_.is_closing_ = false; }

private:
    World &world_;
};

World::World(Settings settings, ows_world *handle)
    : settings_(std::move(settings)), handle_(handle), salt_(first_salt(handle)),
      pool_(settings_.allocator.allocate != nullptr ? settings_.allocator : heap_.allocator(), spare_limit(settings_)),
      budget_(settings_.budget_bytes, settings_.total_limit_bytes),
      trash_(payloads_, settings_.dispose, settings_.user),
      files_(settings_.packs, settings_.file_reader, settings_.http, handle, next_salt()),
      backend_(settings_.packs, files_), journal_(backend_, catalog_.schema(), payloads_, budget_),
      io_({settings_.file_reader, settings_.pace, settings_.pace_user, handle}, catalog_, files_, pool_),
      fetcher_({settings_.prepare, settings_.user, handle, settings_.clock}, catalog_, origins_, io_, backend_,
               payloads_, trash_),
      executor_({settings_.workers, settings_.max_requests, settings_.clock, settings_.on_jobs, settings_.user, handle},
                pool_, next_salt()),
      streamer_(
          settings_, budget_, catalog_, origins_, journal_, io_, fetcher_, payloads_, trash_, executor_, features_,
          notices_, [this] { return measure_beside(); }, next_salt()),
      edits_(settings_, catalog_.schema(), journal_, streamer_.chunks(), payloads_, budget_, latch_),
      saver_(settings_, handle, catalog_.schema(), journal_, backend_, origins_, edits_, payloads_, budget_, executor_,
             notices_, lock_, latch_),
      events_(settings_, handle, streamer_.chunks(), streamer_.arrivals(), streamer_.slots(), trash_, features_,
              notices_, lock_, latch_),
      retains_(payloads_, next_salt()) {}

// ---- Setting it up.

void World::open() {
    for (const std::string &path : settings_.packs) catalog_.mount(path, files_);
    for (std::size_t pack = 0; pack < catalog_.pack_count(); ++pack)
        executor_.open_lane(io_.lane_of(static_cast<std::uint8_t>(pack)));
    backend_.identify(catalog_);
    for (const Key &key : journal_.open(settings_.save, settings_.snapshot, settings_.http.timeout_s))
        notices_.push_back({.kind = OWS_EVENT_SAVED_OVER_CHANGED, .key = key});
    if (!settings_.save.empty() || !settings_.snapshot.empty()) edits_.keep_headroom();
    seed_ = save::settle_seed(journal_, settings_.seed);
    space_count_ = schema().spaces.size();
    schema_bytes_ = schema().bytes();
    sync_layers();
    for (const ows_portal &portal : schema().portals) streamer_.forecaster().add_portal(portal);
}

void World::sync_layers() {
    for (std::uint32_t layer = 0; layer < schema().layers.size(); ++layer) {
        chunks().layer(layer).cell_size = schema().layers[layer].cell_size;
        chunks().layer(layer).is_prepared = settings_.prepare != nullptr && !origins_.layer(layer).has_rows;
    }
    journal_.index().name(schema());
}

void World::check_layers_open() const {
    if (has_fixed_layers_) throw Error(OWS_ERROR_STATE, "Add layers and generators before the first observer.");
}

std::uint32_t World::add_layer(pack::LayerInfo info, ows_request_fn source, void *user, std::uint32_t source_bytes) {
    check_layers_open();
    const auto known = schema().find_layer(info.name);
    if (known && source != nullptr) {
        const content::LayerOrigin &origin = origins_.layer(*known);
        require(!origin.has_rows, "An entity layer cannot have a source.");
        require(!origin.is_generated && !origin.is_input,
                "A layer that a generator makes or reads cannot have a source.");
    }
    if (!known) journal_.index().check_layer(info);
    const std::uint32_t layer = catalog_.schema().add_layer(info.name, info.cell_size);
    pack::LayerInfo &added = catalog_.schema().layers[layer];
    added.lod_count = std::max(added.lod_count, info.lod_count);
    if (!known) {
        added.format = std::move(info.format);
        added.parameters = std::move(info.parameters);
        added.check = info.check;
    }
    sync_layers();
    if (source == nullptr) return layer;
    if (origins_.layer(layer).source == nullptr) chunks().layer(layer).source_device = streamer_.add_source_device();
    executor_.open_lane(exec::source_lane(layer));
    origins_.layer(layer).source = source;
    origins_.layer(layer).user = user;
    origins_.set_endless();
    chunks().layer(layer).source_bytes = source_bytes;
    return layer;
}

std::uint32_t World::add_spaces(std::span<const std::string> names) {
    std::uint32_t space = 0;
    for (const std::string &name : names) {
        space = catalog_.schema().add_space(name);
        // The schema, its map of names and the save's index each have it.
        if (space >= space_count_) schema_bytes_ += 3 * (name.size() + sizeof(std::string));
    }
    journal_.index().name(schema());
    space_count_ = schema().spaces.size();
    return space;
}

void World::share(const EditGuard &guard) {
    edits_.set_guard(guard);
    lock_.share();
}

void World::check_sharing() const {
    refuse_in_callback("ows_region_setup");
    if (edits_.guard() != nullptr) throw Error(OWS_ERROR_STATE, "The world has its regions already.");
    if (!edits_.marks().empty()) throw Error(OWS_ERROR_STATE, "Write the marked chunks before setting up regions.");
}

content::WholeReader &World::whole() {
    if (!whole_) whole_.emplace(catalog_, files_, origins_, journal_, backend_, payloads_);
    return *whole_;
}

// ---- Calls that do not block.

void World::refuse_in_callback(const char *call) const {
    if (is_in_call_) throw Error(OWS_ERROR_STATE, std::string(call) + " cannot be called from inside a callback.");
}

void World::refuse_while_locked() const {
    if (edits_.guard() != nullptr && edits_.guard()->holds_anything())
        throw Error(OWS_ERROR_LOCKED, "A region is still locked. Unlock it, and then try again.");
}

void World::refuse_while_closing(const char *what) const {
    if (is_closing_) throw Error(OWS_ERROR_STATE, std::string("The world is closing, and ") + what + ".");
}

void World::check_key(const Key &key) const {
    if (key.layer == asset_layer) {
        const bool known = key.x >= 0 && static_cast<std::size_t>(key.x) < schema().assets.size();
        require(known && key == Key{key.x, 0, 0, 0, asset_layer, 0}, "The key is not that of an asset of this world.");
        return;
    }
    require(key.layer < schema().layers.size(), "The key's layer is not one of this world's.");
    require(key.space < space_count_, "The key's space is not one of this world's.");
    require(key.lod < OWS_MAX_LODS, "The key's level of detail must be under 16.");
    require(BrickShape(schema().layers[key.layer].cell_size).holds(key),
            "The key must be 0 on its layer's unsliced axes.");
}

ChunkId World::resident_chunk(const Key &key) const {
    const ChunkId id = streamer_.chunks().find(key);
    if (streamer_.chunks().is_resident(id)) return id;
    throw Error(OWS_ERROR_ABSENT, "The " + schema().describe(key) + " is not resident.");
}

std::uint64_t World::retain(const Key &key) {
    // During its evict a chunk is no longer resident, but its bytes are still the host's.
    const content::Version *leaving = chunks().is_resident(chunks().find(key)) ? nullptr : events_.find_outgoing(key);
    io::Payload *payload = leaving != nullptr ? leaving->payload : chunks().slots().shown(resident_chunk(key)).payload;
    require(!origins_.has_rows(key), "A cell of this layer has no bytes to retain.");
    if (payload == nullptr) throw Error(OWS_ERROR_STATE, "That chunk's bytes were dropped with OWS_COST_DROP_BYTES.");
    return retains_.add(*payload);
}

std::uint64_t World::add_observer(interest::ObserverSpec spec) {
    refuse_while_closing("takes no new observer");
    streamer_.admit_windows(spec, true);
    const std::uint64_t handle = streamer_.observers().add(std::move(spec));
    streamer_.forecaster().add(handle);
    has_fixed_layers_ = true;
    streamer_.set_hysteresis_enabled(true);
    features_.each(&Feature::resume);
    return handle;
}

void World::set_observer(std::uint64_t observer, interest::ObserverSpec spec) {
    static_cast<void>(streamer_.observers().get(observer));
    streamer_.admit_windows(spec, false);
    streamer_.observers().set(observer, std::move(spec));
}

void World::invalidate(const Key &min, const Key &max) {
    features_.each(&Feature::on_invalidate);
    chunks().invalidate(min, max);
}

void World::set_budget(std::uint64_t bytes) {
    budget_.set_limit(bytes);
    if (budget_.headroom() > 0) edits_.keep_headroom();
}

bool World::complete(std::uint64_t request, ows_status result, const void *data, std::uint64_t size) {
    if ((request & io::HostFiles::blocking_bit) == 0) return executor_.complete(request, result, data, size);
    return files_.host() != nullptr && files_.host()->complete(request, result, data, size);
}

// ---- Memory.

// All that is held beside the budget.
MemoryUse World::memory() const noexcept {
    // What loads have reserved may not have been allocated yet.
    const std::uint64_t chunk_bytes = budget_.used() - streamer_.host_bytes();
    const std::uint64_t in_use = chunk_bytes + executor_.live_bytes() + io_.buffer_bytes() + catalog_.cached_bytes();
    MemoryUse use{std::max(pool_.held_bytes() + heap_.hole_bytes(), in_use) - chunk_bytes,
                  pool_.spare_bytes() + heap_.hole_bytes()};
    use.bytes += sizeof(World) + schema_bytes_ + streamer_.bytes() + journal_.bytes() + backend_.bytes() +
                 fetcher_.bytes() + trash_.bytes() + events_.bytes() + retains_.bytes();
    for (const std::unique_ptr<Feature> &feature : features_) {
        use.bytes += feature->memory().bytes;
        use.reusable_bytes += feature->memory().reusable_bytes;
    }
    return use;
}

// An evict often frees a place for the next chunk, and no page. So some room is always set aside for such places, and
// within that an evict counts in full.
std::uint64_t World::measure_beside() const noexcept {
    const MemoryUse use = memory();
    return use.bytes + (budget_.total_limit() / 8) - std::min(use.reusable_bytes, budget_.total_limit() / 8);
}

ows_stats World::gather_stats() {
    ows_stats stats{};
    stats.budget_bytes = budget_.limit();
    stats.used_bytes = budget_.used();
    stats.peak_bytes = budget_.peak();
    stats.unsaved_bytes = budget_.unsaved();
    stats.retained_bytes = retains_.retained_bytes();
    stats.staging_bytes = executor_.live_bytes() + io_.buffer_bytes();
    stats.index_cache_bytes = catalog_.cached_bytes();
    const std::uint64_t held = pool_.held_bytes() + heap_.hole_bytes();
    stats.slack_bytes =
        held - std::min(held, budget_.used() - streamer_.host_bytes() + stats.staging_bytes + stats.index_cache_bytes);
    stats.total_bytes = budget_.used() + memory().bytes;
    stats.pending_jobs = executor_.live_jobs();
    stats.loads = events_.totals().loads;
    stats.evictions = events_.totals().evictions;
    stats.failures = events_.totals().failures;
    stats.resident_chunks = stats.loads - stats.evictions;
    stats.reads = io_.reads();
    stats.read_bytes = io_.read_bytes();
    stats.wasted_bytes = payloads_.wasted_bytes();
    stats.commits = saver_.commits();
    streamer_.add_statistics(stats);
    features_.each(&Feature::add_statistics, stats);
    return stats;
}

// ---- Updates.

// Returns how long they have taken, or 0 if there is no limit to that.
double World::do_chores(double most_s) {
    if (!features_.any(&Feature::do_chore)) return 0;
    const platform::Clock clock;
    const double start_s = clock.now_s();
    while (features_.any(&Feature::do_chore) && clock.now_s() - start_s < most_s) {
    }
    return most_s < never ? clock.now_s() - start_s : 0;
}

bool World::step(WakePolicy policy, double frame_budget_s) {
    // On a simulated clock a run must repeat exactly, so nothing is spread. A large crowd's moves bring a large amount
    // of ordinary work with them, so the shares grow with what those cost.
    const bool is_spread = frame_budget_s < never && !settings_.clock.is_simulated();
    exec::TimeSlice slice = is_spread ? exec::TimeSlice(settings_.clock.now_s()) : exec::TimeSlice();
    const double share_s = is_spread ? part_share * (frame_budget_s + (1.3 * streamer_.moves_s())) : 0;

    journal_.end_frame();
    events_.expire();
    // Results first: a chunk that has arrived is worth keeping, where one in flight would be cancelled.
    streamer_.collect(slice.extend(share_s));
    features_.each(&Feature::begin_update, played_s_);
    // Chores take up to half of the callbacks' time.
    const double chores_s = do_chores(is_spread ? frame_budget_s / 2 : never);
    slice.extend(chores_s);
    if (!is_closing_) saver_.tick(time_s_, chunks().scheduler().waits_for_room());
    saver_.make_jobs();
    streamer_.merge(time_s_, {host_time_s_.value_or(0), played_s_, step_s_}, slice, share_s);
    streamer_.dispatch(policy, slice.extend(2 * share_s));
    if (settings_.on_event == nullptr || !events_.call_back(frame_budget_s - chores_s)) return false;

    if (is_spread) slice = exec::TimeSlice(settings_.clock.now_s() + share_s);
    // The index may have come meanwhile, and the workers should have their next jobs before the wait returns.
    if (policy == WakePolicy::waiting) streamer_.collect(slice);
    saver_.make_jobs();
    streamer_.dispatch(policy, slice);
    return true;
}

void World::update(double host_time_s) {
    require(std::isfinite(host_time_s), "The time must be finite, and this one is NaN or infinite.");
    const Call call(*this, "ows_world_update");
    // The cap keeps small steps from vanishing in the sum after an absurd one.
    step_s_ = std::clamp(host_time_s - host_time_s_.value_or(host_time_s), 0.0, 1e6);
    time_s_ += step_s_;
    played_s_ += step_s_;
    host_time_s_ = host_time_s;
    streamer_.note_update(settings_.clock.now_s());
    step(WakePolicy::lazy, settings_.frame_budget_s);
    streamer_.stock();
    step_s_ = 0;
}

std::uint32_t World::poll(std::span<ows_event> events) {
    if (settings_.on_event != nullptr) throw Error(OWS_ERROR_STATE, "This world delivers its events to on_event.");
    const Call call(*this, "ows_world_poll");
    if (!latch_.is_set()) return events_.poll(events);
    std::uint32_t count = 0;
    while (count < events.size() && events_.next_shutdown_event(events[count])) ++count;
    return count;
}

// ---- Calls that block.

// Lets the workers get on, and the engine's time with them.
void World::idle(const platform::Deadline &deadline) {
    if (is_closing_) files_.interrupt(false);
    const double before_s = settings_.clock.now_s();
    {
        const WorldLock::Outside outside(lock_);
        executor_.help_or_wait(std::min(deadline.end(), platform::Deadline(wait_tick_s).end()));
    }
    latch_.check();
    time_s_ += std::max(0.0, settings_.clock.now_s() - before_s);
}

void World::wait(std::uint64_t observer, double timeout_s) {
    static_cast<void>(streamer_.observers().get(observer));
    const Call call(*this, "ows_observer_wait");
    const platform::Deadline deadline(timeout_s);
    for (bool is_first = true;; is_first = false) {
        const bool delivered = step(WakePolicy::waiting, never);
        const State state = readiness(observer, true).state;
        if (state == State::ready) return;
        streamer_.favour(observer, is_first);
        const bool has_event = events_.has_event();
        if (has_event && settings_.on_event == nullptr) ask_for_poll();
        if ((!has_event && state != State::pending) || deadline.passed()) refuse_wait(readiness(observer));
        if (!has_event && !streamer_.can_locate() && !(delivered && executor_.live_jobs() == 0)) idle(deadline);
    }
}

void World::refuse_wait(const residency::Readiness &readiness) const {
    const std::string failure = readiness.failure != no_id ? streamer_.chunks().slots().failure(readiness.failure) : "";
    if (readiness.state == State::failed) throw Error(OWS_ERROR_CORRUPT, failure);
    if (readiness.state == State::cannot_fit) {
        const bool is_total = budget_.room().total_bytes < budget_.room().budget_bytes;
        const std::string limit =
            is_total ? "total_limit_bytes of " + std::to_string(budget_.total_limit()) + " leaves. Raise that"
                     : "budget of " + std::to_string(budget_.limit()) + ". Raise the budget";
        throw Error(OWS_ERROR_BUDGET, "The required chunks need " +
                                          std::to_string(streamer_.chunks().scheduler().shortfall()) +
                                          " bytes more than the " + limit + ", or shrink the required radius.");
    }
    throw Error(OWS_ERROR_TIMEOUT, "The time was up with " + std::to_string(readiness.missing_cells) + " of " +
                                       std::to_string(readiness.required_cells) + " required cells still to come." +
                                       (failure.empty() ? "" : " " + failure));
}

// Delivers no event, so nothing that the host holds changes under it.
void World::wait_for_ticket(std::uint64_t ticket, const platform::Deadline &deadline) {
    for (exec::TimeSlice endless;; idle(deadline)) {
        streamer_.collect(endless);
        saver_.make_jobs();
        executor_.submit(WakePolicy::at_once);
        if (saver_.has_ended(ticket)) return;
        if (!deadline.passed()) continue;
        saver_.stop_waiting(ticket);
        throw Error(OWS_ERROR_TIMEOUT,
                    "The time was up before the disk had it. It goes on, and OWS_EVENT_SAVED will tell how it ends.");
    }
}

void World::await_or_start(std::uint64_t ticket, double timeout_s) {
    saver_.make_jobs();
    executor_.submit(WakePolicy::at_once);
    if (timeout_s == 0) report_started();
    wait_for_ticket(ticket, platform::Deadline(timeout_s));
}

void World::flush(double timeout_s, std::uint64_t &ticket) {
    const Call call(*this, "ows_world_flush");
    if (settings_.save.empty())
        throw Error(OWS_ERROR_STATE, "This world has no save to flush to. Open it with one, or take a snapshot.");
    await_or_start(ticket = saver_.flush(timeout_s > 0), timeout_s);
}

void World::snapshot(const std::string &path, double timeout_s, std::uint64_t &ticket) {
    const Call call(*this, "ows_world_snapshot");
    await_or_start(ticket = saver_.snapshot(platform::absolute_path(path), timeout_s > 0), timeout_s);
}

// Returns when every event is delivered, every job is back, and all that the callbacks wrote is saved.
void World::wind_down(const platform::Deadline &deadline) {
    journal_.end_frame();
    features_.each(&Feature::wind_down);
    streamer_.observers().remove_all();
    streamer_.set_hysteresis_enabled(false);
    for (;;) {
        // Marked chunks stay until they are written, and evicting the others may make the room for that.
        const bool delivered = step(WakePolicy::at_once, never);
        if (events_.has_event() && settings_.on_event == nullptr) ask_for_poll();
        if (delivered || events_.has_event()) {
            if (deadline.passed() && events_.has_event()) break;
        } else if (!edits_.marks().empty()) {
            saver_.ask_for_marks();
        } else if (saver_.has_unsaved() && journal_.is_durable()) {
            wait_for_ticket(saver_.flush(true), deadline);
        } else if (executor_.live_jobs() == 0) {
            return;
        } else if (deadline.passed()) {
            break;
        } else {
            idle(deadline);
        }
    }
    throw Error(OWS_ERROR_TIMEOUT, "The time was up with " + std::to_string(executor_.live_jobs()) +
                                       " reads unfinished. Close the world again, or abandon it.");
}

void World::wind_down_stopped() {
    events_.list_shutdown_events();
    if (settings_.on_event == nullptr && events_.has_shutdown_event()) ask_for_poll();
    for (ows_event event; events_.next_shutdown_event(event);) {
        const WorldLock::Outside outside(lock_);
        settings_.on_event(settings_.user, handle_, &event);
    }
    streamer_.cancel_all();
    files_.interrupt(true);
    executor_.stop();
}

void World::close(double timeout_s) {
    const Call call(*this, "ows_world_close");
    refuse_while_locked();
    is_closing_ = true;
    const platform::Deadline deadline(timeout_s);
    try {
        latch_.guard([&] { wind_down(deadline); });
    } catch (const Stopped &) {
        wind_down_stopped();
    }
    refuse_while_locked();
    if (!executor_.wait_for_visitors(std::max(deadline.end(), platform::Deadline(leaving_grace_s).end())))
        throw Error(OWS_ERROR_TIMEOUT,
                    "A callback on another thread has not returned. Close the world again, or abandon it.");
    if (latch_.is_set()) saver_.rescue();
}

void World::abandon(std::function<void()> free_world) {
    {
        const WorldLock::Inside inside(lock_);
        refuse_in_callback("ows_world_abandon");
        refuse_while_locked();
    }
    streamer_.cancel_all();
    files_.interrupt(true);
    executor_.abandon(std::move(free_world));
}

} // namespace ows::world
