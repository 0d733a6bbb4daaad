// LevelDB at its best for reading: fully compacted, with neighbours in the same blocks. The records are compressed and
// have checksums already, so it does neither again.

#include "baselines.hpp"

#include <leveldb/db.h>

#include <array>

namespace ows::bench {
namespace {

// Big-endian, because LevelDB sorts keys as bytes.
std::array<char, 4> leveldb_key(int x, int y) {
    const unsigned key = morton_key(x, y);
    return {static_cast<char>(key >> 24U), static_cast<char>(key >> 16U), static_cast<char>(key >> 8U),
            static_cast<char>(key)};
}

std::shared_ptr<leveldb::DB> open_leveldb_folder(const std::string &path) {
    leveldb::Options options;
    options.create_if_missing = true;
    options.compression = leveldb::kNoCompression;
    leveldb::DB *database = nullptr;
    expect(leveldb::DB::Open(options, path, &database).ok(), "LevelDB opens");
    return std::shared_ptr<leveldb::DB>(database);
}

// One iterator for the whole run: unlike Get, it takes no lock, copies nothing, and keeps its block.
class LeveldbStore final : public Store {
public:
    explicit LeveldbStore(std::shared_ptr<leveldb::DB> database)
        : database_(std::move(database)), iterator_(database_->NewIterator({})) {}

    std::span<const std::byte> fetch(int x, int y) override {
        const std::array<char, 4> bytes = leveldb_key(x, y);
        const leveldb::Slice key(bytes.data(), bytes.size());
        iterator_->Seek(key);
        expect(iterator_->Valid() && iterator_->key() == key, "LevelDB has the chunk");
        return std::as_bytes(std::span(iterator_->value().data(), iterator_->value().size()));
    }

private:
    std::shared_ptr<leveldb::DB> database_;
    std::unique_ptr<leveldb::Iterator> iterator_;
};

} // namespace

Stores open_leveldb(const Results &results, const Codec &codec, int side) {
    const std::string path = results.path("small-" + std::to_string(side) + ".leveldb");
    make_once(path, [&](const std::string &partial) {
        const auto database = open_leveldb_folder(partial);
        for (int cell = 0; cell < side * side; ++cell) {
            const std::array<char, 4> key = leveldb_key(cell % side, cell / side);
            const Bytes record = codec.encode(cell % side, cell / side);
            const leveldb::Slice value(reinterpret_cast<const char *>(record.data()), record.size());
            expect(database->Put({}, {key.data(), key.size()}, value).ok(), "LevelDB takes the chunk");
        }
        database->CompactRange(nullptr, nullptr);
    });
    const auto database = open_leveldb_folder(path);
    Stores stores;
    for (int thread = 0; thread < threads; ++thread) stores.push_back(std::make_unique<LeveldbStore>(database));
    return stores;
}

} // namespace ows::bench
