#include "save/sqlite/save_files.hpp"

#include "base/messages.hpp"
#include "platform/file.hpp"
#include "save/sqlite/witness.hpp"

#include <random>

namespace ows::save {
namespace {

using platform::PathKind;

constexpr std::array<const char *, 3> log_suffixes = {"-wal", "-journal", "-shm"};
// Well above the size of a save with empty tables.
constexpr std::uint64_t max_new_save_bytes = 65536;
// In SQLite's header: two bytes that are 2 in a database with a write-ahead log.
constexpr std::size_t logged_flags_at = 18;

std::uint32_t big_endian_word(format::ByteView bytes, std::size_t at) noexcept {
    std::uint32_t word = 0;
    for (const std::byte byte : bytes.subspan(at, 4)) word = (word << 8U) | std::to_integer<std::uint32_t>(byte);
    return word;
}

bool has_log(const std::string &path) { return platform::size_of(log_path(path)) > 0; }

// Whether SQLite's journal says that the file was empty before the transaction that a crash cut, as format 1 may.
bool creation_was_cut(const std::string &path) {
    const std::string journal = log_path(path, "-journal");
    std::array<std::byte, 20> start{};
    return platform::kind_of(journal) == PathKind::file &&
           platform::File(journal, platform::File::Mode::read, journal).read(0, start) == start.size() &&
           big_endian_word(start, 0) == 0xD9D505F9 && big_endian_word(start, 4) == 0x20A163D7 &&
           big_endian_word(start, 16) == 0;
}

[[noreturn]] void refuse_foreign_log(const std::string &path) {
    throw Error(OWS_ERROR_MISMATCH, "The log " + in_quotes(path + "-wal") + " belongs to a save that " +
                                        in_quotes(path) + " has replaced. Remove the log, or put that save back.");
}

enum class Content : std::uint8_t { nothing, whole, logged };

Content identify(const std::string &path) {
    Database file(path, Database::Mode::immutable, path);
    std::array<std::byte, 100> header{};
    // SQLite gives a file of one byte the size 0.
    if (!file.read_at(0, std::span(header).first(1))) return Content::nothing;
    if (file.file_bytes() <= max_new_save_bytes && creation_was_cut(path)) return Content::nothing;
    constexpr std::string_view magic = "SQLite format 3";
    if (!file.read_at(0, header) || std::memcmp(header.data(), magic.data(), magic.size()) != 0 ||
        big_endian_word(header, 68) != save_application_id) {
        throw Error(OWS_ERROR_CORRUPT, in_quotes(path) +
                                           " is not an owstream save, or its start is damaged. It was left as it is: "
                                           "choose another name, or restore the file.");
    }
    const std::optional<Witness> witness = Witness::read(file);
    const bool is_logged = header[logged_flags_at + 1] == std::byte{2} && !(witness && witness->has_no_log);
    return is_logged ? Content::logged : Content::whole;
}

// So that a crashed save stays whole until the moment that it is replaced. A damaged one may be replaced too.
void fold_log(const std::string &path) {
    if (!has_log(path) || identify(path) != Content::logged) return;
    Database old(path, Database::Mode::write_alone, path);
    static_cast<void>(damage_in([&] { old.execute("PRAGMA synchronous = FULL; PRAGMA wal_checkpoint(TRUNCATE)"); }));
}

} // namespace

std::string log_path(const std::string &path, const char *suffix) { return platform::resolve_links(path) + suffix; }

std::string folder_of(const std::string &path) { return platform::parent_of(platform::resolve_links(path)); }

void remove_logs(const std::string &path) {
    for (const char *suffix : log_suffixes) platform::try_remove(log_path(path, suffix));
}

bool check_save_path(const std::string &path) {
    // SQLite would delete such a file, or read it as that other file's log.
    for (const std::string_view suffix : log_suffixes) {
        if (!path.ends_with(suffix)) continue;
        throw Error(OWS_ERROR_ARGUMENT, in_quotes(path) + " ends in " + in_quotes(suffix) +
                                            ", as the log of another save would. Choose another name.");
    }
    const PathKind kind = platform::kind_of(path);
    if (kind == PathKind::folder || kind == PathKind::other) {
        throw Error(OWS_ERROR_ARGUMENT, in_quotes(path) + " is a folder or a device. A save needs the name of a file.");
    }
    if (kind == PathKind::nothing && platform::kind_of(platform::parent_of(path)) != PathKind::folder) {
        throw Error(OWS_ERROR_ABSENT, "There is no folder " + in_quotes(platform::parent_of(path)) + " for the save " +
                                          in_quotes(path) + ". Create it first.");
    }
    return kind == PathKind::file;
}

std::optional<Database::Mode> reading_mode(const std::string &path, const SaveLock &lock) {
    const Content content = identify(path);
    if (content == Content::nothing) return std::nullopt;
    if (lock.is_beside_writer()) return Database::Mode::read;
    if (!has_log(path)) return Database::Mode::immutable;
    if (content == Content::whole) refuse_foreign_log(path);
    return Database::Mode::with_log;
}

std::uint32_t format_of(Database &database) {
    const std::uint64_t found = database.ask("PRAGMA user_version");
    if (found == 0) throw database.damage("its tables are not those of a save");
    if (found <= save_version) return static_cast<std::uint32_t>(found);
    throw Error(OWS_ERROR_UNSUPPORTED, in_quotes(database.shown_path()) + " is a save of version " +
                                           std::to_string(found) + ", and this library reads up to version " +
                                           std::to_string(save_version) + ". Open it with a newer one.");
}

void check_save(Tables &tables, const std::string &path, const OnDamage &on_loss) {
    // Read first, since a writer may be committing.
    const std::optional<Witness> witness = Witness::read(tables.database);
    tables.check_schema();
    const entry::Head head = tables.head();
    if (!witness) return;
    if (witness->identity != head.identity && has_log(path)) refuse_foreign_log(path);
    if (witness->identity != head.identity || witness->frame <= head.summary.frame) return;
    const std::string cause = "it has lost its last " + std::to_string(witness->frame - head.summary.frame) +
                              " commits, since its log " + in_quotes(path + "-wal") + " is missing or damaged";
    if (on_loss) return on_loss({.cause = cause});
    throw Error(OWS_ERROR_CORRUPT, "The save " + in_quotes(path) + " is damaged: " + cause +
                                       ". Put the log back, or keep what is left with OWS_SAVE_SALVAGE or "
                                       "\"owstream save repair\".");
}

Error gone_error(const std::string &path) {
    return {OWS_ERROR_UNAVAILABLE,
            "The save " + in_quotes(path) +
                " or its log was deleted, moved or replaced while it was open, so nothing can be "
                "written to it. A snapshot of a world that has it open keeps everything."};
}

std::unique_ptr<SaveLock> claim_target(const std::string &path) {
    if (!check_save_path(path)) return nullptr;
    // This refuses a read-only file.
    const Database writable(path, Database::Mode::write, path);
    std::unique_ptr<SaveLock> lock = SaveLock::to_write(path, path);
    identify(path);
    return lock;
}

Draft::Draft(const std::string &folder, const std::string &shown_path) : path_(platform::temporary_path(folder)) {
    try {
        Tables &made = tables_.emplace(Database(path_, Database::Mode::write_alone, shown_path));
        made.database.execute("PRAGMA page_size = 4096; PRAGMA auto_vacuum = NONE; PRAGMA journal_mode = MEMORY;"
                              "PRAGMA synchronous = OFF; BEGIN");
        made.create();
    } catch (...) {
        tables_.reset();
        platform::try_remove(path_);
        throw;
    }
}

Draft::~Draft() {
    tables_.reset();
    if (!path_.empty()) platform::try_remove(path_);
}

void Draft::set_head(entry::Head head) {
    std::random_device random;
    // With the top bit set, it always takes the same room.
    head.identity = (std::uint64_t{random()} << 32U) | random() | (std::uint64_t{1} << 63U);
    tables().index.put(entry::head_key(), entry::encode(head), head.summary.frame);
}

void Draft::finish(bool is_snapshot) {
    Database &database = tables().database;
    const entry::Head head = tables().head();
    const Witness::Stored witness = Witness{head.identity, head.summary.frame, is_snapshot}.stored();
    Query(database, "INSERT INTO witness VALUES (?)", std::as_bytes(std::span(witness))).run();
    database.execute("COMMIT");
    // Born with a log, it never has to switch to one while others read it.
    database.write_at(logged_flags_at, std::array{std::byte{2}, std::byte{2}});
}

std::string Draft::release() {
    finish(false);
    tables_.reset();
    return std::exchange(path_, {});
}

void Draft::replace(const std::string &path, std::unique_ptr<SaveLock> &lock, bool is_snapshot) {
    finish(is_snapshot);
    tables().database.sync();
    tables_.reset();
    const std::string target = platform::resolve_links(path);
    if (lock != nullptr) {
        if (!lock->is_at(target)) throw gone_error(path);
        fold_log(path);
        platform::try_copy_permissions(target, path_);
    }
    remove_logs(target);
    for (const char *suffix : log_suffixes) {
        if (platform::kind_of(target + suffix) == PathKind::nothing) continue;
        throw Error(OWS_ERROR_UNAVAILABLE,
                    "Cannot remove the old log " + in_quotes(target + suffix) + ". Remove it, or choose another name.");
    }
    platform::sync_folder(platform::parent_of(target));
#ifdef _WIN32
    // Windows neither moves nor replaces an open file.
    const bool was_locked = std::exchange(lock, nullptr) != nullptr;
    try {
        platform::replace_file(path_, target);
    } catch (const Error &) {
        if (was_locked) lock = SaveLock::to_write(target, path);
        throw;
    }
    if (!is_snapshot) lock = SaveLock::to_write(target, path);
#else
    std::unique_ptr<SaveLock> of_new = SaveLock::to_write(path_, path);
    platform::replace_file(path_, target);
    lock = std::move(of_new);
#endif
    path_.clear();
    platform::sync_folder(platform::parent_of(target));
}

} // namespace ows::save
