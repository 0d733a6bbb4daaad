#pragma once

#include "format/entity_cell.hpp"
#include "pack/write/entry_sorter.hpp"

namespace ows::pack {

// Holds entities that come a few at a time for any number of cells, and gives them back cell by cell.
// It has only one cell's in memory.
class EntitySpool {
public:
    // The entities of one cell. They point into this.
    struct Cell {
        Order order;
        std::vector<entities::View> entities; // By id.
        std::size_t named_count = 0;          // How many of its batches had `is_named`.

        format::Bytes bytes;
        std::vector<std::string_view> asset_names;
    };

    explicit EntitySpool(const ScratchPlace &place) : bytes_(place), batches_(place, batches_in_memory) {}

    // Adds a batch, which may be empty. `is_named` tells that the host gave this very cell.
    void add(const Order &cell, std::span<const entities::View> entities, bool is_named);

    // Runs `step`. If that throws, all that it has added is forgotten.
    template <class Step>
    void all_or_none(Step step) {
        dropped_.reserve(std::bit_ceil(dropped_.size() + 1));
        const std::uint64_t start = bytes_.size();
        try {
            step();
        } catch (...) {
            if (bytes_.size() != start) dropped_.push_back({start, bytes_.size()});
            throw;
        }
    }

    // Replaces `out` with the next cell in storage order, or returns false. Nothing may be added after the first call.
    bool take(Cell &out);

private:
    static constexpr std::size_t batches_in_memory = std::size_t{1} << 16U;

    struct Range {
        std::uint64_t start, end;
    };

    [[nodiscard]] std::optional<PackEntry> next_batch();

    Spool bytes_;
    EntrySorter batches_;        // Each has its cell, and its place in `bytes_`.
    std::vector<Range> dropped_; // Of `bytes_`, ascending.
    std::optional<PackEntry> waiting_;
};

} // namespace ows::pack
