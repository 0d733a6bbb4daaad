#include "runtime/job_queue.hpp"

#include <thread>
#include <tuple>

namespace ows::runtime {
namespace {

bool runs_later(const Job *a, const Job *b) noexcept {
    return std::tie(a->urgency, a->sequence) > std::tie(b->urgency, b->sequence);
}

constexpr std::chrono::milliseconds nap(2);
constexpr unsigned most_naps = 1000;

// Returns with the lock, once `flag` is set or about the time that two wakes would take has passed.
void spin_for(const std::atomic<bool> &flag, std::unique_lock<std::mutex> &lock) {
    lock.unlock();
    const auto until = std::chrono::steady_clock::now() + std::chrono::microseconds(200);
    while (std::chrono::steady_clock::now() < until) {
        if (flag.load(std::memory_order_relaxed) && lock.try_lock()) return;
        std::this_thread::yield();
    }
    lock.lock();
}

} // namespace

JobQueue::Wake JobQueue::wake_for(std::size_t jobs) noexcept {
    if (stopped_ || jobs == 0) return {};
    auto workers = static_cast<unsigned>(std::min<std::size_t>(jobs, workers_ - busy_workers_));
    busy_workers_ += workers;
    if (workers > 0 && watching_ && !watch_called_.exchange(true)) {
        --workers;
        watch_.notify_one();
    }
    visitors_ += workers;
    changed_.notify_all();
    return {workers, true};
}

JobQueue::Wake JobQueue::submit(JobList jobs, Haste haste) {
    const std::scoped_lock lock(mutex_);
    std::size_t count = 0;
    while (Job *job = jobs.pop()) {
        std::vector<Job *> &of_reads = job->asks_host ? asking_ : local_;
        std::vector<Job *> &heap = job->kind == Job::Kind::generate ? generating_ : of_reads;
        job->sequence = ++sequence_;
        ++count;
        if (job->on_strand) {
            strand_.push(job);
            continue;
        }
        heap.push_back(job);
        std::push_heap(heap.begin(), heap.end(), runs_later);
    }
    spins_ = haste == Haste::waiting;
    if (haste != Haste::none) return wake_for(count);
    naps_left_ = most_naps;
    if (!watching_ || watch_called_) return wake_for(count);
    left_to_watch_ += count;
    return {0, true};
}

std::optional<JobQueue::Wake> JobQueue::keep_watch() {
    std::unique_lock lock(mutex_);
    // With none idle, this thread has been counted on for a task that waits in the pool.
    if (watching_ || busy_workers_ == workers_ || stopped_) return std::nullopt;
    watching_ = true;
    if (spins_) spin_for(watch_called_, lock);
    while (!watch_called_ && left_to_watch_ == 0 && naps_left_ > 0) {
        --naps_left_;
        watch_.wait_for(lock, nap);
    }
    const Wake others{wake_for(std::exchange(left_to_watch_, 0)).workers, false};
    watching_ = false;
    return watch_called_.exchange(false) ? std::optional(others) : std::nullopt;
}

void JobQueue::end_watch() noexcept {
    naps_left_ = 0;
    watch_.notify_one();
}

void JobQueue::finish_locked(Job *job) noexcept {
    finished_.push(job);
    any_finished_.store(true, std::memory_order_relaxed);
    changed_.notify_all();
}

void JobQueue::sweep(std::vector<Payload *> &taken_back) {
    const auto take_back = [&](Job *job) {
        for (Item &item : job->items) {
            if (item.payload != nullptr && item.cancelled()) taken_back.push_back(std::exchange(item.payload, nullptr));
        }
    };
    const std::scoped_lock lock(mutex_);
    requests_.for_each([&](std::uint64_t, Job *job) { take_back(job); });
    for (std::vector<Job *> *heap : {&local_, &asking_, &generating_}) {
        std::erase_if(*heap, [&](Job *job) {
            take_back(job);
            const bool cancelled = job->cancelled();
            if (cancelled) finish_locked(job);
            return cancelled;
        });
        std::make_heap(heap->begin(), heap->end(), runs_later);
    }
}

void JobQueue::promote(const core::Bricks &bricks) {
    const std::scoped_lock lock(mutex_);
    for (std::vector<Job *> *heap : {&local_, &asking_, &generating_}) {
        for (Job *job : *heap) {
            for (const Item &item : job->items) {
                if (!item.cancelled()) job->urgency = std::min(job->urgency, bricks.cell(item.id).urgency);
            }
        }
        std::make_heap(heap->begin(), heap->end(), runs_later);
    }
}

void JobQueue::put_first(const core::Observer &observer) {
    const std::scoped_lock lock(mutex_);
    for (std::vector<Job *> *heap : {&local_, &asking_, &generating_}) {
        for (Job *job : *heap) {
            if (job->items.empty() || observer.holds(job->items[0].key, core::Need::required))
                job->urgency = core::foremost(job->urgency);
        }
        std::make_heap(heap->begin(), heap->end(), runs_later);
    }
}

JobList JobQueue::collect() {
    if (!any_finished_.load(std::memory_order_relaxed)) return {};
    const std::scoped_lock lock(mutex_);
    any_finished_.store(false, std::memory_order_relaxed);
    return std::exchange(finished_, {});
}

void JobQueue::wait(platform::Deadline::TimePoint until, bool would_take) {
    std::unique_lock lock(mutex_);
    if (spins_ && busy_workers_ > 0) spin_for(any_finished_, lock);
    changed_.wait_until(lock, until, [&] {
        return !finished_.empty() ||
               (would_take && (!answered_.empty() || strand_has_job() || heap_to_take(Taker::host) != nullptr));
    });
}

bool JobQueue::wait_for_visitors(platform::Deadline::TimePoint until) {
    std::unique_lock lock(mutex_);
    end_watch();
    return changed_.wait_until(lock, until, [this] { return visitors_ == 0; });
}

std::vector<Job *> *JobQueue::heap_to_take(Taker taker) noexcept {
    const bool may_ask = taker != Taker::impatient && !asking_.empty() && places_taken_ < max_requests_;
    if (!local_.empty()) return may_ask && runs_later(local_.front(), asking_.front()) ? &asking_ : &local_;
    if (may_ask) return &asking_;
    // Reads go first, and one of several workers is always left for them.
    const bool may_generate =
        taker == Taker::host || (taker == Taker::worker && generating_workers_ < std::max(workers_, 2U) - 1);
    return may_generate && !generating_.empty() ? &generating_ : nullptr;
}

Job *JobQueue::take(Taker taker) {
    const std::scoped_lock lock(mutex_);
    if (taker != Taker::impatient && strand_has_job()) {
        strand_busy_ = true;
        return strand_.pop();
    }
    if (Job *job = answered_.pop()) return job;
    std::vector<Job *> *heap = heap_to_take(taker);
    if (heap == nullptr) {
        busy_workers_ -= taker == Taker::worker ? 1 : 0;
        return nullptr;
    }
    std::pop_heap(heap->begin(), heap->end(), runs_later);
    Job *job = heap->back();
    heap->pop_back();
    places_taken_ += job->asks_host ? 1 : 0;
    job->occupies_worker = heap == &generating_ && taker == Taker::worker;
    generating_workers_ += job->occupies_worker ? 1 : 0;
    return job;
}

// For a job that has generated, or was taken to ask the host and had no need to.
void JobQueue::give_back_place(Job *job) noexcept {
    if (job->asks_host && !std::exchange(job->answered, true)) --places_taken_;
    if (std::exchange(job->occupies_worker, false)) --generating_workers_;
}

void JobQueue::finish(Job *job) {
    const std::scoped_lock lock(mutex_);
    give_back_place(job);
    finish_locked(job);
}

JobQueue::Wake JobQueue::join_strand(Job *job) {
    const std::scoped_lock lock(mutex_);
    give_back_place(job);
    job->on_strand = true;
    if (stopped_) {
        finish_locked(job);
        return {};
    }
    strand_.push(job);
    return wake_for(strand_has_job() ? 1 : 0);
}

JobQueue::Wake JobQueue::leave_strand() {
    const std::scoped_lock lock(mutex_);
    strand_busy_ = false;
    return wake_for(strand_has_job() ? 1 : 0);
}

std::uint64_t JobQueue::open_request(Job *job) {
    const std::scoped_lock lock(mutex_);
    const std::uint64_t id = requests_.insert(job);
    ++visitors_;
    return id;
}

Job *JobQueue::claim_request(std::uint64_t id) {
    const std::scoped_lock lock(mutex_);
    Job *const *found = requests_.find(id);
    if (found == nullptr) return nullptr;
    Job *job = *found;
    requests_.erase(id);
    return job;
}

JobQueue::Wake JobQueue::answer(Job *job) {
    const std::scoped_lock lock(mutex_);
    job->answered = true;
    --places_taken_;
    if (stopped_) {
        finish_locked(job);
        return {};
    }
    answered_.push(job);
    return wake_for(asking_.empty() ? 1 : 2);
}

void JobQueue::enter() {
    const std::scoped_lock lock(mutex_);
    ++visitors_;
}

bool JobQueue::leave() {
    const std::scoped_lock lock(mutex_);
    if (--visitors_ == 0) changed_.notify_all();
    return visitors_ == 0 && abandoned_;
}

void JobQueue::abandon() {
    stop();
    const std::scoped_lock lock(mutex_);
    abandoned_ = true;
}

void JobQueue::stop() {
    const std::scoped_lock lock(mutex_);
    stopped_ = true;
    end_watch();
    while (Job *job = answered_.pop()) finish_locked(job);
    while (Job *job = strand_.pop()) finish_locked(job);
    for (std::vector<Job *> *heap : {&local_, &asking_, &generating_}) {
        for (Job *job : *heap) finish_locked(job);
        heap->clear();
    }
}

} // namespace ows::runtime
