#pragma once

// As much of SQLite as saves use. Every failure throws an Error that names the file, the cause and the remedy.

#include "base/error.hpp"
#include "format/bytes.hpp"

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

struct sqlite3;

struct sqlite3_file; // NOLINT(readability-identifier-naming)
struct sqlite3_stmt;

namespace ows::save {

struct SqliteFree {
    void operator()(sqlite3 *connection) const noexcept;

    void operator()(sqlite3_stmt *statement) const noexcept;
};

// One connection, set up for a file that cannot be trusted. For one thread at a time.
//
// It takes no lock on the file: that is for a SaveLock. Closing it leaves the log as it is.
class Database {
public:
    enum class Mode : std::uint8_t {
        write,       // Shares the log with other connections.
        read,        // The same, and changes nothing.
        write_alone, // Makes the file if need be. Like the next two, it is for a file that no one else writes.
        immutable,   // Reads the main file alone.
        with_log,    // Reads the file and its log, and changes neither.
    };

    // Reads nothing yet. Messages call the file `shown_path`.
    Database(const std::string &path, Mode mode, std::string shown_path);

    void execute(const char *sql);
    // These end the open transaction, if there is one. That takes memory, so it may fail.
    void roll_back();
    void try_roll_back() noexcept;
    [[nodiscard]] bool is_in_transaction() const noexcept;

    // These go to the main file through SQLite's own handle. The first is false if the file is too short.
    [[nodiscard]] bool read_at(std::uint64_t offset, std::span<std::byte> into);
    void write_at(std::uint64_t offset, format::ByteView bytes);
    [[nodiscard]] std::uint64_t file_bytes();
    void sync();

    // Has closing fold the log into the file and remove it. No other connection may be open then.
    void fold_log_on_close() noexcept;
    // Reads a file that has been cut short as far as it goes.
    void allow_short_file();
    // Has `pages` follow the length of the log, in the place of SQLite's own folding of it.
    void watch_log(std::uint64_t &pages) noexcept;
    // The one number that a statement gives.
    [[nodiscard]] std::uint64_t ask(const char *sql);

    // Runs SQLite's own check of the whole file, and returns the first fault, or nothing.
    [[nodiscard]] std::string find_fault();

    // What its cache of pages holds.
    [[nodiscard]] std::size_t cache_bytes() const noexcept;
    [[nodiscard]] const std::string &shown_path() const noexcept { return shown_path_; }
    [[nodiscard]] Error damage(std::string_view cause) const;

private:
    friend class Query;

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
    // Runs it to its end.
    void run();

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

// Runs a read. Returns the cause if it has met damage, which is then no failure.
template <class Read>
[[nodiscard]] std::optional<std::string> damage_in(Read &&read) {
    try {
        read();
    } catch (const Error &error) {
        if (error.status() != OWS_ERROR_CORRUPT) throw;
        return error.what();
    }
    return std::nullopt;
}

} // namespace ows::save
