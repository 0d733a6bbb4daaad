#include "baselines.hpp"

#include <fcntl.h>
#include <lmdb.h>
#include <sqlite3.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <fstream>

namespace ows::bench {
namespace {

template <class Kind, class... Arguments>
Stores one_for_each_thread(const Arguments &...arguments) {
    Stores stores;
    for (int thread = 0; thread < threads; ++thread) stores.push_back(std::make_unique<Kind>(arguments...));
    return stores;
}

template <class Visit>
void for_each_cell(std::span<const Corner> windows, Visit visit) {
    for (const Corner corner : windows) {
        for (int cell = 0; cell < window_cells; ++cell)
            visit(corner.x + (cell % window_side), corner.y + (cell / window_side));
    }
}

std::string loose_name(int x, int y) { return "cell_" + std::to_string(x) + "_" + std::to_string(y); }

class LooseStore final : public Store {
public:
    explicit LooseStore(const std::string &folder) : folder_(::open(folder.c_str(), O_RDONLY | O_DIRECTORY)) {}
    ~LooseStore() override { ::close(folder_); }

    std::span<const std::byte> fetch(int x, int y) override {
        const int file = ::openat(folder_, loose_name(x, y).c_str(), O_RDONLY);
        const ssize_t size = ::read(file, buffer_.data(), buffer_.size());
        ::close(file);
        expect(size > 0, "a chunk's file can be read");
        return std::span(buffer_).first(static_cast<std::size_t>(size));
    }

private:
    int folder_;
    std::array<std::byte, 1024> buffer_{};
};

class SqliteStore final : public Store {
public:
    explicit SqliteStore(const std::string &path) {
        sqlite3_open_v2(path.c_str(), &database_, SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX, nullptr);
        sqlite3_prepare_v2(database_, "SELECT bytes FROM chunks WHERE key = ?", -1, &query_, nullptr);
    }
    ~SqliteStore() override {
        sqlite3_finalize(query_);
        sqlite3_close(database_);
    }

    std::span<const std::byte> fetch(int x, int y) override {
        sqlite3_reset(query_);
        sqlite3_bind_int(query_, 1, (y * small_side) + x);
        expect(sqlite3_step(query_) == SQLITE_ROW, "SQLite has the chunk");
        return {static_cast<const std::byte *>(sqlite3_column_blob(query_, 0)),
                static_cast<std::size_t>(sqlite3_column_bytes(query_, 0))};
    }

private:
    sqlite3 *database_ = nullptr;
    sqlite3_stmt *query_ = nullptr;
};

std::shared_ptr<MDB_env> open_lmdb_file(const std::string &path, unsigned flags) {
    MDB_env *environment = nullptr;
    mdb_env_create(&environment);
    mdb_env_set_mapsize(environment, std::size_t{1} << 30U);
    expect(mdb_env_open(environment, path.c_str(), flags | MDB_NOSUBDIR | MDB_NOLOCK, 0644) == 0, "LMDB opens");
    return {environment, mdb_env_close};
}

// One read transaction and one cursor for the whole run: the cursor spares most searches from the root.
class LmdbStore final : public Store {
public:
    explicit LmdbStore(std::shared_ptr<MDB_env> environment) : environment_(std::move(environment)) {
        MDB_dbi table = 0;
        mdb_txn_begin(environment_.get(), nullptr, MDB_RDONLY, &transaction_);
        mdb_dbi_open(transaction_, nullptr, MDB_INTEGERKEY, &table);
        mdb_cursor_open(transaction_, table, &cursor_);
    }
    ~LmdbStore() override {
        mdb_cursor_close(cursor_);
        mdb_txn_abort(transaction_);
    }

    std::span<const std::byte> fetch(int x, int y) override {
        unsigned number = morton_key(x, y);
        MDB_val key{sizeof(number), &number};
        MDB_val value{};
        expect(mdb_cursor_get(cursor_, &key, &value, MDB_SET) == 0, "LMDB has the chunk");
        return {static_cast<const std::byte *>(value.mv_data), value.mv_size};
    }

private:
    std::shared_ptr<MDB_env> environment_;
    MDB_txn *transaction_ = nullptr;
    MDB_cursor *cursor_ = nullptr;
};

class MemoryStore final : public Store {
public:
    MemoryStore(std::shared_ptr<const std::vector<Bytes>> chunks, int side) : chunks_(std::move(chunks)), side_(side) {}

