#include "save/postgres/membership.hpp"

#include "base/messages.hpp"
#include "save/address.hpp"

#include <random>

namespace ows::save::postgres {
namespace {

// Never 0, and positive in the database.
std::uint64_t new_member_id() {
    std::random_device random;
    return (std::uint64_t{random()} << 31U | random()) % INT64_MAX + 1;
}

std::string label_of(std::uint64_t id) { return "owstream " + std::to_string(id) + " "; }

// A process that is stopped in the middle of a commit holds locks until its session ends.
void end_sessions(Connection &connection, const std::string &label_start) {
    connection.send(R"(SELECT pg_terminate_backend(pid) FROM pg_stat_activity
                       WHERE starts_with(application_name, $1) AND usename = current_user AND pid <> pg_backend_pid())",
                    {label_start});
}

// The rows wait for a commit that is under way. One that has been renewed since `heard_at` stays.
void remove_member(Connection &connection, std::uint64_t id, format::ByteView heard_at) {
    connection.send(R"(
        WITH gone AS (DELETE FROM owstream_servers WHERE id = $1 AND heard_at = $2 RETURNING id)
        UPDATE owstream_world w SET frames = w.frames + c.frames, written_s = greatest(w.written_s, c.written_s)
        FROM owstream_commits c JOIN gone ON gone.id = c.server WHERE c.frames > 0)",
                    {id, heard_at});
}

void remove_members(Connection &connection, const Rows &members) {
    for (const Row &member : members) {
        end_sessions(connection, label_of(member.number(0)));
        remove_member(connection, member.number(0), member.bytes(1));
    }
    if (!members.empty()) connection.finish();
}

Error loss_error(const std::string &shown, const char *cause) {
    return {OWS_ERROR_LOCKED,
            "This world may no longer write " + in_quotes(shown) + ": " + cause +
                ". Its changes since its last commit cannot be saved. Abandon it, and open it again."};
}

[[noreturn]] void refuse_in_use(const std::string &shown) {
    throw Error(OWS_ERROR_LOCKED, in_quotes(shown) +
                                      " is in use by another world or program. Close that first, or give all "
                                      "its servers the same zone_size. One that has died counts until its lease ends.");
}

} // namespace

Membership::Membership(std::string url, std::optional<Sharing> sharing)
    : url_(std::move(url)), shown_(shown_address(url_)), sharing_(std::move(sharing)), id_(new_member_id()) {}

Connection Membership::connect(const char *use) const { return {url_, label_of(id_) + use}; }

Connection Membership::connect_writer() const {
    Connection writer = connect("writes");
    end_sessions(writer, label_of(id_) + "writes");
    writer.finish();
    if (!sharing_) take_lock(writer);
    return writer;
}

// The session of a process that has just been killed takes a moment to end.
void Membership::take_lock(Connection &writer) const {
    try {
        writer.send("SELECT set_config('lock_timeout', '500ms', true)");
        writer.ask(
            sharing_ ? "SELECT pg_advisory_xact_lock_shared(hashtext('owstream save'), 'owstream_world'::regclass::int)"
                     : "SELECT pg_advisory_lock(hashtext('owstream save'), 'owstream_world'::regclass::int)");
    } catch (const Refusal &refusal) {
        if (refusal.is_for_lock()) refuse_in_use(shown_);
        throw;
    }
}

// A world that was alone, and does not have the lock, has no session left.
void Membership::join(Connection &writer) const {
    remove_silent(writer, std::numeric_limits<double>::infinity());
    writer.send("BEGIN");
    if (sharing_) take_lock(writer);
    writer.send("SET LOCAL lock_timeout = '5s'");
    remove_members(writer, writer.ask("SELECT id, heard_at FROM owstream_servers WHERE lease_s IS NULL"));
    if (!sharing_) {
        if (!writer.ask("SELECT FROM owstream_servers").empty()) refuse_in_use(shown_);
        writer.send("DELETE FROM owstream_changes");
    } else if (const Vec3 &size = sharing_->zone_size;
               writer
                   .ask("SELECT FROM owstream_world WHERE (zone_x, zone_y, zone_z) = ($1, $2, $3)",
                        {size[0], size[1], size[2]})
                   .empty()) {
        throw Error(OWS_ERROR_MISMATCH, in_quotes(shown_) +
                                            " has zones of another size, and other servers. Give them all "
                                            "the same zone_size, or stop the others first.");
    }
    writer.send(R"(INSERT INTO owstream_servers
                   VALUES ($1, $2, nullif($3::float8, 0), clock_timestamp(), pg_snapshot_xmin(pg_current_snapshot())))",
                {id_, sharing_ ? sharing_->server_name : std::string(), sharing_ ? sharing_->lease_s : 0});
    writer.send("INSERT INTO owstream_commits VALUES ($1)", {id_});
    writer.ask("COMMIT");
}

// The lock is given back here, since the end of the session would come a moment after this has returned.
void Membership::leave(Connection &connection) const {
    const Rows own = connection.ask("SELECT heard_at FROM owstream_servers WHERE id = $1", {id_});
    if (!own.empty()) remove_member(connection, id_, own.first().bytes(0));
    connection.finish();
    connection.ask("SELECT pg_advisory_unlock_all()");
}

// Nobody could renew a lease while the database was down.
void Membership::remove_silent(Connection &connection, double present_s) {
    remove_members(connection, connection.ask(R"(
        SELECT id, heard_at FROM owstream_servers WHERE lease_s < $1
        AND greatest(heard_at, pg_postmaster_start_time()) + lease_s * interval '1 second' < clock_timestamp())",
                                              {present_s}));
}

void Membership::note_lost(const char *cause) {
    const char *none = nullptr;
    loss_.compare_exchange_strong(none, cause);
    throw loss_error(shown_, loss_);
}

void Membership::check_not_lost() const {
    if (const char *cause = loss_) throw loss_error(shown_, cause);
}

} // namespace ows::save::postgres
