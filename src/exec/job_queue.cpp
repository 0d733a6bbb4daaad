#include "exec/job_queue.hpp"

#include <thread>

namespace ows::exec {
namespace {

constexpr std::chrono::milliseconds nap(2);
constexpr unsigned most_naps = 1000;

constexpr bool is_serial(Lane lane) noexcept {
    return lane == Lane::leases || lane == Lane::commit || lane == Lane::snapshot;
}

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

JobQueue::JobQueue(unsigned workers, std::uint32_t max_requests, std::uint64_t handle_salt)
    : workers_(workers), max_requests_(max_requests), lines_(static_cast<std::size_t>(Lane::sources)),
      requests_(handle_salt) {}

void JobQueue::open_lane(Lane lane) {
    const std::scoped_lock lock(mutex_);
    lines_.resize(std::max(lines_.size(), static_cast<std::size_t>(lane) + 1));
    if (std::exchange(line_of(lane).is_open, true)) return;
    ++open_lanes_;
    asking_lanes_ += lane >= Lane::requests ? 1 : 0;
}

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

void JobQueue::push(Job *job) {
    std::vector<Job *> &heap = line_of(job->lane).heap;
    job->sequence_ = ++sequence_;
    heap.push_back(job);
    std::ranges::push_heap(heap, runs_later);
}

JobQueue::Wake JobQueue::submit(JobList jobs, WakePolicy policy) {
    const std::scoped_lock lock(mutex_);
    std::size_t count = 0;
    for (Job *job = nullptr; (job = jobs.pop()) != nullptr; ++count) push(job);
    spins_ = policy == WakePolicy::waiting;
    if (policy != WakePolicy::lazy) return wake_for(count);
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

JobList JobQueue::collect() {
    if (!any_finished_.load(std::memory_order_relaxed)) return {};
    const std::scoped_lock lock(mutex_);
    any_finished_.store(false, std::memory_order_relaxed);
    return std::exchange(finished_, {});
}

void JobQueue::wait(platform::Deadline::TimePoint until, bool would_take) {
    std::unique_lock lock(mutex_);
    if (spins_ && busy_workers_ > 0) spin_for(any_finished_, lock);
    changed_.wait_until(
        lock, until, [&] { return !finished_.empty() || (would_take && (!answered_.empty() || choose(Taker::host))); });
}

bool JobQueue::wait_for_visitors(platform::Deadline::TimePoint until) {
    std::unique_lock lock(mutex_);
    end_watch();
    return changed_.wait_until(lock, until, [this] { return visitors_ == 0; });
}

bool JobQueue::may_take(Lane lane, Taker taker) noexcept {
    const Line &line = line_of(lane);
    if (line.heap.empty() || lane == Lane::local) return !line.heap.empty();
    if (lane == Lane::save) return line.running < 2;
    if (taker == Taker::impatient) return false;
    if (is_serial(lane)) return line.running == 0;
    const bool leaves_a_worker = lane == Lane::generators || (lane >= Lane::sources && open_lanes_ > 1);
    if (leaves_a_worker && taker == Taker::worker && line.running >= std::max(workers_, 2U) - 1) return false;
    // A lane takes at most three quarters of the places that the others have left.
    const std::uint64_t free_places = max_requests_ - places_taken_;
    return lane < Lane::requests || (free_places > 0 && (asking_lanes_ < 2 || line.places < 3 * (free_places - 1) + 1));
}

std::optional<Lane> JobQueue::choose(Taker taker) noexcept {
    for (const Lane first : {Lane::leases, Lane::commit}) {
        if (may_take(first, taker)) return first;
    }
    std::optional<Lane> best;
    for (std::size_t number = 0; number < lines_.size(); ++number) {
        const auto lane = static_cast<Lane>(number);
        if (lane == Lane::generators || lane == Lane::snapshot || !may_take(lane, taker)) continue;
        if (!best || runs_later(line_of(*best).heap.front(), line_of(lane).heap.front())) best = lane;
    }
    for (const Lane last : {Lane::generators, Lane::snapshot}) {
        if (!best && may_take(last, taker)) best = last;
    }
    return best;
}

JobQueue::Taken JobQueue::take(Taker taker) {
    const std::scoped_lock lock(mutex_);
    if (!answered_.empty() && !may_take(Lane::commit, taker)) return {answered_.pop(), std::nullopt};
    const std::optional<Lane> lane = choose(taker);
    if (!lane) {
        busy_workers_ -= taker == Taker::worker ? 1 : 0;
        return {};
    }
    Line &line = line_of(*lane);
    std::ranges::pop_heap(line.heap, runs_later);
    Job *job = line.heap.back();
    line.heap.pop_back();
    ++line.running;
    if (*lane >= Lane::requests) {
        job->has_request_place_ = true;
        ++line.places;
        ++places_taken_;
    }
    return {job, lane};
}

void JobQueue::give_back_place(Job *job) noexcept {
    if (!std::exchange(job->has_request_place_, false)) return;
    --line_of(job->lane).places;
    --places_taken_;
}

JobQueue::Wake JobQueue::end_run(std::optional<Lane> lane, Job *finished) {
    const std::scoped_lock lock(mutex_);
    if (lane) --line_of(*lane).running;
    if (finished != nullptr) {
        give_back_place(finished);
        finish_locked(finished);
    }
    const bool is_limited = lane && (lane == Lane::save || is_serial(*lane));
    return wake_for(is_limited && may_take(*lane, Taker::host) ? 1 : 0);
}

JobQueue::Wake JobQueue::requeue(Job *job, Lane lane) {
    const std::scoped_lock lock(mutex_);
    give_back_place(job);
    job->lane = lane;
    if (stopped_) {
        finish_locked(job);
        return {};
    }
    push(job);
    return wake_for(may_take(lane, Taker::host) ? 1 : 0);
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
    give_back_place(job);
    if (stopped_) {
        finish_locked(job);
        return {};
    }
    answered_.push(job);
    return wake_for(may_take(job->lane, Taker::worker) ? 2 : 1);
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
    for (Line &line : lines_) {
        for (Job *job : line.heap) finish_locked(job);
        line.heap.clear();
    }
}

} // namespace ows::exec
