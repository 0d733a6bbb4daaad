#pragma once

// What the packs have under saved entities. All of it blocks.

#include "pack/read/scanner.hpp"
#include "save/contents.hpp"

namespace ows::save {

// The bases of the entities that the packs have in one cell. A base does not depend on the cell or on its size.
class CellBases {
public:
    // All are unknown.
    CellBases() = default;
    // So they are if the cell cannot be read.
    CellBases(pack::Scanner &packs, const Key &cell);
    [[nodiscard]] static CellBases of_empty_cell() noexcept;

    [[nodiscard]] std::uint32_t of(std::uint64_t id) const noexcept;
    [[nodiscard]] bool are_known() const noexcept { return are_known_; }
    [[nodiscard]] std::size_t size() const noexcept { return bases_.size(); }

private:
    std::vector<std::pair<std::uint64_t, std::uint32_t>> bases_; // Sorted.
    bool are_known_ = false;
};

// Finds the bases of entities that come in any order. It reads each cell once, unless those have very many entities.
class BaseFinder {
public:
    explicit BaseFinder(std::function<CellBases(const Key &)> read) noexcept : read_(std::move(read)) {}

    [[nodiscard]] std::uint32_t operator()(const Key &origin, std::uint64_t id);

private:
    std::function<CellBases(const Key &)> read_;
    std::map<Key, CellBases> cells_;
    std::size_t held_ = 0;
};

// Calls visit(cell, id) for each entity that the packs have in these layers, until it gives false. It passes over
// damaged cells, and calls `before_read` ahead of each read.
void for_each_packed_entity(pack::Scanner &packs, const std::bitset<256> &layers,
                            const std::function<void()> &before_read,
                            const std::function<bool(const Key &, std::uint64_t)> &visit);

} // namespace ows::save
