// From the core's commands to jobs. The way back is in loader_results.cpp.

#include "runtime/loader.hpp"

namespace ows::runtime {
namespace {

// Jobs stay small enough to share out between workers and to come back within a frame.
constexpr std::size_t most_items = 256;
constexpr std::size_t most_prepared_items = 8;
constexpr std::uint64_t most_decoded_bytes = 1U << 20U;

std::uint64_t weight_of(Job::Kind kind, const Item &item) noexcept {
    return kind == Job::Kind::chunks ? item.where.stored_bytes + std::uint64_t{core::Flow::chunk_overhead_bytes}
                                     : core::Flow::request_bytes;
}

} // namespace

// The cell underfoot never waits for another observer's reads to finish.
bool Loader::has_slot(core::Urgency urgency) const noexcept {
    return parts_.flow.has_slot() ||
           (core::is_underfoot(urgency) && parts_.flow.in_flight_bytes() < core::Flow::most_bytes);
}

void Loader::load(core::ChunkId id, std::uint32_t bytes, core::Urgency urgency) {
    const store::Location &where = parts_.slots.location(id);
    const bool from_source = where.stored_bytes == 0;
    Payload *payload = parts_.payloads.make(from_source ? 0 : bytes, bytes);
    const Item item{Payloads::share(payload), parts_.core.bricks().key(id), where, urgency, id};
    if (payload == nullptr) {
        refused_.push_back(item);
        return;
    }
    payload->asset_count = where.asset_count;
    parts_.slots.held(id).newest = payload;
    (from_source ? requests_ : reads_).push_back(item);
    parts_.flow.begin(weight_of(from_source ? Job::Kind::source : Job::Kind::chunks, item));
}

void Loader::prepare(core::ChunkId id, core::Urgency urgency) {
    prepares_.push_back({Payloads::share(parts_.slots.held(id).newest), parts_.core.bricks().key(id), {}, urgency, id});
    parts_.flow.begin(core::Flow::request_bytes);
}

void Loader::discard(core::ChunkId id, bool in_flight) {
    Payload *payload = std::exchange(parts_.slots.held(id).newest, nullptr);
    if (payload == nullptr) {
        std::erase_if(refused_, [id](const Item &item) { return item.id == id; });
        return;
    }
    if (in_flight) {
        payload->cancelled.store(true, std::memory_order_relaxed);
        parts_.budget.begin_draining(payload->budgeted);
        has_cancellations_ = true;
    }
    if (payload->prepared != nullptr) {
        parts_.dispose(parts_.core.bricks().key(id), std::exchange(payload->prepared, nullptr));
    }
    parts_.payloads.release(payload);
}

void Loader::make_jobs(JobList &jobs) {
    make_read_jobs();
    for (const Item &item : requests_) {
        if (Job *job = make_job(Job::Kind::source, {&item, 1}, 0)) job->source = parts_.sources[item.key.layer];
    }
    for (const Item &item : prepares_) make_job(Job::Kind::prepare, {&item, 1}, 0);
    // Workers take them in this order, so it tells how much is ahead of each.
    radix_sort(made_, made_scratch_, [](const Job *job) { return job->urgency; });
    std::uint64_t ahead = parts_.flow.in_flight_bytes();
    for (const Job *job : made_) ahead -= job->weight;
    for (Job *job : made_) {
        job->ahead_bytes = ahead += job->weight;
        jobs.push(job);
    }
    made_.clear();
    reads_.clear();
    requests_.clear();
    prepares_.clear();
    while (!refused_.empty()) {
        const Item item = refused_.back();
        refused_.pop_back();
        fail(item, OWS_ERROR_UNAVAILABLE,
             "The allocator has no memory for " + parts_.catalog.schema().describe(item.key) + ".");
    }
}

void Loader::make_read_jobs() {
    order_.clear();
    for (std::uint32_t index = 0; index < reads_.size(); ++index) {
        const Item &item = reads_[index];
        // The file goes above the offset. Files that share those bits only get their reads merged less well.
        std::uint64_t file = item.where.pack;
        if (const store::Pack &pack = parts_.catalog.pack(item.where.pack); pack.sliced()) {
            const store::SliceId slice = pack.slice_of(item.key);
            file = KeyHash{}({slice.x, slice.y, slice.z, slice.space, item.where.pack, 0});
        }
        order_.push_back({(file << 48U) ^ item.where.offset, index});
    }
    radix_sort(order_, scratch_, [](const Placed &placed) { return placed.place; });
    for (std::span<const Placed> rest = order_; !rest.empty();) {
        rest = rest.subspan(run_length(rest));
        const store::Location &first = run_.front().where;
        const std::uint64_t end = run_.back().where.offset + run_.back().where.stored_bytes;
        if (Job *job = make_job(Job::Kind::chunks, run_, end - first.offset)) {
            job->pack = first.pack;
            job->slice = parts_.catalog.pack(first.pack).slice_of(run_.front().key);
            job->offset = first.offset;
        }
    }
}

// Fills run_ with the chunks at the front of `order` that are worth one read.
std::size_t Loader::run_length(std::span<const Placed> order) {
    const Item &first = reads_[order[0].index];
    const store::Pack &pack = parts_.catalog.pack(first.where.pack);
    const bool sliced = pack.sliced();
    const store::SliceId slice = pack.slice_of(first.key);
    const std::uint64_t most_gap = parts_.flow.merged_gap_bytes();
    const std::uint64_t most_end = first.where.offset + parts_.flow.merged_read_bytes();
    const std::size_t most =
        std::min(order.size(), parts_.settings.prepare != nullptr ? most_prepared_items : most_items);

    run_.assign(1, first);
    std::uint64_t decoded = first.where.raw_bytes;
    while (run_.size() < most) {
        const Item &item = reads_[order[run_.size()].index];
        const std::uint64_t end = run_.back().where.offset + run_.back().where.stored_bytes;
        decoded += item.where.raw_bytes;
        const bool joins = item.where.pack == first.where.pack && item.where.offset >= end &&
                           item.where.offset - end <= most_gap &&
                           item.where.offset + item.where.stored_bytes <= most_end && decoded <= most_decoded_bytes &&
                           (!sliced || pack.slice_of(item.key) == slice);
        if (!joins) break;
        run_.push_back(item);
    }
    return run_.size();
}

Job *Loader::make_job(Job::Kind kind, std::span<const Item> items, std::size_t buffer_bytes) {
    std::uint64_t weight = 0;
    for (const Item &item : items) weight += weight_of(kind, item);
    Job *job = parts_.jobs.make(kind, items, buffer_bytes);
    if (job == nullptr) {
        Job unsent;
        unsent.kind = kind;
        unsent.status = OWS_ERROR_NO_MEMORY;
        for (Item item : items) collect_item(unsent, item);
        parts_.flow.end(weight);
        return nullptr;
    }
    // Gaps are read and held like the rest.
    const std::uint64_t gaps = buffer_bytes - std::min<std::uint64_t>(buffer_bytes, weight);
    parts_.flow.begin(gaps);
    job->weight = weight + gaps;
    job->asks_host = kind == Job::Kind::source || (kind == Job::Kind::chunks && parts_.settings.file_reader);
    made_.push_back(job);
    return job;
}

} // namespace ows::runtime
