#include "runtime/saver.hpp"

namespace ows::runtime {
namespace {

constexpr double first_commit_retry_s = 0.25;
constexpr double longest_commit_retry_s = 8;
// The interval while loads wait for memory that a commit may free.
constexpr double hurried_interval_s = 0.1;
// How long room is kept for a write that was refused.
constexpr double demand_lifetime_s = 5;
// Marked writes that exceed the whole budget ask for no room, but hold up commits all the same.
constexpr std::uint64_t token_demand_bytes = 1;

} // namespace

void Saver::ask_for_marks() {
    if (edits_.marks().empty()) return;
    std::vector<Key> keys;
    for (const auto &mark : edits_.marks()) keys.push_back(mark.first);
    const std::uint64_t refusals = edits_.refusals();
    core::Budget &budget = parts_.budget;
    const std::uint64_t other_demand = budget.demand();
    budget.set_demand(0);
    {
        const WorldLock::Outside outside(parts_.world_lock);
        parts_.settings.on_marked(parts_.settings.user, parts_.world, keys.data(),
                                  static_cast<std::uint32_t>(keys.size()));
    }
    const bool refused = !edits_.marks().empty() && edits_.refusals() > refusals;
    budget.set_marks_demand(refused ? std::max(budget.demand(), token_demand_bytes) : 0);
    budget.set_demand(other_demand);
    parts_.latch.check();
    if (edits_.marks().empty()) return edits_.end_frame();
    throw Error(refused ? OWS_ERROR_BUDGET : OWS_ERROR_STATE,
                "Nothing can be committed, since on_marked did not write " +
                    parts_.catalog.schema().describe(edits_.marks().begin()->first) +
                    (refused ? ", for want of budget. Try again after some updates, or raise the budget." : "."));
}

void Saver::seal() {
    sealed_ = std::make_unique<SealedFrame>(parts_, edits_, "", last_ticket_);
    sealed_revision_ = edits_.revision();
    clean_at_s_ = now_s_;
}

void Saver::tick(double game_time_s) {
    const double lag_s = parts_.settings.clock.now_s() - game_time_s;
    paused_s_ += std::max(0.0, lag_s - std::exchange(lag_s_, lag_s));
    const double time_s = now_s_ = game_time_s + paused_s_;
    core::Budget &budget = parts_.budget;
    if (budget.demand() == 0) demand_since_s_ = time_s;
    if (time_s - demand_since_s_ > demand_lifetime_s) budget.set_demand(0);
    if (edits_.revision() == sealed_revision_) {
        clean_at_s_ = time_s;
        return;
    }
    const bool marks_have_room = budget.marks_demand() > token_demand_bytes && budget.fits_write(budget.marks_demand());
    if (in_flight_ > 0 || (time_s < retry_at_s_ && !marks_have_room)) return;
    const double waited_s = time_s - clean_at_s_;
    const bool hurried = parts_.core.scheduler().waits_for_room() && waited_s >= hurried_interval_s;
    const bool piling_up = budget.unsaved() + edits_.marked_bytes() > budget.headroom() / 2 ||
                           (budget.demand() > 0 && budget.unsaved() > 0);
    if (waited_s < parts_.settings.commit_interval_s && !hurried && !piling_up && !marks_have_room && failures_ == 0)
        return;
    try {
        ask_for_marks();
    } catch (const Error &failure) {
        note_failure(failure);
        return;
    }
    seal();
}

std::uint64_t Saver::flush(bool waits) {
    edits_.end_frame();
    ask_for_marks();
    ++last_ticket_;
    // A retry that is in flight may have failed already, before the host mended the cause.
    if (edits_.revision() != sealed_revision_ || (failures_ > 0 && has_unsaved())) seal();
    tickets_.push_back({last_ticket_, edits_.revision(), waits});
    if (!has_unsaved()) tickets_.back().outcome = Error(OWS_OK, "");
    announce();
    return last_ticket_;
}

std::uint64_t Saver::snapshot(const std::string &path, bool waits) {
    edits_.end_frame();
    edits_.keep_headroom();
    ask_for_marks();
    snapshots_.push_back(std::make_unique<SealedFrame>(parts_, edits_, path, ++last_ticket_));
    tickets_.push_back({last_ticket_, 0, waits});
    return last_ticket_;
}

bool Saver::has_ended(std::uint64_t ticket) {
    const auto found = std::ranges::find(tickets_, ticket, &Ticket::number);
    const std::optional<Error> outcome = found->outcome;
    if (!outcome) return false;
    tickets_.erase(found);
    if (outcome->status() != OWS_OK) throw Error(*outcome);
    return true;
}

void Saver::stop_waiting(std::uint64_t ticket) noexcept {
    for (Ticket &known : tickets_) known.waits = known.waits && known.number != ticket;
}

void Saver::announce() {
    std::erase_if(tickets_, [this](const Ticket &ticket) {
        if (ticket.waits || !ticket.outcome) return false;
        parts_.notices.push_back({.kind = OWS_EVENT_SAVED,
                                  .status = ticket.outcome->status(),
                                  .handle = ticket.number,
                                  .text = ticket.outcome->what()});
        return true;
    });
}

void Saver::rescue() {
    if (!has_unsaved() || parts_.settings.save.empty()) return;
    if (edits_.frame_is_open() || !edits_.marks().empty()) {
        throw Error(OWS_ERROR_NO_MEMORY, "The world ran out of memory in the middle of a frame's changes, so those "
                                         "since its last commit cannot be saved. \"" +
                                             parts_.settings.save + "\" is as of that commit. Abandon the world.");
    }
    Job unsent;
    SealedFrame(parts_, edits_, "", last_ticket_).run(unsent);
}

void Saver::start(std::unique_ptr<SealedFrame> frame, JobList &jobs) {
    Job *job = parts_.jobs.make(Job::Kind::task, {}, 0);
    if (job == nullptr) {
        conclude(*frame, Error(OWS_ERROR_NO_MEMORY, "The allocator has no memory for saving."));
        return;
    }
    job->task = std::move(frame);
    job->on_strand = true;
    jobs.push(job);
    ++in_flight_;
}

// A snapshot goes first: a commit that is waiting may be of a later frame.
void Saver::make_jobs(JobList &jobs) {
    for (std::unique_ptr<SealedFrame> &frame : snapshots_) start(std::move(frame), jobs);
    snapshots_.clear();
    if (sealed_ != nullptr && in_flight_ == 0) start(std::move(sealed_), jobs);
}

void Saver::collect(const Job &job) {
    --in_flight_;
    const bool explained = job.status == OWS_OK || !job.failure.empty();
    conclude(static_cast<const SealedFrame &>(*job.task),
             Error(job.status, explained ? job.failure : "There is not enough memory for saving."));
}

void Saver::note_failure(const Error &failure) {
    if (failures_ == 0)
        parts_.notices.push_back({.kind = OWS_EVENT_SAVED, .status = failure.status(), .text = failure.what()});
    retry_at_s_ = now_s_ + std::min(std::ldexp(first_commit_retry_s, failures_), longest_commit_retry_s);
    failures_ = std::min(failures_ + 1, 16);
}

void Saver::conclude(const SealedFrame &frame, const Error &outcome) {
    if (!frame.is_snapshot() && outcome.status() == OWS_OK) {
        edits_.committed(frame.changes(), frame.revision());
        ++parts_.totals.commits;
        if (std::exchange(failures_, 0) > 0) parts_.notices.push_back({.kind = OWS_EVENT_SAVED});
        retry_at_s_ = 0;
        // A flush's second try of the same frame. Were it to fail, nothing would follow to tell the host that all is
        // well.
        if (sealed_ != nullptr && sealed_->revision() == frame.revision()) sealed_.reset();
    } else if (!frame.is_snapshot()) {
        if (sealed_ == nullptr) sealed_revision_ = edits_.durable_revision();
        note_failure(outcome);
    }
    for (Ticket &ticket : tickets_) {
        const bool covered = ticket.revision > 0 && ticket.revision <= frame.revision();
        const bool has_later_try = outcome.status() != OWS_OK && sealed_ != nullptr && ticket.number > frame.ticket();
        const bool ends = frame.is_snapshot() ? ticket.number == frame.ticket() : covered && !has_later_try;
        if (ends && !ticket.outcome) ticket.outcome = outcome;
    }
    announce();
}

} // namespace ows::runtime
