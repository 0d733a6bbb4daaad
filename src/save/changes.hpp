#pragma once

#include "save/contents.hpp"

#include <deque>

namespace ows::save {

enum class Action : std::uint8_t {
    put,
    tombstone, // Hides what the packs have.
    remove     // Leaves nothing.
};

// The saved things under which the packs have changed.
struct OverChanged {
    std::vector<Key> chunks;
    EntityOrigins entities;
};

// What goes into a save, in its numbering. Of several changes to one thing, the last wins.
struct Changes {
    struct Chunk {
        Key key{};
        Action action = Action::put;
        format::ByteView bytes{};
        std::vector<std::string> assets{};
        std::int64_t written_s = 0;
        std::uint32_t generator_version = 0;
        bool renews_base = false;                 // Otherwise a chunk that the save has keeps its base.
        std::optional<std::uint64_t> base{};      // Empty: ask `base_of`.
        std::optional<std::uint32_t> lost_size{}; // For one whose bytes are lost: it is saved as damaged.
        format::ByteView record{}; // Optional: `bytes`, compressed and checked already as a pack's record.
    };
    struct Entity {
        std::uint64_t id = 0;
        Action action = Action::put;
        bool renews_base = false;  // Otherwise one that the save has keeps its base, unless it is given an origin.
        std::optional<Key> cell{}; // A put has one.
        Vec3 position{};
        format::ByteView body{};           // Empty: keep the one that the save has.
        std::optional<Key> origin{};       // Empty: keep the one that the save has.
        std::uint32_t base = unknown_base; // The new one, unless there is an `entity_base_of` to ask.
        std::int64_t written_s = 0;
    };
    struct Record {
        std::string name;
        Action action = Action::put; // Never a tombstone.
        format::ByteView bytes{};
        bool is_lost = false;
    };

    // Bytes that last as long as the changes do, for their spans to point at.
    format::ByteView keep(format::Bytes bytes) {
        kept_bytes += bytes.size();
        return kept.emplace_back(std::move(bytes));
    }

    const SavedNames *names = nullptr; // Null: those of the save.
    std::bitset<256> regridded_layers; // These are no longer as the save has them, and hold nothing yet.
    std::vector<Chunk> chunks;
    std::vector<Entity> entities;
    std::vector<Record> records;
    std::uint64_t next_id = 0; // The save keeps the highest that it has been given.
    std::function<std::uint64_t(const Key &)> base_of;
    std::function<std::uint32_t(const Key &origin, std::uint64_t id)> entity_base_of;
    EntityBases entity_bases; // These replace the bases that the rest leaves.
    std::optional<std::uint64_t> stack;
    // If set: all whose bases differ from what the packs of `stack` hold.
    std::optional<OverChanged> over_changed;

    std::deque<format::Bytes> kept;
    std::uint64_t kept_bytes = 0;
};

// The last change to each chunk, by brick and then by slot.
[[nodiscard]] std::vector<const Changes::Chunk *>
last_chunk_changes(const Changes &changes, const std::function<BrickShape(const Key &)> &shape_of);

// What a commit has made of the save.
struct Committed {
    Outline outline;
    // The bricks that it has changed. A store gives the directories that it has at hand, and only names the others.
    std::vector<SavedBrick> bricks{};
    std::vector<Key> unread_bricks{};
    bool wants_upkeep = false;
};

} // namespace ows::save
