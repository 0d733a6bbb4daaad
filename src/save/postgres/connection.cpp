#include "save/postgres/connection.hpp"

#include "base/messages.hpp"
#include "platform/socket.hpp"
#include "save/address.hpp"

#include <libpq-fe.h>

#include <algorithm>
#include <utility>

namespace ows::save::postgres {
namespace {

constexpr int binary_format = 1;
// Where an array's header says that it has nulls, and how long it is.
constexpr std::size_t has_nulls_at = 4, count_at = 12;

// Compiling a plan costs more than any of these statements takes. A flush must not succeed before the disk has it, and
// a machine that has lost its power must not keep its locks.
constexpr const char *session_settings = R"(
    SELECT set_config('jit', 'off', false), set_config('lock_timeout', '5s', false),
           set_config('default_transaction_isolation', 'read committed', false),
           set_config('synchronous_commit', replace(current_setting('synchronous_commit'), 'off', 'on'), false),
           set_config('tcp_keepalives_idle', '10', false), set_config('tcp_keepalives_interval', '5', false),
           set_config('tcp_keepalives_count', '4', false))";

void put_big_endian(std::span<std::byte> into, std::uint64_t value) noexcept {
    for (std::size_t at = into.size(); at-- > 0; value >>= 8U) into[at] = static_cast<std::byte>(value);
}

void append_big_endian(format::Bytes &bytes, std::uint64_t value, std::size_t width) {
    bytes.resize(bytes.size() + width);
    put_big_endian(std::span(bytes).last(width), value);
}

std::string first_line(const char *text) {
    const std::string_view all = text != nullptr ? text : "";
    std::string line(all.substr(0, all.find('\n')));
    if (line.ends_with('.')) line.pop_back();
    return line;
}

} // namespace

void LibpqFree::operator()(pg_conn *connection) const noexcept { PQfinish(connection); }
void LibpqFree::operator()(pg_result *result) const noexcept { PQclear(result); }

// ---- Values.

bool Row::is_null(int column) const noexcept {
    return number_ >= PQntuples(result_) || PQgetisnull(result_, number_, column) != 0;
}

format::ByteView Row::bytes(int column) const noexcept {
    if (is_null(column)) return {};
    return {reinterpret_cast<const std::byte *>(PQgetvalue(result_, number_, column)),
            static_cast<std::size_t>(PQgetlength(result_, number_, column))};
}

std::uint64_t Row::number(int column) const noexcept {
    std::uint64_t value = 0;
    for (const std::byte byte : bytes(column)) value = (value << 8U) | std::to_integer<std::uint64_t>(byte);
    return value;
}

int Rows::size() const noexcept { return PQntuples(result_.get()); }

// Its dimensions, whether it has nulls, its type, its length and its first index.
Column::Column(Type type) {
    for (const std::uint32_t field : {1U, 0U, static_cast<std::uint32_t>(type), 0U, 1U})
        append_big_endian(bytes_, field, 4);
}

void Column::add_length(std::uint32_t length) {
    append_big_endian(bytes_, length, 4);
    put_big_endian(std::span(bytes_).subspan(count_at, 4), ++count_);
}

void Column::add(std::uint64_t number) {
    add_length(sizeof number);
    append_big_endian(bytes_, number, sizeof number);
}

void Column::add(format::ByteView bytes) {
    add_length(static_cast<std::uint32_t>(bytes.size()));
    bytes_.insert(bytes_.end(), bytes.begin(), bytes.end());
}

void Column::add_null() {
    add_length(UINT32_MAX);
    put_big_endian(std::span(bytes_).subspan(has_nulls_at, 4), 1);
}

Parameter::Parameter(std::uint64_t number) noexcept { put_big_endian(number_, number); }

// ---- The session.

// libpq's own message quotes what it could not read.
void Connection::check_url(const std::string &url) {
    PQconninfoOption *parts = has_clear_parts(url) ? PQconninfoParse(url.c_str(), nullptr) : nullptr;
    const bool is_url = parts != nullptr && (url.starts_with("postgresql://") || url.starts_with("postgres://"));
    PQconninfoFree(parts);
    require(is_url,
            "The database's URL cannot be read. Write it as postgresql://user:password@host:port/database, with only "
            "libpq's parameters after it, and percent-encode any @, /, ?, &, = or % in its parts.");
}

