// From finished jobs to results for the core.

#include "runtime/loader.hpp"

namespace ows::runtime {

bool Loader::sweep() {
    if (!std::exchange(has_cancellations_, false)) return false;
    parts_.workers.queue().sweep(taken_back_);
    for (Payload *payload : taken_back_) {
        parts_.budget.end_draining(payload->budgeted);
        parts_.payloads.release(payload);
    }
    taken_back_.clear();
    return true;
}

OWS_FLAT void Loader::collect(Job &job) {
    core::Flow &flow = parts_.flow_of(job.kind);
    flow.end(job.weight);
    // A cancelled one frees its slot too.
    if (job.kind == Job::Kind::generate) parts_.core.chunks().touch();
    if (job.status == OWS_OK && job.timed && !job.cancelled()) {
        flow.measure(job.ahead_bytes, job.finished_s - job.started_s, job.finished_s);
    }
    for (const Item &item : job.items) {
        if (item.payload != nullptr) item.payload->expect();
        if (parts_.core.bricks().has_cell(item.id)) prefetch(&parts_.core.bricks().cell(item.id));
    }
    const bool was_read = job.kind == Job::Kind::chunks && job.read_bytes > 0;
    std::uint64_t used_bytes = 0;
    for (Item &item : job.items) {
        if (item.payload == nullptr) continue;
        if (was_read) item.payload->read_bytes = item.where.stored_bytes;
        used_bytes += item.where.stored_bytes;
        const bool plain = was_read && job.status == OWS_OK && item.status == OWS_OK && item.prepared == nullptr;
        if (!plain || item.has_rows || item.cancelled()) {
            collect_item(job, item);
            continue;
        }
        // The cell has a reference of its own.
        --item.payload->references;
        parts_.core.chunks().loaded(item.id, item.payload->size, item.payload->asset_count > 0);
    }
    if (was_read) parts_.totals.gap_bytes += job.read_bytes - std::min(job.read_bytes, used_bytes);
}

OWS_APART void Loader::collect_item(Job &job, Item &item) {
    Payloads &payloads = parts_.payloads;
    const ows_status status = job.status != OWS_OK ? job.status : item.status;
    if (item.cancelled() || status != OWS_OK) {
        parts_.dispose(item.key, std::exchange(item.prepared, nullptr));
        if (job.from_source != nullptr) payloads.adopt(*job.from_source, 0);
        payloads.release(std::exchange(job.from_source, nullptr));
        if (item.cancelled()) {
            parts_.budget.end_draining(item.payload->budgeted);
        } else {
            // Only a source or a generator can find a chunk absent: the index has promised the others.
            const bool absent = job.kind == Job::Kind::generate
                                    ? item.status == OWS_ERROR_ABSENT
                                    : status == OWS_ERROR_ABSENT && job.kind == Job::Kind::source;
            const core::Content failure =
                status == OWS_ERROR_CORRUPT ? core::Content::corrupt : core::Content::unavailable;
            fail(item.id, absent ? core::Content::absent : failure, absent ? "" : failure_text(job, item, status));
            if (absent && parts_.sources[item.key.layer].keeps) keep_generated(item);
        }
        payloads.release(item.payload);
        return;
    }
    Payload *&newest = parts_.slots.held(item.id).newest;
    payloads.release(item.payload);
    if (job.from_source != nullptr) {
        payloads.release(std::exchange(newest, std::exchange(job.from_source, nullptr)));
        payloads.adopt(*newest, newest->size);
        newest->read_bytes = static_cast<std::uint32_t>(job.read_bytes);
    }
    newest->prepared = std::exchange(item.prepared, nullptr);
    report_loaded(item);
    if (job.kind == Job::Kind::generate && parts_.sources[item.key.layer].keeps) keep_generated(item);
}

OWS_APART void Loader::keep_generated(const Item &item) {
    Payload *made = parts_.slots.held(item.id).newest;
    const std::span<const std::byte> rows =
        item.has_rows ? StoredCell(*made, item.where).chunk() : std::span<const std::byte>();
    Payload *kept = item.has_rows ? nullptr : Payloads::share(made);
    if (!rows.empty()) {
        // The generator has reserved room for this copy.
        const auto size = static_cast<std::uint32_t>(rows.size());
        kept = parts_.payloads.make(size, size);
        if (kept == nullptr) return;
        std::ranges::copy(rows, kept->bytes().begin());
    }
    edits_.keep(item.key, kept);
    const std::uint64_t size = item.has_rows ? stored_cell_bytes(edits_, item.key, item.where) : 0;
    parts_.core.chunks().kept(item.id, static_cast<std::uint32_t>(size));
}

void Loader::report_loaded(const Item &item) {
    const Payload &payload = *parts_.slots.held(item.id).newest;
    const bool rows_may_need = item.has_rows && payload.size > 0 && !parts_.catalog.schema().assets.empty();
    parts_.core.chunks().loaded(item.id, payload.size, payload.asset_count > 0 || rows_may_need);
}

OWS_APART void Loader::fail(core::ChunkId id, core::Content content, const std::string &message) {
    parts_.payloads.release(std::exchange(parts_.slots.held(id).newest, nullptr));
    if (content != core::Content::absent) parts_.slots.set_failure(id, message);
    parts_.core.chunks().not_loaded(id, content);
    if (content == core::Content::unavailable) parts_.core.locating().retry_later(core::brick_of(id));
}

void Loader::list_needs(core::ChunkId id, std::vector<std::uint32_t> &assets) {
    const Key key = parts_.core.bricks().key(id);
    if (key.layer == asset_layer) {
        assets = parts_.catalog.schema().assets[static_cast<std::size_t>(key.x)].needs;
        return;
    }
    Payload &payload = *parts_.slots.held(id).newest;
    if (parts_.has_rows(key)) parts_.rows->list_needs(key, {payload, parts_.slots.location(id)}, assets);
    for (std::size_t i = 0; i < payload.asset_count; ++i) assets.push_back(payload.asset_at(i));
}

void Loader::blame(core::ChunkId id, core::ChunkId asset) {
    // The first cause only, so that a long chain of assets gives a short message.
    const std::string &cause = parts_.slots.failure(asset);
    const std::string ending = " It is needed by ";
    parts_.slots.open(core::brick_of(id));
    parts_.slots.set_failure(id, cause.substr(0, cause.rfind(ending)) + ending +
                                     parts_.catalog.schema().describe(parts_.core.bricks().key(id)) + ".");
}

OWS_APART std::string Loader::failure_text(const Job &job, const Item &item, ows_status status) const {
    const std::string chunk = parts_.catalog.schema().describe(item.key);
    if (status == OWS_ERROR_NO_MEMORY) return "There was no memory for " + chunk + ". It will be tried again.";
    const bool from_pack = job.kind == Job::Kind::chunks;
    if (job.kind == Job::Kind::generate && !job.on_strand) {
        return (job.failure.empty() ? "The generator failed." : job.failure) + " The load of " + chunk +
               (status == OWS_ERROR_CORRUPT ? " has failed." : " will be tried again.");
    }
    const char *other = job.kind == Job::Kind::source ? "The chunk source" : "The save";
    const std::string origin = from_pack ? parts_.catalog.pack(job.pack).path_of(job.slice) : other;
    if (status == OWS_ERROR_CORRUPT && !job.failure.empty()) return job.failure + " It holds " + chunk + ".";
    if (status == OWS_ERROR_CORRUPT) {
        return origin + ": " + chunk + " is corrupt" + (item.damage != nullptr ? std::string(": ") + item.damage : "") +
               (from_pack ? ". Restore the file, or pack it again." : ".");
    }
    return (job.failure.empty() ? origin + ": the read failed." : job.failure) + " The load of " + chunk +
           " will be tried again.";
}

} // namespace ows::runtime
