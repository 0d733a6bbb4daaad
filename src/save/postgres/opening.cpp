#include "save/postgres/opening.hpp"

#include "save/address.hpp"
#include "save/postgres/database_store.hpp"
#include "save/postgres/tables.hpp"
#include "save/transfer.hpp"

namespace ows::save::postgres {
namespace {

std::unique_ptr<Store> open_to_look(const std::string &url, const std::optional<std::string> &world_name) {
    Connection::check_url(url);
    auto session = std::make_shared<FrozenSession>(Connection(url, "owstream looks"));
    session->connection.send(begin_frozen);
    RowKeys keys = read_layout(session->connection, shown_address(url), world_name);
    return std::make_unique<ReadOnlyStore>(shown_address(url), std::move(keys), std::move(session));
}

// Makes the save if `world_name` is given, and gives the size of its zones.
Vec3 prepare(const std::string &url, const std::optional<std::string> &world_name, const Vec3 &zone_size) {
    Connection::check_url(url);
    Connection connection(url, "owstream opens");
    if (world_name) make_tables(connection, *world_name, zone_size);
    return read_layout(connection, shown_address(url), world_name).zone_size();
}

// The layout is read again once nobody else can change it.
std::unique_ptr<PlayedStore> join(const std::string &url, const std::optional<Sharing> &sharing) {
    auto member = std::make_unique<Membership>(url, sharing);
    Connection writer = member->connect_writer();
    member->join(writer);
    RowKeys keys = read_layout(writer, member->shown(), std::nullopt);
    return std::make_unique<PlayedStore>(std::move(member), std::move(writer), std::move(keys));
}

void rewrite(PlayedStore &store, const Vec3 &zone_size, Reader &source, const OnDamage &on_damage,
             const OnProgress &on_progress) {
    Transfer transfer(store.write_anew(zone_size), source.names());
    transfer.take_from(source, "", on_damage);
    transfer.keep_damage();
    transfer.take_all(source.summary().things(), on_progress);
    transfer.commit(source.outline().next_id);
}

// Where other servers keep this one out, joining them tells whether their zones are of this size by now.
void change_zones(const OpenOptions &options, const Vec3 &zone_size) {
    std::unique_ptr<PlayedStore> store;
    try {
        store = join(options.path, std::nullopt);
    } catch (const Error &failure) {
        if (failure.status() != OWS_ERROR_LOCKED) throw;
        return;
    }
    const auto on_damage = [&](const Damage &damage) {
        if (damage.kind == OWS_DAMAGED_OTHER) throw damage_error(shown_address(options.path), damage.cause);
    };
    rewrite(*store, zone_size, *store->read(), on_damage, options.on_progress);
}

} // namespace

std::unique_ptr<Store> open(const OpenOptions &options) {
    if (options.is_read_only) return open_to_look(options.path, options.world_name);
    const Vec3 wanted = options.sharing ? options.sharing->zone_size : Vec3{};
    if (prepare(options.path, options.world_name, wanted) != wanted && options.sharing) change_zones(options, wanted);
    return join(options.path, options.sharing);
}

StoreInfo inspect(const std::string &url) {
    const std::unique_ptr<Store> store = open_to_look(url, std::nullopt);
    return {tables_format, store->read()->summary(), store->disk_bytes(), 0};
}

void compact(const std::string &url, bool is_dry_run, const OnProgress &on_progress) {
    static_cast<void>(prepare(url, std::nullopt, {}));
    const std::unique_ptr<PlayedStore> played = is_dry_run ? nullptr : join(url, std::nullopt);
    std::unique_ptr<Store> looked_at = open_to_look(url, std::nullopt);
    const SavedNames names = looked_at->read()->names();
    const auto refuse = [&](const Damage &damage) {
        throw Error(OWS_ERROR_CORRUPT,
                    damage_text(damage, names, shown_address(url)) + " A damaged save is not compacted.");
    };
    looked_at->verify(refuse, on_progress);
    looked_at.reset();
    if (played == nullptr) return;
    played->writer_connection().ask(
        "VACUUM FULL owstream_chunks, owstream_entities, owstream_records, owstream_changes");
}

void replace(const std::string &url, Reader &source, const OnDamage &on_damage, const OnProgress &on_progress) {
    const Vec3 zone_size = prepare(url, source.outline().world_name, {});
    rewrite(*join(url, std::nullopt), zone_size, source, on_damage, on_progress);
}

} // namespace ows::save::postgres
