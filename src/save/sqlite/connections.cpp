#include "save/sqlite/connections.hpp"

#include "base/messages.hpp"
#include "platform/file.hpp"
#include "save/sqlite/witness.hpp"
#include "save/store.hpp"

#include <algorithm>

namespace ows::save {
namespace {

constexpr std::size_t reader_count = Store::most_snapshots + 2;
// The log is folded beside the commits at the first length. If that does not keep up, they wait for it at the second.
constexpr std::uint64_t usual_log_pages = 4096;
constexpr std::uint64_t most_log_pages = 65536;
constexpr std::uint64_t kept_log_bytes = 32U << 20U;
constexpr std::uint64_t most_cut_bytes = 4U << 20U;
// About what a connection and its statements hold beside the cache.
constexpr std::size_t connection_bytes = 64U << 10U;
// Every user of the log's index holds a shared lock on this byte of it, and one who finds none starts it afresh.
constexpr platform::FileLock::Range log_index_in_use{128, 1};

} // namespace

Connections::Connections(const Options &options, std::unique_ptr<SaveLock> lock)
    : path_(platform::absolute_path(options.path)), shown_path_(options.shown_path), log_path_(log_path(path_)),
      use_(options.use), is_beside_writer_(use_ == Use::look && options.mode == Database::Mode::read),
      lock_(std::move(lock)) {
    try {
        if (use_ != Use::look) open_writer(options);
        open_readers(options);
        if (use_ == Use::look) pin_readers();
        if (use_ == Use::play) lock_->let_readers_in();
    } catch (...) {
        close();
        throw;
    }
    if (use_ != Use::scratch) return;
    // Where the system allows it, not even a crash leaves them behind.
    remove_logs(path_);
    platform::try_remove(path_);
}

Connections::~Connections() { close(); }

void Connections::close() noexcept {
    readers_.clear();
    folders_.clear();
    log_.reset();
    log_index_.reset();
    if (use_ == Use::play && !writers_.empty() && lock_->keep_readers_out())
        writers_.front().tables.database.fold_log_on_close();
    writers_.clear();
    if (use_ != Use::scratch) return;
    try {
        remove_logs(path_);
    } catch (const std::bad_alloc &) { // NOLINT(bugprone-empty-catch): they are mostly gone already.
    }
    platform::try_remove(path_);
}

void Connections::open_writer(const Options &options) {
    Database &database = writers_.emplace_back(Database(path_, options.mode, shown_path_)).tables.database;
    const char *durability = use_ == Use::play ? "PRAGMA synchronous = FULL" : "PRAGMA synchronous = OFF";
    database.execute(durability);
    database.execute("PRAGMA journal_mode = WAL;  PRAGMA cache_size = -1024");
    database.watch_log(log_pages_);
    folders_.emplace_back(Database(path_, options.mode, shown_path_)).tables.database.execute(durability);
    has_witness_ = Witness::is_in_place(database) && use_ == Use::play;
    was_snapshot_ = Witness::read(database).value_or(Witness{}).has_no_log;
    if (use_ != Use::play) return;
    using Kind = platform::FileLock::Kind;
    log_.emplace(log_path_, Kind::shared, shown_path_);
    if (!platform::FileLock::has_ranges) return;
    // SQLite's own lock on it would be lost if the game copied its folder.
    static_cast<void>(log_index_.emplace(log_path(path_, "-shm"), Kind::shared, shown_path_)
                          .try_lock(Kind::shared, log_index_in_use));
}

void Connections::open_readers(const Options &options) {
    const Database::Mode mode = use_ == Use::look ? options.mode : Database::Mode::read;
    while (readers_.size() < reader_count) {
        Database &database = readers_.emplace_back(Database(path_, mode, shown_path_)).tables.database;
        if (options.allows_short_file) database.allow_short_file();
        // This reads, so it opens the log.
        database.execute("PRAGMA cache_size = -256; PRAGMA user_version");
    }
}

// Commits come far more seldom than a round of this takes.
void Connections::pin_readers() {
    for (int tries = 0; tries < 1000; ++tries) {
        for (Connection &reader : readers_) reader.tables.database.roll_back();
        for (Connection &reader : readers_) reader.tables.database.execute("BEGIN; PRAGMA user_version");
        if (readers_.front().tables.head().summary.frame == readers_.back().tables.head().summary.frame) return;
    }
    throw Error(OWS_ERROR_UNAVAILABLE, in_quotes(shown_path_) + " changes too quickly to be read. Try again.");
}

std::shared_ptr<Tables> Connections::lend(std::deque<Connection> &connections) {
    std::unique_lock lock(mutex_);
    auto free = connections.end();
    returned_.wait(lock, [&] {
        return (free = std::ranges::find(connections, false, &Connection::is_lent)) != connections.end();
    });
    free->is_lent = true;
    lock.unlock();
    const auto take_back = [self = shared_from_this(), &lent = *free](Tables *tables) {
        if (self->use_ != Use::look) tables->database.try_roll_back();
        lent.bytes = tables->bytes();
        const std::scoped_lock returning(self->mutex_);
        lent.is_lent = false;
        self->returned_.notify_all();
    };
    std::shared_ptr<Tables> tables(&free->tables, take_back);
    // A rollback that failed has left its transaction open, and nothing may see or join that.
    if (use_ != Use::look) tables->database.roll_back();
    // SQLite may end a transaction in which a read has failed, and what came next would be of a later frame.
    if (is_beside_writer_ && !tables->database.is_in_transaction()) {
        throw Error(OWS_ERROR_UNAVAILABLE,
                    "A read of " + in_quotes(shown_path_) +
                        " has failed, and the frame that was being read is gone. Open it again.");
    }
    return tables;
}

std::shared_ptr<Tables> Connections::read() {
    std::shared_ptr<Tables> tables = lend(readers_);
    if (use_ != Use::look) Query(tables->database, "BEGIN").run();
    return tables;
}

std::shared_ptr<Tables> Connections::write() {
    if (writers_.empty()) throw Error(OWS_ERROR_STATE, in_quotes(shown_path_) + " is open for reading alone.");
    std::shared_ptr<Tables> tables = lend(writers_);
    check_still_there();
    if (was_snapshot_ && has_witness_) {
        const entry::Head head = tables->head();
        Witness{head.identity, head.summary.frame}.write(tables->database);
        tables->database.sync();
        was_snapshot_ = false;
    }
    is_restarting_ = log_state_ == Log::folded || (log_pages_ >= most_log_pages && leave_growing(Log::folded));
    if (is_restarting_) restart_log(tables->database);
    Query(tables->database, "BEGIN IMMEDIATE").run();
    return tables;
}

// The log starts afresh only if all of it has been folded, so this folds what has come since. A long file is then cut a
// little at a time, since freeing it at once can hold up a commit for half a second.
void Connections::restart_log(Database &database) const {
    const std::uint64_t size = std::max(platform::size_of(log_path_), kept_log_bytes + most_cut_bytes) - most_cut_bytes;
    database.execute(("PRAGMA wal_checkpoint(PASSIVE); PRAGMA journal_size_limit = " + std::to_string(size)).c_str());
}

void Connections::check_still_there() const {
    if (log_ && !(lock_->is_at(path_) && log_->is_at(log_path_))) throw gone_error(shown_path_);
}

bool Connections::commit(const entry::Head &head) {
    Database &database = writers_.front().tables.database;
    Query(database, "COMMIT").run();
    if (is_restarting_) log_state_ = Log::growing;
    check_still_there();
    try {
        if (has_witness_) Witness{head.identity, head.summary.frame}.write(database);
    } catch (const Error &) { // NOLINT(bugprone-empty-catch): the commit stands without it.
    }
    return log_pages_ >= usual_log_pages;
}

bool Connections::leave_growing(Log next) noexcept {
    Log expected = Log::growing;
    return log_state_.compare_exchange_strong(expected, next);
}

void Connections::fold_log() {
    const std::shared_ptr<Tables> tables = lend(folders_);
    if (!leave_growing(Log::folding)) return;
    try {
        tables->database.execute("PRAGMA wal_checkpoint(PASSIVE)");
    } catch (...) {
        log_state_ = Log::folded;
        throw;
    }
    log_state_ = Log::folded;
}

std::size_t Connections::bytes() const noexcept {
    std::size_t sum = 0;
    for (const std::deque<Connection> *connections : {&writers_, &folders_, &readers_}) {
        for (const Connection &connection : *connections) sum += connection.bytes + connection_bytes;
    }
    return sum;
}

} // namespace ows::save
