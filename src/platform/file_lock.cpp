#ifndef _WIN32

#include "platform/file_lock.hpp"

#include "platform/file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>

namespace ows::platform {
namespace {

// `type` is F_RDLCK, F_WRLCK or F_UNLCK. A size of 0 reaches to the end of the file and beyond.
bool set_descriptor_lock(int descriptor, short type, [[maybe_unused]] std::int64_t offset,
                         [[maybe_unused]] std::int64_t size_bytes) noexcept {
#ifdef __linux__
    struct flock range{};
    range.l_type = type;
    range.l_whence = SEEK_SET;
    range.l_start = offset;
    range.l_len = size_bytes;
    return ::fcntl(descriptor, F_OFD_SETLK, &range) == 0;
#else
    // On macOS and the BSDs, flock and record locks keep each other out.
    const int operation = type == F_RDLCK ? LOCK_SH : LOCK_EX;
    return ::flock(descriptor, type == F_UNLCK ? LOCK_UN : operation | LOCK_NB) == 0;
#endif
}

} // namespace

FileLock::FileLock(const std::string &path, Kind strongest, const std::string &shown_path)
    : owner_process_(::getpid()) {
    do {
        descriptor_ = ::open(path.c_str(), (strongest == Kind::shared ? O_RDONLY : O_RDWR) | O_CLOEXEC | O_NONBLOCK);
    } while (descriptor_ < 0 && errno == EINTR);
    if (descriptor_ < 0) throw_file_error("open", shown_path, {errno, std::generic_category()});
}

FileLock::~FileLock() {
    // A forked child shares the lock. The child must neither keep it from its parent's successor nor end it early.
    if (::getpid() == owner_process_) set_descriptor_lock(descriptor_, F_UNLCK, 0, 0);
    ::close(descriptor_);
}

FileLock::Result FileLock::try_lock(Kind kind, std::int64_t offset, std::int64_t size_bytes) const noexcept {
    while (!set_descriptor_lock(descriptor_, kind == Kind::shared ? F_RDLCK : F_WRLCK, offset, size_bytes)) {
        if (errno != EINTR) return errno == EAGAIN || errno == EACCES ? Result::busy : Result::failed;
    }
    return Result::taken;
}

} // namespace ows::platform

#endif
