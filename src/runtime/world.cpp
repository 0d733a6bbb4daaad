#include "runtime/world.hpp"

namespace ows::runtime {

World::World(Settings settings, ows_world *handle) : parts_(std::move(settings), handle, *this) {}

World::~World() {
    // Jobs are left only in an abandoned or a stopped world, where nothing wants their results.
    if (parts_.jobs.any() != nullptr || parts_.latch.is_set()) parts_.pool.free_all_at_end();
    while (Job *job = parts_.jobs.any()) {
        if (job->from_source != nullptr) parts_.payloads.adopt(*job->from_source, 0);
        for (const Item &item : job->items) parts_.dispose(item.key, item.prepared);
        parts_.jobs.free(job);
    }
}

void World::refuse_in_callback(const char *call) const {
    if (inside_) throw Error(OWS_ERROR_STATE, std::string(call) + " cannot be called from inside a callback.");
}

void World::refuse_while_locked() const {
    if (parts_.guard != nullptr && parts_.guard->holds_anything())
        throw Error(OWS_ERROR_LOCKED, "A region is still locked. Unlock it, and then try again.");
}

void World::invalidate(const Key &min, const Key &max) {
    if (parts_.generator != nullptr) parts_.generator->forget();
    parts_.core.locating().invalidate(min, max);
}

void World::set_budget(std::uint64_t bytes) {
    parts_.budget.set_limit(bytes);
    if (parts_.budget.headroom() > 0) edits_.keep_headroom();
}

std::uint64_t World::acquire_asset(std::uint32_t asset) {
    if (closing_) throw Error(OWS_ERROR_STATE, "The world is closing, and loads no more assets.");
    return delivery_.acquire(asset);
}

std::uint64_t World::add_observer(core::ObserverSpec spec) {
    if (closing_) throw Error(OWS_ERROR_STATE, "The world is closing, and takes no new observer.");
    const std::uint64_t handle = parts_.core.interest().add(std::move(spec));
    layers_fixed_ = true;
    parts_.core.assets().hold_residents();
    show_levels_for(parts_.core.interest().get(handle).spec);
    return handle;
}

void World::set_observer(std::uint64_t observer, const core::ObserverSpec &spec) {
    parts_.core.interest().set(observer, spec);
    show_levels_for(spec);
}

void World::show_levels_for(const core::ObserverSpec &spec) {
    for (std::size_t layer = 0; layer < spec.reach.size(); ++layer) {
        if (spec.reach[layer].shows_levels) parts_.core.detail().enable(static_cast<std::uint8_t>(layer));
    }
}

void World::record(const std::string &path) {
    recorder_.start(path);
    submit({});
}

core::Timing World::timing() const noexcept {
    const bool generates_later = parts_.generator != nullptr && parts_.generation.delay_s() > parts_.flow.delay_s();
    const core::Flow &flow = generates_later ? parts_.generation : parts_.flow;
    const double delay_s = flow.delay_s();
    // Just long enough to ask in time: on a busy device, reads that a longer guess wastes cost more than it gains.
    const double learnt_s = std::min(1.3 * delay_s, 10.0);
    const std::uint64_t in_use =
        parts_.budget.used() - std::min(parts_.budget.used(), parts_.core.chunks().shelves().bytes(core::Shelf::cache));
    return {host_time_s_.value_or(0),
            played_s_,
            step_s_,
            delay_s,
            parts_.settings.lookahead_s.value_or(learnt_s),
            flow.latency_s(),
            flow.spare(),
            in_use <= parts_.budget.limit() / 2};
}

WholeReader &World::whole() {
    if (!whole_) whole_.emplace(parts_, edits_);
    return *whole_;
}

void World::collect() {
    JobList jobs = parts_.workers.queue().collect();
    while (Job *job = jobs.pop()) {
        parts_.totals.reads += job->was_read ? 1 : 0;
        parts_.totals.read_bytes += job->read_bytes;
        if (job->kind == Job::Kind::index) {
            locator_.collect(*job);
        } else if (job->kind == Job::Kind::task) {
            saver_.collect(*job);
        } else if (job->kind == Job::Kind::recording) {
            recorder_.collect(*job);
        } else {
            loader_.collect(*job);
        }
        parts_.jobs.free(job);
    }
    locator_.resume();
}

// Starts what can start, and hands it to the workers in one batch.
void World::dispatch() {
    if (rows_ != nullptr) rows_->catch_up();
    if (parts_.core.chunks().take_promotions()) parts_.workers.queue().promote(parts_.core.bricks());
    // A cancelled load gives its budget and its slot back at once, and one that needs no job may go on to need assets.
    for (bool again = true; again;) {
        if (loader_.sweep()) collect();
        parts_.core.schedule();
        JobList jobs;
        again = loader_.make_jobs(jobs) || loader_.has_cancellations();
        locator_.make_jobs(jobs);
        submit(jobs);
    }
}

void World::submit(JobList jobs) {
    recorder_.make_jobs(jobs);
    saver_.make_jobs(jobs);
    if (jobs.empty()) return;
    const double now_s = parts_.settings.clock.now_s();
    bool required = parts_.core.locating().holds_up_windows();
    for (Job *job = jobs.front(); job != nullptr; job = job->next) {
        job->started_s = now_s;
        required = required || (job->kind != Job::Kind::index && core::need_of(job->urgency) == core::Need::required);
    }
    has_submitted_ = true;
    parts_.workers.slices().set_observers(parts_.core.interest().count());
    parts_.workers.submit(jobs, required ? std::max(haste_, JobQueue::Haste::usual) : haste_);
}

bool World::step(double callbacks_s) {
    edits_.end_frame();
    delivery_.expire();
    // Results first: a chunk that has arrived is worth keeping, where one in flight would be cancelled.
    collect();
    if (rows_ != nullptr) rows_->begin_update();
    if (!closing_) saver_.tick(time_s_);
    recorder_.sample(played_s_);
    parts_.core.merge(time_s_, timing());
    for (const auto [observer, within_s] : parts_.core.forecaster().warnings()) {
        parts_.notices.push_back({.kind = OWS_EVENT_LATE_WARNING, .handle = observer, .number = within_s});
    }
    parts_.core.forecaster().warnings().clear();
    delivery_.origin().update(parts_.core.interest());
    dispatch();
    if (parts_.settings.on_event == nullptr || delivery_.call_back(callbacks_s) == 0) return false;
    // The index may have come meanwhile, and the workers should have their next jobs before the wait returns.
    if (haste_ == JobQueue::Haste::waiting) collect();
    dispatch();
    return true;
}

void World::update(double host_time_s) {
    require(std::isfinite(host_time_s), "The time must be finite, and this one is NaN or infinite.");
    const Inside inside(*this, "ows_world_update", JobQueue::Haste::none);
    // The cap keeps small steps from vanishing in the sum after an absurd one.
    step_s_ = std::clamp(host_time_s - host_time_s_.value_or(host_time_s), 0.0, 1e6);
    time_s_ += step_s_;
    played_s_ += step_s_;
    host_time_s_ = host_time_s;
    const double now_s = parts_.settings.clock.now_s();
    parts_.flow.note_update(now_s);
    if (parts_.generator != nullptr) parts_.generation.note_update(now_s);
    const std::uint64_t version = parts_.core.chunks().version();
    step(parts_.settings.frame_budget_s);
    if (parts_.core.chunks().version() == version) {
        parts_.core.bricks().stock();
        parts_.slots.stock();
    }
    step_s_ = 0;
}

std::uint32_t World::poll(std::span<ows_event> events) {
    if (parts_.settings.on_event != nullptr)
        throw Error(OWS_ERROR_STATE, "This world delivers its events to on_event.");
    const Inside inside(*this, "ows_world_poll");
    if (!parts_.latch.is_set()) return delivery_.poll(events);
    std::uint32_t count = 0;
    while (count < events.size() && delivery_.next_farewell(events[count])) ++count;
    return count;
}

void World::abandon(std::function<void()> free_world) {
    {
        const WorldLock::Inside inside(parts_.world_lock);
        refuse_in_callback("ows_world_abandon");
        refuse_while_locked();
    }
    cancel_all();
    parts_.workers.abandon(std::move(free_world));
}

// Generators and requests that are under way should give up.
void World::cancel_all() {
    parts_.slots.for_each_held([](core::ChunkId, const Held &held) {
        if (held.newest != nullptr) ++held.newest->cancellations;
    });
    parts_.files->interrupt(true);
}

bool World::complete(std::uint64_t request, ows_status result, const void *data, std::uint64_t size) {
    if ((request & io::HostFiles::blocking_bit) == 0) return parts_.workers.complete(request, result, data, size);
    return parts_.files->host() != nullptr && parts_.files->host()->complete(request, result, data, size);
}

} // namespace ows::runtime
