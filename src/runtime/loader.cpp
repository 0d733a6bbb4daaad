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
    if (core::need_of(urgency) == core::Need::foreseen && core::is_unlikely(urgency))
        return parts_.flow.has_spare_slot();
    return parts_.flow.has_slot() ||
           (core::is_underfoot(urgency) && parts_.flow.in_flight_bytes() < core::Flow::most_bytes);
}

bool Loader::has_generator_slot(core::Urgency urgency, std::uint64_t bytes) const noexcept {
    const core::Flow &flow = parts_.generation;
    const std::uint64_t running = flow.in_flight_bytes() / core::Flow::request_bytes;
    if (running == 0) return true;
    // What they reserve is mostly given back, and must not push out chunks or keep reads waiting meanwhile.
    if ((running + 1) * bytes > parts_.budget.limit() / 4) return false;
    if (running < std::uint64_t{2} * parts_.settings.workers || core::is_underfoot(urgency)) return true;
    return core::need_of(urgency) == core::Need::foreseen && core::is_unlikely(urgency) ? flow.has_spare_slot()
                                                                                        : flow.has_slot();
}

std::uint32_t Loader::bytes_beside_source(core::ChunkId id) const noexcept {
    const Key key = parts_.core.bricks().key(id);
    const std::uint64_t bytes = parts_.has_rows(key) ? stored_cell_bytes(edits_, key, {}) : 0;
    return static_cast<std::uint32_t>(std::min<std::uint64_t>(bytes, OWS_MAX_CHUNK_BYTES));
}

Item Loader::item_for(core::ChunkId id, core::Urgency urgency) const {
    const Key key = parts_.core.bricks().key(id);
    return {key, parts_.slots.location(id), urgency, id, parts_.has_rows(key)};
}

// Takes over the reference to `payload` for the cell. A prepare that has nothing to do needs no job.
OWS_APART void Loader::add(Job::Kind kind, Item item, Payload *payload) {
    parts_.slots.held(item.id).newest = payload;
    const bool idle = kind == Job::Kind::prepare && (parts_.settings.prepare == nullptr || item.has_rows);
    if (payload == nullptr || idle) {
        at_hand_.push_back(item);
        return;
    }
    item.payload = Payloads::share(payload);
    item.cancellations = payload->cancellations.load(std::memory_order_relaxed);
    parts_.flow_of(kind).begin(weight_of(kind, item));
    if (kind == Job::Kind::chunks && payload->size == item.where.raw_bytes) {
        reads_.push_back(item);
    } else {
        singles_.emplace_back(kind, item);
    }
}

// A short cut for the chunk that comes from a pack and nowhere else.
OWS_FLAT void Loader::load(core::ChunkId id, std::uint32_t bytes, core::Urgency urgency) {
    const Key key = parts_.core.bricks().key(id);
    const pack::Location &where = parts_.slots.location(id);
    const bool packed = where.stored_bytes > 0 && bytes == where.raw_bytes && !parts_.has_rows(key);
    if (!packed || (edits_.has_chunks() && edits_.find(key))) return load_any(id, bytes, urgency);
    Payload *payload = parts_.payloads.make(bytes, bytes);
    if (payload == nullptr) return add(Job::Kind::chunks, item_for(id, urgency), nullptr);
    payload->asset_count = where.asset_count;
    parts_.slots.held(id).newest = payload;
    Item &item = reads_.emplace_back(key, where, urgency, id, false);
    item.payload = Payloads::share(payload);
    parts_.flow.begin(weight_of(Job::Kind::chunks, item));
}

