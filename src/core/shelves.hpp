#pragma once

#include "core/bricks.hpp"

namespace ows::core {

// The lists of Shelf, linked through the cells, with the bytes on each.
// Take a cell off its shelf before changing what it holds.
class Shelves {
public:
    explicit Shelves(Bricks &bricks) noexcept : bricks_(bricks) {}

    void put(ChunkId id, Cell &cell, Shelf shelf) noexcept { put(id, cell, shelf, cell.held_bytes()); }
    void take_off(Cell &cell) noexcept {
        if (cell.shelf != Shelf::none) put(no_id, cell, Shelf::none);
    }
    // For a caller that knows the cell's held bytes.
    void put(ChunkId id, Cell &cell, Shelf shelf, std::uint64_t held_bytes) noexcept {
        if (cell.shelf != Shelf::none) {
            List &list = lists_[static_cast<std::size_t>(cell.shelf)];
            (cell.previous != no_id ? bricks_.cell(cell.previous).next : list.oldest) = cell.next;
            (cell.next != no_id ? bricks_.cell(cell.next).previous : list.newest) = cell.previous;
            list.bytes -= held_bytes;
            --list.count;
        }
        cell.shelf = shelf;
        if (shelf == Shelf::none) return;
        List &list = lists_[static_cast<std::size_t>(shelf)];
        cell.previous = list.newest;
        cell.next = no_id;
        (list.newest != no_id ? bricks_.cell(list.newest).next : list.oldest) = id;
        list.newest = id;
        list.bytes += held_bytes;
        ++list.count;
    }

    // no_id for an empty shelf.
    [[nodiscard]] ChunkId oldest(Shelf shelf) const noexcept { return list_of(shelf).oldest; }
    [[nodiscard]] ChunkId next(ChunkId id) const noexcept { return bricks_.cell(id).next; }
    [[nodiscard]] std::uint64_t bytes(Shelf shelf) const noexcept { return list_of(shelf).bytes; }
    [[nodiscard]] std::uint64_t count(Shelf shelf) const noexcept { return list_of(shelf).count; }

private:
    struct List {
        ChunkId oldest = no_id, newest = no_id;
        std::uint64_t bytes = 0, count = 0;
    };
    [[nodiscard]] const List &list_of(Shelf shelf) const noexcept { return lists_[static_cast<std::size_t>(shelf)]; }

    Bricks &bricks_;
    std::array<List, static_cast<std::size_t>(Shelf::count)> lists_{};
};

} // namespace ows::core
