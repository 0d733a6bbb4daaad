#pragma once

#include "grid/key.hpp"

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace ows::save {

// Keys here are in the save's own numbering: a layer or a space is its place in these lists, which only grow.
struct SavedNames {
    struct Layer {
        std::string name;
        Vec3 cell_size{};
        // Both are empty unless the format is one of the library's.
        std::string format{};
        std::vector<std::byte> parameters{};
    };
    std::vector<Layer> layers;
    std::vector<std::string> spaces;
};

// What the packs held under a chunk when it was saved.
struct SavedBase {
    std::uint64_t stack = 0;   // Identifies the packs; 0 if the chunk could not be read.
    std::uint64_t content = 0; // A hash of the chunk; 0 for an absent one.
};

// All of a save but the bytes of its chunks and rows. A row is a small thing with an id that belongs to a cell.
struct SaveIndex {
    struct Chunk {
        Key key{};
        std::uint32_t size = 0;
        std::uint16_t asset_count = 0;
        bool deleted = false;
        SavedBase base;
    };
    struct Row {
        std::uint64_t id = 0;
        Key cell{};
        std::uint32_t size = 0;
        bool deleted = false;
    };
    SavedNames names;
    std::vector<Chunk> chunks;
    std::vector<Row> rows;
    std::map<std::string, std::vector<std::byte>, std::less<>> records;
    std::uint64_t next_row_id = 0;
};

// One transaction. The spans belong to the caller.
struct SaveChanges {
    enum class Action : std::uint8_t {
        put,
        tombstone, // Hides what the packs have.
        remove     // Leaves nothing.
    };
    struct Chunk {
        Key key{};
        Action action = Action::put;
        std::span<const std::byte> bytes;
        std::vector<std::string> assets;
        std::optional<SavedBase> base; // Empty: keep the one that the save has.
    };
    struct Row {
        std::uint64_t id = 0;
        Key cell{};
        Action action = Action::put;
        std::span<const std::byte> bytes;
    };
    struct Record {
        std::string name;
        Action action = Action::put; // Never a tombstone.
        std::span<const std::byte> bytes;
    };
    SavedNames names;
    std::vector<Chunk> chunks;
    std::vector<Row> rows;
    std::vector<Record> records;
    std::vector<std::pair<Key, SavedBase>> bases; // New bases for chunks that are otherwise unchanged.
    std::uint64_t next_row_id = 0;                // The save keeps the highest that it has been given.
};

// An open save. Every member blocks, throws an Error that names the file, the cause and the remedy, and takes a lock
// of its own, so any thread may call it.
class SaveFile {
public:
    // A copy in the making. No commit may come between its start and its finish. Dropping it leaves nothing behind.
    class Snapshot {
    public:
        Snapshot() = default;
        Snapshot(const Snapshot &) = delete;
        Snapshot &operator=(const Snapshot &) = delete;
        virtual ~Snapshot() = default;

        // Copies about a megabyte. True when all is copied.
        virtual bool step() = 0;
        // Applies `changes` to the copy alone, and replaces the target with it, durably and atomically.
        virtual void finish(const SaveChanges &changes) = 0;
    };

    SaveFile() = default;
    SaveFile(const SaveFile &) = delete;
    SaveFile &operator=(const SaveFile &) = delete;
    virtual ~SaveFile() = default;

    virtual SaveIndex read_index() = 0;
    // `out` has the size that the index gave. Returns the names of the assets that the chunk needs.
    virtual std::vector<std::string> read_chunk(const Key &key, std::span<std::byte> out) = 0;
    virtual void read_row(std::uint64_t id, std::span<std::byte> out) = 0;

    // All or nothing, and durable when it returns. After a failure the save is as it was, and usable.
    virtual void commit(const SaveChanges &changes) = 0;
    virtual std::unique_ptr<Snapshot> begin_snapshot(const std::string &path) = 0;

    // What it keeps in memory. This alone never blocks.
    [[nodiscard]] virtual std::size_t memory_bytes() const noexcept = 0;

    // Checks the database and every checksum, and returns the number of damaged parts.
    virtual std::uint64_t verify(const std::function<void(const std::string &)> &on_damage) = 0;
};

// False in a build without SQLite, where open_save throws OWS_ERROR_UNSUPPORTED.
bool saves_are_built() noexcept;

// Opens or makes the save at `path`; an empty path gives a temporary one. If `snapshot` is not empty, the save starts
// as a copy of that. Opening a save that exists writes nothing to it, beyond SQLite's own recovery.
std::unique_ptr<SaveFile> open_save(const std::string &path, const std::string &snapshot,
                                    const std::string &world_name);

} // namespace ows::save
