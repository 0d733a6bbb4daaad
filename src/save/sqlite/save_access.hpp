#pragma once

// The ways to get at a save's files. Each looks before SQLite does, since SQLite recovers whatever it reads.

#include "save/sqlite/sqlite.hpp"

#include <optional>

namespace ows::save {

// Opens, locks or makes this world's save. An empty path gives a temporary one.
[[nodiscard]] Database open_own_save(const std::string &path, const std::string &world_name);

// Puts a save in write-ahead mode, which writes to it.
void start_save_log(Database &database);

// This world's snapshot or save, open for reading and left exactly as it is.
class SaveSource {
public:
    SaveSource(const std::string &path, const std::string &world_name);

    [[nodiscard]] Database &database() noexcept { return with_log_ ? *with_log_ : main_file_; }

private:
    Database main_file_;
    std::optional<Database> with_log_;
};

// Throws if a snapshot may not replace what is at `path`. The connection, if there is a file, keeps others out.
[[nodiscard]] std::optional<Database> claim_snapshot_target(const std::string &path);

// Renames a finished copy to `path`, so that no log left there can ever be applied to it.
void replace_snapshot_target(const std::string &copy, const std::string &path);

// Removes a database's logs, if it can.
void remove_save_logs(const std::string &path);

} // namespace ows::save
