#pragma once

#include "base/slot_map.hpp"
#include "core/observer.hpp"
#include "platform/clock.hpp"
#include "runtime/job.hpp"

#include <condition_variable>
#include <mutex>
#include <vector>

namespace ows::runtime {

// The one place where the update thread, the workers and the host's completions meet. Every member is for any
// thread, and none holds the lock for longer than it takes to move pointers.
class JobQueue {
public:
    JobQueue(unsigned workers, std::uint32_t max_requests, std::uint64_t handle_salt)
        : workers_(workers), max_requests_(max_requests), requests_(handle_salt) {}

    // Who should be told of new work.
    struct Wake {
        unsigned workers = 0; // Each counts as a visitor from now on.
        bool anyone = false;
    };

    // Waking a thread can cost more than all the rest of an update, so one idle worker keeps watch for a while.
    enum class Haste : std::uint8_t {
        none,   // The watch finds the jobs after its nap, and wakes the others.
        usual,  // They start now.
        waiting // They start now, and the watch spins for the next.
    };

    // ---- The update thread.
    Wake submit(JobList jobs, Haste haste);
    // Finishes the waiting jobs whose chunks are all cancelled. From those, and from all that no worker has in hand, it
    // takes the cancelled chunks' payloads, so that memory does not wait for a slow device.
    void sweep(std::vector<Payload *> &taken_back);
    // Makes each waiting job as urgent as the most urgent of its chunks is now.
    void promote(const core::Bricks &bricks);
    // Puts the waiting jobs for chunks that this observer requires ahead of the rest.
    void put_first(const core::Observer &observer);
    JobList collect();
    // Returns once a job is finished, one can be taken (if `would_take`), or the time is up.
    void wait(platform::Deadline::TimePoint until, bool would_take);
    // True once no visitor is left; false if the time is up first.
    bool wait_for_visitors(platform::Deadline::TimePoint until);

    // ---- Whoever runs jobs.
    enum class Taker : std::uint8_t {
        worker,   // One of the pool's, which counts as idle again when it gets null.
        host,     // Any job.
        impatient // Only a job that can be held up by neither the host, its generators nor the save.
    };
    Job *take(Taker taker);
    // For a worker that has got null. If there is work after all, it is busy again, and must wake these others.
    std::optional<Wake> keep_watch();
    void finish(Job *job);
    // Queues the job's task behind the others.
    Wake join_strand(Job *job);
    // Lets the next task run.
    Wake leave_strand();

    // ---- Requests to the host. A job that asks the host has one of the limited places from when it is taken.
    std::uint64_t open_request(Job *job);
    // Null for a stale id. Otherwise the caller fills in the answer, calls answer, and leaves.
    Job *claim_request(std::uint64_t id);
    Wake answer(Job *job);

    // ---- Visitors: threads inside the world, and open requests. The last to leave an abandoned world frees it.
    void enter();
    [[nodiscard]] bool leave();
    // Finishes all waiting jobs, and any that come later, unrun.
    void stop();
    // Stops too. The caller must be a visitor.
    void abandon();

private:
    Wake wake_for(std::size_t jobs) noexcept;
    [[nodiscard]] std::vector<Job *> *heap_to_take(Taker taker) noexcept;
    [[nodiscard]] bool strand_has_job() const noexcept { return !strand_busy_ && !strand_.empty(); }
    void give_back_place(Job *job) noexcept;
    void finish_locked(Job *job) noexcept;
    void end_watch() noexcept;

    std::mutex mutex_;
    std::condition_variable changed_, watch_;
    const unsigned workers_;
    const std::uint32_t max_requests_;
    std::vector<Job *> local_, asking_, generating_; // Heaps, most urgent on top.
    JobList answered_, strand_, finished_;
    bool strand_busy_ = false;
    std::atomic<bool> any_finished_ = false;
    SlotMap<Job *> requests_;
    std::uint64_t sequence_ = 0;
    std::uint32_t places_taken_ = 0;
    unsigned busy_workers_ = 0, generating_workers_ = 0;
    bool watching_ = false, spins_ = false;
    std::atomic<bool> watch_called_ = false;
    std::size_t left_to_watch_ = 0; // Jobs for which nobody was woken.
    unsigned naps_left_ = 0;
    std::size_t visitors_ = 0;
    bool stopped_ = false, abandoned_ = false;
};

} // namespace ows::runtime
