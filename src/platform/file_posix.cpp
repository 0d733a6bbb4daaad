#ifndef _WIN32

#include "platform/file.hpp"

#include "base/error.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <utility>

namespace ows::platform {
namespace {

static_assert(sizeof(off_t) == 8, "Build with _FILE_OFFSET_BITS=64.");

// macOS refuses a transfer of 2 GiB or more.
constexpr std::size_t max_transfer_bytes = std::size_t{1} << 30U;

[[noreturn]] void throw_errno(const char *verb, const std::string &path) {
    throw_file_error(verb, path, {errno, std::generic_category()});
}

int open_descriptor(const std::string &path, int flags) noexcept {
    int descriptor = -1;
    do {
        descriptor = ::open(path.c_str(), flags | O_CLOEXEC, 0666);
    } while (descriptor < 0 && errno == EINTR);
    return descriptor;
}

} // namespace

File::File(const std::string &path, Mode mode, std::string shown_path) : shown_path_(std::move(shown_path)) {
    const bool reading = mode == Mode::read;
    if (!reading && mode != Mode::update) {
        handle_ = open_descriptor(path, O_RDWR | O_CREAT | O_EXCL);
        if (handle_ < 0) throw_errno("write", shown_path_);
        if (mode == Mode::scratch) ::unlink(path.c_str());
        return;
    }
    // Without O_NONBLOCK, opening a named pipe would wait for a writer.
    const int descriptor = open_descriptor(path, (reading ? O_RDONLY : O_RDWR | O_CREAT) | O_NONBLOCK);
    if (descriptor < 0 && !reading) throw_errno("write", shown_path_);
    if (descriptor < 0 && errno != ENOENT && errno != ENOTDIR) throw_errno("open", shown_path_);
    struct stat status{};
    if (descriptor >= 0 && ::fstat(descriptor, &status) != 0) {
        const std::error_code reason(errno, std::generic_category());
        ::close(descriptor);
        throw_file_error("open", shown_path_, reason);
    }
    if (descriptor < 0 || !S_ISREG(status.st_mode)) {
        if (descriptor >= 0) ::close(descriptor);
        throw Error(OWS_ERROR_ABSENT, "There is no file \"" + shown_path_ + "\".");
    }
    handle_ = descriptor;
    size_ = static_cast<std::uint64_t>(status.st_size);
}

File::~File() { ::close(static_cast<int>(handle_)); }

std::size_t File::read(std::uint64_t offset, std::span<std::byte> into) const {
    std::size_t done = 0;
    while (done < into.size()) {
        const ssize_t count =
            ::pread(static_cast<int>(handle_), &into[done], std::min(into.size() - done, max_transfer_bytes),
                    static_cast<off_t>(offset + done));
        if (count == 0) break;
        if (count < 0 && errno != EINTR) throw_errno("read", shown_path_);
        if (count > 0) done += static_cast<std::size_t>(count);
    }
    return done;
}

void File::write(std::uint64_t offset, std::span<const std::byte> bytes) const {
    for (std::size_t done = 0; done < bytes.size();) {
        const ssize_t count =
            ::pwrite(static_cast<int>(handle_), &bytes[done], std::min(bytes.size() - done, max_transfer_bytes),
                     static_cast<off_t>(offset + done));
        if (count == 0) errno = ENOSPC;
        if (count <= 0 && errno != EINTR) throw_errno("write", shown_path_);
        if (count > 0) done += static_cast<std::size_t>(count);
    }
}

void File::sync() const {
#ifdef F_FULLFSYNC
    // On macOS, fsync stops at the drive's cache.
    if (::fcntl(static_cast<int>(handle_), F_FULLFSYNC) == 0) return;
#endif
    while (::fsync(static_cast<int>(handle_)) != 0) {
        if (errno != EINTR) throw_errno("write", shown_path_);
    }
}

void replace_file(const std::string &from, const std::string &to, const std::string &shown_path) {
    if (std::rename(from.c_str(), to.c_str()) != 0) throw_errno("replace", shown_path);
}

void sync_folder(const std::string &folder) noexcept {
    const int descriptor = open_descriptor(folder, O_RDONLY | O_DIRECTORY);
    if (descriptor < 0) return;
    ::fsync(descriptor);
    ::close(descriptor);
}

} // namespace ows::platform

#endif
