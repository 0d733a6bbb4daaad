#pragma once

#include "base/flat_map.hpp"
#include "grid/brick.hpp"
#include "pack/schema.hpp"
#include "save/save_file.hpp"

namespace ows::save {

// How a world's layers and spaces are numbered in its save. Immutable once shared, so that a commit can take it along.
struct SaveNumbering {
    SavedNames names;
    std::vector<std::uint8_t> layers; // By the world's number.
    std::vector<std::uint16_t> spaces;

    [[nodiscard]] Key to_save(Key key) const noexcept {
        key.layer = layers[key.layer];
        key.space = spaces[key.space];
        return key;
    }
};

struct RowRef {
    std::uint64_t id;
    std::uint32_t size;
};

// What the save file holds, without the bytes. It is in memory so that locating a brick never waits for the save.
// Keys are the world's; what belongs to layers or spaces that the world lacks is kept, unseen.
class SavedIndex {
public:
    struct Chunk {
        std::uint32_t size = 0;
        std::uint16_t asset_count = 0;
        bool deleted = false;
    };

    void load(const SaveIndex &index, const std::string &path);
    // Gives a number to each name of the schema that has none. Throws if a layer disagrees with the save's.
    void name(const pack::Schema &schema);
    // Throws as `name` would for a layer that is about to be added.
    void check_layer(const pack::LayerInfo &layer) const;
    [[nodiscard]] const std::shared_ptr<const SaveNumbering> &numbering() const noexcept { return numbering_; }
    [[nodiscard]] const std::string &path() const noexcept { return path_; }
    // Empty for a key that the world has no names for.
    [[nodiscard]] std::optional<Key> to_world(const Key &saved) const noexcept;

    // Takes in a commit that has succeeded.
    void apply(const SaveChanges &changes);

    // False if nothing in this brick was ever saved.
    [[nodiscard]] bool touches(const Key &brick) const noexcept {
        return bricks_.size() > 0 && bricks_.find(numbering_->to_save(brick)) != nullptr;
    }
    [[nodiscard]] const Chunk *chunk(const Key &key) const noexcept {
        return chunks_.size() > 0 ? chunks_.find(numbering_->to_save(key)) : nullptr;
    }
    [[nodiscard]] std::span<const RowRef> rows_of(const Key &cell) const noexcept;
    // True for a tombstone too.
    [[nodiscard]] bool has_row(std::uint64_t id) const noexcept { return rows_.find(id) != nullptr; }
    [[nodiscard]] bool has_row_in(std::uint64_t id, const Key &cell) const noexcept;

    // Appends the keys of all chunks, tombstones included, and of all cells with rows.
    void list(std::vector<Key> &keys) const;

    [[nodiscard]] std::size_t bytes() const noexcept {
        // A cell's list may have twice the room that its rows take, and a block of the heap has its overhead.
        return bricks_.bytes() + chunks_.bytes() + cells_.bytes() + rows_.bytes() +
               (2 * sizeof(RowRef) * rows_.size()) + (16 * cells_.size());
    }

private:
    static constexpr std::uint32_t tombstone = 0xFFFFFFFF;
    struct RowPlace {
        Key cell{};
        std::uint32_t index = tombstone; // In that cell's list.
    };

    void touch(const Key &saved);
    void put_chunk(const Key &saved, Chunk chunk);
    void put_row(std::uint64_t id, const Key &saved_cell, std::uint32_t size, bool deleted);
    void remove_row(std::uint64_t id);

    std::string path_;
    std::shared_ptr<const SaveNumbering> numbering_ = std::make_shared<SaveNumbering>();
    std::vector<int> world_layers_, world_spaces_;       // By the save's number; -1 for none.
    std::map<std::string, std::uint16_t> loaded_spaces_; // Those that the save had when it was opened.
    FlatMap<Key, bool, KeyHash> bricks_;
    FlatMap<Key, Chunk, KeyHash> chunks_;
    FlatMap<Key, std::vector<RowRef>, KeyHash> cells_;
    FlatMap<std::uint64_t, RowPlace, NumberHash> rows_;
};

} // namespace ows::save
