#pragma once

#include <sqlite3.h>

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <random>
#include <set>
#include <string>
#include <vector>

namespace ows::test {

// SQLite's default file system while it lives. It passes calls on to the real one, fails those that a test picks, and
// knows what has not been synced. For worlds without workers.
class FaultyDisk {
public:
    using Files = std::map<std::string, std::string>; // By path.

    FaultyDisk();
    FaultyDisk(const FaultyDisk &) = delete;
    FaultyDisk &operator=(const FaultyDisk &) = delete;
    ~FaultyDisk();

    // What a loss of power now might leave. Each sector of a write that was not synced has reached the disk or not, and
    // so has each truncation, deletion and new file. A file that grew has garbage in its gaps.
    [[nodiscard]] Files after_power_loss(std::mt19937 &random) const;

    // Drafts that took the name of a save with changes that were not synced.
    [[nodiscard]] int renamed_unsynced() const;

    // Called before each write, truncation, sync and deletion.
    std::function<void()> on_operation;
    std::uint64_t operations = 0;
    // The operation of this number fails. If it is a write, half of it is done.
    std::optional<std::uint64_t> failing_operation;
    // Files whose path has this in it cannot grow.
    std::optional<std::string> full;
    // No file whose path has this in it can be made, and those that exist open only for reading.
    std::optional<std::string> read_only;
    bool reads_fail = false;

private:
    struct Change {
        std::size_t offset;
        std::optional<std::string> bytes; // Without any, a truncation.
    };
    struct Content {
        std::string synced;
        std::vector<Change> pending;
        bool named = false; // Its entry in the folder is durable.

        [[nodiscard]] std::string as_written() const;
    };
    struct Calls;

    bool next_operation_fails();
    void follow_renames() const;

    sqlite3_vfs *real_;
    sqlite3_vfs vfs_;
    mutable std::map<std::string, Content> contents_;
    mutable std::map<std::string, Content> deleted_; // Until the folder is synced.
    mutable std::set<std::string> closed_drafts_;
    mutable int renamed_unsynced_ = 0;
};

} // namespace ows::test
