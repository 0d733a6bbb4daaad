// Chooses the store for an address, and carries saves from one kind to the other.

#include "save/store.hpp"

#include "save/address.hpp"
#include "save/postgres/opening.hpp"
#include "save/sqlite/opening.hpp"

namespace ows::save {
namespace {

// Where the save or the snapshot is a database. A damaged snapshot replaces no save, unless losses are accepted.
std::unique_ptr<Store> open_across_stores(OpenOptions options) {
    const std::string snapshot = std::exchange(options.snapshot, {});
    require(!is_same_save(options.path, snapshot), "One database is given as both the save and the snapshot.");
    std::unique_ptr<Store> source = open_store({.path = snapshot,
                                                .world_name = options.world_name,
                                                .is_read_only = true,
                                                .on_loss = options.on_loss,
                                                .on_progress = options.on_progress});
    if (options.path.empty()) return source->scratch_copy(options.on_progress);
    const SavedNames names = source->read()->names();
    const auto on_damage = [&](const Damage &damage) {
        if (damage.is_harmless) return;
        if (!options.on_loss) {
            throw Error(OWS_ERROR_CORRUPT, damage_text(damage, names, shown_address(snapshot)) +
                                               " To start from it all the same, open it with OWS_SAVE_SALVAGE.");
        }
        if (damage.kind == OWS_DAMAGED_OTHER) options.on_loss(damage);
    };
    copy_store(*source, options.path, on_damage, options.on_progress);
    source.reset();
    return open_store(options);
}

} // namespace

std::unique_ptr<Store> open_store(const OpenOptions &options) {
    const bool is_database = is_database_url(options.path);
    if (is_database_url(options.snapshot) || (is_database && !options.snapshot.empty()))
        return open_across_stores(options);
    return is_database ? postgres::open(options) : open_file(options);
}

StoreInfo inspect_store(const std::string &path, const OnDamage &on_loss) {
    return is_database_url(path) ? postgres::inspect(path) : inspect_file(path, on_loss);
}

void compact_store(const std::string &path, bool is_dry_run, const OnProgress &on_progress) {
    is_database_url(path) ? postgres::compact(path, is_dry_run, on_progress)
                          : compact_file(path, is_dry_run, on_progress);
}

void copy_store(Store &from, const std::string &path, const OnDamage &on_damage, const OnProgress &on_progress) {
    if (is_database_url(path)) return postgres::replace(path, *from.read(), on_damage, on_progress);
    const std::unique_ptr<Snapshot> copy = from.begin_snapshot(path, on_damage);
    for (bool is_done = false; !is_done;) {
        is_done = copy->step();
        if (on_progress) on_progress(copy->progress().first, copy->progress().second);
    }
    copy->finish({});
}

} // namespace ows::save
