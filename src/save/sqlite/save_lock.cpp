#include "save/sqlite/save_lock.hpp"

#include "base/messages.hpp"

namespace ows::save {
namespace {

using platform::FileLock;

// SQLite's pending and reserved bytes, without which none of its own users gets in, and its shared range.
constexpr FileLock::Range writer_range{0x40000000, 2};
constexpr FileLock::Range readers_range{0x40000002, 510};

[[noreturn]] void refuse_locked(const std::string &path) {
    throw Error(OWS_ERROR_LOCKED,
                in_quotes(path) + " is open in another world or program. Close it there, and try again.");
}

} // namespace

// Here and below, a snapshot may have replaced the file since it was opened, and then the lock guards the wrong one.
std::unique_ptr<SaveLock> SaveLock::to_write(const std::string &path, const std::string &shown_path) {
    auto lock = std::make_unique<SaveLock>(path, FileLock::Kind::exclusive, shown_path);
    if (!lock->file_.try_lock(FileLock::Kind::exclusive, writer_range) ||
        !lock->file_.try_lock(FileLock::Kind::exclusive, readers_range) || !lock->is_at(path))
        refuse_locked(shown_path);
    return lock;
}

std::unique_ptr<SaveLock> SaveLock::to_read(const std::string &path, bool may_join) {
    auto lock = std::make_unique<SaveLock>(path, FileLock::Kind::shared, path);
    if (!lock->file_.try_lock(FileLock::Kind::shared, readers_range) || !lock->is_at(path)) refuse_locked(path);
    lock->is_beside_writer_ = !lock->file_.try_lock(FileLock::Kind::shared, writer_range);
    if (lock->is_beside_writer_ && !may_join) refuse_locked(path);
    return lock;
}

void SaveLock::let_readers_in() const {
    if (FileLock::has_ranges) static_cast<void>(file_.try_lock(FileLock::Kind::shared, readers_range));
}

bool SaveLock::keep_readers_out() const noexcept {
    try {
        return file_.try_lock(FileLock::Kind::exclusive, readers_range);
    } catch (const std::exception &) {
        return false;
    }
}

} // namespace ows::save
