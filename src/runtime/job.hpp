#pragma once

#include "core/cell.hpp"
#include "io/file_system.hpp"
#include "pack/location.hpp"
#include "runtime/payload.hpp"

#include <algorithm>
#include <memory>
#include <string>

namespace ows::runtime {

// One chunk of a job.
struct Item {
    Item(const Key &chunk, const pack::Location &place, core::Urgency how_urgent, core::ChunkId chunk_id,
         bool of_rows) noexcept
        : key(chunk), where(place), urgency(how_urgent), id(chunk_id), has_rows(of_rows) {}
    Payload *payload = nullptr; // A reference of the job's own; null once it is cancelled and taken back.
    Key key;
    pack::Location where;
    core::Urgency urgency;
    core::ChunkId id;
    std::uint16_t cancellations = 0; // The payload's, when the item was made.
    bool has_rows;                   // Its payload is a StoredCell.

    // Written by the worker, where there is something to say.
    ows_status status = OWS_OK;
    const char *damage = nullptr;
    void *prepared = nullptr;

    [[nodiscard]] bool cancelled() const noexcept {
        return payload == nullptr || payload->cancellations.load(std::memory_order_relaxed) != cancellations;
    }
};

// Where a layer gets the chunks that no pack has.
struct Source {
    ows_request_fn request = nullptr;
    void *user = nullptr;
    bool generated = false;
    bool keeps = false;    // What is generated is saved.
    bool is_input = false; // A generator reads this layer.

    [[nodiscard]] bool exists() const noexcept { return request != nullptr || generated; }
};

struct Job;

// Work on the save. Such tasks run one at a time, in order.
class StrandTask {
public:
    StrandTask() = default;
    StrandTask(const StrandTask &) = delete;
    StrandTask &operator=(const StrandTask &) = delete;
    virtual ~StrandTask() = default;

    // False to be run again behind those that are waiting. Throws an Error to fail the job.
    virtual bool run(Job &job) = 0;
};

// What a worker does in one go: at most one read, and the decoding of all that it brought.
// The update thread makes and frees it; in between, it belongs to whoever took it from the queue.
struct Job {
    enum class Kind : std::uint8_t {
        index,
        chunks,
        source,
        generate,
        saved, // A chunk that comes from the save alone.
        prepare,
        task, // Only its task, which is a commit or a snapshot.
        recording
    };

    Kind kind = Kind::chunks;
    bool asks_host = false; // Its read is a request: to the host's file reader or source, or to a server.
    bool answered = false;
    bool on_strand = false;       // Its task is all that is left.
    bool occupies_worker = false; // It counts among the generators that the pool is running.
    core::Urgency urgency = core::least_urgent;
    std::uint64_t sequence = 0;
    Job *next = nullptr;
    Job *older = nullptr, *newer = nullptr; // Among all that exist, for JobMemory.

    std::span<Item> items;
    std::uint8_t pack = 0;
    pack::SliceId slice;
    std::uint64_t offset = 0;
    std::span<std::byte> buffer;
    Source source;
    const std::string *space = nullptr; // Its name, for a generator.
    std::unique_ptr<StrandTask> task;   // Follows the read, if there is one.

    // The answer.
    std::shared_ptr<io::Readable> file;
    ows_status status = OWS_OK;
    std::string failure;
    bool was_read = false;
    std::uint64_t read_bytes = 0;
    Payload *from_source = nullptr; // Detached.

    // For the flow.
    std::uint64_t weight = 0;
    std::uint64_t ahead_bytes = 0;
    bool timed = true; // False if its time would mislead, as that of a disk does in a world that waits for a network.
    double started_s = 0;
    double finished_s = 0;

    // Where an item's bytes go. Null if a source or a generator has given none.
    [[nodiscard]] Payload *payload_of(const Item &item) const noexcept {
        return kind == Kind::source || kind == Kind::generate ? from_source : item.payload;
    }
    [[nodiscard]] bool cancelled() const noexcept {
        return !items.empty() &&
               std::all_of(items.begin(), items.end(), [](const Item &item) { return item.cancelled(); });
    }
};

// Jobs, first in first out, linked through themselves.
class JobList {
public:
    [[nodiscard]] bool empty() const noexcept { return first_ == nullptr; }
    [[nodiscard]] Job *front() const noexcept { return first_; }

    void push(Job *job) noexcept {
        job->next = nullptr;
        (first_ != nullptr ? last_->next : first_) = job;
        last_ = job;
    }
    // Null when it is empty.
    Job *pop() noexcept { return first_ != nullptr ? std::exchange(first_, first_->next) : nullptr; }

private:
    Job *first_ = nullptr;
    Job *last_ = nullptr;
};

// Makes each job as one block of the pool, with its items and its read buffer.
class JobMemory {
public:
    explicit JobMemory(BlockPool &pool) noexcept : pool_(pool) {}

    // Null when the allocator has no memory.
    [[nodiscard]] Job *make(Job::Kind kind, std::span<const Item *const> items, std::size_t buffer_bytes) noexcept {
        auto *block = static_cast<std::byte *>(pool_.allocate(size_of(items.size(), buffer_bytes)));
        if (block == nullptr) return nullptr;
        Job *job = new (block) Job;
        job->kind = kind;
        auto *first_item = reinterpret_cast<Item *>(block + sizeof(Job));
        job->items = {first_item, items.size()};
        job->buffer = {block + size_of(items.size(), 0), buffer_bytes};
        for (const Item *item : items) {
            new (first_item++) Item(*item);
            job->urgency = std::min(job->urgency, item->urgency);
        }
        live_bytes_ += size_of(items.size(), buffer_bytes);
        ++live_jobs_;
        job->older = std::exchange(newest_, job);
        if (job->older != nullptr) job->older->newer = job;
        return job;
    }

    void free(Job *job) noexcept {
        const std::size_t size = size_of(job->items.size(), job->buffer.size());
        (job->newer != nullptr ? job->newer->older : newest_) = job->older;
        if (job->older != nullptr) job->older->newer = job->newer;
        job->~Job();
        pool_.deallocate(job, size);
        live_bytes_ -= size;
        --live_jobs_;
    }

    // Null if there is none.
    [[nodiscard]] Job *any() const noexcept { return newest_; }
    [[nodiscard]] std::uint64_t live_bytes() const noexcept { return live_bytes_; }
    [[nodiscard]] std::uint64_t live_jobs() const noexcept { return live_jobs_; }

private:
    static constexpr std::size_t size_of(std::size_t items, std::size_t buffer_bytes) noexcept {
        return sizeof(Job) + (items * sizeof(Item)) + buffer_bytes;
    }

    BlockPool &pool_;
    Job *newest_ = nullptr;
    std::uint64_t live_bytes_ = 0;
    std::uint64_t live_jobs_ = 0;
};

} // namespace ows::runtime
