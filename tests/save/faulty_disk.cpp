#include "save/faulty_disk.hpp"

#include "support/api.hpp"

#include <filesystem>
#include <fstream>
#include <sstream>

namespace ows::test {

namespace {

bool is_draft(const std::string &path) { return mentions(path, ".owstream-"); }

std::string bytes_at(const std::string &path) {
    std::ostringstream bytes;
    bytes << std::ifstream(path, std::ios::binary).rdbuf();
    return std::move(bytes).str();
}

} // namespace

struct FaultyDisk::Calls {
    // The real file follows it in memory.
    struct Handle {
        sqlite3_file base;
        const char *path; // Null for a temporary file.
        bool is_database;
        bool syncs_folder;
    };

    static inline FaultyDisk *current = nullptr;

    static Handle &handle(sqlite3_file *file) { return *reinterpret_cast<Handle *>(file); }
    static sqlite3_file *real(sqlite3_file *file) { return reinterpret_cast<sqlite3_file *>(&handle(file) + 1); }

    template <auto Method, class... Arguments>
    static int pass(sqlite3_file *file, Arguments... arguments) {
        return (real(file)->pMethods->*Method)(real(file), arguments...);
    }

    static void note(sqlite3_file *file, Change change) {
        if (handle(file).path != nullptr) current->contents_[handle(file).path].pending.push_back(std::move(change));
    }

    static int read(sqlite3_file *file, void *into, int size, sqlite3_int64 offset) {
        return current->reads_fail ? SQLITE_IOERR_READ : pass<&sqlite3_io_methods::xRead>(file, into, size, offset);
    }

    static int write(sqlite3_file *file, const void *data, int size, sqlite3_int64 offset) {
        const bool fails = current->next_operation_fails();
        sqlite3_int64 file_size = 0;
        pass<&sqlite3_io_methods::xFileSize>(file, &file_size);
        const char *path = handle(file).path;
        if (current->full && path != nullptr && mentions(path, *current->full) && offset + size > file_size) {
            return SQLITE_FULL;
        }
        const int done = fails ? size / 2 : size;
        note(file, {static_cast<std::size_t>(offset),
                    std::string(static_cast<const char *>(data), static_cast<std::size_t>(done))});
        const int result = pass<&sqlite3_io_methods::xWrite>(file, data, done, offset);
        return fails ? SQLITE_IOERR_WRITE : result;
    }

    static int truncate(sqlite3_file *file, sqlite3_int64 size) {
        if (current->next_operation_fails()) return SQLITE_IOERR_TRUNCATE;
        note(file, {static_cast<std::size_t>(size), std::nullopt});
        return pass<&sqlite3_io_methods::xTruncate>(file, size);
    }

    static void sync_folder() {
        current->deleted_.clear();
        for (auto &entry : current->contents_) entry.second.named = true;
    }

    static int sync(sqlite3_file *file, int /*flags*/) {
        if (current->next_operation_fails()) return SQLITE_IOERR_FSYNC;
        if (handle(file).path == nullptr) return SQLITE_OK;
        Content &content = current->contents_[handle(file).path];
        content.synced = content.as_written();
        content.pending.clear();
        if (std::exchange(handle(file).syncs_folder, false)) sync_folder();
        return SQLITE_OK;
    }

    static int close(sqlite3_file *file) {
        const Handle &closing = handle(file);
        if (closing.is_database && closing.path != nullptr && is_draft(closing.path))
            current->closed_drafts_.insert(closing.path);
        return pass<&sqlite3_io_methods::xClose>(file);
    }

    static sqlite3_io_methods make_methods() {
        using Methods = sqlite3_io_methods;
        Methods methods{};
        methods.iVersion = 2;
        methods.xClose = close;
        methods.xRead = read;
        methods.xWrite = write;
        methods.xTruncate = truncate;
        methods.xSync = sync;
        methods.xFileSize = pass<&Methods::xFileSize, sqlite3_int64 *>;
        methods.xLock = pass<&Methods::xLock, int>;
        methods.xUnlock = pass<&Methods::xUnlock, int>;
        methods.xCheckReservedLock = pass<&Methods::xCheckReservedLock, int *>;
        methods.xFileControl = pass<&Methods::xFileControl, int, void *>;
        methods.xSectorSize = pass<&Methods::xSectorSize>;
        methods.xDeviceCharacteristics = pass<&Methods::xDeviceCharacteristics>;
        // The log's index is made anew after a crash, so nothing need be known of it.
        methods.xShmMap = pass<&Methods::xShmMap, int, int, int, void volatile **>;
        methods.xShmLock = pass<&Methods::xShmLock, int, int, int>;
        methods.xShmBarrier = [](sqlite3_file *file) { real(file)->pMethods->xShmBarrier(real(file)); };
        methods.xShmUnmap = pass<&Methods::xShmUnmap, int>;
        return methods;
    }

