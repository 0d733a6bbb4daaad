#pragma once

#include "grid/box_forest.hpp"
#include "runtime/parts.hpp"

namespace ows::runtime {

// Where a world's resident chunks are: a tree for each space, layer and level. The values found are chunk ids.
class VisibleChunks {
public:
    struct Choice {
        std::uint16_t space = 0;
        std::bitset<256> layers;
        double unsliced_min = 0, unsliced_max = 0;
        bool hidden_too = false;
    };

    // A world can have only one of these.
    void search(Parts &parts, Volume volume, const Choice &choice, Finds &finds);

private:
    void refresh(Parts &parts, core::ChunkId id);

    BoxForest forest_;
};

} // namespace ows::runtime
