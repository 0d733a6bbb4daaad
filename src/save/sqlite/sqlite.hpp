#pragma once

// As much of SQLite as saves use. Every failure throws an Error that names the file, the cause and the remedy.

#include "base/error.hpp"
#include "format/bytes.hpp"

#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>

struct sqlite3;
struct sqlite3_backup;
struct sqlite3_file; // NOLINT(readability-identifier-naming)
struct sqlite3_stmt;

namespace ows::save {

struct SqliteFree {
    void operator()(sqlite3 *connection) const noexcept;
    void operator()(sqlite3_backup *backup) const noexcept;
    void operator()(sqlite3_stmt *statement) const noexcept;
};

// One connection, set up for a file that cannot be trusted. For one thread at a time.
class Database {
public:
    enum class Mode : std::uint8_t {
        write,     // Makes the file if need be, and keeps every lock that it takes. An empty path is a temporary file.
        immutable, // Reads the main file alone, and takes no lock.
        with_log,  // Reads the file and its write-ahead log, changes neither, and takes no lock.
    };

    // Reads nothing yet. Messages call the file `shown_path`.
    Database(const std::string &path, Mode mode, std::string shown_path);

    void execute(const char *sql);
    // These end the open transaction, if there is one. That takes memory, so it may fail.
    void roll_back();
    void try_roll_back() noexcept;

    // These go to the file through SQLite's own handle. A lock lasts until the connection is closed.
    [[nodiscard]] bool read_start(std::span<std::byte> into);
    [[nodiscard]] std::uint64_t file_bytes();
    void lock_shared();
    void sync();

    // Runs SQLite's own check of the whole file, and throws for the first fault.
    void check_integrity();

    // What its cache of pages holds.
    [[nodiscard]] std::size_t cache_bytes() const noexcept;
    [[nodiscard]] const std::string &shown_path() const noexcept { return shown_path_; }
    [[nodiscard]] Error damage(std::string_view cause) const;

private:
    friend class Query;
    friend class Backup;

    void check(int result) const;
    [[nodiscard]] sqlite3_file *file() const;

    std::string shown_path_;
    std::unique_ptr<sqlite3, SqliteFree> connection_;
    std::unordered_map<const char *, std::unique_ptr<sqlite3_stmt, SqliteFree>> statements_;
};

// One run of a statement, which is prepared on first use. `sql` is a literal, and bound bytes outlive the query.
class Query {
public:
    template <class... Values>
    Query(Database &database, const char *sql, const Values &...values) : database_(database) {
        prepare(sql);
        [[maybe_unused]] int place = 0;
        (bind(++place, values), ...);
    }
    Query(const Query &) = delete;
    Query &operator=(const Query &) = delete;
    ~Query();

    // Moves to the next result, if there is one.
    [[nodiscard]] bool next();
    // Runs it to its end, and returns the number of rows that it changed.
    std::uint64_t run();

    // Integers keep all 64 bits: SQLite shows those from 2^63 up as negative.
    [[nodiscard]] std::uint64_t number(int column) const noexcept;
    [[nodiscard]] format::ByteView bytes(int column) const;
    [[nodiscard]] std::string_view text(int column) const;

private:
    void prepare(const char *sql);
    void bind(int place, std::uint64_t value);
    void bind(int place, format::ByteView value);
    void bind(int place, std::string_view value);

    Database &database_;
    sqlite3_stmt *statement_ = nullptr;
};

// Replaces one database's content with another's, in one transaction.
class Backup {
public:
    Backup(Database &from, Database &to);

    // Copies that many pages, or all if it is negative. True when the copy is complete and committed.
    bool step(int pages);

private:
    Database &to_;
    std::unique_ptr<sqlite3_backup, SqliteFree> backup_;
};

} // namespace ows::save
