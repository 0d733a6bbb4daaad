#include "world/saver.hpp"

namespace ows::world {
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

class Saver::FrameJob final : public exec::Job {
public:
    explicit FrameJob(Saver &saver) noexcept : saver_(saver) {}

    bool run(exec::Executor &executor, bool) override {
        if (frame->write(saver_.backend_, saver_.schema_)) return true;
        // Loads from the save go between the parts of a snapshot.
        urgency = least_urgent;
        executor.requeue(*this, exec::Lane::save);
        return false;
    }
    void finish() override { saver_.collect(*this); }

    std::unique_ptr<SealedFrame> frame;

private:
    Saver &saver_;
};

void Saver::ask_for_marks() {
    if (edits_.marks().empty()) return;
    std::vector<Key> keys;
    for (const auto &mark : edits_.marks()) keys.push_back(mark.first);
    const std::uint64_t refusals = edits_.refusals();
    const std::uint64_t other_demand = budget_.demand();
    budget_.set_demand(0);
    {
        const WorldLock::Outside outside(lock_);
        settings_.on_marked(settings_.user, world_, keys.data(), static_cast<std::uint32_t>(keys.size()));
    }
    const bool refused = !edits_.marks().empty() && edits_.refusals() > refusals;
    budget_.set_marks_demand(refused ? std::max(budget_.demand(), token_demand_bytes) : 0);
    budget_.set_demand(other_demand);
    latch_.check();
    if (edits_.marks().empty()) return journal_.end_frame();
    throw Error(refused ? OWS_ERROR_BUDGET : OWS_ERROR_STATE,
                "Nothing can be committed, since on_marked did not write " +
                    schema_.describe(edits_.marks().begin()->first) +
                    (refused ? ", for want of budget. Try again after some updates, or raise the budget." : "."));
}

std::unique_ptr<save::SealedFrame> Saver::seal_frame(std::string snapshot_path) const {
    std::unique_ptr<save::RowBatch> rows = origins_.rows() != nullptr ? origins_.rows()->seal() : nullptr;
    return std::make_unique<SealedFrame>(journal_, std::move(rows), payloads_, std::move(snapshot_path), last_ticket_);
}

void Saver::seal() {
    sealed_ = seal_frame("");
    sealed_revision_ = journal_.revision();
    clean_at_s_ = now_s_;
}

void Saver::tick(double game_time_s, bool loads_wait_for_room) {
    const double lag_s = settings_.clock.now_s() - game_time_s;
    paused_s_ += std::max(0.0, lag_s - std::exchange(lag_s_, lag_s));
    const double time_s = now_s_ = game_time_s + paused_s_;
    if (budget_.demand() == 0) demand_since_s_ = time_s;
    if (time_s - demand_since_s_ > demand_lifetime_s) budget_.set_demand(0);
    if (journal_.revision() == sealed_revision_) {
        clean_at_s_ = time_s;
        return;
    }
    const bool marks_have_room =
        budget_.marks_demand() > token_demand_bytes && budget_.fits_write(budget_.marks_demand());
    if (in_flight_ > 0 || (time_s < retry_at_s_ && !marks_have_room)) return;
    const double waited_s = time_s - clean_at_s_;
    const bool hurried = loads_wait_for_room && waited_s >= hurried_interval_s;
    const bool piling_up = budget_.unsaved() + edits_.marked_bytes() > budget_.headroom() / 2 ||
                           (budget_.demand() > 0 && budget_.unsaved() > 0);
    if (waited_s < settings_.commit_interval_s && !hurried && !piling_up && !marks_have_room && failures_ == 0) return;
    try {
        ask_for_marks();
    } catch (const Error &failure) {
        note_failure(failure);
        return;
    }
    seal();
}

std::uint64_t Saver::flush(bool waits) {
    journal_.end_frame();
    ask_for_marks();
    ++last_ticket_;
    // A retry that is in flight may have failed already, before the host mended the cause.
    if (journal_.revision() != sealed_revision_ || (failures_ > 0 && has_unsaved())) seal();
    tickets_.push_back({last_ticket_, journal_.revision(), waits});
    if (!has_unsaved()) tickets_.back().outcome = Error(OWS_OK, "");
    announce();
    return last_ticket_;
}

std::uint64_t Saver::snapshot(const std::string &path, bool waits) {
    journal_.end_frame();
    edits_.keep_headroom();
    ask_for_marks();
    ++last_ticket_;
    snapshots_.push_back(seal_frame(path));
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
        notices_.push_back({.kind = OWS_EVENT_SAVED,
                            .status = ticket.outcome->status(),
                            .handle = ticket.number,
                            .text = ticket.outcome->what()});
        return true;
    });
}

void Saver::rescue() {
    if (!has_unsaved() || settings_.save.empty()) return;
    if (journal_.frame_is_open() || !edits_.marks().empty()) {
        throw Error(OWS_ERROR_NO_MEMORY, "The world ran out of memory in the middle of a frame's changes, so those "
                                         "since its last commit cannot be saved. \"" +
                                             settings_.save + "\" is as of that commit. Abandon the world.");
    }
    seal_frame("")->write(backend_, schema_);
}

void Saver::start(std::unique_ptr<SealedFrame> frame) {
    auto *job = executor_.make<FrameJob>(0, *this);
    if (job == nullptr) return conclude(*frame, Error(OWS_ERROR_NO_MEMORY, "The allocator has no memory for saving."));
    job->frame = std::move(frame);
    job->lane = exec::Lane::save;
    executor_.add(*job, false);
    ++in_flight_;
}

// A snapshot goes first: a commit that is waiting may be of a later frame.
void Saver::make_jobs() {
    for (std::unique_ptr<SealedFrame> &frame : snapshots_) start(std::move(frame));
    snapshots_.clear();
    if (sealed_ != nullptr && in_flight_ == 0) start(std::move(sealed_));
}

void Saver::collect(const FrameJob &job) {
    --in_flight_;
    const bool explained = job.status == OWS_OK || !job.failure.empty();
    conclude(*job.frame, Error(job.status, explained ? job.failure : "There is not enough memory for saving."));
}

void Saver::note_failure(const Error &failure) {
    if (failures_ == 0)
        notices_.push_back({.kind = OWS_EVENT_SAVED, .status = failure.status(), .text = failure.what()});
    retry_at_s_ = now_s_ + std::min(std::ldexp(first_commit_retry_s, failures_), longest_commit_retry_s);
    failures_ = std::min(failures_ + 1, 16);
}

void Saver::conclude(const SealedFrame &frame, const Error &outcome) {
    if (!frame.is_snapshot() && outcome.status() == OWS_OK) {
        journal_.committed(frame.changes(), frame.revision());
        if (origins_.rows() != nullptr) origins_.rows()->committed(frame.revision());
        ++commits_;
        if (std::exchange(failures_, 0) > 0) notices_.push_back({.kind = OWS_EVENT_SAVED});
        retry_at_s_ = 0;
        // A flush's second try of the same frame. Were it to fail, nothing would follow to tell the host that all is
        // well.
        if (sealed_ != nullptr && sealed_->revision() == frame.revision()) sealed_.reset();
    } else if (!frame.is_snapshot()) {
        if (sealed_ == nullptr) sealed_revision_ = journal_.durable_revision();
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

} // namespace ows::world
