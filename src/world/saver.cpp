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
        const platform::Zone zone = executor.zone(frame->is_snapshot() ? "owstream snapshot" : "owstream commit");
        if (frame->write(saver_.backend_, saver_.schema_)) return true;
        // The older of two snapshots ends first, since they may have the same path.
        urgency = static_cast<Urgency>(frame->ticket());
        executor.requeue(*this, exec::Lane::snapshot);
        return false;
    }
    void finish() override { saver_.collect(*this); }

    std::unique_ptr<SealedFrame> frame;

private:
    Saver &saver_;
};

// A failure needs no telling: nothing is lost, and the next commit asks again.
class Saver::UpkeepJob final : public exec::Job {
public:
    explicit UpkeepJob(save::Backend &backend) noexcept : backend_(backend) { lane = exec::Lane::snapshot; }

    bool run(exec::Executor &executor, bool) override {
        const platform::Zone zone = executor.zone("owstream save upkeep");
        backend_.store().upkeep();
        backend_.measure_disk();
        return true;
    }
    void finish() override {}

private:
    save::Backend &backend_;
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
        const platform::Zone zone(settings_.profiler, "owstream on_marked");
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
    return std::make_unique<SealedFrame>(journal_.seal(),
                                         origins_.rows() != nullptr ? origins_.rows()->seal() : nullptr,
                                         std::move(snapshot_path), last_ticket_);
}

// For a flush or a snapshot, which leaves nothing out.
void Saver::end_frame_whole() {
    journal_.end_frame();
    ask_for_marks();
    if (origins_.rows() != nullptr) origins_.rows()->catch_up_positions(std::numeric_limits<double>::infinity());
}

// Unsaved bytes within the headroom keep no load waiting, and more than that are piling up anyway.
bool Saver::would_free_room(const Chunks &chunks) const {
    if (!chunks.scheduler().waits_for_room()) return false;
    const residency::Weight held =
        origins_.rows() != nullptr ? origins_.rows()->held_until_saved() : residency::Weight{};
    const std::uint64_t beside_bytes = static_cast<std::uint64_t>(held.total_bytes) + journal_.unsaved_overhead_bytes();
    if (held.budget_bytes > 0 || beside_bytes >= budget_.total_limit() / 64) return true;
    return std::ranges::any_of(edits_.marks(), [&](const auto &mark) {
        const ChunkId id = chunks.find(mark.first);
        const interest::Brick &brick = chunks.bricks()[brick_of(id)];
        return !(chunks.scheduler().shortfall() > 0 ? brick.required : brick.wanted).has(slot_of(id));
    });
}

void Saver::seal() {
    times_.note_frame(journal_.revision(), settings_.clock.now_s());
    times_.note_seal();
    sealed_ = seal_frame("");
    sealed_revision_ = journal_.revision();
    clean_at_s_ = now_s_;
}

void Saver::tick(double game_time_s, const Chunks &chunks) {
    const double clock_s = settings_.clock.now_s();
    const double lag_s = clock_s - game_time_s;
    paused_s_ += std::max(0.0, lag_s - std::exchange(lag_s_, lag_s));
    const double time_s = now_s_ = game_time_s + paused_s_;
    if (budget_.demand() == 0) demand_since_s_ = time_s;
    if (time_s - demand_since_s_ > demand_lifetime_s) budget_.set_demand(0);
    if (origins_.rows() != nullptr) origins_.rows()->catch_up_positions(time_s);
    if (journal_.revision() == sealed_revision_) {
        clean_at_s_ = time_s;
        return;
    }
    times_.note_frame(journal_.revision(), clock_s);
    const bool marks_have_room =
        budget_.marks_demand() > token_demand_bytes && budget_.fits_write(budget_.marks_demand());
    if (commits_in_flight_ > 0 || (time_s < retry_at_s_ && !marks_have_room)) return;
    const double waited_s = time_s - clean_at_s_;
    // Until the last commit has been concluded, what it saved still counts as unsaved.
    const bool is_concluding =
        journal_.is_concluding() || (origins_.rows() != nullptr && origins_.rows()->is_concluding());
    const bool is_early = !is_concluding && (budget_.unsaved() + edits_.marked_bytes() > budget_.headroom() / 2 ||
                                             (budget_.demand() > 0 && budget_.unsaved() > 0) ||
                                             (waited_s >= hurried_interval_s && would_free_room(chunks)));
    if (waited_s < settings_.commit_interval_s && !is_early && !marks_have_room && failures_ == 0) return;
    try {
        ask_for_marks();
    } catch (const Error &failure) {
        note_failure(failure);
        return;
    }
    seal();
}

std::uint64_t Saver::flush(bool waits) {
    end_frame_whole();
    ++last_ticket_;
    // A retry that is in flight may have failed already, before the host mended the cause.
    if (journal_.revision() != sealed_revision_ || (failures_ > 0 && has_unsaved())) seal();
    tickets_.push_back({last_ticket_, journal_.revision(), waits});
    try {
        if (!has_unsaved()) check_still_there();
        if (!has_unsaved()) tickets_.back().outcome = Error(OWS_OK, "");
    } catch (const Error &failure) {
        tickets_.back().outcome = failure;
    }
    announce();
    return last_ticket_;
}

std::uint64_t Saver::snapshot(const std::string &path, bool waits) {
    if (!settings_.is_read_only) edits_.keep_headroom();
    end_frame_whole();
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
                                             journal_.path() + "\" is as of that commit. Abandon the world.");
    }
    seal_frame("")->write(backend_, schema_);
}

void Saver::start(std::unique_ptr<SealedFrame> frame) {
    if (!frame->is_snapshot()) {
        times_.note_start();
        frame->begin_commit(journal_);
    }
    auto *job = executor_.make<FrameJob>(0, *this);
    if (job == nullptr) return conclude(*frame, Error(OWS_ERROR_NO_MEMORY, "The allocator has no memory for saving."));
    ++(frame->is_snapshot() ? snapshots_in_flight_ : commits_in_flight_);
    job->frame = std::move(frame);
    job->lane = exec::Lane::commit;
    executor_.add(*job, false);
}

// Snapshots begin first: a commit that is waiting may be of a later frame.
void Saver::make_jobs() {
    while (!snapshots_.empty() && snapshots_in_flight_ < save::Store::most_snapshots) {
        std::unique_ptr<SealedFrame> frame = std::move(snapshots_.front());
        snapshots_.pop_front();
        start(std::move(frame));
    }
    if (sealed_ != nullptr && commits_in_flight_ == 0 && snapshots_.empty()) start(std::move(sealed_));
}

void Saver::collect(const FrameJob &job) {
    --(job.frame->is_snapshot() ? snapshots_in_flight_ : commits_in_flight_);
    for (const save::Damage &damage : job.frame->damage()) notices_.push_back(damage_notice(journal_, damage));
    if (auto *upkeep = job.frame->wants_upkeep() ? executor_.make<UpkeepJob>(0, backend_) : nullptr)
        executor_.add(*upkeep, false);
    if (!job.frame->is_snapshot() && job.status == OWS_OK) times_.note_durable(job.started_s, job.finished_s);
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
        frame.conclude(journal_);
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

void Saver::add_statistics(ows_stats &stats) const {
    stats.commits = commits_;
    stats.save_bytes = backend_.disk_bytes();
    if (times_.has_times()) times_.add_statistics(stats, settings_.clock.now_s());
}

} // namespace ows::world
