#pragma once

#include "platform/file_lock.hpp"

#include <memory>

namespace ows::save {

// Says who may use a save's file. It takes the bytes that SQLite locks, so that it and any other user of SQLite,
// release 1.0.0 too, keep each other out. Each way to get one throws OWS_ERROR_LOCKED if another holder is in the way.
class SaveLock {
public:
    // Keeps everyone out.
    static std::unique_ptr<SaveLock> to_write(const std::string &path, const std::string &shown_path);
    // Keeps writers out. With `may_join`, it goes beside one that has let readers in.
    static std::unique_ptr<SaveLock> to_read(const std::string &path, bool may_join);

    SaveLock(const std::string &path, platform::FileLock::Kind strongest, const std::string &shown_path)
        : file_(path, strongest, shown_path) {}

    // For a writer. The second is false while a reader is in.
    void let_readers_in() const;
    [[nodiscard]] bool keep_readers_out() const noexcept;

    [[nodiscard]] bool is_beside_writer() const noexcept { return is_beside_writer_; }
    [[nodiscard]] bool is_at(const std::string &path) const noexcept { return file_.is_at(path); }

private:
    platform::FileLock file_;
    bool is_beside_writer_ = false;
};

} // namespace ows::save
