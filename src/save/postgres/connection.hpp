#pragma once

// As much of libpq as saves use. Every value travels as a binary parameter, and never as part of a statement.

#include "base/error.hpp"
#include "format/bytes.hpp"
#include "platform/clock.hpp"

#include <limits>
#include <memory>
#include <optional>
#include <string>

struct pg_conn;   // NOLINT(readability-identifier-naming)
struct pg_result; // NOLINT(readability-identifier-naming)

namespace ows::save::postgres {

struct LibpqFree {
    void operator()(pg_conn *connection) const noexcept;
    void operator()(pg_result *result) const noexcept;
};

// The database has refused a statement.
class Refusal : public Error {
public:
    Refusal(const std::string &message, bool is_for_lock)
        : Error(OWS_ERROR_UNAVAILABLE, message), is_for_lock_(is_for_lock) {}

    // True if it has waited too long for another session's lock.
    [[nodiscard]] bool is_for_lock() const noexcept { return is_for_lock_; }

private:
    bool is_for_lock_;
};

// Valid as long as its Rows.
class Row {
public:
    Row(const pg_result *result, int number) noexcept : result_(result), number_(number) {}

    [[nodiscard]] bool is_null(int column) const noexcept;
    // These read null as empty, or as 0. An integer keeps all 64 bits, and a truth is 0 or 1.
    [[nodiscard]] format::ByteView bytes(int column) const noexcept;
    [[nodiscard]] std::string text(int column) const { return std::string(format::as_text(bytes(column))); }
    [[nodiscard]] std::uint64_t number(int column) const noexcept;
    [[nodiscard]] double real(int column) const noexcept { return std::bit_cast<double>(number(column)); }

    // It is its own iterator.
    const Row &operator*() const noexcept { return *this; }
    Row &operator++() noexcept { return *this = {result_, number_ + 1}; }
    bool operator==(const Row &) const = default;

private:
    const pg_result *result_;
    int number_;
};

class Rows {
public:
    Rows() = default;
    explicit Rows(pg_result *result) noexcept : result_(result) {}

    [[nodiscard]] int size() const noexcept;
    [[nodiscard]] bool empty() const noexcept { return size() == 0; }
    [[nodiscard]] Row begin() const noexcept { return {result_.get(), 0}; }
    [[nodiscard]] Row end() const noexcept { return {result_.get(), size()}; }
    // Of a result with no rows, every column is null.
    [[nodiscard]] Row first() const noexcept { return begin(); }

private:
    std::unique_ptr<pg_result, LibpqFree> result_;
};

// One column of many rows, for unnest or ANY: a bigint[], a float8[] or a bytea[].
class Column {
public:
    enum class Type : std::uint32_t { bytes = 17, numbers = 20, reals = 701 };

    explicit Column(Type type);

    void add(std::uint64_t number);
    void add_real(double real) { add(std::bit_cast<std::uint64_t>(real)); }
    void add(format::ByteView bytes);
    void add_null();
    template <class Value>
    void add(const std::optional<Value> &value) {
        value ? add(*value) : add_null();
    }

    [[nodiscard]] std::uint32_t count() const noexcept { return count_; }
    [[nodiscard]] format::ByteView bytes() const noexcept { return bytes_; }

private:
    void add_length(std::uint32_t length);

    format::Bytes bytes_;
    std::uint32_t count_ = 0;
};

// The statement gives each its type: bigint for an integer, float8 for a double, and bytea or text for the rest.
class Parameter {
public:
    // NOLINTBEGIN(google-explicit-constructor): each is given as a plain value.
    Parameter(std::uint64_t number) noexcept;
    Parameter(std::int64_t number) noexcept : Parameter(static_cast<std::uint64_t>(number)) {}
    Parameter(double real) noexcept : Parameter(std::bit_cast<std::uint64_t>(real)) {}
    Parameter(format::ByteView bytes) noexcept : bytes_(bytes) {}
    Parameter(const format::Bytes &bytes) noexcept : bytes_(bytes) {}
    Parameter(const std::string &text) noexcept : bytes_(std::as_bytes(std::span(text))) {}
    Parameter(const Column &column) noexcept : bytes_(column.bytes()) {}
    // NOLINTEND(google-explicit-constructor)

    [[nodiscard]] format::ByteView bytes() const noexcept { return bytes_.value_or(number_); }

private:
    std::array<std::byte, 8> number_{};
    std::optional<format::ByteView> bytes_;
};

// Begins a transaction in which every statement sees the same frame.
constexpr const char *begin_frozen = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY";

// One session, in pipeline mode, for one thread at a time. Every failure throws OWS_ERROR_UNAVAILABLE with the cause.
class Connection {
public:
    using Parameters = std::initializer_list<Parameter>;

    // Throws unless libpq can read the URL, in a way that never repeats any of it.
    static void check_url(const std::string &url);
    // `label` is what the database lists it as.
    Connection(const std::string &url, const std::string &label);

    // Queues a statement. `sql` is a literal.
    void send(const char *sql, Parameters parameters = {});
    // Waits until what is queued has gone out, so that a long pipeline takes little memory.
    void flush();
    // Runs what is queued, and gives each result. Outside a transaction, those statements are one.
    std::vector<Rows> finish();
    // The last result of that, with one more statement.
    Rows ask(const char *sql, Parameters parameters = {});
    // Ends the transaction without waiting. If that fails, the session is no longer sound.
    void roll_back() noexcept;

    // False once it has failed for good, or the database has closed it. It does not wait.
    [[nodiscard]] bool is_sound() noexcept;
    // From now on it fails if the database is silent for this long.
    void set_patience(double patience_s) noexcept { patience_s_ = patience_s; }

private:
    [[noreturn]] void break_off(std::string cause = "");
    void wait(bool to_write);
    void sync();
    std::vector<Rows> read_to_sync(std::optional<Refusal> &refusal);

    std::string shown_;
    std::unique_ptr<pg_conn, LibpqFree> session_;
    double patience_s_ = std::numeric_limits<double>::infinity();
    std::size_t unread_syncs_ = 0;
    bool is_broken_ = false;
};

} // namespace ows::save::postgres
