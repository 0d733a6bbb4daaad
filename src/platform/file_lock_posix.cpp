#ifndef _WIN32

#include "platform/file_lock.hpp"

#include "platform/file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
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

FileLock::FileLock(const std::string &path, Kind strongest, std::string shown_path)
    : shown_path_(std::move(shown_path)), owner_process_(::getpid()) {
    do {
        handle_ = ::open(path.c_str(), (strongest == Kind::shared ? O_RDONLY : O_RDWR) | O_CLOEXEC | O_NONBLOCK);
    } while (handle_ < 0 && errno == EINTR);
    if (handle_ < 0) throw_file_error("open", shown_path_, {errno, std::generic_category()});
}

FileLock::~FileLock() {
    // A forked child shares the lock. The child must neither keep it from its parent's successor nor end it early.
    if (::getpid() == owner_process_) set_descriptor_lock(static_cast<int>(handle_), F_UNLCK, 0, 0);
    ::close(static_cast<int>(handle_));
}

bool FileLock::try_lock(Kind kind, Range range) const {
    const short type = kind == Kind::shared ? F_RDLCK : F_WRLCK;
    while (!set_descriptor_lock(static_cast<int>(handle_), type, range.offset, range.size_bytes)) {
        if (errno == EAGAIN || errno == EACCES) return false;
        if (errno != EINTR) throw_file_error("lock", shown_path_, {errno, std::generic_category()});
    }
    return true;
}

bool FileLock::is_at(const std::string &path) const noexcept {
    struct stat held{}, named{};
    return ::fstat(static_cast<int>(handle_), &held) == 0 && ::stat(path.c_str(), &named) == 0 &&
           held.st_dev == named.st_dev && held.st_ino == named.st_ino;
}

} // namespace ows::platform

#endif
