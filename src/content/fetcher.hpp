#pragma once

#include "content/brick_read.hpp"
#include "content/load_job.hpp"
#include "content/origins.hpp"

namespace ows::content {

// What a load does off the update thread: it reads, checks and decodes a batch, and runs the host's prepare, so that
// what comes back is ready to deliver. For any thread.
class Fetcher {
public:
    struct Options {
        decltype(ows_world_desc::prepare) prepare = nullptr;
        void *user = nullptr;
        ows_world *world = nullptr;
        platform::Clock clock;
    };

    Fetcher(const Options &options, const pack::Catalog &catalog, const Origins &origins, PackIo &io,
            save::Backend &backend, const io::Payloads &payloads, const Trash &trash);

    // These are LoadJob's.
    [[nodiscard]] bool run(exec::Executor &executor, LoadJob &job, bool may_block);
    void take_answer(LoadJob &job, ows_status result, const void *data, std::uint64_t size) noexcept;
    // Lets go of the job's buffer, and of what was prepared and never taken.
    void clean_up(LoadJob &job) noexcept;

    // Why an item has failed, for the host.
    [[nodiscard]] std::string failure_text(const LoadJob &job, const Item &item, ows_status status) const;
    [[nodiscard]] bool prepares(const Key &key) const noexcept {
        return options_.prepare != nullptr && !origins_.has_rows(key);
    }
    // What the decoders hold.
    [[nodiscard]] std::size_t bytes() const noexcept {
        return decoder_count_.load(std::memory_order_relaxed) * (192U << 10U);
    }

private:
    class DecoderLease;

    [[nodiscard]] bool fetch(exec::Executor &executor, LoadJob &job);
    // Returns as `fetch` does.
    [[nodiscard]] bool take_base(exec::Executor &executor, LoadJob &job);
    void allocate(LoadJob &job) const noexcept;
    // False if a record may have been garbled on its way from a server, so that the read must be made again.
    [[nodiscard]] bool decode(LoadJob &job);
    // Passes the job on, and so returns false.
    [[nodiscard]] bool read_again(exec::Executor &executor, LoadJob &job);
    void generate(const exec::Executor &executor, LoadJob &job) const;
    void read_save(LoadJob &job) const;
    void read_saved_chunks(LoadJob &job, BrickRead &saved) const;
    void check(const exec::Executor &executor, LoadJob &job) const;

    const Options options_;
    const pack::Catalog &catalog_;
    const Origins &origins_;
    PackIo &io_;
    save::Backend &backend_;
    const io::Payloads &payloads_;
    const Trash &trash_;

    // Each with the thread that last used it, in whose cache its tables are.
    std::vector<std::pair<std::thread::id, std::unique_ptr<format::Decoder>>> decoders_;
    SpinLock decoders_lock_;
    std::atomic<std::size_t> decoder_count_ = 0;
};

} // namespace ows::content
