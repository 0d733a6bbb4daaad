// The calls that block: waiting for an observer, for the save, and for the end.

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

[[noreturn]] void report_started() {
    throw Error(OWS_STARTED, "It has started, and OWS_EVENT_SAVED will tell how it ends.");
}

} // namespace

// Lets the workers get on, and the core's time with them.
void World::idle(const platform::Deadline &deadline) {
    if (closing_) parts_.files->interrupt(false);
    const double before_s = parts_.settings.clock.now_s();
    {
        const WorldLock::Outside outside(parts_.world_lock);
        parts_.workers.help_or_wait(std::min(deadline.end(), platform::Deadline(wait_tick_s).end()));
    }
    parts_.latch.check();
    time_s_ += std::max(0.0, parts_.settings.clock.now_s() - before_s);
}

void World::wait(std::uint64_t observer, double timeout_s) {
    static_cast<void>(parts_.core.interest().get(observer));
    const Inside inside(*this, "ows_observer_wait", JobQueue::Haste::waiting);
    const platform::Deadline deadline(timeout_s);
    for (has_submitted_ = true;;) {
        const bool delivered = step(never);
        const core::Readiness now = readiness(observer, true);
        if (now.state == core::Readiness::State::ready) return;
        if (std::exchange(has_submitted_, false) && parts_.core.interest().count() > 1)
            parts_.workers.queue().put_first(parts_.core.interest().get(observer));
        const bool has_event = delivery_.has_event();
        if (has_event && parts_.settings.on_event == nullptr) ask_for_poll();
        if ((!has_event && now.state != core::Readiness::State::pending) || deadline.passed())
            refuse_wait(readiness(observer));
        const bool has_work =
            has_event || parts_.core.locating().has_work() || (delivered && parts_.jobs.live_jobs() == 0);
        if (!has_work) idle(deadline);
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

// Delivers no event, so nothing that the host holds changes under it.
void World::wait_for_ticket(std::uint64_t ticket, const platform::Deadline &deadline) {
    for (;; idle(deadline)) {
        collect();
        submit({});
        if (saver_.has_ended(ticket)) return;
        if (!deadline.passed()) continue;
        saver_.stop_waiting(ticket);
        throw Error(OWS_ERROR_TIMEOUT,
                    "The time was up before the disk had it. It goes on, and OWS_EVENT_SAVED will tell how it ends.");
    }
}

void World::flush(double timeout_s, std::uint64_t &ticket) {
    const Inside inside(*this, "ows_world_flush");
    if (parts_.settings.save.empty()) {
        throw Error(OWS_ERROR_STATE, "This world has no save to flush to. Open it with one, or take a snapshot.");
    }
    ticket = saver_.flush(timeout_s > 0);
    submit({});
    if (timeout_s == 0) report_started();
    wait_for_ticket(ticket, platform::Deadline(timeout_s));
}

void World::snapshot(const std::string &path, double timeout_s, std::uint64_t &ticket) {
    const Inside inside(*this, "ows_world_snapshot");
    ticket = saver_.snapshot(path, timeout_s > 0);
    submit({});
    if (timeout_s == 0) report_started();
    wait_for_ticket(ticket, platform::Deadline(timeout_s));
}

// Returns when every event is delivered, every job is back, and all that the callbacks wrote is saved.
void World::wind_down(const platform::Deadline &deadline) {
    edits_.end_frame();
    delivery_.release_assets();
    recorder_.finish();
    for (;;) {
        // Marked chunks stay until they are written, and evicting the others may make the room for that.
        parts_.core.wind_down(time_s_);
        const bool delivered = step(never);
        if (delivery_.has_event() && parts_.settings.on_event == nullptr) ask_for_poll();
        if (delivered || delivery_.has_event()) {
            if (deadline.passed() && delivery_.has_event()) break;
        } else if (!edits_.marks().empty()) {
            saver_.ask_for_marks();
        } else if (saver_.has_unsaved() && !parts_.settings.save.empty()) {
            wait_for_ticket(saver_.flush(true), deadline);
        } else if (parts_.jobs.live_jobs() == 0) {
            return;
        } else if (deadline.passed()) {
            break;
        } else {
            idle(deadline);
        }
    }
    throw Error(OWS_ERROR_TIMEOUT, "The time was up with " + std::to_string(parts_.jobs.live_jobs()) +
                                       " reads unfinished. Close the world again, or abandon it.");
}

void World::wind_down_stopped() {
    delivery_.list_farewells();
    if (parts_.settings.on_event == nullptr && delivery_.has_farewell()) ask_for_poll();
    for (ows_event event; delivery_.next_farewell(event);) {
        const WorldLock::Outside outside(parts_.world_lock);
        parts_.settings.on_event(parts_.settings.user, parts_.world, &event);
    }
    cancel_all();
    parts_.workers.queue().stop();
}

void World::close(double timeout_s) {
    const Inside inside(*this, "ows_world_close");
    refuse_while_locked();
    closing_ = true;
    const platform::Deadline deadline(timeout_s);
    try {
        parts_.latch.guard([&] { wind_down(deadline); });
    } catch (const Stopped &) {
        wind_down_stopped();
    }
    refuse_while_locked();
    if (!parts_.workers.queue().wait_for_visitors(
            std::max(deadline.end(), platform::Deadline(leaving_grace_s).end()))) {
        throw Error(OWS_ERROR_TIMEOUT,
                    "A callback on another thread has not returned. Close the world again, or abandon it.");
    }
    if (parts_.latch.is_set()) saver_.rescue();
}

} // namespace ows::runtime
