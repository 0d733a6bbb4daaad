#pragma once

#include "base/block_pool.hpp"
#include "exec/job_queue.hpp"
#include "exec/pool.hpp"
#include "platform/profiler.hpp"

#include <functional>

namespace ows::exec {

// Makes jobs and has them run: on Asio's pool, on the host's own threads, or on one that waits.
class Executor {
public:
    struct Options {
        unsigned workers = 0;
        std::uint32_t max_requests = 0;
        platform::Clock clock;
        void (*on_jobs)(void *user, ows_world *world) = nullptr;
        void *user = nullptr;
        ows_world *world = nullptr;
        platform::Profiler profiler{};
    };

    Executor(const Options &options, BlockPool &pool, std::uint64_t handle_salt);
    Executor(const Executor &) = delete;
    Executor &operator=(const Executor &) = delete;
    ~Executor() { shut_down(); }

    // For a job, on any thread. `name` is a literal.
    [[nodiscard]] platform::Zone zone(const char *name) const noexcept { return {options_.profiler, name}; }

    // ---- The update thread.
    void open_lane(Lane lane) { queue_.open_lane(lane); }

    // A job in one block of the pool, with `extra_bytes` behind it. Null when the allocator has no memory.
    template <class Kind, class... Arguments>
    [[nodiscard]] Kind *make(std::size_t extra_bytes, Arguments &&...arguments) noexcept {
        void *block = pool_.allocate(sizeof(Kind) + extra_bytes);
        if (block == nullptr) return nullptr;
        auto *job = new (block) Kind(std::forward<Arguments>(arguments)...);
        adopt(*job, sizeof(Kind) + extra_bytes);
        return job;
    }
    // Jobs wait here until `submit`, so that the workers are woken once for all.
    void add(Job &job, bool is_awaited) noexcept;
    // False if there were none. A job that is awaited never waits for a lazy wake.
    bool submit(WakePolicy policy);

    // Finishes and frees one job that has come back. False if none has.
    bool finish_next();
    template <class Review>
    void review(Review &&review) {
        queue_.review(review);
    }
    // Runs one job if it can, and otherwise sleeps until one has come back or the time is up.
    void help_or_wait(platform::Deadline::TimePoint until);

    [[nodiscard]] std::uint64_t live_jobs() const noexcept { return live_jobs_; }
    [[nodiscard]] std::uint64_t live_bytes() const noexcept { return live_bytes_; }

    // Runs no further job.
    void stop() { queue_.stop(); }
    bool wait_for_visitors(platform::Deadline::TimePoint until) { return queue_.wait_for_visitors(until); }
    // Stops too. `free_world` is called once, by the last thread to leave, perhaps this one.
    void abandon(std::function<void()> free_world);
    // Once there is no visitor: frees the jobs that are left, unfinished.
    void shut_down() noexcept;

    // ---- For a job that is running. It may be gone when these return.
    // Opens a request, and calls ask(id) to send it.
    template <class Ask>
    void ask(Job &job, Ask &&ask) {
        const std::uint64_t id = queue_.open_request(&job);
        try {
            ask(id);
        } catch (...) {
            complete(id, OWS_ERROR_UNAVAILABLE, nullptr, 0);
        }
    }
    void requeue(Job &job, Lane lane) { wake(queue_.requeue(&job, lane)); }

    // ---- Any thread. The world may be gone when these return.
    std::uint32_t run_jobs(std::uint32_t most);
    // False for a stale id.
    bool complete(std::uint64_t id, ows_status result, const void *data, std::uint64_t size);

private:
    void adopt(Job &job, std::size_t block_bytes) noexcept;
    void free(Job &job) noexcept;
    std::uint32_t drain(JobQueue::Taker taker, std::uint32_t most) noexcept;
    [[nodiscard]] bool run(Job &job, bool may_block) noexcept;
    void wake(JobQueue::Wake whom);
    void leave();

    const Options options_;
    BlockPool &pool_;
    JobList added_, returned_;
    bool has_awaited_ = false;
    Job *newest_ = nullptr;
    std::uint64_t live_jobs_ = 0, live_bytes_ = 0;
    alignas(64) JobQueue queue_;
    std::function<void()> free_world_;
    std::optional<Pool> threads_;
};

} // namespace ows::exec