OWS_APART void Loader::load_any(core::ChunkId id, std::uint32_t bytes, core::Urgency urgency) {
    const Item item = item_for(id, urgency);
    const bool packed = item.where.stored_bytes > 0;
    const bool from_source = parts_.core.bricks().cell(id).from_source;
    if (from_source && item.has_rows)
        return add(Job::Kind::generate, item, make_stored_cell(parts_, edits_, item.key, item.where, bytes));
    if (from_source) {
        const bool generated = parts_.sources[item.key.layer].generated;
        return add(generated ? Job::Kind::generate : Job::Kind::source, item, parts_.payloads.make(0, bytes));
    }
    if (item.has_rows) {
        Payload *payload = make_stored_cell(parts_, edits_, item.key, item.where);
        const bool empty = payload != nullptr && payload->size == 0;
        return add(packed ? Job::Kind::chunks : (empty ? Job::Kind::prepare : Job::Kind::saved), item, payload);
    }
    const std::optional<SaveEdits::Found> changed = edits_.find(item.key);
    if (changed && changed->payload != nullptr) return add(Job::Kind::prepare, item, Payloads::share(changed->payload));

    Payload *payload = parts_.payloads.make(bytes, bytes);
    if (payload != nullptr) payload->asset_count = changed ? changed->asset_count : item.where.asset_count;
    add(changed ? Job::Kind::saved : Job::Kind::chunks, item, payload);
}

void Loader::prepare(core::ChunkId id, core::Urgency urgency) {
    add(Job::Kind::prepare, item_for(id, urgency), parts_.slots.held(id).newest);
}

OWS_FLAT void Loader::discard(core::ChunkId id, bool in_flight) {
    Payload *&newest = parts_.slots.held(id).newest;
    if (newest != nullptr && newest->prepared != nullptr) {
        parts_.dispose(parts_.core.bricks().key(id), newest->prepared);
        newest->prepared = nullptr;
    }
    Payload *payload = std::exchange(newest, nullptr);
    const bool has_job = in_flight && std::erase_if(at_hand_, [id](const Item &item) { return item.id == id; }) == 0;
    if (payload == nullptr) return;
    if (has_job) {
        payload->cancellations.fetch_add(1, std::memory_order_relaxed);
        parts_.budget.begin_draining(payload->budgeted);
        has_cancellations_ = true;
    }
    parts_.payloads.release(payload);
}

void Loader::place(Job &job, const Item &first) const {
    job.pack = first.where.pack;
    job.slice = parts_.catalog.pack(job.pack).slice_of(first.key);
    job.offset = first.where.offset;
    job.asks_host = parts_.reads_by_request(job.pack);
}

void Loader::make_single_job(Job::Kind kind, const Item &item) {
    const bool packed = kind == Job::Kind::chunks;
    Job *job = make_job(kind, std::array{&item}, packed ? item.where.stored_bytes : 0);
    if (job == nullptr) return;
    if (packed) place(*job, item);
    if (kind == Job::Kind::source) job->source = parts_.sources[item.key.layer];
    if (kind == Job::Kind::generate) job->space = &parts_.catalog.schema().spaces[item.key.space].name;
    const bool has_saved_rows = kind == Job::Kind::generate && item.payload->size > 0;
    if (packed || has_saved_rows || kind == Job::Kind::saved) job->task = make_saved_read(parts_, edits_, item.key);
    job->on_strand = kind == Job::Kind::saved;
}

// Workers take them in order of urgency, so that tells how much is ahead of each.
void Loader::line_up(JobList &jobs) {
    radix_sort(made_, made_scratch_, [](const Job *job) { return job->urgency; });
    std::array ahead{parts_.flow.in_flight_bytes(), parts_.generation.in_flight_bytes()};
    const auto ahead_of = [&](const Job &job) -> std::uint64_t & {
        return ahead[job.kind == Job::Kind::generate ? 1 : 0];
    };
    for (const Job *job : made_) ahead_of(*job) -= job->weight;
    for (Job *job : made_) {
        job->ahead_bytes = ahead_of(*job) += job->weight;
        jobs.push(job);
    }
    made_.clear();
}

