#include "content/pack_io.hpp"

namespace ows::content {

bool PackIo::read(exec::Executor &executor, exec::Job &job, PackRead &read) {
    try {
        if (!read.was_made) return begin(executor, job, read);
        if (options_.pace != nullptr && read.file->is_remote() && job.status == OWS_OK) {
            const platform::Zone zone = executor.zone("owstream read");
            read.read_bytes = read.file->read(read.offset, {read.buffer, static_cast<std::size_t>(read.size)});
        }
        return true;
    } catch (const Error &error) {
        // The index has promised these bytes, so whatever is wrong with the file may yet be put right.
        throw Error(OWS_ERROR_UNAVAILABLE, error.what());
    }
}

bool PackIo::begin(exec::Executor &executor, exec::Job &job, PackRead &read) {
    const platform::Zone zone = executor.zone("owstream read");
    read.file = slices_.file_of(*read.pack, read.slice);
    if (read.offset >= read.file->size()) return true;
    read.buffer = stage(read.size).data();

    const std::uint64_t size = std::min(read.size, read.file->size() - read.offset);
    const bool is_remote = read.file->is_remote();
    read.is_timed = !waits_for_network_;
    read.was_made = true;
    if (job.lane != exec::Lane::requests) {
        read.read_bytes = read.file->read(read.offset, {read.buffer, static_cast<std::size_t>(size)});
        return true;
    }
    if (is_remote && options_.pace == nullptr) {
        ask_server(executor, job, read, size);
        return false;
    }
    ows_request request{};
    request.world = options_.world;
    request.file = is_remote ? 0 : io::HostFiles::handle_of(*read.file);
    request.offset = read.offset;
    request.size = size;
    request.buffer = read.buffer;
    executor.ask(job, [&](std::uint64_t id) {
        request.id = id;
        is_remote ? options_.pace(options_.pace_user, &request)
                  : options_.file_reader->read(options_.file_reader->user, &request);
    });
    return false;
}

void PackIo::ask_server(exec::Executor &executor, exec::Job &job, PackRead &read, std::uint64_t size) const {
    // Once it is answered, the job and its file may be gone.
    const auto file = std::static_pointer_cast<io::RemoteFile>(read.file);
    executor.ask(job, [&](std::uint64_t id) {
        file->start_read(
            read.offset, static_cast<std::size_t>(size), [&executor, &read, id](const io::Fetched &fetched) {
                read.is_timed = fetched.took_one_trip;
                if (fetched.status == OWS_OK) {
                    executor.complete(id, OWS_OK, fetched.bytes.data(), fetched.bytes.size());
                } else {
                    executor.complete(id, OWS_ERROR_UNAVAILABLE, fetched.failure.data(), fetched.failure.size());
                }
            });
    });
}

void PackIo::take_answer(exec::Job &job, PackRead &read, ows_status result, const void *data,
                         std::uint64_t size) noexcept {
    const std::span buffer(read.buffer, static_cast<std::size_t>(read.size));
    job.status = result;
    if (result == OWS_OK) {
        read.read_bytes = io::take_answer(buffer, data, size);
        return;
    }
    try {
        // The text of a server's file names the file itself.
        const std::string reason = io::failure_reason(buffer, data, size);
        const bool is_whole = reason.empty() || read.file->is_remote();
        job.failure = is_whole ? reason : read.pack->path_of(read.slice) + ": " + reason;
    } catch (const std::bad_alloc &) {
        job.failure.clear();
    }
}

void PackIo::end(PackRead &read) noexcept {
    read.file.reset();
    if (read.buffer == nullptr) return;
    unstage({std::exchange(read.buffer, nullptr), static_cast<std::size_t>(read.size)});
}

std::span<std::byte> PackIo::stage(std::uint64_t size) {
    if (size == 0) return {};
    auto *buffer = static_cast<std::byte *>(pool_.allocate(static_cast<std::size_t>(size)));
    if (buffer == nullptr) throw std::bad_alloc();
    buffer_bytes_.fetch_add(size, std::memory_order_relaxed);
    return {buffer, static_cast<std::size_t>(size)};
}

void PackIo::unstage(std::span<std::byte> buffer) noexcept {
    if (buffer.empty()) return;
    pool_.deallocate(buffer.data(), buffer.size());
    buffer_bytes_.fetch_sub(buffer.size(), std::memory_order_relaxed);
}

} // namespace ows::content
