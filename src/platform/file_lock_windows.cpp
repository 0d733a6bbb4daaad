#ifdef _WIN32

#include "platform/file_lock.hpp"

#include "platform/file.hpp"

#include <windows.h>

namespace ows::platform {

// Sharing for deletion would let the file be moved or replaced under its lock.
FileLock::FileLock(const std::string &path, Kind /*strongest*/, std::string shown_path)
    : shown_path_(std::move(shown_path)) {
    HANDLE file = CreateFileW(to_wide(path).c_str(), GENERIC_READ, FILE_SHARE_READ | FILE_SHARE_WRITE, nullptr,
                              OPEN_EXISTING, FILE_ATTRIBUTE_NORMAL, nullptr);
    if (file == INVALID_HANDLE_VALUE)
        throw_file_error("open", shown_path_, {static_cast<int>(GetLastError()), std::system_category()});
    handle_ = reinterpret_cast<std::intptr_t>(file);
}

FileLock::~FileLock() { CloseHandle(reinterpret_cast<HANDLE>(handle_)); }

// Windows cannot change a lock's kind, so the old one is given up first.
bool FileLock::try_lock(Kind kind, Range range) const {
    auto *const file = reinterpret_cast<HANDLE>(handle_);
    const auto size = static_cast<DWORD>(range.size_bytes);
    OVERLAPPED place{};
    place.Offset = static_cast<DWORD>(range.offset);
    const bool was_held = UnlockFileEx(file, 0, size, 0, &place) != 0;
    const DWORD flags = LOCKFILE_FAIL_IMMEDIATELY | (kind == Kind::exclusive ? LOCKFILE_EXCLUSIVE_LOCK : 0);
    if (LockFileEx(file, flags, 0, size, 0, &place) != 0) return true;
    if (was_held) LockFileEx(file, LOCKFILE_FAIL_IMMEDIATELY, 0, size, 0, &place);
    return false;
}

bool FileLock::is_at(const std::string & /*path*/) const noexcept { return true; }

} // namespace ows::platform

#endif
