#pragma once

#include "base/change_list.hpp"
#include "features/shows/shows.hpp"
#include "grid/box_forest.hpp"

namespace ows::visibility {

// Where a world's resident chunks are: a tree for each space, layer and level. The values found are chunk ids.
class VisibleChunks {
public:
    struct Choice {
        std::uint16_t space = 0;
        std::bitset<256> layers;
        double unsliced_min = 0, unsliced_max = 0;
        bool hidden_too = false;
    };

    VisibleChunks(const world::Chunks &chunks, const pack::Schema &schema, const content::Origins &origins) noexcept
        : chunks_(chunks), schema_(schema), origins_(origins) {}

    // The chunk has had an event.
    void note(ChunkId id) { changes_.note(id); }
    // `detail` is null in a world that shows no levels.
    void search(Volume volume, const Choice &choice, const shows::Shows *shows, Finds &finds);
    [[nodiscard]] std::size_t bytes() const noexcept { return forest_.bytes(); }

private:
    [[nodiscard]] bool host_has(ChunkId id) const noexcept;
    void refresh(ChunkId id);
    void drop_hidden(const shows::Shows &shows, Finds &finds, std::size_t first) const;

    const world::Chunks &chunks_;
    const pack::Schema &schema_;
    const content::Origins &origins_;
    ChangeList changes_;
    BoxForest forest_;
    ChunkId parting_ = no_id; // At the last search. Its evict has no transition of its own.
};

} // namespace ows::visibility
