#pragma once

#include "features/entities/entities.hpp"
#include "grid/box_forest.hpp"

#include <bitset>

namespace ows::visibility {

// Where a world's active entities are. The values found are their ids.
//
// Each space and layer has two trees. Entities that are larger than a cell have the second, so that they do not swell
// the bounds round the small ones.
class VisibleEntities {
public:
    // A world can have only one of these.
    void search(entities::Entities &entities, const std::deque<pack::LayerInfo> &layers, const Volume &volume,
                std::uint16_t space, const std::bitset<256> &chosen, Finds &finds);
    [[nodiscard]] std::size_t bytes() const noexcept { return forest_.bytes(); }

private:
    void refresh(entities::Slot slot, const entities::Record &record, const std::deque<pack::LayerInfo> &layers);

    BoxForest forest_;
};

} // namespace ows::visibility
