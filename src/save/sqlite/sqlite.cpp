#include "save/sqlite/sqlite.hpp"

#include "base/messages.hpp"
#include "platform/file.hpp"
#include "save/contents.hpp"

#include <sqlite3.h>

#include <cerrno>
#include <cstdlib>
#include <new>

#include <system_error>

namespace ows::save {
namespace {

// The largest chunk, with the longest list of assets.
constexpr int max_sqlite_row_bytes = OWS_MAX_SAVED_BYTES + (80 << 20);

// Every byte of the path is escaped, so none of it can be read as a host, a parameter or ":memory:".
std::string sqlite_uri(const std::string &path) {
    constexpr std::string_view digits = "0123456789abcdef";
    std::string uri = path.starts_with(':') ? "file:./" : "file:";
    for (const char letter : path) {
        const auto code = static_cast<unsigned char>(letter);
        uri += {'%', digits[code >> 4U], digits[code & 15U]};
    }
    return uri;
}

// The methods of one open database file, without SQLite's POSIX locks, which the process would lose if the game so much
// as read its own save. SQLite's own "unix-none" would not do: it cannot share a log, and it does not notice that a
// file was replaced, and then deletes the new one's log.
class LocklessMethods : sqlite3_io_methods {
public:
    // The file must hold no lock yet. It owns its new methods.
    static void install(sqlite3_file *file) { file->pMethods = new LocklessMethods(file->pMethods); }

private:
    explicit LocklessMethods(const sqlite3_io_methods *original) : sqlite3_io_methods(*original), original_(original) {
        xClose = close;
        xLock = xUnlock = [](sqlite3_file *, int) { return SQLITE_OK; };
        xCheckReservedLock = [](sqlite3_file *, int *reserved) {
            *reserved = 0;
            return SQLITE_OK;
        };
    }

    static int close(sqlite3_file *file) noexcept {
        const std::unique_ptr<const LocklessMethods> self(static_cast<const LocklessMethods *>(file->pMethods));
        file->pMethods = self->original_;
        return file->pMethods->xClose(file);
    }

