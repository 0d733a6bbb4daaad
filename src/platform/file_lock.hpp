#pragma once

#include <cstdint>
#include <string>

namespace ows::platform {

// Advisory locks that belong to this object, and last until it is destroyed.
//
// A POSIX record lock belongs to the process, which loses it on closing any descriptor of the file. These survive
// that. They conflict with record locks on the same bytes, even with those of this process.
class FileLock {
public:
    enum class Kind : std::uint8_t { shared, exclusive };
    struct Range {
        std::int64_t offset, size_bytes;
    };

    // Elsewhere a lock covers the whole file, whatever its range.
#if defined(__linux__) || defined(_WIN32)
    static constexpr bool has_ranges = true;
#else
    static constexpr bool has_ranges = false;
#endif

    // Opens a file that exists, and locks nothing yet. Messages call the file `shown_path`.
    FileLock(const std::string &path, Kind strongest, std::string shown_path);
    FileLock(const FileLock &) = delete;
    FileLock &operator=(const FileLock &) = delete;
    ~FileLock();

    // Locks these bytes, or changes the kind of its lock on exactly them. False if another holder is in the way.
    [[nodiscard]] bool try_lock(Kind kind, Range range) const;
    // True if this path leads to the locked file.
    [[nodiscard]] bool is_at(const std::string &path) const noexcept;

private:
    std::string shown_path_;
    std::intptr_t handle_ = -1;
    std::int64_t owner_process_ = 0;
};

} // namespace ows::platform
