#include "save/sqlite/opening.hpp"

#include "base/messages.hpp"
#include "platform/file.hpp"
#include "save/address.hpp"
#include "save/sqlite/copier.hpp"
#include "save/sqlite/format1.hpp"
#include "save/sqlite/sqlite_store.hpp"

#include <algorithm>

namespace ows::save {
namespace {

using Use = Connections::Use;

// A locked save that has been checked, with a connection that changes nothing.
struct Source {
    Source(std::string from, const SaveLock &lock, Database::Mode how, const OnDamage &on_loss)
        : path(std::move(from)), mode(how), tables(Database(path, mode, path)) {
        if (on_loss && !lock.is_beside_writer()) tables.database.allow_short_file();
        format = format_of(tables.database);
        if (format > 1) check_save(tables, path, on_loss);
        summary = format > 1 ? tables.head().summary : read_format1_summary(tables.database);
    }

    void check_world(const std::optional<std::string> &name) const {
        save::check_world(path, summary.world_name, name);
    }

    std::string path;
    Database::Mode mode;
    Tables tables;
    std::uint32_t format = 0;
    Summary summary;
};

void check_exists(const std::string &path) {
    if (platform::kind_of(path) != platform::PathKind::file)
        throw Error(OWS_ERROR_ABSENT, "There is no save or snapshot " + in_quotes(path) + ".");
}

std::unique_ptr<SaveLock> lock_to_read(const std::string &path, bool may_join) {
    check_exists(path);
    return SaveLock::to_read(path, may_join);
}

std::unique_ptr<Source> open_source(const std::string &path, const SaveLock &lock, const OnDamage &on_loss) {
    const std::optional<Database::Mode> mode = reading_mode(path, lock);
    if (!mode) throw damage_error(path, "it is empty");
    return std::make_unique<Source>(path, lock, *mode, on_loss);
}

std::unique_ptr<SaveLock> make_and_claim(const std::string &path) {
    if (!check_save_path(path)) static_cast<void>(Database(path, Database::Mode::write_alone, path));
    std::unique_ptr<SaveLock> lock = claim_target(path);
    return lock != nullptr ? std::move(lock) : SaveLock::to_write(path, path);
}

std::shared_ptr<Connections> as_scratch(Draft &draft, const std::string &shown_path) {
    return std::make_shared<Connections>(Connections::Options{draft.release(), shown_path, Use::scratch}, nullptr);
}

std::unique_ptr<SqliteStore> play(const std::string &path, std::unique_ptr<SaveLock> lock) {
    auto store =
        std::make_unique<SqliteStore>(std::make_shared<Connections>(Connections::Options{path, path}, std::move(lock)));
    store->set_own_path(path);
    return store;
}

std::unique_ptr<Store> new_scratch(const std::string &folder, const std::string &shown_path, const std::string &world) {
    Draft draft(folder, shown_path);
    draft.set_head({{world}});
    return std::make_unique<SqliteStore>(as_scratch(draft, shown_path));
}

std::shared_ptr<Connections> converted(Source &source, const std::string &folder, const OpenOptions &options) {
    Draft draft(folder, source.path);
    convert_format1(source.tables.database, draft, options.on_loss, options.on_progress);
    return as_scratch(draft, source.path);
}

// Copies a save of either format into a draft. Damage that its file did not start with refuses it, unless losses are
// accepted; but if the copy is only temporary, each damaged thing can wait until it is read.
entry::Head copy_into(Draft &draft, Source &source, const std::string &folder, const OpenOptions &options) {
    const std::shared_ptr<Tables> stand_in = source.format == 1 ? converted(source, folder, options)->read() : nullptr;
    Tables &from = stand_in != nullptr ? *stand_in : source.tables;
    std::vector<Damage> found;
    Copier copier(from, &draft.tables(), [&](const Damage &damage) {
        if (!damage.is_harmless && (found.empty() || damage.kind == OWS_DAMAGED_OTHER)) found.push_back(damage);
    });
    copier.run(stand_in != nullptr ? nullptr : options.on_progress);
    if (!options.on_loss && (options.path.empty() ? copier.has_lost_index() : copier.has_new_damage())) {
        const auto lost = std::ranges::find(found, OWS_DAMAGED_OTHER, &Damage::kind);
        throw Error(OWS_ERROR_CORRUPT,
                    damage_text(lost != found.end() ? *lost : found.front(), from.names(copier.head()), source.path) +
                        " To start from it all the same, open it with OWS_SAVE_SALVAGE.");
    }
    for (const Damage &damage : found) {
        if (damage.kind == OWS_DAMAGED_OTHER) options.on_loss(damage);
    }
    return copier.head();
}

std::unique_ptr<Store> open_to_look(const OpenOptions &options) {
    std::unique_ptr<SaveLock> lock = lock_to_read(options.path, true);
    const std::unique_ptr<Source> source = open_source(options.path, *lock, options.on_loss);
    source->check_world(options.world_name);
    const Connections::Options looking{options.path, options.path, Use::look, source->mode,
                                       options.on_loss && !lock->is_beside_writer()};
    auto store =
        std::make_unique<SqliteStore>(source->format == 1 ? converted(*source, platform::temporary_folder(), options)
                                                          : std::make_shared<Connections>(looking, std::move(lock)));
    store->set_own_path(options.path);
    return store;
}

std::unique_ptr<Store> open_to_play(const OpenOptions &options) {
    const std::string &path = options.path;
    if (!options.world_name) check_exists(path);
    std::unique_ptr<SaveLock> lock = make_and_claim(path);
    if (options.world_name && !reading_mode(path, *lock)) {
        Draft draft(folder_of(path), path);
        draft.set_head({{*options.world_name}});
        draft.replace(path, lock, false);
        return play(path, std::move(lock));
    }
    std::unique_ptr<Source> source = open_source(path, *lock, options.on_loss);
    source->check_world(options.world_name);
    if (source->format == 1) {
        auto store = std::make_unique<SqliteStore>(converted(*source, folder_of(path), options));
        store->stand_in_for(path, std::move(lock));
        return store;
    }
    source.reset();
    return play(path, std::move(lock));
}

// The ids that a save has given out must not come again after a snapshot has replaced it. A damaged one cannot tell.
std::uint64_t next_id_in(const std::string &path, const SaveLock &lock, const std::optional<std::string> &world_name) {
    std::uint64_t next_id = 0;
    static_cast<void>(damage_in([&] {
        const std::unique_ptr<Source> old = open_source(path, lock, [](const Damage &) {});
        old->check_world(world_name);
        next_id = old->summary.next_id;
    }));
    return next_id;
}

std::unique_ptr<Store> open_from_snapshot(const OpenOptions &options) {
    const std::string &path = options.path;
    if (!path.empty() && (path == options.snapshot || platform::same_file(path, options.snapshot))) {
        throw Error(OWS_ERROR_ARGUMENT,
                    in_quotes(path) + " is given as both the save and the snapshot. Give it as one of them.");
    }
    const std::unique_ptr<SaveLock> reading = lock_to_read(options.snapshot, false);
    const std::unique_ptr<Source> source = open_source(options.snapshot, *reading, options.on_loss);
    source->check_world(options.world_name);
    std::unique_ptr<SaveLock> lock = path.empty() ? nullptr : claim_target(path);
    const std::uint64_t next_id = lock != nullptr ? next_id_in(path, *lock, options.world_name) : 0;

    const std::string folder = path.empty() ? platform::temporary_folder() : folder_of(path);
    Draft draft(folder, path.empty() ? options.snapshot : path);
    entry::Head head = copy_into(draft, *source, folder, options);
    head.summary.next_id = std::max(head.summary.next_id, next_id);
    draft.set_head(head);
    if (path.empty()) return std::make_unique<SqliteStore>(as_scratch(draft, options.snapshot));
    if (lock == nullptr) lock = make_and_claim(path);
    draft.replace(path, lock, false);
    return play(path, std::move(lock));
}

} // namespace

bool saves_are_built() noexcept { return true; }

std::unique_ptr<Store> open_file(const OpenOptions &options) {
    if (options.is_read_only) return open_to_look(options);
    if (!options.snapshot.empty()) return open_from_snapshot(options);
    if (!options.path.empty()) return open_to_play(options);
    return new_scratch(platform::temporary_folder(), "(temporary)", options.world_name.value_or(""));
}

std::unique_ptr<Store> open_scratch_store(const std::string &neighbour, const std::string &world_name) {
    if (is_database_url(neighbour))
        return new_scratch(platform::temporary_folder(), shown_address(neighbour), world_name);
    check_save_path(neighbour);
    return new_scratch(folder_of(neighbour), neighbour, world_name);
}

StoreInfo inspect_file(const std::string &path, const OnDamage &on_loss) {
    const std::unique_ptr<SaveLock> lock = lock_to_read(path, true);
    const std::unique_ptr<Source> source = open_source(path, *lock, on_loss);
    Database &database = source->tables.database;
    return {source->format, source->summary, platform::size_of(path) + platform::size_of(log_path(path)),
            database.ask("PRAGMA freelist_count") * database.ask("PRAGMA page_size")};
}

void compact_file(const std::string &path, bool is_dry_run, const OnProgress &on_progress) {
    check_exists(path);
    std::unique_ptr<SaveLock> lock = is_dry_run ? lock_to_read(path, true) : make_and_claim(path);
    std::unique_ptr<Source> source = open_source(path, *lock, nullptr);
    const std::string folder = is_dry_run ? platform::temporary_folder() : folder_of(path);
    // Converting is the first half of the work.
    const std::uint64_t halves = source->format == 1 ? 2 : 1;
    const auto half = [&](std::uint64_t before) {
        return [&, before](std::uint64_t done, std::uint64_t total) {
            on_progress((before * total) + done, halves * total);
        };
    };
    std::shared_ptr<Tables> stand_in =
        halves == 2 ? converted(*source, folder, {.on_progress = half(0)})->read() : nullptr;
    Tables &from = stand_in != nullptr ? *stand_in : source->tables;
    if (stand_in == nullptr) from.database.execute("BEGIN");
    const SavedNames names = from.names(from.head());
    const auto refuse = [&](const Damage &damage) {
        if (damage.is_harmless) return;
        throw Error(OWS_ERROR_CORRUPT, damage_text(damage, names, path) + " A damaged save is not compacted.");
    };

    std::optional<Draft> draft;
    if (!is_dry_run) draft.emplace(folder, path);
    Copier copier(from, draft ? &draft->tables() : nullptr, refuse);
    copier.run(half(halves - 1));
    if (!draft) return;
    draft->set_head(copier.head());
    stand_in.reset();
    source.reset();
    draft->replace(path, lock, false);
}

} // namespace ows::save