    const sqlite3_io_methods *original_;
};

} // namespace

void SqliteFree::operator()(sqlite3 *connection) const noexcept { sqlite3_close_v2(connection); }

void SqliteFree::operator()(sqlite3_stmt *statement) const noexcept { sqlite3_finalize(statement); }

Database::Database(const std::string &path, Mode mode, std::string shown_path) : shown_path_(std::move(shown_path)) {
    // On Windows SQLite would put the log beside a link.
    const std::string uri = sqlite_uri(platform::resolve_links(path)) + (mode == Mode::immutable ? "?immutable=1" : "");
    const bool writes = mode == Mode::write || mode == Mode::write_alone;
    const int access =
        (writes ? SQLITE_OPEN_READWRITE : SQLITE_OPEN_READONLY) | (mode == Mode::write_alone ? SQLITE_OPEN_CREATE : 0);
    sqlite3 *opened = nullptr;
    const int result = sqlite3_open_v2(
        uri.c_str(), &opened, access | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX | SQLITE_OPEN_PRIVATECACHE, nullptr);
    connection_.reset(opened);
    check(result);
    if (writes && sqlite3_db_readonly(opened, "main") == 1) check(SQLITE_READONLY);
    LocklessMethods::install(file());

    check(sqlite3_db_config(opened, SQLITE_DBCONFIG_DEFENSIVE, 1, nullptr));
    for (const int feature :
         {SQLITE_DBCONFIG_TRUSTED_SCHEMA, SQLITE_DBCONFIG_ENABLE_TRIGGER, SQLITE_DBCONFIG_ENABLE_VIEW}) {
        check(sqlite3_db_config(opened, feature, 0, nullptr));
    }
    check(sqlite3_db_config(opened, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr));
    sqlite3_limit(opened, SQLITE_LIMIT_LENGTH, max_sqlite_row_bytes);
    sqlite3_limit(opened, SQLITE_LIMIT_SQL_LENGTH, 10000);
    sqlite3_limit(opened, SQLITE_LIMIT_EXPR_DEPTH, 20);
    sqlite3_limit(opened, SQLITE_LIMIT_ATTACHED, 0);
    // The log's index has locks of its own, which a reader may hold for a moment.
    sqlite3_busy_timeout(opened, 2000);
    // Set before the first read, exclusive locking keeps the log's index in memory, with no "-shm" file.
    if (mode == Mode::write_alone || mode == Mode::with_log) execute("PRAGMA locking_mode = EXCLUSIVE");
    // A write must not spread the damage of a page, but a read should get what it can from one.
    if (writes) execute("PRAGMA cell_size_check = ON; PRAGMA fullfsync = ON; PRAGMA secure_delete = FAST");
}

void Database::check(int result) const {
    const int kind = result & 0xFF;
    if (kind == SQLITE_OK || kind == SQLITE_ROW || kind == SQLITE_DONE) return;
    if (kind == SQLITE_NOMEM || result == SQLITE_IOERR_NOMEM) throw std::bad_alloc();
    // SQLite calls a file corrupt when a read of it fails with EIO, though the next read may succeed.
    if (kind == SQLITE_CORRUPT && errno == EIO) return check(SQLITE_IOERR_READ);
    const bool is_latest = sqlite3_errcode(connection_.get()) == kind;
    std::string cause = is_latest ? sqlite3_errmsg(connection_.get()) : sqlite3_errstr(result);
    const int system_code = is_latest ? sqlite3_system_errno(connection_.get()) : 0;
    const std::string name = in_quotes(shown_path_);
    switch (kind) {
    case SQLITE_BUSY:
    case SQLITE_LOCKED:
        throw Error(OWS_ERROR_LOCKED, name + " is open in another world or program. Close it there, and try again.");
    case SQLITE_FULL:
        throw Error(OWS_ERROR_UNAVAILABLE,
                    "Cannot write " + name + ": the disk is full. Free some space, or save to another disk.");
    case SQLITE_READONLY:
    case SQLITE_PERM:
        throw Error(OWS_ERROR_UNAVAILABLE, "Cannot write " + name +
                                               ": it or its folder is read-only, or it was moved while open. Allow "
                                               "writing there, or save to another folder.");
    case SQLITE_CANTOPEN:
        throw Error(OWS_ERROR_UNAVAILABLE, "Cannot open " + name +
                                               " or its log. Check that it and its folder are not read-only or closed "
                                               "to this user, or save to another folder.");
    case SQLITE_IOERR:
        if (system_code != 0) cause += " (" + std::system_category().message(system_code) + ")";
        throw Error(OWS_ERROR_UNAVAILABLE,
                    "Cannot read or write " + name + ": " + cause + ". Check the disk, or save to another.");
    case SQLITE_MISUSE:
    case SQLITE_RANGE: throw Error(OWS_ERROR_INTERNAL, "SQLite refused a call on " + name + ": " + cause + ".");
    default: throw damage(cause);
    }
}

Error Database::damage(std::string_view cause) const { return damage_error(shown_path_, cause); }

void Database::execute(const char *sql) {
    errno = 0;
    check(sqlite3_exec(connection_.get(), sql, nullptr, nullptr, nullptr));
}

bool Database::is_in_transaction() const noexcept { return sqlite3_get_autocommit(connection_.get()) == 0; }

void Database::roll_back() {
    if (is_in_transaction()) execute("ROLLBACK");
}

void Database::try_roll_back() noexcept {
    if (is_in_transaction()) {
        sqlite3_exec(connection_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
    }
}

sqlite3_file *Database::file() const {
    sqlite3_file *found = nullptr;
    check(sqlite3_file_control(connection_.get(), "main", SQLITE_FCNTL_FILE_POINTER, static_cast<void *>(&found)));
    return found;
}

bool Database::read_at(std::uint64_t offset, std::span<std::byte> into) {
    const int result =
        file()->pMethods->xRead(file(), into.data(), static_cast<int>(into.size()), static_cast<sqlite3_int64>(offset));
    if (result != SQLITE_IOERR_SHORT_READ) check(result);
    return result == SQLITE_OK;
}

void Database::write_at(std::uint64_t offset, format::ByteView bytes) {
    check(file()->pMethods->xWrite(file(), bytes.data(), static_cast<int>(bytes.size()),
                                   static_cast<sqlite3_int64>(offset)));
}

std::uint64_t Database::file_bytes() {
    sqlite3_int64 size = 0;
    check(file()->pMethods->xFileSize(file(), &size));
    return static_cast<std::uint64_t>(size);
}

void Database::fold_log_on_close() noexcept {
    sqlite3_db_config(connection_.get(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, nullptr);
}

// SQLite ties this leniency to a writable schema. The connection is read-only, and runs only our own statements.
void Database::allow_short_file() {
    check(sqlite3_db_config(connection_.get(), SQLITE_DBCONFIG_DEFENSIVE, 0, nullptr));
    check(sqlite3_db_config(connection_.get(), SQLITE_DBCONFIG_WRITABLE_SCHEMA, 1, nullptr));
}

void Database::watch_log(std::uint64_t &pages) noexcept {
    const auto note = [](void *into, sqlite3 *, const char *, int count) {
        *static_cast<std::uint64_t *>(into) = static_cast<std::uint64_t>(count);
        return SQLITE_OK;
    };
    sqlite3_wal_hook(connection_.get(), note, &pages);
}

std::uint64_t Database::ask(const char *sql) {
    Query answer(*this, sql);
    return answer.next() ? answer.number(0) : 0;
}

void Database::sync() { check(file()->pMethods->xSync(file(), SQLITE_SYNC_FULL)); }

std::size_t Database::cache_bytes() const noexcept {
    int bytes = 0, unused = 0;
    sqlite3_db_status(connection_.get(), SQLITE_DBSTATUS_CACHE_USED, &bytes, &unused, 0);
    return static_cast<std::size_t>(bytes);
}

std::string Database::find_fault() {
    Query report(*this, "PRAGMA integrity_check(1)");
    if (!report.next() || report.text(0) == "ok") return {};
    // It lists a page that it had no memory for, or could not read, as a fault of the file.
    if (errno == EIO) check(SQLITE_IOERR_READ);
    const std::string text(report.text(0));
    constexpr std::string_view marker = "error code=";
    if (const std::size_t at = text.find(marker); at != std::string::npos) check(std::atoi(&text[at + marker.size()]));
    return text.substr(text.rfind('\n') + 1);
}

void Query::prepare(const char *sql) {
    auto &kept = database_.statements_[sql];
    if (!kept) {
        errno = 0;
        database_.check(
            sqlite3_prepare_v3(database_.connection_.get(), sql, -1, SQLITE_PREPARE_PERSISTENT, &statement_, nullptr));
        kept.reset(statement_);
    }
    statement_ = kept.get();
}

Query::~Query() { sqlite3_reset(statement_); }

void Query::bind(int place, std::uint64_t value) {
    database_.check(sqlite3_bind_int64(statement_, place, static_cast<sqlite3_int64>(value)));
}

// A null pointer would bind NULL.
void Query::bind(int place, format::ByteView value) {
    database_.check(value.empty() ? sqlite3_bind_zeroblob(statement_, place, 0)
                                  : sqlite3_bind_blob64(statement_, place, value.data(), value.size(), SQLITE_STATIC));
}

void Query::bind(int place, std::string_view value) {
    database_.check(sqlite3_bind_text64(statement_, place, value.empty() ? "" : value.data(), value.size(),
                                        SQLITE_STATIC, SQLITE_UTF8));
}

bool Query::next() {
    errno = 0;
    const int result = sqlite3_step(statement_);
    if (result != SQLITE_ROW) database_.check(result);
    return result == SQLITE_ROW;
}

void Query::run() {
    while (next()) {
    }
}

std::uint64_t Query::number(int column) const noexcept {
    return static_cast<std::uint64_t>(sqlite3_column_int64(statement_, column));
}

format::ByteView Query::bytes(int column) const {
    const auto *data = static_cast<const std::byte *>(sqlite3_column_blob(statement_, column));
    if (data != nullptr) return {data, static_cast<std::size_t>(sqlite3_column_bytes(statement_, column))};
    if (sqlite3_errcode(database_.connection_.get()) == SQLITE_NOMEM) throw std::bad_alloc();
    return {};
}

std::string_view Query::text(int column) const {
    const format::ByteView found = bytes(column);
    return {reinterpret_cast<const char *>(found.data()), found.size()};
}

} // namespace ows::save
