#pragma once

#include "save/sqlite/save_files.hpp"

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>

namespace ows::save {

// An open save of format 2: its lock, one connection that writes, one that folds the log, and some that read. They are
// all opened at once, so that they keep their files whatever becomes of the names. For any thread.
class Connections : public std::enable_shared_from_this<Connections> {
public:
    enum class Use : std::uint8_t {
        play,
        look,   // Every read is of the frame at which it was opened.
        scratch // The file is removed.
    };
    struct Options {
        std::string path, shown_path;
        Use use = Use::play;
        Database::Mode mode = Database::Mode::write;
        bool allows_short_file = false;
    };

    Connections(const Options &options, std::unique_ptr<SaveLock> lock);
    Connections(const Connections &) = delete;
    Connections &operator=(const Connections &) = delete;
    ~Connections();

    // Each lends tables inside a transaction, which ends with the loan.
    [[nodiscard]] std::shared_ptr<Tables> read();
    [[nodiscard]] std::shared_ptr<Tables> write();
    // For the holder of `write`, with the head that it has written. True if the log is long enough to be folded.
    bool commit(const entry::Head &head);
    void fold_log();
    // Throws if the save or its log has been deleted or replaced.
    void check_still_there() const;

    [[nodiscard]] std::size_t bytes() const noexcept;

private:
    // SQLite before 3.51.3 may lose commits if a fold begins just as a commit on another connection starts the log
    // afresh. Only a log that has been folded is started afresh, so no fold begins until a later commit has ended.
    enum class Log : std::uint8_t { growing, folding, folded };
    struct Connection {
        explicit Connection(Database database) noexcept : tables(std::move(database)) {}

        Tables tables;
        bool is_lent = false;
        std::atomic<std::size_t> bytes = 0;
    };

    void open_writer(const Options &options);
    void open_readers(const Options &options);
    void pin_readers();
    [[nodiscard]] std::shared_ptr<Tables> lend(std::deque<Connection> &connections);

    [[nodiscard]] bool leave_growing(Log next) noexcept;
    void restart_log(Database &database) const;
    void close() noexcept;

    const std::string path_, shown_path_, log_path_;
    const Use use_;
    const bool is_beside_writer_;
    std::unique_ptr<SaveLock> lock_;
    std::deque<Connection> writers_, folders_, readers_; // There is at most one of each of the first two.
    std::optional<platform::FileLock> log_, log_index_;
    std::uint64_t log_pages_ = 0;
    std::atomic<Log> log_state_ = Log::growing;
    bool is_restarting_ = false;
    bool has_witness_ = false, was_snapshot_ = false;
    std::mutex mutex_;
    std::condition_variable returned_;
};

} // namespace ows::save
