#pragma once

#include <cstdint>
#include <string>

namespace ows::platform {

// An advisory lock that belongs to this object, and lasts until the object is destroyed.
//
// A POSIX record lock belongs to the process, which loses it on closing any descriptor of the file. This lock survives
// that. It conflicts with record locks on the same bytes, even with those of this process.
//
// Windows has no such class, since its own locks belong to a handle.
class FileLock {
public:
    enum class Kind : std::uint8_t { shared, exclusive };
    enum class Result : std::uint8_t { taken, busy, failed };

    // Opens a file that exists, and locks nothing yet. Messages call the file `shown_path`.
    FileLock(const std::string &path, Kind strongest, const std::string &shown_path);
    FileLock(const FileLock &) = delete;
    FileLock &operator=(const FileLock &) = delete;
    ~FileLock();

    // Locks these bytes, or the whole file on a system that has no such lock for a range. It never waits.
    [[nodiscard]] Result try_lock(Kind kind, std::int64_t offset, std::int64_t size_bytes) const noexcept;

private:
    int descriptor_ = -1;
    std::int64_t owner_process_;
};

} // namespace ows::platform
