// From finished jobs to results for the core.

#include "runtime/loader.hpp"

namespace ows::runtime {

void Loader::collect(Job &job) {
    parts_.flow.end(job.weight);
    if (job.status == OWS_OK && !job.cancelled()) {
        parts_.flow.measure(job.ahead_bytes, job.finished_s - job.started_s, job.finished_s);
    }
    std::uint64_t gap_bytes = job.read_bytes;
    for (Item &item : job.items) {
        if (job.kind == Job::Kind::chunks && job.read_bytes > 0) item.payload->read_bytes = item.where.stored_bytes;
        gap_bytes -= std::min<std::uint64_t>(gap_bytes, item.where.stored_bytes);
        collect_item(job, item);
    }
    if (job.kind == Job::Kind::chunks) parts_.totals.gap_bytes += gap_bytes;
}

void Loader::collect_item(Job &job, Item &item) {
    Payloads &payloads = parts_.payloads;
    const ows_status status = job.status != OWS_OK ? job.status : item.status;
    if (item.cancelled() || status != OWS_OK) {
        parts_.dispose(item.key, item.prepared);
        if (job.from_source != nullptr) payloads.adopt(*job.from_source, 0);
        payloads.release(job.from_source);
        if (item.cancelled()) {
            parts_.budget.end_draining(item.payload->budgeted);
        } else {
            fail(item, status, failure_text(job, item, status));
        }
        payloads.release(item.payload);
        return;
    }
    Payload *&newest = parts_.slots.held(item.id).newest;
    payloads.release(item.payload);
    if (job.from_source != nullptr) {
        payloads.release(std::exchange(newest, job.from_source));
        payloads.adopt(*newest, newest->size);
        newest->read_bytes = newest->size;
    }
    newest->prepared = item.prepared;
    parts_.core.chunks().loaded(item.id, newest->size);
}

void Loader::fail(const Item &item, ows_status status, const std::string &message) {
    parts_.payloads.release(std::exchange(parts_.slots.held(item.id).newest, nullptr));
    // Only a source can find a chunk absent: the index has promised the others.
    if (status == OWS_ERROR_ABSENT && item.where.stored_bytes == 0) {
        parts_.core.chunks().not_loaded(item.id, core::Content::absent);
        return;
    }
    parts_.slots.set_failure(item.id, message);
    const bool corrupt = status == OWS_ERROR_CORRUPT;
    parts_.core.chunks().not_loaded(item.id, corrupt ? core::Content::corrupt : core::Content::unavailable);
    if (!corrupt) parts_.core.locating().retry_later(core::brick_of(item.id));
}

std::string Loader::failure_text(const Job &job, const Item &item, ows_status status) const {
    if (status == OWS_ERROR_ABSENT && job.kind == Job::Kind::source) return {};
    const std::string chunk = parts_.catalog.schema().describe(item.key);
    if (status == OWS_ERROR_NO_MEMORY) return "The allocator has no memory for " + chunk + ".";
    const bool from_pack = job.kind == Job::Kind::chunks;
    const std::string origin = from_pack ? parts_.catalog.pack(job.pack).path_of(job.slice) : "The chunk source";
    if (status == OWS_ERROR_CORRUPT) {
        return origin + ": " + chunk + " is corrupt" + (item.damage != nullptr ? std::string(": ") + item.damage : "") +
               (from_pack ? ". Restore the file, or pack it again." : ".");
    }
    return (job.failure.empty() ? origin + ": the read failed." : job.failure) + " The load of " + chunk +
           " will be tried again.";
}

} // namespace ows::runtime
