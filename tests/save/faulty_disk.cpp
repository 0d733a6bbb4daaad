#include "save/faulty_disk.hpp"

#include "support/api.hpp"

#include <filesystem>
#include <fstream>
#include <sstream>

namespace ows::test {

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
        for (const Change &change : std::exchange(content.pending, {})) {
            const std::string bytes = change.bytes.value_or("");
            content.synced.resize(std::max(change.bytes ? content.synced.size() : 0, change.offset + bytes.size()));
            content.synced.replace(change.offset, bytes.size(), bytes);
        }
        if (std::exchange(handle(file).syncs_folder, false)) sync_folder();
        return SQLITE_OK;
    }

    static int close(sqlite3_file *file) {
        const Handle &closing = handle(file);
        if (closing.is_database && closing.path != nullptr && !current->contents_[closing.path].pending.empty()) {
            ++current->closed_unsynced;
        }
        return pass<&sqlite3_io_methods::xClose>(file);
    }

    static sqlite3_io_methods make_methods() {
        using Methods = sqlite3_io_methods;
        Methods methods{};
        methods.iVersion = 1;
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
        return methods;
    }

    static int open(sqlite3_vfs * /*vfs*/, const char *path, sqlite3_file *file, int flags, int *out_flags) {
        static const sqlite3_io_methods methods = make_methods();
        file->pMethods = nullptr;
        if (current->read_only && path != nullptr) {
            flags = (flags & ~(SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE)) | SQLITE_OPEN_READONLY;
        }
        const bool exists = path != nullptr && std::filesystem::exists(path);
        const int result = current->real_->xOpen(current->real_, path, real(file), flags, out_flags);
        if (result != SQLITE_OK) return result;
        const bool is_database = (flags & SQLITE_OPEN_MAIN_DB) != 0;
        // As in SQLite's own file system, a log's first sync covers its folder.
        handle(file) = {{&methods}, path, is_database, !is_database};
        if (path != nullptr && !(exists && current->contents_.contains(path))) {
            std::ostringstream bytes;
            if (exists) bytes << std::ifstream(path, std::ios::binary).rdbuf();
            current->contents_[path] = {std::move(bytes).str(), {}, exists};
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

bool FaultyDisk::next_operation_fails() {
    if (on_operation) on_operation();
    return failing_operation == operations++;
}

FaultyDisk::Files FaultyDisk::after_power_loss(std::mt19937 &random) const {
    constexpr std::size_t sector_bytes = 512;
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
    Files files;
    for (const auto &[path, content] : deleted_) {
        if (!lands(random)) files[path] = remains_of(content);
    }
    for (const auto &[path, content] : contents_) {
        if (content.named || lands(random)) files[path] = remains_of(content);
    }
    return files;
}

} // namespace ows::test
