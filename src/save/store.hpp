#pragma once

// Where a save is kept. Every call here blocks, and throws an Error that names the save, the cause and the remedy.

#include "save/changes.hpp"
#include "save/leases.hpp"

#include <memory>

namespace ows::save {

// The save as of one frame. For one thread at a time.
class Reader {
public:
    struct ChunkRead {
        std::uint8_t slot = 0;
        std::span<std::byte> into{};       // Of the size in the directory.
        std::vector<std::string> assets{}; // These two are the result.
        const char *damage = nullptr;
    };
    // Valid during its visit.
    struct Entity {
        std::uint64_t id = 0;
        Vec3 position{};
        format::ByteView body{}; // Checked.
        const char *damage = nullptr;
        std::optional<std::int64_t> written_s{}; // Empty if only its cell's is known.
    };
    using VisitEntity = std::function<void(const Entity &)>;

    Reader() = default;
    Reader(const Reader &) = delete;
    Reader &operator=(const Reader &) = delete;
    virtual ~Reader() = default;

    virtual Outline outline() = 0;
    // This may take time in proportion to the save.
    virtual Summary summary() = 0;
    virtual SavedNames names() = 0;

    // Hints that these cells' entities, or these ids' homes, are about to be read. They save a distant store round
    // trips.
    virtual void expect_entities(const SavedBrick & /*brick*/, const Mask & /*cells*/) {}
    virtual void expect_homes(std::span<const std::uint64_t> /*ids*/) {}

    // It has no cells if nothing is saved there.
    virtual SavedBrick brick(const Key &brick_key, const BrickShape &shape) = 0;
    // `reads` are in the order of their slots.
    virtual void read_chunks(const SavedBrick &brick, std::span<ChunkRead> reads) = 0;
    virtual void read_entities(const Key &cell, const BrickShape &shape, const VisitEntity &visit) = 0;
    // For a home that is not destroyed.
    virtual void read_entity(const EntityHome &home, const BrickShape &shape, const VisitEntity &visit) = 0;
    // The same without its position.
    virtual void read_body(std::uint64_t id, const VisitEntity &visit) = 0;
    // Quickest when neighbouring ids are asked for in a row.
    virtual std::optional<EntityHome> home_of(std::uint64_t id) = 0;

    // A visit may read, but not call one of these. Without `on_damage`, a part that cannot be listed throws.
    virtual void for_each_brick(const std::function<void(const SavedBrick &)> &visit, const OnDamage &on_damage) = 0;
    virtual void for_each_home(const std::function<void(const EntityHome &)> &visit, const OnDamage &on_damage) = 0;
    virtual void for_each_record(const std::function<void(std::string_view, format::Bytes)> &visit,
                                 const OnDamage &on_damage) = 0;
    virtual std::vector<Key> brick_keys() = 0;
    virtual OverChanged over_changed() = 0;
};

// One frame on its way into the save. Dropping it leaves the save as it was, and usable.
class Writer {
public:
    Writer() = default;
    Writer(const Writer &) = delete;
    Writer &operator=(const Writer &) = delete;
    virtual ~Writer() = default;

    // Returns those of the changed bricks whose directories it has at hand.
    virtual std::vector<SavedBrick> apply(const Changes &changes) = 0;
    // All or nothing, and durable when it returns.
    virtual Committed commit() = 0;
};

// A copy in the making, of the frame at which it began. Dropping it leaves nothing behind.
class Snapshot {
public:
    Snapshot() = default;
    Snapshot(const Snapshot &) = delete;
    Snapshot &operator=(const Snapshot &) = delete;
    virtual ~Snapshot() = default;

    // Copies and checks about a megabyte. True when all is copied.
    virtual bool step() = 0;
    // How many chunks, entities and records it has copied, and of how many.
    [[nodiscard]] virtual std::pair<std::uint64_t, std::uint64_t> progress() const noexcept = 0;
    // Applies `changes` to the copy alone, and replaces the target with it, durably and atomically.
    virtual void finish(const Changes &changes) = 0;
};

// An open save, for any thread. It has one Writer at a time, which neither readers nor snapshots wait for.
class Store {
public:
    // With more than this many at once, a reader might wait for a snapshot.
    static constexpr unsigned most_snapshots = 2;

    Store() = default;
    Store(const Store &) = delete;
    Store &operator=(const Store &) = delete;
    virtual ~Store() = default;

    virtual std::unique_ptr<Reader> read() = 0;
    virtual std::unique_ptr<Writer> write() = 0;
    // Null unless other servers may write it too.
    [[nodiscard]] virtual Leases *leases() noexcept { return nullptr; }
    // The world has numbered more layers or spaces, in which others may have saved something. It never blocks.
    virtual void learn_names(const SavedNames & /*names*/) {}
    // Throws if what has been committed is no longer where it was put. It does not wait for the disk.
    virtual void check_still_there() const = 0;
    // For when a commit has asked for it. Commits go on meanwhile.
    virtual void upkeep() = 0;
    virtual std::unique_ptr<Snapshot> begin_snapshot(const std::string &path, OnDamage on_damage) = 0;
    // A copy that nothing outlasts, and that can be written. What is damaged here is damaged there.
    virtual std::unique_ptr<Store> scratch_copy(const OnProgress &on_progress) = 0;
    // Reads and checks all of it.
    virtual void verify(const OnDamage &on_damage, const OnProgress &on_progress) = 0;

    // The size of its files, or 0 if it is temporary.
    [[nodiscard]] virtual std::uint64_t disk_bytes() const = 0;
    // What it keeps in memory. This alone never blocks.
    [[nodiscard]] virtual std::size_t memory_bytes() const noexcept = 0;
};

struct OpenOptions {
    std::string path{};                      // A file or a database's URL. Empty for a temporary save.
    std::string snapshot{};                  // If it is not empty, the save starts as a copy of that.
    std::optional<std::string> world_name{}; // Empty: any, and the save must exist.
    bool is_read_only = false;
    // If it is set, a loss that would refuse the save is told to it, and the rest is opened.
    OnDamage on_loss{};
    OnProgress on_progress{};
    std::optional<Sharing> sharing{}; // A file pays it no heed.
};

// False in a build without SQLite, where the rest throw OWS_ERROR_UNSUPPORTED.
bool saves_are_built() noexcept;

// Opening a save that exists writes nothing to it, beyond recovery from a crash.
std::unique_ptr<Store> open_store(const OpenOptions &options);

struct StoreInfo {
    std::uint32_t format = 0;
    Summary summary{};
    std::uint64_t bytes = 0, free_bytes = 0;
};
// Reads little, whatever the format.
StoreInfo inspect_store(const std::string &path, const OnDamage &on_loss);

// Rewrites a save in the newest format with no free space, or with `is_dry_run` only reads it. Throws for damage.
void compact_store(const std::string &path, bool is_dry_run, const OnProgress &on_progress);

// Replaces what is at `path` with one frame of a store, whole or not at all. What is damaged stays so.
void copy_store(Store &from, const std::string &path, const OnDamage &on_damage, const OnProgress &on_progress);

// A save of this world that nothing outlasts. Its file is beside `neighbour`, which messages name, unless that is a
// database.
std::unique_ptr<Store> open_scratch_store(const std::string &neighbour, const std::string &world_name);

} // namespace ows::save
