#pragma once

#include "runtime/save_tasks.hpp"

namespace ows::runtime {

// Turns the core's loads into as few jobs as is worthwhile, and finished jobs into results for the core.
class Loader {
public:
    Loader(Parts &parts, SaveEdits &edits) noexcept : parts_(parts), edits_(edits) {}

    // ---- The core's commands.
    [[nodiscard]] bool has_slot(core::Urgency urgency) const noexcept;
    [[nodiscard]] bool has_generator_slot(core::Urgency urgency, std::uint64_t bytes) const noexcept;
    [[nodiscard]] std::uint32_t bytes_beside_source(core::ChunkId id) const noexcept;
    void load(core::ChunkId id, std::uint32_t bytes, core::Urgency urgency);
    void prepare(core::ChunkId id, core::Urgency urgency);
    void discard(core::ChunkId id, bool in_flight);

    void list_needs(core::ChunkId id, std::vector<std::uint32_t> &assets);
    void blame(core::ChunkId id, core::ChunkId asset);

    // Adds jobs for the commands since the last call. True if some needed none, and have been answered.
    bool make_jobs(JobList &jobs);
    // Takes in a finished job.
    void collect(Job &job);
    // Takes back what cancelled loads hold, as far as it can. False if none was cancelled since the last call.
    bool sweep();
    [[nodiscard]] bool has_cancellations() const noexcept { return has_cancellations_; }

private:
    struct Placed {
        std::uint64_t place;
        std::uint32_t index;
    };

    [[nodiscard]] Item item_for(core::ChunkId id, core::Urgency urgency) const;
    void load_any(core::ChunkId id, std::uint32_t bytes, core::Urgency urgency);
    void add(Job::Kind kind, Item item, Payload *payload);
    void make_single_job(Job::Kind kind, const Item &item);
    void make_read_jobs();
    [[nodiscard]] std::size_t run_length(std::span<const Placed> order);
    Job *make_job(Job::Kind kind, std::span<const Item *const> items, std::size_t buffer_bytes);
    void place(Job &job, const Item &first) const;
    void collect_item(Job &job, Item &item);
    void report_loaded(const Item &item);
    void keep_generated(const Item &item);
    void line_up(JobList &jobs);
    void fail(core::ChunkId id, core::Content content, const std::string &message);
    [[nodiscard]] std::string failure_text(const Job &job, const Item &item, ows_status status) const;

    Parts &parts_;
    SaveEdits &edits_;
    std::vector<Item> reads_;
    std::vector<const Item *> run_;
    std::vector<std::pair<Job::Kind, Item>> singles_; // Those that get a job each.
    std::vector<Item> at_hand_; // Those that need none: in memory already, or refused by the allocator.
    std::vector<Placed> order_, scratch_;
    std::vector<Payload *> taken_back_;
    std::vector<Job *> made_, made_scratch_;
    bool has_cancellations_ = false;
};

} // namespace ows::runtime
