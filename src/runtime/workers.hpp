#pragma once

#include "format/codec.hpp"
#include "io/world_files.hpp"
#include "pack/read/catalog.hpp"
#include "pack/read/open_slices.hpp"
#include "platform/pool.hpp"
#include "runtime/generator.hpp"
#include "runtime/job_queue.hpp"
#include "runtime/row_keeper.hpp"
#include "runtime/settings.hpp"

#include <functional>

namespace ows::runtime {

// Runs jobs: on the pool, on the host's threads, or on one that waits. All that happens off the update thread is here.
class Workers {
public:
    Workers(const Settings &settings, ows_world *world, const pack::Catalog &catalog, io::WorldFiles &files,
            const Payloads &payloads, std::uint64_t handle_salt);

    // Before any job of a layer of rows.
    void set_rows(const RowKeeper &rows) noexcept { rows_ = &rows; }

    // Before any job of a generated layer.
    void set_generator(Generator &generator) noexcept { generator_ = &generator; }

    // ---- The update thread.
    void submit(JobList jobs, JobQueue::Haste haste) { wake(queue_.submit(jobs, haste)); }
    [[nodiscard]] JobQueue &queue() noexcept { return queue_; }
    [[nodiscard]] pack::OpenSlices &slices() noexcept { return slices_; }
    // Runs one job if it can, and otherwise sleeps until one has finished or the time is up.
    void help_or_wait(platform::Deadline::TimePoint until);
    // Runs no further job. `free_world` is called once, by the last thread to leave, perhaps this one.
    void abandon(std::function<void()> free_world);

    // ---- Any thread. The world may be gone when these return.
    std::uint32_t run_jobs(std::uint32_t most);
    // False for a stale id.
    bool complete(std::uint64_t id, ows_status result, const void *data, std::uint64_t size);

private:
    std::uint32_t drain(JobQueue::Taker taker, std::uint32_t most) noexcept;
    void wake(JobQueue::Wake whom);
    void leave();

    void run(Job &job, std::unique_ptr<format::Decoder> &decoder) noexcept;
    // These are true if the job has gone to the host or into a queue, and is no longer this thread's.
    [[nodiscard]] bool fetch(Job &job, std::unique_ptr<format::Decoder> &decoder);
    [[nodiscard]] bool read(Job &job);
    [[nodiscard]] bool generate(Job &job);
    [[nodiscard]] bool run_task(Job &job);
    void ask(Job &job, ows_request_fn request_fn, void *user, std::uint64_t size);
    void ask_server(Job &job, std::uint64_t size);
    void explain(Job &job, const void *text, std::uint64_t size) const noexcept;
    void decode(Job &job, format::Decoder &decoder) const;
    void finish_items(const Job &job) const;
    void finish_item(const Job &job, Item &item) const;
    void take_source_answer(Job &job, const void *data, std::uint64_t size) const;

    const Settings &settings_;
    ows_world *world_;
    const pack::Catalog &catalog_;
    const Payloads &payloads_;
    const RowKeeper *rows_ = nullptr;
    Generator *generator_ = nullptr;
    const bool waits_for_network_;
    pack::OpenSlices slices_;
    JobQueue queue_;
    std::mutex decoders_mutex_;
    std::vector<std::unique_ptr<format::Decoder>> decoders_;
    std::function<void()> free_world_;
    std::optional<platform::Pool> pool_;
};

} // namespace ows::runtime
