#pragma once

#include "base/slot_map.hpp"
#include "exec/job.hpp"
#include "platform/clock.hpp"

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <vector>

namespace ows::exec {

// Waking a thread can cost more than all the rest of an update, so one idle worker keeps watch for a while.
enum class WakePolicy : std::uint8_t {
    lazy,    // The watch finds the jobs after its nap, and wakes the others.
    at_once, // They start now.
    waiting  // They start now, and the watch spins for the next.
};

// The one place where the update thread, the workers and the host's completions meet. Every member is for any
// thread, and none holds the lock for longer than it takes to move pointers.
//
// No lane that the host can hold up may take all the workers or all the requests from the others.
class JobQueue {
public:
    JobQueue(unsigned workers, std::uint32_t max_requests, std::uint64_t handle_salt);

    // Who should be told of new work.
    struct Wake {
        unsigned workers = 0; // Each counts as a visitor from now on.
        bool anyone = false;
    };

    // ---- The update thread.
    // Before the first job of a lane that reads or generates chunks.
    void open_lane(Lane lane);
    Wake submit(JobList jobs, WakePolicy policy);
    JobList collect();
    // Calls review(job) for each job that no thread has in hand. It may change the urgency, and gives true for a job
    // that need not run.
    template <class Review>
    void review(Review &&review) {
        const std::scoped_lock lock(mutex_);
        requests_.for_each([&](std::uint64_t, Job *job) { review(*job); });
        for (Line &line : lines_) {
            std::erase_if(line.heap, [&](Job *job) {
                const bool is_needless = review(*job);
                if (is_needless) finish_locked(job);
                return is_needless;
            });
            std::ranges::make_heap(line.heap, runs_later);
        }
    }
    // Returns once a job is finished, one can be taken (if `would_take`), or the time is up.
    void wait(platform::Deadline::TimePoint until, bool would_take);
    // True once no visitor is left; false if the time is up first.
    bool wait_for_visitors(platform::Deadline::TimePoint until);

    // ---- Whoever runs jobs.
    enum class Taker : std::uint8_t {
        worker,   // One of the pool's, which counts as idle again when it gets null.
        host,     // Any job.
        impatient // Only a job that can be held up by neither the host, its generators nor a sync.
    };
    struct Taken {
        Job *job = nullptr;
        std::optional<Lane> lane; // Empty for one that has had its answer.
    };
    Taken take(Taker taker);
    // The run has ended. `finished` is the job, or null if that has passed itself on.
    Wake end_run(std::optional<Lane> lane, Job *finished);
    Wake requeue(Job *job, Lane lane);
    // For a worker that has got null. If there is work after all, it is busy again, and must wake these others.
    std::optional<Wake> keep_watch();

    // ---- Requests. A job of a lane that asks has one of the limited places from when it is taken.
    std::uint64_t open_request(Job *job);
    // Null for a stale id. Otherwise the caller gives the job its answer, calls `answer`, and leaves.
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
    struct Line {
        std::vector<Job *> heap; // Most urgent on top.
        unsigned running = 0;
        std::uint32_t places = 0;
        bool is_open = false;
    };

    static bool runs_later(const Job *a, const Job *b) noexcept {
        return std::tie(a->urgency, a->sequence_) > std::tie(b->urgency, b->sequence_);
    }
    [[nodiscard]] Line &line_of(Lane lane) noexcept { return lines_[static_cast<std::size_t>(lane)]; }
    void push(Job *job);
    [[nodiscard]] bool may_take(Lane lane, Taker taker) noexcept;
    [[nodiscard]] std::optional<Lane> choose(Taker taker) noexcept;
    Wake wake_for(std::size_t jobs) noexcept;
    void give_back_place(Job *job) noexcept;
    void finish_locked(Job *job) noexcept;
    void end_watch() noexcept;

    std::mutex mutex_;
    std::condition_variable changed_, watch_;
    const unsigned workers_;
    const std::uint32_t max_requests_;
    std::vector<Line> lines_; // By lane.
    unsigned open_lanes_ = 0, asking_lanes_ = 0;
    JobList answered_, finished_;
    std::atomic<bool> any_finished_ = false;
    SlotMap<Job *> requests_;
    std::uint64_t sequence_ = 0;
    std::uint32_t places_taken_ = 0;
    unsigned busy_workers_ = 0;
    bool watching_ = false, spins_ = false;
    std::atomic<bool> watch_called_ = false;
    std::size_t left_to_watch_ = 0; // Jobs for which nobody was woken.
    unsigned naps_left_ = 0;
    std::size_t visitors_ = 0;
    bool stopped_ = false, abandoned_ = false;
};

} // namespace ows::exec