    std::span<const std::byte> fetch(int x, int y) override { return (*chunks_)[(y * side_) + x]; }

private:
    std::shared_ptr<const std::vector<Bytes>> chunks_;
    int side_;
};

} // namespace

Stores open_loose(const Results &results, const Codec &codec, std::span<const Corner> windows, bool cold) {
    const std::string folder = results.path("loose");
    make_once(folder, [&](const std::string &partial) {
        std::filesystem::create_directory(partial);
        for_each_cell(windows, [&](int x, int y) {
            const Bytes record = codec.encode(x, y);
            std::ofstream(partial + "/" + loose_name(x, y), std::ios::binary)
                .write(reinterpret_cast<const char *>(record.data()), static_cast<std::streamsize>(record.size()));
        });
    });
    if (cold) for_each_cell(windows, [&](int x, int y) { drop_from_cache(folder + "/" + loose_name(x, y)); });
    return one_for_each_thread<LooseStore>(folder);
}

Stores open_sqlite(const Results &results, const Codec &codec, bool cold) {
    const std::string path = results.path("small.sqlite");
    make_once(path, [&](const std::string &partial) {
        sqlite3 *database = nullptr;
        sqlite3_stmt *insert = nullptr;
        sqlite3_open(partial.c_str(), &database);
        sqlite3_exec(database, "BEGIN; CREATE TABLE chunks (key INTEGER PRIMARY KEY, bytes BLOB)", nullptr, nullptr,
                     nullptr);
        sqlite3_prepare_v2(database, "INSERT INTO chunks VALUES (?, ?)", -1, &insert, nullptr);
        for (int key = 0; key < small_side * small_side; ++key) {
            const Bytes record = codec.encode(key % small_side, key / small_side);
            sqlite3_bind_int(insert, 1, key);
            sqlite3_bind_blob(insert, 2, record.data(), static_cast<int>(record.size()), nullptr);
            expect(sqlite3_step(insert) == SQLITE_DONE, "SQLite takes the chunk");
            sqlite3_reset(insert);
        }
        sqlite3_finalize(insert);
        expect(sqlite3_exec(database, "COMMIT", nullptr, nullptr, nullptr) == SQLITE_OK, "SQLite commits");
        sqlite3_close(database);
    });
    if (cold) drop_from_cache(path);
    return one_for_each_thread<SqliteStore>(path);
}

Stores open_lmdb(const Results &results, const Codec &codec, bool cold) {
    const std::string path = results.path("small.lmdb");
    make_once(path, [&](const std::string &partial) {
        std::vector<Corner> cells;
        cells.reserve(std::size_t{small_side} * small_side);
        for (int cell = 0; cell < small_side * small_side; ++cell)
            cells.push_back({cell % small_side, cell / small_side});
        std::ranges::sort(cells, {}, [](Corner cell) { return morton_key(cell.x, cell.y); });
        const auto environment = open_lmdb_file(partial, 0);
        MDB_txn *transaction = nullptr;
        MDB_dbi table = 0;
        mdb_txn_begin(environment.get(), nullptr, 0, &transaction);
        mdb_dbi_open(transaction, nullptr, MDB_INTEGERKEY, &table);
        for (const Corner cell : cells) {
            unsigned number = morton_key(cell.x, cell.y);
            Bytes record = codec.encode(cell.x, cell.y);
            MDB_val key{sizeof(number), &number};
            MDB_val value{record.size(), record.data()};
            expect(mdb_put(transaction, table, &key, &value, MDB_APPEND) == 0, "LMDB takes the chunk");
        }
        expect(mdb_txn_commit(transaction) == 0, "LMDB commits");
    });
    if (cold) drop_from_cache(path);
    return one_for_each_thread<LmdbStore>(open_lmdb_file(path, MDB_RDONLY));
}

Stores open_memory(const Codec &codec, int side) {
    auto chunks = std::make_shared<std::vector<Bytes>>();
    for (int cell = 0; cell < side * side; ++cell) chunks->push_back(codec.encode(cell % side, cell / side));
    return one_for_each_thread<MemoryStore>(chunks, side);
}

} // namespace ows::bench
