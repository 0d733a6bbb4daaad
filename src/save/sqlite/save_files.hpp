#pragma once

// A save's files. They are looked at before SQLite does, since SQLite recovers whatever it reads.

#include "save/sqlite/save_lock.hpp"
#include "save/sqlite/tables.hpp"

namespace ows::save {

// Throws unless a save or a snapshot may have this path. True if there is a file.
bool check_save_path(const std::string &path);

// How to read a locked save without changing it; empty for a file in which nothing has been saved. Throws for one that
// is no save.
[[nodiscard]] std::optional<Database::Mode> reading_mode(const std::string &path, const SaveLock &lock);

// 1 or 2. Throws for any other.
[[nodiscard]] std::uint32_t format_of(Database &database);

// Throws unless the tables are a save's, and its log is its own and whole. A loss of frames goes to `on_loss`, if set.
void check_save(Tables &tables, const std::string &path, const OnDamage &on_loss);

// For a save that is no longer where it was opened.
[[nodiscard]] Error gone_error(const std::string &path);

// Throws if a new file may not replace what is at `path`. The lock, if there is a file, keeps others out.
[[nodiscard]] std::unique_ptr<SaveLock> claim_target(const std::string &path);

[[nodiscard]] std::string log_path(const std::string &path, const char *suffix = "-wal");
// Removes a database's logs, if it can.
void remove_logs(const std::string &path);

// A new save in a temporary file, written in one transaction. Dropping it leaves nothing behind.
class Draft {
public:
    Draft(const std::string &folder, const std::string &shown_path);
    Draft(const Draft &) = delete;
    Draft &operator=(const Draft &) = delete;
    ~Draft();

    [[nodiscard]] Tables &tables() { return tables_.value(); }
    // Before any changes are applied. The draft gets an identity of its own.
    void set_head(entry::Head head);

    // Ends it, and gives up the file to the caller.
    [[nodiscard]] std::string release();
    // Ends it, and renames it to `path`, durably, so that no log left there can ever be applied to it. `lock` is that
    // of the old file, if there is one, and becomes that of the new.
    void replace(const std::string &path, std::unique_ptr<SaveLock> &lock, bool is_snapshot);

private:
    void finish(bool is_snapshot);

    std::string path_;
    std::optional<Tables> tables_;
};

// Where the draft for a save or a snapshot goes.
[[nodiscard]] std::string folder_of(const std::string &path);

} // namespace ows::save
