#pragma once

#include "base/flat_map.hpp"
#include "save/contents.hpp"

namespace ows::save {

// What the save holds in the bricks that are in play, as of the last commit that has been concluded. Keys are the
// world's. A commit tells what it has made of each brick, so nothing is read twice, and a read that it has overtaken
// counts for nothing.
//
// Where a store only names the bricks that a commit has changed, they are forgotten. Those that have been asked for and
// not used yet are read again with the commit, or commits in every frame could keep one from ever being used.
class SavedBricks {
public:
    struct Cell {
        std::uint32_t size = 0; // Of its chunk, with its asset numbers.
        std::uint32_t entity_count = 0, entity_bytes = 0;
        std::uint8_t slot = 0;
        SavedCell::Chunk chunk = SavedCell::Chunk::none;
    };
    struct Entry {
        std::uint64_t awaited_read = 0; // 0 once it is known, or has failed.
        std::vector<Cell> cells;
        std::optional<Error> failure;
    };

    struct Reread {
        Key key;
        std::uint64_t read;
        SavedBrick saved{};
    };

    // Null for one that has not been asked for.
    [[nodiscard]] const Entry *find(const Key &brick) const noexcept { return entries_.find(brick); }
    // Returns the number of the read that is to answer.
    [[nodiscard]] std::uint64_t ask(const Key &brick) {
        return entries_[brick].awaited_read = unused_[brick] = ++reads_;
    }
    void note_used(const Key &brick) noexcept { unused_.erase(brick); }
    [[nodiscard]] bool is_unused(const Key &brick) const noexcept { return unused_.find(brick) != nullptr; }
    [[nodiscard]] std::vector<Reread> list_unused() const;
    void answer(const Key &brick, std::uint64_t read, const SavedBrick &saved);
    void fail(const Key &brick, std::uint64_t read, const Error &failure);
    void forget_failures() noexcept;
    // For a commit.
    void update(const Key &brick, const SavedBrick &saved);
    // False if it has been used or forgotten meanwhile.
    bool renew(const Reread &brick);
    void forget(const Key &brick) noexcept;

    // A load has found a cell of rows larger than its directory says, as when a patch has moved an entity there whose
    // bytes are saved in another. That holds until the next commit.
    void note_size(const Key &cell, std::uint32_t size) { found_sizes_[cell] = size; }
    void forget_sizes() noexcept { found_sizes_.clear(); }
    [[nodiscard]] const std::map<Key, std::uint32_t> &found_sizes() const noexcept { return found_sizes_; }

    [[nodiscard]] std::size_t bytes() const noexcept {
        return entries_.bytes() + unused_.bytes() + (cell_count_ * sizeof(Cell));
    }

private:
    FlatMap<Key, Entry, KeyHash> entries_;
    FlatMap<Key, std::uint64_t, KeyHash> unused_; // With the number of the read.
    std::vector<Key> failed_;                     // May be stale.
    std::map<Key, std::uint32_t> found_sizes_;
    std::uint64_t reads_ = 0;
    std::size_t cell_count_ = 0;
};

} // namespace ows::save
