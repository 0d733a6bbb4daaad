#include "runtime/world.hpp"

#include <limits>

namespace ows::runtime {
namespace {

constexpr double never = std::numeric_limits<double>::infinity();
// A wait looks this often for retries that have come due.
constexpr double wait_tick_s = 0.02;
// Once every job is back, the threads that ran them are on their way out.
constexpr double leaving_grace_s = 1;

[[noreturn]] void ask_for_poll() {
    throw Error(OWS_POLL_FIRST, "Events are waiting. Poll them, then make this call again.");
}

} // namespace

class World::Inside {
public:
    Inside(World &world, const char *call) : world_(world) {
        if (world.inside_)
            throw Error(OWS_ERROR_STATE, std::string(call) + " cannot be called from inside a callback.");
        world.inside_ = true;
    }
    Inside(const Inside &) = delete;
    Inside &operator=(const Inside &) = delete;
    ~Inside() { world_.inside_ = world_.closing_ = false; }

private:
    World &world_;
};

World::World(Settings settings, ows_world *handle) : parts_(std::move(settings), handle, *this) {}

World::~World() {
    // Left over only in an abandoned world, where nothing wants their results.
    JobList jobs = parts_.workers.queue().collect();
    while (Job *job = jobs.pop()) {
        if (job->from_source != nullptr) parts_.payloads.adopt(*job->from_source, 0);
        parts_.payloads.release(job->from_source);
        for (const Item &item : job->items) {
            parts_.dispose(item.key, item.prepared);
            parts_.payloads.release(item.payload);
        }
        parts_.jobs.free(job);
    }
}

void World::open() {
    for (const std::string &path : parts_.settings.packs) parts_.catalog.mount(path, *parts_.files);
    sync_layers();
}

void World::sync_layers() {
    std::vector<core::Layer> &layers = parts_.core.layers();
    while (layers.size() < schema().layers.size()) layers.push_back({schema().layers[layers.size()].cell_size});
    parts_.sources.resize(layers.size());
}

std::uint32_t World::add_layer(const std::string &name, const Vec3 &cell_size, Source source,
                               std::uint32_t source_bytes) {
    if (layers_fixed_) throw Error(OWS_ERROR_STATE, "Add layers before the first observer.");
    const std::uint32_t layer = parts_.catalog.schema().add_layer(name, cell_size);
    sync_layers();
    if (source.request != nullptr) {
        parts_.sources[layer] = source;
        parts_.core.layers()[layer].source_bytes = source_bytes;
    }
    return layer;
}

std::uint64_t World::add_observer(core::ObserverSpec spec) {
    if (closing_) throw Error(OWS_ERROR_STATE, "The world is closing, and takes no new observer.");
    const std::uint64_t handle = parts_.core.interest().add(std::move(spec));
    layers_fixed_ = true;
    return handle;
}

store::Scanner &World::scanner() {
    if (!scanner_) scanner_.emplace(parts_.catalog, *parts_.files);
    return *scanner_;
}

void World::collect() {
    JobList jobs = parts_.workers.queue().collect();
    while (Job *job = jobs.pop()) {
        parts_.totals.reads += job->was_read ? 1 : 0;
        parts_.totals.read_bytes += job->read_bytes;
        if (job->kind == Job::Kind::index) {
            locator_.collect(*job);
        } else {
            loader_.collect(*job);
        }
        parts_.jobs.free(job);
    }
    locator_.resume();
}

// Starts what can start, and hands it to the workers in one batch.
void World::dispatch() {
    // Cancelled jobs that no worker has taken give their budget and their slots back at once.
    if (loader_.take_cancellations()) {
        parts_.workers.queue().sweep();
        collect();
    }
    parts_.core.schedule();
    JobList jobs;
    locator_.make_jobs(jobs);
    loader_.make_jobs(jobs);
    if (jobs.empty()) return;
    const double now_s = parts_.settings.clock.now_s();
    for (Job *job = jobs.front(); job != nullptr; job = job->next) job->started_s = now_s;
    parts_.workers.slices().set_observers(parts_.core.interest().count());
    parts_.workers.submit(jobs);
}

bool World::step(double callbacks_until_s) {
    delivery_.expire();
    // Results first: a chunk that has arrived is worth keeping, where one in flight would be cancelled.
    collect();
    parts_.core.merge(time_s_);
    dispatch();
    if (parts_.settings.on_event == nullptr || delivery_.call_back(callbacks_until_s) == 0) return false;
    dispatch();
    return true;
}

void World::update(double host_time_s) {
    require(std::isfinite(host_time_s), "The time must be finite, and this one is NaN or infinite.");
    const Inside inside(*this, "ows_world_update");
    // The cap keeps small steps from vanishing in the sum after an absurd one.
    time_s_ += std::clamp(host_time_s - host_time_s_.value_or(host_time_s), 0.0, 1e6);
    host_time_s_ = host_time_s;
    const double now_s = parts_.settings.clock.now_s();
    parts_.flow.note_update(now_s);
    step(now_s + parts_.settings.frame_budget_s);
}

std::uint32_t World::poll(std::span<ows_event> events) {
    if (parts_.settings.on_event != nullptr)
        throw Error(OWS_ERROR_STATE, "This world delivers its events to on_event.");
    const Inside inside(*this, "ows_world_poll");
    return delivery_.poll(events);
}

// Lets the workers get on, and the core's time with them.
void World::idle(const platform::Deadline &deadline) {
    const double before_s = parts_.settings.clock.now_s();
    if (!parts_.core.locating().has_work()) {
        parts_.workers.help_or_wait(std::min(deadline.end(), platform::Deadline(wait_tick_s).end()));
    }
    time_s_ += std::max(0.0, parts_.settings.clock.now_s() - before_s);
}

void World::wait(std::uint64_t observer, double timeout_s) {
    static_cast<void>(parts_.core.interest().get(observer));
    const Inside inside(*this, "ows_observer_wait");
    const platform::Deadline deadline(timeout_s);
    for (;;) {
        const bool delivered = step(never);
        const core::Readiness now = readiness(observer);
        if (now.state == core::Readiness::State::ready) return;
        if (delivery_.has_event()) {
            if (parts_.settings.on_event == nullptr) ask_for_poll();
        } else if (now.state != core::Readiness::State::pending) {
            refuse_wait(now);
        }
        if (deadline.passed()) refuse_wait(now);
        if (!delivery_.has_event() && (!delivered || parts_.jobs.live_jobs() > 0)) idle(deadline);
    }
}

void World::refuse_wait(const core::Readiness &readiness) const {
    const std::string failure = readiness.failure != core::no_id ? parts_.slots.failure(readiness.failure) : "";
    if (readiness.state == core::Readiness::State::failed) throw Error(OWS_ERROR_CORRUPT, failure);
    if (readiness.state == core::Readiness::State::cannot_fit) {
        throw Error(OWS_ERROR_BUDGET, "The required chunks need " +
                                          std::to_string(parts_.core.scheduler().shortfall()) +
                                          " bytes more than the budget of " + std::to_string(parts_.budget.limit()) +
                                          ". Raise the budget, or shrink the required radius.");
    }
    throw Error(OWS_ERROR_TIMEOUT, "The time was up with " + std::to_string(readiness.missing_cells) + " of " +
                                       std::to_string(readiness.required_cells) + " required cells still to come." +
                                       (failure.empty() ? "" : " " + failure));
}

void World::close(double timeout_s) {
    const Inside inside(*this, "ows_world_close");
    closing_ = true;
    const platform::Deadline deadline(timeout_s);
    parts_.core.wind_down(time_s_);
    for (;;) {
        step(never);
        if (delivery_.has_event() && parts_.settings.on_event == nullptr) ask_for_poll();
        if (parts_.jobs.live_jobs() == 0) break;
        if (deadline.passed()) {
            throw Error(OWS_ERROR_TIMEOUT, "The time was up with " + std::to_string(parts_.jobs.live_jobs()) +
                                               " reads unfinished. Close the world again, or abandon it.");
        }
        idle(deadline);
    }
    if (!parts_.workers.queue().wait_for_visitors(
            std::max(deadline.end(), platform::Deadline(leaving_grace_s).end()))) {
        throw Error(OWS_ERROR_TIMEOUT,
                    "A callback on another thread has not returned. Close the world again, or abandon it.");
    }
}

void World::abandon(std::function<void()> free_world) {
    if (inside_) throw Error(OWS_ERROR_STATE, "ows_world_abandon cannot be called from inside a callback.");
    parts_.workers.abandon(std::move(free_world));
}

bool World::complete(std::uint64_t request, ows_status result, const void *data, std::uint64_t size) {
    if ((request & HostFiles::blocking_bit) == 0) return parts_.workers.complete(request, result, data, size);
    return parts_.settings.file_reader && static_cast<HostFiles &>(*parts_.files).complete(request, result, data, size);
}

} // namespace ows::runtime