    static int open(sqlite3_vfs * /*vfs*/, const char *path, sqlite3_file *file, int flags, int *out_flags) {
        static const sqlite3_io_methods methods = make_methods();
        file->pMethods = nullptr;
        current->follow_renames();
        if (current->read_only && path != nullptr && mentions(path, *current->read_only)) {
            flags = (flags & ~(SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE)) | SQLITE_OPEN_READONLY;
        }
        const bool exists = path != nullptr && std::filesystem::exists(path);
        const int result = current->real_->xOpen(current->real_, path, real(file), flags, out_flags);
        if (result != SQLITE_OK) return result;
        const bool is_database = (flags & SQLITE_OPEN_MAIN_DB) != 0;
        // As in SQLite's own file system, a log's first sync covers its folder.
        handle(file) = {{&methods}, path, is_database, !is_database};
        if (path != nullptr && !(exists && current->contents_.contains(path))) {
            current->contents_[path] = {exists ? bytes_at(path) : "", {}, exists};
        }
        return SQLITE_OK;
    }

    static int remove(sqlite3_vfs * /*vfs*/, const char *path, int with_folder_sync) {
        if (current->next_operation_fails()) return SQLITE_IOERR_DELETE;
        if (auto removed = current->contents_.extract(path)) current->deleted_[path] = std::move(removed.mapped());
        if (with_folder_sync != 0) sync_folder();
        return current->real_->xDelete(current->real_, path, 0);
    }
};

FaultyDisk::FaultyDisk() : real_(sqlite3_vfs_find(nullptr)), vfs_(*real_) {
    Calls::current = this;
    vfs_.zName = "faulty";
    vfs_.szOsFile += static_cast<int>(sizeof(Calls::Handle));
    vfs_.xOpen = Calls::open;
    vfs_.xDelete = Calls::remove;
    REQUIRE(sqlite3_vfs_register(&vfs_, 1) == SQLITE_OK);
}

FaultyDisk::~FaultyDisk() {
    sqlite3_vfs_unregister(&vfs_);
    sqlite3_vfs_register(real_, 1);
}

std::string FaultyDisk::Content::as_written() const {
    std::string all = synced;
    for (const Change &change : pending) {
        const std::string bytes = change.bytes.value_or("");
        all.resize(std::max(change.bytes ? all.size() : 0, change.offset + bytes.size()));
        all.replace(change.offset, bytes.size(), bytes);
    }
    return all;
}

// The library renames drafts and removes the logs in their way without SQLite, and then syncs the folder. No two drafts
// have the same bytes, so those tell where one has gone.
void FaultyDisk::follow_renames() const {
    std::erase_if(closed_drafts_, [this](const std::string &draft) {
        if (std::filesystem::exists(draft)) return false;
        const Content content = std::move(contents_[draft]);
        contents_.erase(draft);
        const std::string bytes = content.as_written();
        // One that failed was rolled back and removed.
        if (bytes.empty()) return true;
        std::error_code gone;
        for (const auto &entry :
             std::filesystem::directory_iterator(std::filesystem::path(draft).parent_path(), gone)) {
            const std::string path = entry.path().string();
            if (!entry.is_regular_file() || entry.file_size() != bytes.size() || bytes_at(path) != bytes) continue;
            contents_[path] = {content.synced, content.pending, true};
            renamed_unsynced_ += content.pending.empty() ? 0 : 1;
            for (const char *suffix : {"-wal", "-journal"}) {
                contents_.erase(path + suffix);
                deleted_.erase(path + suffix);
            }
        }
        return true;
    });
}

int FaultyDisk::renamed_unsynced() const {
    follow_renames();
    return renamed_unsynced_;
}

bool FaultyDisk::next_operation_fails() {
    if (on_operation) on_operation();
    return failing_operation == operations++;
}

FaultyDisk::Files FaultyDisk::after_power_loss(std::mt19937 &random) const {
    constexpr std::size_t sector_bytes = 512;
    follow_renames();
    std::bernoulli_distribution lands(std::array{0.0, 0.5, 0.97, 1.0}[random() % 4]);
    const auto remains_of = [&](const Content &content) {
        std::string bytes = content.synced;
        for (const Change &change : content.pending) {
            if (!change.bytes && lands(random)) bytes.resize(change.offset);
            for (std::size_t done = 0; change.bytes && done < change.bytes->size();) {
                const std::size_t at = change.offset + done;
                const std::size_t size = std::min(change.bytes->size() - done, sector_bytes - (at % sector_bytes));
                if (lands(random)) {
                    bytes.resize(std::max(bytes.size(), at + size), static_cast<char>(random()));
                    bytes.replace(at, size, *change.bytes, done, size);
                }
                done += size;
            }
        }
        return bytes;
    };
    // Nothing reads a draft that a crash has left.
    Files files;
    for (const auto &[path, content] : deleted_) {
        if (!is_draft(path) && !lands(random)) files[path] = remains_of(content);
    }
    for (const auto &[path, content] : contents_) {
        if (!is_draft(path) && (content.named || lands(random))) files[path] = remains_of(content);
    }
    return files;
}

} // namespace ows::test
