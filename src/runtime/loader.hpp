#pragma once

#include "runtime/parts.hpp"

namespace ows::runtime {

// Turns the core's loads into as few jobs as is worthwhile, and finished jobs into results for the core.
class Loader {
public:
    explicit Loader(Parts &parts) noexcept : parts_(parts) {}

    // ---- The core's commands.
    [[nodiscard]] bool has_slot(core::Urgency urgency) const noexcept;
    void load(core::ChunkId id, std::uint32_t bytes, core::Urgency urgency);
    void prepare(core::ChunkId id, core::Urgency urgency);
    void discard(core::ChunkId id, bool in_flight);

    // Adds jobs for the commands since the last call.
    void make_jobs(JobList &jobs);
    // Takes in a finished job.
    void collect(Job &job);
    // True if a load was cancelled since the last call.
    [[nodiscard]] bool take_cancellations() noexcept { return std::exchange(has_cancellations_, false); }

private:
    struct Placed {
        std::uint64_t place;
        std::uint32_t index;
    };

    void make_read_jobs();
    [[nodiscard]] std::size_t run_length(std::span<const Placed> order);
    Job *make_job(Job::Kind kind, std::span<const Item> items, std::size_t buffer_bytes);
    void collect_item(Job &job, Item &item);
    void fail(const Item &item, ows_status status, const std::string &message);
    [[nodiscard]] std::string failure_text(const Job &job, const Item &item, ows_status status) const;

    Parts &parts_;
    std::vector<Item> reads_, requests_, prepares_, refused_, run_;
    std::vector<Placed> order_, scratch_;
    std::vector<Job *> made_, made_scratch_;
    bool has_cancellations_ = false;
};

} // namespace ows::runtime
