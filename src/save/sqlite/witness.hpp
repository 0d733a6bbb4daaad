#pragma once

#include "save/sqlite/sqlite.hpp"

namespace ows::save {

// What a save's main file knows of its log. SQLite takes a log that is missing, or damaged at some point, for one that
// ends there, so each commit is also noted here, straight in the file. It needs no sync: a witness that is behind
// accuses nobody.
struct Witness {
    using Stored = std::array<std::uint64_t, 4>;

    std::uint64_t identity = 0;
    std::uint64_t frame = 0;
    bool has_no_log = false; // The file is a snapshot, to which nothing was ever committed.

    // Empty if it is damaged, or the file has none.
    [[nodiscard]] static std::optional<Witness> read(Database &database);
    // False if the row is not where it was put, and then it must not be written.
    [[nodiscard]] static bool is_in_place(Database &database);
    void write(Database &database) const;
    // The value of its row.
    [[nodiscard]] Stored stored() const noexcept;
};

} // namespace ows::save