// The URL overrides what comes before it in the list.
Connection::Connection(const std::string &url, const std::string &label) : shown_(shown_address(url)) {
    const std::array<const char *, 8> names{
        "connect_timeout",  "keepalives_idle", "keepalives_interval", "keepalives_count",
        "tcp_user_timeout", "dbname",          "application_name",    nullptr};
    const std::array<const char *, 8> values{"5", "5", "2", "3", "15000", url.c_str(), label.c_str(), nullptr};
    session_.reset(PQconnectdbParams(names.data(), values.data(), 1));
    if (PQstatus(session_.get()) != CONNECTION_OK) break_off();
    PQsetNoticeProcessor(session_.get(), [](void *, const char *) {}, nullptr);
    if (PQsetnonblocking(session_.get(), 1) != 0 || PQenterPipelineMode(session_.get()) != 1) break_off();
    ask(session_settings);
}

void Connection::break_off(std::string cause) {
    is_broken_ = true;
    if (cause.empty()) cause = first_line(PQerrorMessage(session_.get()));
    throw Error(OWS_ERROR_UNAVAILABLE, "The database " + in_quotes(shown_) + " cannot be reached: " + cause + ".");
}

void Connection::send(const char *sql, Parameters parameters) {
    constexpr std::size_t most_parameters = 16;
    std::array<const char *, most_parameters> values{};
    std::array<int, most_parameters> lengths{}, formats{};
    std::size_t count = 0;
    for (const Parameter &parameter : parameters) {
        const format::ByteView bytes = parameter.bytes();
        values.at(count) = bytes.empty() ? "" : reinterpret_cast<const char *>(bytes.data());
        lengths[count] = static_cast<int>(bytes.size());
        formats[count++] = binary_format;
    }
    if (is_broken_ || PQsendQueryParams(session_.get(), sql, static_cast<int>(count), nullptr, values.data(),
                                        lengths.data(), formats.data(), binary_format) != 1)
        break_off();
}

void Connection::wait(bool to_write) {
    if (PQsocket(session_.get()) < 0) break_off();
    if (!platform::wait_for_socket(PQsocket(session_.get()), to_write, platform::Deadline(patience_s_)))
        break_off("it has not answered in time");
    if (PQconsumeInput(session_.get()) != 1) break_off();
}

void Connection::flush() {
    for (int rest = 0; (rest = PQflush(session_.get())) != 0;) rest < 0 ? break_off() : wait(true);
}

void Connection::sync() {
    if (is_broken_ || PQpipelineSync(session_.get()) != 1) break_off();
    ++unread_syncs_;
    flush();
}

// A null follows the result of each statement.
std::vector<Rows> Connection::read_to_sync(std::optional<Refusal> &refusal) {
    std::vector<Rows> results;
    for (;;) {
        while (PQisBusy(session_.get()) != 0) wait(false);
        pg_result *result = PQgetResult(session_.get());
        Rows rows(result);
        if (PQstatus(session_.get()) != CONNECTION_OK) break_off();
        if (result == nullptr) continue;
        const ExecStatusType status = PQresultStatus(result);
        if (status == PGRES_PIPELINE_SYNC) return results;
        if (status == PGRES_FATAL_ERROR && !refusal) {
            const char *cause = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
            refusal.emplace("The database " + in_quotes(shown_) +
                                " says: " + first_line(cause != nullptr ? cause : PQresultErrorMessage(result)) + ".",
                            first_line(PQresultErrorField(result, PG_DIAG_SQLSTATE)) == "55P03");
        }
        results.push_back(std::move(rows));
    }
}

// Until all has been read, any other failure leaves the session out of step.
std::vector<Rows> Connection::finish() {
    sync();
    is_broken_ = true;
    std::vector<Rows> results;
    std::optional<Refusal> refusal;
    for (; unread_syncs_ > 0; --unread_syncs_) {
        refusal.reset();
        results = read_to_sync(refusal);
    }
    is_broken_ = false;
    if (refusal) throw Refusal(*refusal);
    return results;
}

Rows Connection::ask(const char *sql, Parameters parameters) {
    send(sql, parameters);
    return std::move(finish().back());
}

// After a statement that has failed, the database passes over all up to the next sync.
void Connection::roll_back() noexcept {
    try {
        sync();
        send("ROLLBACK");
        sync();
    } catch (...) {
        is_broken_ = true;
    }
}

// A session that has been closed gives its last words first, and its end at the next read.
bool Connection::is_sound() noexcept {
    for (int reads = 0; reads < 2 && !is_broken_; ++reads) is_broken_ = PQconsumeInput(session_.get()) != 1;
    return !is_broken_;
}

} // namespace ows::save::postgres
