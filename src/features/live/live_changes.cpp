#include "features/live/live_changes.hpp"

#include <utility>

namespace ows::live {

class Change::Job final : public exec::Job {
public:
    Job(Change &change, std::function<void()> &&work) noexcept : change_(change), work_(std::move(work)) {
        lane = exec::Lane::snapshot;
    }

    bool run(exec::Executor &executor, bool) override {
        const platform::Zone zone = executor.zone("owstream mount or restore");
        work_();
        return true;
    }
    void finish() override {
        change_.is_away_ = false;
        if (status != OWS_OK)
            change_.failure_.emplace(status, failure.empty() ? "There is not enough memory for it." : failure);
    }

private:
    Change &change_;
    std::function<void()> work_;
};

bool Change::send(std::function<void()> work) {
    auto *job = executor_.make<Job>(0, *this, std::move(work));
    // Without memory for it, the next update tries again.
    is_away_ = job != nullptr;
    if (is_away_) executor_.add(*job, true);
    return false;
}

void LiveChanges::begin_update(double /*played_s*/) {
    if (queue_.empty()) return;
    Entry &first = queue_.front();
    if (first.outcome || first.change->is_away()) return;
    try {
        first.change->check();
        if (first.is_cancelled && first.change->can_be_cancelled())
            throw Error(OWS_ERROR_CANCELLED, "The world began to close first.");
        if (first.change->advance()) first.outcome.emplace(OWS_OK, "");
    } catch (const Error &failure) {
        first.outcome = failure;
    }
}

bool LiveChanges::has_event() {
    if (queue_.empty()) return false;
    Entry &first = queue_.front();
    return first.outcome && (first.outcome->status() != OWS_OK || first.change->is_delivered());
}

bool LiveChanges::next_event(ows_event &event) {
    if (!has_event()) return false;
    const Entry &first = queue_.front();
    const Error outcome = first.outcome.value_or(Error(OWS_OK, ""));
    first.change->end();
    event.text = texts_.emplace_back(outcome.what()).c_str();
    event.kind = first.kind;
    event.status = outcome.status();
    event.handle = first.ticket;
    queue_.pop_front();
    return true;
}

void LiveChanges::wind_down() {
    for (Entry &entry : queue_) entry.is_cancelled = true;
}

} // namespace ows::live
