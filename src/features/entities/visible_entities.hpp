#pragma once

#include "features/entities/entities.hpp"
#include "grid/box_forest.hpp"

namespace ows::entities {

// Where a world's active entities are. The values found are their ids.
//
// Each space and layer has two trees. Entities that are larger than a cell have the second, so that they do not swell
// the bounds round the small ones.
class VisibleEntities {
public:
    // A world can have only one of these.
    void search(Entities &entities, std::span<const core::Layer> layers, const Volume &volume, std::uint16_t space,
                const std::bitset<256> &chosen, Finds &finds);

private:
    void refresh(Slot slot, const Record &record, std::span<const core::Layer> layers);

    BoxForest forest_;
};

} // namespace ows::entities
