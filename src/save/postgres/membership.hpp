#pragma once

#include "save/leases.hpp"
#include "save/postgres/connection.hpp"

#include <atomic>

namespace ows::save::postgres {

// A writer's place in the database: one row, from which its leases hang, and which each of its commits locks first.
// Whoever removes that row has fenced the writer out for good.
//
// A server keeps the row by renewing it. A world that is alone keeps it by a lock that ends with its session, as a
// file's ends with its process.
class Membership {
public:
    // Without `sharing` it is to be alone.
    Membership(std::string url, std::optional<Sharing> sharing);

    [[nodiscard]] std::uint64_t id() const noexcept { return id_; }
    [[nodiscard]] const std::string &shown() const noexcept { return shown_; }
    [[nodiscard]] const std::optional<Sharing> &sharing() const noexcept { return sharing_; }

    // A session that others can tell to be this writer's. `use` is a literal.
    [[nodiscard]] Connection connect(const char *use) const;
    // A session for commits. It first ends the last one, so that no commit of that can still land.
    [[nodiscard]] Connection connect_writer() const;

    // Throws OWS_ERROR_LOCKED if others keep it out, and OWS_ERROR_MISMATCH if the save has zones of another size.
    void join(Connection &writer) const;
    // Gives up all its leases.
    void leave(Connection &connection) const;
    // Removes the servers whose leases have run out, unless those are longer than `present_s`: for so long, this one
    // has been able to reach the database.
    static void remove_silent(Connection &connection, double present_s);

    // ---- For any thread.
    [[noreturn]] void note_lost(const char *cause);
    void check_not_lost() const;

private:
    void take_lock(Connection &writer) const;

    const std::string url_, shown_;
    const std::optional<Sharing> sharing_;
    const std::uint64_t id_;
    std::atomic<const char *> loss_ = nullptr;
};

constexpr const char *taken_over = "it was not heard from for too long, or was cut off when another opened the save";

} // namespace ows::save::postgres
