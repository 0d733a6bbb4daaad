// Flushes, snapshots, and a disk that fails.

#include "sim/game.hpp"

namespace ows::test::sim {

void Game::break_disk() {
    disk_has_failed_ = true;
    switch (random_.below(4)) {
    case 0:
        trace.note("fault: full disk");
        disk_->full = random_.pick({"game.save", ""});
        break;
    case 1:
        trace.note("fault: unreadable disk");
        disk_->reads_fail = true;
        break;
    default: trace.note("fault: failed write"); disk_->failing_operation = disk_->operations + random_.below(30);
    }
}

void Game::mend_disk() {
    if (!disk_) return;
    disk_->full.reset();
    disk_->failing_operation.reset();
    disk_->reads_fail = false;
}

void Game::end_frame() {
    just_spawned_.clear();
    if (!plan_.is_soak) save_.add(model_.frozen());
}

void Game::check_save_failure(ows_status status, const char *text) const {
    const bool explained = (status == OWS_ERROR_UNAVAILABLE && disk_has_failed_) ||
                           ((status == OWS_ERROR_NO_MEMORY || status == OWS_ERROR_STATE) && devices_.failures > 0) ||
                           ((status == OWS_ERROR_BUDGET || status == OWS_ERROR_STATE) && marks_were_refused_);
    expect(explained, "saving failed with no fault:", ows_status_text(status), text);
}

void Game::confirm(std::uint64_t ticket, const Ticket &promise) {
    promise.history->confirm(promise.number);
    const auto is_snapshot = [this](const auto &entry) { return entry.second.history != &save_; };
    if (promise.history == &save_ && std::any_of(tickets_.begin(), tickets_.lower_bound(ticket), is_snapshot))
        trace.note("flush that overtakes a snapshot");
}

// A flush or a snapshot that has started has every position.
void Game::await(ows_status status, std::uint64_t ticket, History &history) {
    if (status != OWS_OK && status != OWS_STARTED) return check_save_failure(status, error_.message);
    model_.fix_positions();
    const Ticket promise{&history, history.add(model_.frozen())};
    if (status == OWS_OK) return confirm(ticket, promise);
    expect(tickets_.emplace(ticket, promise).second, "the ticket", ticket, "was given twice");
}

void Game::flush() {
    if (!plan_.has_save) return;
    end_frame();
    std::uint64_t ticket = 0;
    const ows_status status = ows_world_flush(world_, random_.pick({0.0, patience_s}), &ticket, &error_);
    trace.note(status == OWS_OK || status == OWS_STARTED ? "flush" : "failed flush", status);
    await(status, ticket, save_);
}

void Game::snapshot() { snapshot(random_.pick({0.0, patience_s})); }

void Game::snapshot(double timeout_s) {
    const std::size_t slot = random_.below(slots_.size());
    if (live_ && live_->kind == OWS_EVENT_RESTORED && live_->slot == slot) return;
    end_frame();
    slots_[slot].add(model_.frozen());
    std::uint64_t ticket = 0;
    const ows_status status = ows_world_snapshot(world_, path_of(slot).c_str(), timeout_s, &ticket, &error_);
    trace.note(status == OWS_OK || status == OWS_STARTED ? "snapshot" : "failed snapshot", slot, status);
    await(status, ticket, slots_[slot]);
}

// Later changes are flushed before the snapshot has been copied, and must stay out of it.
void Game::snapshot_beside_commits() {
    snapshot(0);
    for (int left = random_.between(1, 3); left > 0; --left) {
        if (random_.chance(0.5)) ok(ows_world_run_jobs(world_, 1, nullptr, nullptr));
        write();
        change_things();
        flush();
    }
}

void Game::hear_saved(const ows_event &event) {
    trace.note(event.status == OWS_OK ? "event: saved" : "event: not saved", event.handle, event.status);
    if (event.status != OWS_OK) check_save_failure(event.status, event.text);
    if (event.handle == 0) {
        expect((commits_ == OWS_OK) != (event.status == OWS_OK), "the host was told the same of commits twice");
        commits_ = event.status;
        return;
    }
    const auto ticket = tickets_.extract(event.handle);
    expect(ticket || close_timed_out_, "the ticket", event.handle, "ended twice");
    if (ticket && event.status == OWS_OK) confirm(event.handle, ticket.mapped());
}

} // namespace ows::test::sim
