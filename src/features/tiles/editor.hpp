#pragma once

#include "features/tiles/chunk.hpp"

namespace ows::tiles {

// Makes the next version of one chunk. Only the planes that change are unpacked.
//
// Positions are visited once, in ascending order. The same tiles always give the same bytes, so comparing them tells
// whether anything has changed.
class Editor {
public:
    // The chunk has passed its check, and its bytes outlive the editor.
    Editor(const Grid &grid, const Chunk &chunk) : grid_(grid), old_(chunk) {}

    // As ows_tile_fill, for a run of positions. `flags` may be null. The values have been checked.
    void fill(std::size_t first, std::span<const std::int32_t> ids, const std::int32_t *flags);

    // The stack at a position, bottom first, to be changed and then put back.
    [[nodiscard]] std::vector<Stored> &take_stack(std::uint32_t position);
    void put_stack(std::uint32_t position);

    // Call it once.
    [[nodiscard]] format::Bytes encode();

private:
    using Numbers = std::vector<std::uint32_t>;

    Numbers &unpack(std::size_t field);
    // Keeps the old extras before this position as they are.
    void keep_extras_before(std::size_t position);
    void add_extra(std::uint32_t position, const Stored &tile);

    const Grid &grid_;
    Chunk old_;
    std::array<Numbers, field_count> bottom_; // Empty while it is as in `old_`.
    std::uint32_t old_extras_seen_ = 0;
    Numbers extra_leads_;
    std::array<Numbers, field_count> extras_;
    std::vector<Stored> stack_;
};

} // namespace ows::tiles
