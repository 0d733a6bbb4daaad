#include "save/sqlite/save_access.hpp"

#include "base/messages.hpp"
#include "platform/file.hpp"
#include "save/sqlite/save_tables.hpp"

#include <algorithm>

namespace ows::save {
namespace {

using platform::PathKind;

constexpr std::array<const char *, 3> log_suffixes = {"-wal", "-journal", "-shm"};

// Well above the size of a save with empty tables.
constexpr std::uint64_t max_new_save_bytes = 65536;

enum class SaveContent : std::uint8_t { nothing, whole, logged };

std::uint32_t big_endian_word(format::ByteView bytes, std::size_t at) noexcept {
    std::uint32_t word = 0;
    for (const std::byte byte : bytes.subspan(at, 4)) word = (word << 8U) | std::to_integer<std::uint32_t>(byte);
    return word;
}

bool is_logged(format::ByteView header) noexcept { return header[19] == std::byte{2}; }

// The first bytes of a log, or none.
format::Bytes start_of_log(const std::string &path, const char *suffix) {
    const std::string log = platform::resolve_links(path) + suffix;
    format::Bytes start(20);
    try {
        start.resize(platform::File(log, platform::File::Mode::read, log).read(0, start));
    } catch (const Error &error) {
        if (error.status() != OWS_ERROR_ABSENT) throw;
        start.clear();
    }
    return start;
}

// Whether SQLite's journal says that the file was empty before the transaction that a crash cut.
bool creation_was_cut(const std::string &path) {
    const format::Bytes start = start_of_log(path, "-journal");
    return start.size() == 20 && big_endian_word(start, 0) == 0xD9D505F9 && big_endian_word(start, 4) == 0x20A163D7 &&
           big_endian_word(start, 16) == 0;
}

// Throws for a file that is no save.
SaveContent identify_save(Database &database, const std::string &path) {
    std::array<std::byte, 100> header{};
    if (!database.read_start(std::span(header).first(1))) return SaveContent::nothing;
    if (database.file_bytes() <= max_new_save_bytes && creation_was_cut(path)) return SaveContent::nothing;
    constexpr std::string_view magic = "SQLite format 3";
    if (!database.read_start(header) || std::memcmp(header.data(), magic.data(), magic.size()) != 0 ||
        big_endian_word(header, 68) != save_application_id) {
        throw Error(OWS_ERROR_CORRUPT, in_quotes(database.shown_path()) +
                                           " is not an owstream save, or its start is damaged. It was left as it is: "
                                           "choose another name, or restore the file.");
    }
    return is_logged(header) ? SaveContent::logged : SaveContent::whole;
}

// True if there is a file, false if one could be made.
bool save_file_exists(const std::string &path) {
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

// SQLite would delete such a file, or read it as that other file's log.
void refuse_log_name(const std::string &path) {
    for (const std::string_view suffix : log_suffixes) {
        if (!path.ends_with(suffix)) continue;
        throw Error(OWS_ERROR_ARGUMENT, in_quotes(path) + " ends in " + in_quotes(suffix) +
                                            ", as the log of another save would. Choose another name.");
    }
}

std::string existing_snapshot(const std::string &path) {
    if (platform::kind_of(path) == PathKind::file) return path;
    throw Error(OWS_ERROR_ABSENT, "There is no save or snapshot " + in_quotes(path) + ".");
}

void check_saved_world(Database &database, const std::string &world_name) {
    check_save_tables(database);
    const std::string found = read_save_head(database).world_name;
    if (found == world_name) return;
    throw Error(OWS_ERROR_MISMATCH, in_quotes(database.shown_path()) + " is a save of the world " + in_quotes(found) +
                                        ", not of " + in_quotes(world_name) +
                                        ". Open it with that world's packs, or choose another save.");
}

} // namespace

Database open_own_save(const std::string &path, const std::string &world_name) {
    if (path.empty()) {
        Database database("", Database::Mode::write, "(temporary)");
        create_save_tables(database, world_name);
        return database;
    }
    refuse_log_name(path);
    save_file_exists(path);
    Database database(path, Database::Mode::write, path);
    database.lock_shared();
    const SaveContent content = identify_save(database, path);
    if (content == SaveContent::whole && !start_of_log(path, "-wal").empty()) {
        throw Error(OWS_ERROR_MISMATCH, "The log " + in_quotes(path + "-wal") + " belongs to a save that " +
                                            in_quotes(path) + " has replaced. Remove the log, or put that save back.");
    }
    // On an empty file, a transaction that commits would write a database that is no save.
    database.execute("PRAGMA synchronous = FULL; BEGIN EXCLUSIVE; ROLLBACK");
    if (database.file_bytes() == 0) create_save_tables(database, world_name);
    check_saved_world(database, world_name);
    return database;
}

void start_save_log(Database &database) {
    // After a switch that failed, SQLite takes the next as done, and goes on with a journal whose removal is not
    // synced. So once a read has rolled that switch back, the header is asked.
    database.execute("PRAGMA user_version");
    std::array<std::byte, 20> header{};
    if (!database.read_start(header) || !is_logged(header)) database.execute("PRAGMA journal_mode = DELETE");
    database.execute("PRAGMA journal_mode = WAL; PRAGMA wal_autocheckpoint = 2000;"
                     "PRAGMA journal_size_limit = 16777216");
}

SaveSource::SaveSource(const std::string &path, const std::string &world_name)
    : main_file_(existing_snapshot(path), Database::Mode::immutable, path) {
    main_file_.lock_shared();
    const SaveContent content = identify_save(main_file_, path);
    if (content == SaveContent::nothing) throw main_file_.damage("it is empty");
    if (content == SaveContent::logged && !start_of_log(path, "-wal").empty()) {
        with_log_.emplace(path, Database::Mode::with_log, path);
    }
    check_saved_world(database(), world_name);
}

std::optional<Database> claim_snapshot_target(const std::string &path) {
    refuse_log_name(path);
    if (!save_file_exists(path)) return std::nullopt;
    Database target(path, Database::Mode::write, path);
    target.lock_shared();
    const SaveContent content = identify_save(target, path);
    if (content == SaveContent::whole) remove_save_logs(path);
    try {
        // This folds a crashed save's log into it, so that it stays whole until the moment that it is replaced.
        target.execute("PRAGMA synchronous = FULL; BEGIN EXCLUSIVE; ROLLBACK; PRAGMA wal_checkpoint(TRUNCATE)");
    } catch (const Error &error) {
        if (error.status() != OWS_ERROR_CORRUPT) throw; // A damaged slot may be saved over.
    }
    return target;
}

void remove_save_logs(const std::string &path) {
    for (const char *suffix : log_suffixes) platform::try_remove(platform::resolve_links(path) + suffix);
}

void replace_snapshot_target(const std::string &copy, const std::string &path) {
    std::optional<Database> claim = claim_snapshot_target(path);
#ifdef _WIN32
    claim.reset(); // Windows replaces no open file, which keeps others out just as well.
#endif
    const std::string target = platform::resolve_links(path);
    remove_save_logs(target);
    for (const char *suffix : log_suffixes) {
        if (platform::kind_of(target + suffix) == PathKind::nothing) continue;
        throw Error(OWS_ERROR_UNAVAILABLE, "Cannot remove the old log " + in_quotes(target + suffix) +
                                               ". Remove it, or choose another name for the snapshot.");
    }
    platform::sync_folder(platform::parent_of(target));
    platform::replace_file(copy, target);
    platform::sync_folder(platform::parent_of(target));
}

} // namespace ows::save
