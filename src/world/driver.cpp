#include "world/driver.hpp"

#include "platform/file.hpp"

#include <bit>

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

[[noreturn]] void ask_for_poll() {
    throw Error(OWS_POLL_FIRST, "Events are waiting. Poll them, then make this call again.");
}

[[noreturn]] void report_started() {
    throw Error(OWS_STARTED, "It has started, and OWS_EVENT_SAVED will tell how it ends.");
}

} // namespace

// Marks the world as inside a call that runs callbacks, and refuses a second. `name` is a literal, and names its zone.
class Driver::Call {
public:
    Call(Driver &driver, const char *name) : driver_(driver), zone_(driver.settings_.profiler, name) {
        driver.refuse_in_callback(name);
        driver.is_in_call_ = true;
    }
    Call(const Call &) = delete;
    Call &operator=(const Call &) = delete;
    ~Call() { driver_.is_in_call_ = driver_.is_closing_ = false; }

private:
    Driver &driver_;
    const platform::Zone zone_;
};

void Driver::refuse_in_callback(const char *call) const {
    if (is_in_call_) throw Error(OWS_ERROR_STATE, std::string(call) + " cannot be called from inside a callback.");
}

void Driver::refuse_while_locked() const {
    if (edits_.guard() != nullptr && edits_.guard()->holds_anything())
        throw Error(OWS_ERROR_LOCKED, "A region is still locked. Unlock it, and then try again.");
}

void Driver::refuse_while_closing(const char *what) const {
    if (is_closing_) throw Error(OWS_ERROR_STATE, std::string("The world is closing, and ") + what + ".");
}

// ---- Updates.

// Returns the time that the chores have taken, or 0 if there is no limit to it.
double Driver::do_chores(double most_s) {
    const auto do_chore = [this] { return saver_.tidy() || features_.any(&Feature::do_chore); };
    if (!do_chore()) return 0;
    const platform::Clock clock;
    const double start_s = clock.now_s();
    while (do_chore() && clock.now_s() - start_s < most_s) {
    }
    return most_s < never ? clock.now_s() - start_s : 0;
}

bool Driver::step(WakePolicy policy) {
    Phases phases(settings_, false);
    return step(policy, never, phases);
}

bool Driver::step(WakePolicy policy, double frame_budget_s, Phases &phases) {
    phases.enter(phase::collect);
    // On a simulated clock a run must repeat exactly, so nothing is spread. A large crowd's moves bring a large amount
    // of ordinary work with them, so the shares grow with what those cost.
    const bool is_spread = frame_budget_s < never && !settings_.clock.is_simulated();
    exec::TimeSlice slice = is_spread ? exec::TimeSlice(settings_.clock.now_s()) : exec::TimeSlice();
    const double share_s = is_spread ? part_share * (frame_budget_s + (1.3 * streamer_.moves_s())) : 0;

    journal_.end_frame();
    events_.expire();
    // Results first: a chunk that has arrived is worth keeping, where one in flight would be cancelled.
    streamer_.collect(slice.extend(share_s));
    phases.enter(phase::chores);
    log_.tick(time_s_);
    features_.each(&Feature::begin_update, played_s_);
    const double chores_s = do_chores(is_spread ? frame_budget_s / 2 : never);
    slice.extend(chores_s);
    phases.enter(phase::save);
    if (!is_closing_) saver_.tick(time_s_, streamer_.chunks());
    saver_.make_jobs();
    phases.enter(phase::windows);
    streamer_.merge(time_s_, {host_time_s_.value_or(0), played_s_, step_s_}, slice, share_s);
    phases.enter(phase::schedule);
    streamer_.dispatch(policy, slice.extend(2 * share_s));
    if (settings_.on_event == nullptr) return false;
    phases.enter(phase::events);
    // The callbacks make up for the chores and for a part that has overrun, but always keep some time.
    const double taken_s = is_spread ? std::min(chores_s + slice.overrun_s(), 0.75 * frame_budget_s) : 0;
    if (!events_.call_back(frame_budget_s - taken_s)) return false;

    phases.enter(phase::schedule);
    if (is_spread) slice = exec::TimeSlice(settings_.clock.now_s() + share_s);
    // The index may have come meanwhile, and the workers should have their next jobs before the wait returns.
    if (policy == WakePolicy::waiting) streamer_.collect(slice);
    saver_.make_jobs();
    streamer_.dispatch(policy, slice);
    return true;
}

void Driver::update(double host_time_s) {
    const Call call(*this, "ows_world_update");
    // The cap keeps small steps from vanishing in the sum after an absurd one.
    step_s_ = std::clamp(host_time_s - host_time_s_.value_or(host_time_s), 0.0, 1e6);
    time_s_ += step_s_;
    played_s_ += step_s_;
    host_time_s_ = host_time_s;
    streamer_.note_update(settings_.clock.now_s());
    Phases phases(settings_, phase_times_.has_value());
    step(WakePolicy::lazy, settings_.frame_budget_s, phases);
    phases.enter(phase::chores);
    streamer_.stock();
    heap_.trim();
    phases.finish(phase_times_);
    step_s_ = 0;
}

std::uint32_t Driver::poll(std::span<ows_event> events) {
    if (settings_.on_event != nullptr) throw Error(OWS_ERROR_STATE, "This world delivers its events to on_event.");
    const Call call(*this, "ows_world_poll");
    if (!latch_.is_set()) return events_.poll(events);
    std::uint32_t count = 0;
    while (count < events.size() && events_.next_shutdown_event(events[count])) ++count;
    return count;
}

// ---- Calls that block.

