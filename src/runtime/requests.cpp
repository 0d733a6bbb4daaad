// Reads that are asked of the host or of a server, and their answers.

#include "runtime/workers.hpp"

#include <cstring>

namespace ows::runtime {

void Workers::ask(Job &job, ows_request_fn request_fn, void *user, std::uint64_t size) {
    ows_request request{};
    request.world = world_;
    request.size = size;
    if (job.kind == Job::Kind::source) {
        request.key = job.items[0].key;
    } else {
        request.file = job.file->is_remote() ? 0 : io::HostFiles::handle_of(*job.file);
        request.offset = job.offset;
        request.buffer = job.buffer.data();
    }
    job.was_read = true;
    request.id = queue_.open_request(&job);
    try {
        request_fn(user, &request);
    } catch (...) {
        complete(request.id, OWS_ERROR_UNAVAILABLE, nullptr, 0);
    }
}

void Workers::ask_server(Job &job, std::uint64_t size) {
    if (settings_.pace != nullptr) return ask(job, settings_.pace, settings_.pace_user, size);
    // Once it is answered, the job and its file may be gone.
    const auto file = std::static_pointer_cast<io::RemoteFile>(job.file);
    job.was_read = true;
    const std::uint64_t id = queue_.open_request(&job);
    try {
        file->start_read(job.offset, static_cast<std::size_t>(size), [this, id, &job](const io::Fetched &fetched) {
            job.timed = fetched.took_one_trip;
            if (fetched.status == OWS_OK) {
                complete(id, OWS_OK, fetched.bytes.data(), fetched.bytes.size());
            } else {
                complete(id, OWS_ERROR_UNAVAILABLE, fetched.failure.data(), fetched.failure.size());
            }
        });
    } catch (...) {
        complete(id, OWS_ERROR_UNAVAILABLE, nullptr, 0);
    }
}

// Keeps the text that came with a failure. That of a server's file names the file itself.
void Workers::explain(Job &job, const void *text, std::uint64_t size) const noexcept {
    try {
        const std::string reason = io::failure_reason(job.buffer, text, size);
        if (reason.empty()) return;
        if (job.kind == Job::Kind::source) {
            job.failure = "The chunk source: " + reason;
        } else {
            job.failure = job.file->is_remote() ? reason : catalog_.pack(job.pack).path_of(job.slice) + ": " + reason;
        }
    } catch (const std::bad_alloc &) {
        job.failure.clear();
    }
}

void Workers::take_source_answer(Job &job, const void *data, std::uint64_t size) const {
    Item &item = job.items[0];
    job.read_bytes = size;
    if (item.cancelled()) return;
    if (size > item.payload->budgeted) {
        item.status = OWS_ERROR_CORRUPT;
        item.damage = "it is larger than the layer's max_chunk_bytes";
        return;
    }
    job.from_source = payloads_.make_detached(static_cast<std::uint32_t>(size));
    if (job.from_source == nullptr) {
        job.status = OWS_ERROR_NO_MEMORY;
    } else if (size > 0) {
        std::memcpy(job.from_source->bytes().data(), data, size);
    }
}

bool Workers::complete(std::uint64_t id, ows_status result, const void *data, std::uint64_t size) {
    Job *job = queue_.claim_request(id);
    if (job == nullptr) return false;
    job->status = result;
    if (result == OWS_OK && job->kind == Job::Kind::source) {
        take_source_answer(*job, data, size);
    } else if (result == OWS_OK) {
        job->read_bytes = io::take_answer(job->buffer, data, size);
    } else {
        explain(*job, data, size);
    }
    wake(queue_.answer(job));
    leave();
    return true;
}

} // namespace ows::runtime
