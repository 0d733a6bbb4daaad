#include "save/sqlite/sqlite_store.hpp"

#include "base/messages.hpp"
#include "platform/file.hpp"
#include "save/sqlite/copier.hpp"
#include "save/sqlite/table_reader.hpp"
#include "save/sqlite/table_writer.hpp"

namespace ows::save {
namespace {

// So that no one sync holds a worker, or the disk that commits need, for long.
constexpr std::uint64_t steps_between_syncs = 4;

class SqliteSnapshot final : public Snapshot {
public:
    SqliteSnapshot(std::shared_ptr<Tables> source, std::string path, OnDamage on_damage, std::mutex &claiming)
        : claiming_(claiming), source_(std::move(source)), path_(std::move(path)), draft_(folder_of(path_), path_),
          copier_(*source_, &draft_.tables(), std::move(on_damage)) {}

    bool step() override {
        if (++steps_ % steps_between_syncs == 0) draft_.tables().database.sync();
        return copier_.step();
    }

    [[nodiscard]] std::pair<std::uint64_t, std::uint64_t> progress() const noexcept override {
        return copier_.progress();
    }

    void finish(const Changes &changes) override {
        while (!copier_.step()) {
        }
        source_.reset();
        draft_.set_head(copier_.head());
        {
            TableWriter writer(draft_.tables());
            writer.apply(changes);
            writer.finish();
        }
        const std::scoped_lock in_turn(claiming_);
        std::unique_ptr<SaveLock> lock = claim_target(path_);
        draft_.replace(path_, lock, true);
    }

private:
    std::mutex &claiming_;
    std::shared_ptr<Tables> source_;
    std::string path_;
    Draft draft_;
    Copier copier_;
    std::uint64_t steps_ = 0;
};

} // namespace

class SqliteStore::FrameWriter final : public Writer {
public:
    explicit FrameWriter(SqliteStore &store)
        : store_(store), connections_(store.connections()), tables_(connections_->write()), writer_(*tables_) {}

    std::vector<SavedBrick> apply(const Changes &changes) override { return writer_.apply(changes); }

    Committed commit() override {
        const entry::Head &head = writer_.finish();
        Committed done{head.summary.outline()};
        done.wants_upkeep = connections_->commit(head);
        if (store_.is_stand_in_) store_.replace_original();
        return done;
    }

private:
    SqliteStore &store_;
    std::shared_ptr<Connections> connections_;
    std::shared_ptr<Tables> tables_;
    TableWriter writer_;
};

std::shared_ptr<Connections> SqliteStore::connections() const noexcept {
    const std::scoped_lock lock(mutex_);
    return connections_;
}

void SqliteStore::set_own_path(const std::string &path) {
    own_path_ = platform::absolute_path(path);
    shown_path_ = path;
}

void SqliteStore::stand_in_for(const std::string &path, std::unique_ptr<SaveLock> lock) {
    set_own_path(path);
    original_lock_ = std::move(lock);
    is_stand_in_ = true;
}

// Readers and snapshots that have the old connections keep them until they end.
void SqliteStore::replace_original() {
    if (original_lock_ == nullptr) original_lock_ = claim_target(own_path_);
    Draft draft(folder_of(own_path_), shown_path_);
    const std::shared_ptr<Tables> source = connections()->read();
    Copier copier(*source, &draft.tables(), [](const Damage &) {});
    copier.run(nullptr);
    draft.set_head(copier.head());
    draft.replace(own_path_, original_lock_, false);
    auto own = std::make_shared<Connections>(Connections::Options{own_path_, shown_path_}, std::move(original_lock_));
    const std::scoped_lock lock(mutex_);
    connections_.swap(own);
    is_stand_in_ = false;
}

std::unique_ptr<Reader> SqliteStore::read() { return std::make_unique<TableReader>(connections()->read()); }

std::unique_ptr<Writer> SqliteStore::write() { return std::make_unique<FrameWriter>(*this); }

std::unique_ptr<Snapshot> SqliteStore::begin_snapshot(const std::string &path, OnDamage on_damage) {
    require(!path.empty(), "A snapshot needs a path.");
    if (!own_path_.empty() && platform::same_file(path, own_path_)) {
        throw Error(OWS_ERROR_ARGUMENT,
                    in_quotes(path) + " is this world's own save. Flush it, or give the snapshot another name.");
    }
    // To fail before the copying. It is claimed again for the rename, which an earlier snapshot may be at.
    if (const std::unique_lock in_turn(claiming_, std::try_to_lock); in_turn) static_cast<void>(claim_target(path));
    return std::make_unique<SqliteSnapshot>(connections()->read(), path, std::move(on_damage), claiming_);
}

std::unique_ptr<Store> SqliteStore::scratch_copy(const OnProgress &on_progress) {
    Draft draft(platform::temporary_folder(), shown_path_);
    const std::shared_ptr<Tables> source = connections()->read();
    Copier copier(*source, &draft.tables(), [](const Damage &) {});
    copier.run(on_progress);
    if (copier.has_lost_index()) throw source->database.damage("a part of its index is lost");
    draft.set_head(copier.head());
    auto copy = std::make_unique<SqliteStore>(std::make_shared<Connections>(
        Connections::Options{draft.release(), shown_path_, Connections::Use::scratch}, nullptr));
    copy->own_path_ = own_path_;
    copy->shown_path_ = shown_path_;
    return copy;
}

std::uint64_t SqliteStore::disk_bytes() const {
    return own_path_.empty() ? 0 : platform::size_of(own_path_) + platform::size_of(log_path(own_path_));
}

void SqliteStore::verify(const OnDamage &on_damage, const OnProgress &on_progress) {
    const std::shared_ptr<Tables> tables = connections()->read();
    bool has_damage = false;
    Copier(*tables, nullptr, [&](const Damage &damage) {
        has_damage = true;
        on_damage(damage);
    }).run(on_progress);
    // SQLite's own check would tell of that damage again. It also covers the free pages, which a commit depends on.
    if (has_damage) return;
    std::string fault;
    if (damage_in([&] { fault = tables->database.find_fault(); })) fault = "a page is wrong";
    if (!fault.empty()) on_damage({.cause = "SQLite finds fault with it (" + fault + ")", .is_harmless = true});
}

} // namespace ows::save