bool Loader::make_jobs(JobList &jobs) {
    make_read_jobs();
    for (const auto &[kind, item] : singles_) make_single_job(kind, item);
    line_up(jobs);
    reads_.clear();
    singles_.clear();

    const bool answered = !at_hand_.empty();
    for (const Item &item : at_hand_) {
        if (parts_.slots.held(item.id).newest != nullptr) {
            report_loaded(item);
        } else {
            fail(item.id, core::Content::unavailable, failure_text({}, item, OWS_ERROR_NO_MEMORY));
        }
    }
    at_hand_.clear();
    return answered;
}

void Loader::make_read_jobs() {
    order_.clear();
    for (std::uint32_t index = 0; index < reads_.size(); ++index) {
        const Item &item = reads_[index];
        // The file goes above the offset. Files that share those bits only get their reads merged less well.
        std::uint64_t file = item.where.pack;
        if (const pack::Pack &pack = parts_.catalog.pack(item.where.pack); pack.sliced()) {
            const pack::SliceId slice = pack.slice_of(item.key);
            file = KeyHash{}({slice.x, slice.y, slice.z, slice.space, item.where.pack, 0});
        }
        order_.push_back({(file << 48U) ^ item.where.offset, index});
    }
    radix_sort(order_, scratch_, [](const Placed &placed) { return placed.place; });
    for (std::span<const Placed> rest = order_; !rest.empty();) {
        rest = rest.subspan(run_length(rest));
        const pack::Location &first = run_.front()->where;
        const std::uint64_t end = run_.back()->where.offset + run_.back()->where.stored_bytes;
        if (Job *job = make_job(Job::Kind::chunks, run_, end - first.offset)) place(*job, *run_.front());
    }
}

// Fills run_ with the chunks at the front of `order` that are worth one read.
OWS_FLAT std::size_t Loader::run_length(std::span<const Placed> order) {
    const Item &first = reads_[order[0].index];
    const pack::Pack &pack = parts_.catalog.pack(first.where.pack);
    const bool sliced = pack.sliced();
    const pack::SliceId slice = pack.slice_of(first.key);
    const std::uint64_t most_gap = parts_.merged_gap_bytes(first.where.pack);
    const std::uint64_t most_end = first.where.offset + parts_.merged_read_bytes(first.where.pack);
    const std::size_t most =
        std::min(order.size(), parts_.settings.prepare != nullptr ? most_prepared_items : most_items);

    run_.assign(1, &first);
    std::uint64_t decoded = first.where.raw_bytes;
    std::uint64_t end = first.where.offset + first.where.stored_bytes;
    for (const Placed &placed : order.subspan(1, most - 1)) {
        const Item &item = reads_[placed.index];
        decoded += item.where.raw_bytes;
        const bool joins = item.where.pack == first.where.pack && item.where.offset >= end &&
                           item.where.offset - end <= most_gap &&
                           item.where.offset + item.where.stored_bytes <= most_end && decoded <= most_decoded_bytes &&
                           (!sliced || pack.slice_of(item.key) == slice);
        if (!joins) break;
        run_.push_back(&item);
        end = item.where.offset + item.where.stored_bytes;
    }
    return run_.size();
}

Job *Loader::make_job(Job::Kind kind, std::span<const Item *const> items, std::size_t buffer_bytes) {
    std::uint64_t weight = 0;
    for (const Item *item : items) weight += weight_of(kind, *item);
    Job *job = parts_.jobs.make(kind, items, buffer_bytes);
    if (job == nullptr) {
        Job unsent;
        unsent.kind = kind;
        unsent.status = OWS_ERROR_NO_MEMORY;
        for (const Item *given : items) {
            Item item = *given;
            collect_item(unsent, item);
        }
        parts_.flow_of(kind).end(weight);
        return nullptr;
    }
    // Gaps are read and held like the rest.
    const std::uint64_t gaps = buffer_bytes - std::min<std::uint64_t>(buffer_bytes, weight);
    parts_.flow.begin(gaps);
    job->weight = weight + gaps;
    job->asks_host = kind == Job::Kind::source;
    made_.push_back(job);
    return job;
}

} // namespace ows::runtime
