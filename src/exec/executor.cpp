#include "exec/executor.hpp"

#include "base/prefetch.hpp"

namespace ows::exec {
namespace {

constexpr std::uint32_t all_jobs = std::numeric_limits<std::uint32_t>::max();

void note_error(Job &job, const Error &error) noexcept {
    job.status = error.status();
    try {
        job.failure = error.what();
    } catch (const std::bad_alloc &) {
        job.status = OWS_ERROR_NO_MEMORY;
    }
}

} // namespace

Executor::Executor(const Options &options, BlockPool &pool, std::uint64_t handle_salt)
    : options_(options), pool_(pool), queue_(options.workers, options.max_requests, handle_salt) {
    if (options.workers == 0) return;
    const auto work = [](void *context) {
        auto &self = *static_cast<Executor *>(context);
        for (std::optional others = JobQueue::Wake{}; others; others = self.queue_.keep_watch()) {
            self.wake(*others);
            self.drain(JobQueue::Taker::worker, all_jobs);
        }
        self.leave();
    };
    threads_.emplace(options.workers, work, this);
}

void Executor::shut_down() noexcept {
    threads_.reset();
    while (newest_ != nullptr) free(*newest_);
}

void Executor::adopt(Job &job, std::size_t block_bytes) noexcept {
    job.block_bytes_ = static_cast<std::uint32_t>(block_bytes);
    job.older_ = std::exchange(newest_, &job);
    if (job.older_ != nullptr) job.older_->newer_ = &job;
    live_bytes_ += block_bytes;
    ++live_jobs_;
}

void Executor::free(Job &job) noexcept {
    const std::size_t block_bytes = job.block_bytes_;
    (job.newer_ != nullptr ? job.newer_->older_ : newest_) = job.older_;
    if (job.older_ != nullptr) job.older_->newer_ = job.newer_;
    job.~Job();
    pool_.deallocate(&job, block_bytes);
    live_bytes_ -= block_bytes;
    --live_jobs_;
}

void Executor::add(Job &job, bool is_awaited) noexcept {
    has_awaited_ = has_awaited_ || is_awaited;
    added_.push(&job);
}

bool Executor::submit(WakePolicy policy) {
    if (added_.empty()) return false;
    const double now_s = options_.clock.now_s();
    for (Job *job = added_.front(); job != nullptr; job = job->next_) job->started_s = now_s;
    if (std::exchange(has_awaited_, false)) policy = std::max(policy, WakePolicy::at_once);
    wake(queue_.submit(std::exchange(added_, {}), policy));
    return true;
}

bool Executor::finish_next() {
    if (returned_.empty()) returned_ = queue_.collect();
    Job *job = returned_.pop();
    if (job == nullptr) return false;
    // A worker has written it last.
    if (!returned_.empty()) prefetch_start(std::span(reinterpret_cast<std::byte *>(returned_.front()), 512));
    job->finish();
    free(*job);
    return true;
}

void Executor::wake(JobQueue::Wake whom) {
    for (unsigned posted = 0; posted < whom.workers; ++posted) threads_->post();
    if (whom.anyone && options_.on_jobs != nullptr) options_.on_jobs(options_.user, options_.world);
}

void Executor::leave() {
    if (queue_.leave()) std::exchange(free_world_, {})();
}

void Executor::help_or_wait(platform::Deadline::TimePoint until) {
    // With workers to do it, a waiting thread stays out of the host's code, which might hold it past its time-out.
    const bool is_alone = options_.workers == 0;
    if (drain(is_alone ? JobQueue::Taker::host : JobQueue::Taker::impatient, 1) == 0) queue_.wait(until, is_alone);
}

void Executor::abandon(std::function<void()> free_world) {
    free_world_ = std::move(free_world);
    queue_.enter();
    queue_.abandon();
    leave();
}

std::uint32_t Executor::run_jobs(std::uint32_t most) {
    queue_.enter();
    const std::uint32_t count = drain(JobQueue::Taker::host, most == 0 ? all_jobs : most);
    leave();
    return count;
}

std::uint32_t Executor::drain(JobQueue::Taker taker, std::uint32_t most) noexcept {
    std::uint32_t count = 0;
    for (; count < most; ++count) {
        const auto [job, lane] = queue_.take(taker);
        if (job == nullptr) break;
        const bool is_done = run(*job, taker != JobQueue::Taker::impatient);
        if (is_done) job->finished_s = options_.clock.now_s();
        wake(queue_.end_run(lane, is_done ? job : nullptr));
    }
    return count;
}

bool Executor::run(Job &job, bool may_block) noexcept {
    try {
        return job.run(*this, may_block);
    } catch (const Error &error) {
        note_error(job, error);
    } catch (const std::bad_alloc &) {
        job.status = OWS_ERROR_NO_MEMORY;
    } catch (...) {
        job.status = OWS_ERROR_UNAVAILABLE;
    }
    return true;
}

bool Executor::complete(std::uint64_t id, ows_status result, const void *data, std::uint64_t size) {
    Job *job = queue_.claim_request(id);
    if (job == nullptr) return false;
    job->take_answer(result, data, size);
    wake(queue_.answer(job));
    leave();
    return true;
}

} // namespace ows::exec