// Lets the workers get on, and the engine's time with them.
void Driver::idle(const platform::Deadline &deadline) {
    if (is_closing_) files_.interrupt(false);
    features_.each(&Feature::keep_alive);
    const double before_s = settings_.clock.now_s();
    {
        const WorldLock::Outside outside(lock_);
        executor_.help_or_wait(std::min(deadline.end(), platform::Deadline(wait_tick_s).end()));
    }
    latch_.check();
    time_s_ += std::max(0.0, settings_.clock.now_s() - before_s);
}

void Driver::wait(std::uint64_t observer, double timeout_s) {
    static_cast<void>(streamer_.observers().get(observer));
    const Call call(*this, "ows_observer_wait");
    const platform::Deadline deadline(timeout_s);
    for (bool is_first = true;; is_first = false) {
        const bool delivered = step(WakePolicy::waiting);
        const State state = features_.any(&Feature::holds_up_waits) ? State::pending : readiness(observer, true).state;
        if (state == State::ready) return;
        streamer_.favour(observer, is_first);
        const bool has_event = events_.has_event();
        if (has_event && settings_.on_event == nullptr) ask_for_poll();
        if ((!has_event && state != State::pending) || deadline.passed()) refuse_wait(readiness(observer));
        const bool needs_host = !has_event && streamer_.chunks().has_uploads();
        if (!has_event && !streamer_.can_locate() && !((delivered || needs_host) && executor_.live_jobs() == 0))
            idle(deadline);
        if (needs_host) throw Error(OWS_UPLOAD_FIRST, "Uploads are waiting. Finish some, then make this call again.");
    }
}

void Driver::refuse_wait(const residency::Readiness &readiness) const {
    const std::string failure = readiness.failure != no_id ? streamer_.chunks().slots().failure(readiness.failure) : "";
    if (readiness.state == State::failed) throw Error(OWS_ERROR_CORRUPT, failure);
    if (readiness.state == State::cannot_fit) {
        if (const PoolSet pools = streamer_.chunks().scheduler().short_pools(); pools != 0) {
            throw Error(OWS_ERROR_BUDGET, "The required chunks do not fit in pool " +
                                              std::to_string(std::countr_zero(pools)) +
                                              ". Raise its budget with ows_pool_set, or shrink the required radius.");
        }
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
void Driver::wait_for_ticket(std::uint64_t ticket, const platform::Deadline &deadline) {
    for (exec::TimeSlice endless;; idle(deadline)) {
        streamer_.collect(endless);
        while (saver_.tidy()) {
        }
        saver_.make_jobs();
        executor_.submit(WakePolicy::at_once);
        if (saver_.has_ended(ticket)) return;
        if (!deadline.passed()) continue;
        saver_.stop_waiting(ticket);
        throw Error(OWS_ERROR_TIMEOUT,
                    "The time was up before the disk had it. It goes on, and OWS_EVENT_SAVED will tell how it ends.");
    }
}

void Driver::await_or_start(std::uint64_t ticket, double timeout_s) {
    saver_.make_jobs();
    executor_.submit(WakePolicy::at_once);
    if (timeout_s == 0) report_started();
    wait_for_ticket(ticket, platform::Deadline(timeout_s));
}

void Driver::flush(double timeout_s, std::uint64_t &ticket) {
    const Call call(*this, "ows_world_flush");
    if (!journal_.is_durable())
        throw Error(OWS_ERROR_STATE, "This world has no save to flush to. Open it with one, or take a snapshot.");
    await_or_start(ticket = saver_.flush(timeout_s > 0), timeout_s);
}

void Driver::block(const char *name, const std::function<void(const Blocking &)> &body) {
    const Call call(*this, name);
    const platform::Deadline endless(never);
    const auto wait_until = [&](const std::function<bool()> &is_done) {
        for (exec::TimeSlice slice;; idle(endless)) {
            streamer_.collect(slice);
            saver_.make_jobs();
            executor_.submit(WakePolicy::at_once);
            if (is_done()) return;
        }
    };
    body({wait_until, [&] { wait_for_ticket(saver_.flush(true), endless); }});
}

void Driver::snapshot(const std::string &path, double timeout_s, std::uint64_t &ticket) {
    const Call call(*this, "ows_world_snapshot");
    await_or_start(ticket = saver_.snapshot(platform::absolute_path(path), timeout_s > 0), timeout_s);
}

// Returns when every event is delivered, every job is back, and all that the callbacks wrote is saved.
void Driver::wind_down(const platform::Deadline &deadline) {
    journal_.end_frame();
    features_.each(&Feature::wind_down);
    streamer_.observers().remove_all();
    streamer_.set_hysteresis_enabled(false);
    for (;;) {
        // Marked chunks stay until they are written, and evicting the others may make the room for that.
        const bool delivered = step(WakePolicy::at_once);
        if (events_.has_event() && settings_.on_event == nullptr) ask_for_poll();
        if (delivered || events_.has_event()) {
            if (deadline.passed() && events_.has_event()) break;
        } else if (!edits_.marks().empty()) {
            saver_.ask_for_marks();
        } else if (saver_.has_unsaved() && journal_.is_durable()) {
            wait_for_ticket(saver_.flush(true), deadline);
        } else if (executor_.live_jobs() == 0) {
            return saver_.check_still_there();
        } else if (deadline.passed()) {
            break;
        } else {
            idle(deadline);
        }
    }
    throw Error(OWS_ERROR_TIMEOUT, "The time was up with " + std::to_string(executor_.live_jobs()) +
                                       " reads unfinished. Close the world again, or abandon it.");
}

void Driver::wind_down_stopped() {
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

void Driver::close(double timeout_s) {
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
    log_.note_closed();
}

void Driver::abandon(std::function<void()> free_world) {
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
