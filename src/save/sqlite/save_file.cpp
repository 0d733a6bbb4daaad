#include "save/save_file.hpp"

#include "base/messages.hpp"
#include "platform/file.hpp"
#include "save/sqlite/save_access.hpp"
#include "save/sqlite/save_tables.hpp"

#include <atomic>
#include <mutex>

namespace ows::save {
namespace {

constexpr int snapshot_step_pages = 256;
// About what a connection, its statements and a decoder hold beside the cache.
constexpr std::size_t connection_bytes = 384 << 10;

// Shared with snapshots, which may outlive the save's owner.
struct SaveConnection {
    explicit SaveConnection(Database opened) : database(std::move(opened)) {}

    // A commit whose rollback failed too has left its transaction open, and nothing may see or join that.
    [[nodiscard]] std::unique_lock<std::mutex> use() {
        std::unique_lock lock(mutex);
        database.roll_back();
        cache_bytes = database.cache_bytes();
        return lock;
    }

    std::mutex mutex;
    Database database;
    std::atomic<std::size_t> cache_bytes = 0;
};

class SqliteSnapshot final : public SaveFile::Snapshot {
public:
    SqliteSnapshot(std::shared_ptr<SaveConnection> source, std::string path)
        : source_(std::move(source)), path_(std::move(path)),
          copy_path_(platform::temporary_path(platform::parent_of(platform::resolve_links(path_)))) {}
    SqliteSnapshot(const SqliteSnapshot &) = delete;
    SqliteSnapshot &operator=(const SqliteSnapshot &) = delete;

    ~SqliteSnapshot() override {
        const std::scoped_lock lock(source_->mutex);
        backup_.reset();
        copy_.reset();
        platform::try_remove(copy_path_);
    }

    bool step() override {
        const auto lock = source_->use();
        if (!backup_) {
            copy_.emplace(copy_path_, Database::Mode::write, path_);
            copy_->execute("PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF");
            backup_.emplace(source_->database, *copy_);
        }
        return backup_->step(snapshot_step_pages);
    }

    void finish(const SaveChanges &changes) override {
        while (!step()) {
        }
        Database &copy = copy_.value();
        // The header came from the save, so the first read puts the copy in write-ahead mode too.
        copy.execute("PRAGMA user_version; PRAGMA journal_mode = MEMORY");
        apply_save_changes(copy, changes);
        copy.sync();
        copy_.reset();
        replace_snapshot_target(copy_path_, path_);
    }

private:
    std::shared_ptr<SaveConnection> source_;
    std::string path_;
    std::string copy_path_;
    std::optional<Database> copy_;
    std::optional<Backup> backup_;
};

class SqliteSave final : public SaveFile {
public:
    SqliteSave(Database database, const std::string &path)
        : connection_(std::make_shared<SaveConnection>(std::move(database))), path_(platform::absolute_path(path)) {}

    SaveIndex read_index() override {
        const auto lock = connection_->use();
        SaveIndex index = read_save_index(connection_->database);
        connection_->cache_bytes = connection_->database.cache_bytes();
        return index;
    }

    std::vector<std::string> read_chunk(const Key &key, std::span<std::byte> out) override {
        const auto lock = connection_->use();
        if (!decoder_) decoder_.emplace();
        return read_saved_chunk(connection_->database, *decoder_, key, out);
    }

    void read_row(std::uint64_t id, std::span<std::byte> out) override {
        const auto lock = connection_->use();
        read_saved_row(connection_->database, id, out);
    }

    void commit(const SaveChanges &changes) override {
        const auto lock = connection_->use();
        // Not at open: a save that is only looked at stays as it is.
        if (!logging_ && !path_.empty()) start_save_log(connection_->database);
        logging_ = true;
        apply_save_changes(connection_->database, changes);
        connection_->cache_bytes = connection_->database.cache_bytes();
    }

    [[nodiscard]] std::size_t memory_bytes() const noexcept override {
        return connection_->cache_bytes + connection_bytes;
    }

    std::unique_ptr<Snapshot> begin_snapshot(const std::string &path) override {
        require(!path.empty(), "A snapshot needs a path.");
        if (!path_.empty() && platform::same_file(path, path_)) {
            throw Error(OWS_ERROR_ARGUMENT,
                        in_quotes(path) + " is this world's own save. Flush it, or give the snapshot another name.");
        }
        // To fail before the copying. It is claimed again for the rename.
        static_cast<void>(claim_snapshot_target(path));
        return std::make_unique<SqliteSnapshot>(connection_, path);
    }

    std::uint64_t verify(const std::function<void(const std::string &)> &on_damage) override {
        const auto lock = connection_->use();
        return verify_save(connection_->database, on_damage);
    }

private:
    std::shared_ptr<SaveConnection> connection_;
    std::string path_;
    std::optional<format::Decoder> decoder_;
    bool logging_ = false;
};

Database temporary_copy(Database &source) {
    Database copy("", Database::Mode::write, source.shown_path());
    Backup(source, copy).step(-1);
    return copy;
}

Database restore_save(Database &source, const std::string &path, const std::string &world_name) {
    std::string first_damage;
    verify_save(source, [&](const std::string &text) {
        if (first_damage.empty()) first_damage = text;
    });
    if (!first_damage.empty()) throw Error(OWS_ERROR_CORRUPT, first_damage);

    Database save = open_own_save(path, world_name);
    SaveChanges ids;
    ids.next_row_id = read_save_head(save).next_row_id;
    // A backup takes no other change into its transaction, so the higher id goes into a copy first.
    std::optional<Database> raised;
    if (ids.next_row_id > read_save_head(source).next_row_id) {
        apply_save_changes(raised.emplace(temporary_copy(source)), ids);
    }
    start_save_log(save);
    Backup(raised ? *raised : source, save).step(-1);
    return save;
}

} // namespace

bool saves_are_built() noexcept { return true; }

std::unique_ptr<SaveFile> open_save(const std::string &path, const std::string &snapshot,
                                    const std::string &world_name) {
    if (snapshot.empty()) return std::make_unique<SqliteSave>(open_own_save(path, world_name), path);
    if (!path.empty() && (path == snapshot || platform::same_file(path, snapshot))) {
        throw Error(OWS_ERROR_ARGUMENT,
                    in_quotes(path) + " is given as both the save and the snapshot. Give it as one of them.");
    }
    SaveSource source(snapshot, world_name);
    return std::make_unique<SqliteSave>(
        path.empty() ? temporary_copy(source.database()) : restore_save(source.database(), path, world_name), path);
}

} // namespace ows::save
