#pragma once

#include "features/regions/lock_table.hpp"
#include "pack/schema.hpp"

namespace ows::regions {

// How the cells of some layers fall into regions, and which bit stands for each layer. Immutable.
class RegionGrid {
public:
    // A size of all zeros means the largest cell. Throws unless it is whole cells of every layer.
    RegionGrid(const pack::Schema &schema, std::span<const std::uint32_t> layers, Vec3 size);

    [[nodiscard]] bool is_sliced(std::size_t axis) const noexcept { return size_[axis] > 0; }
    // 0 for a cell that no bit stands for.
    [[nodiscard]] std::uint64_t bit_of(const Key &cell) const noexcept {
        return cell.lod == 0 ? layers_[cell.layer].bit : 0;
    }
    [[nodiscard]] std::uint64_t layer_bits() const noexcept { return layer_bits_; }
    // For a cell that has a bit.
    [[nodiscard]] Region region_of(const Key &cell) const noexcept;

    // Calls visit(key) for the region's cells in the layers of `bits`.
    template <class Visit>
    void for_each_cell(const Region &region, std::uint64_t bits, Visit &&visit) const {
        for (const std::uint8_t layer : order_) {
            if ((layers_[layer].bit & bits) == 0) continue;
            const auto [across, along, up] = layers_[layer].cells;
            for (std::int64_t index = 0; index < across * along * up; ++index) {
                const std::array<std::int64_t, 3> cell{(region.x * across) + (index % across),
                                                       (region.y * along) + (index / across % along),
                                                       (region.z * up) + (index / (across * along))};
                const Key key{static_cast<std::int32_t>(cell[0]),
                              static_cast<std::int32_t>(cell[1]),
                              static_cast<std::int32_t>(cell[2]),
                              region.space,
                              layer,
                              0};
                // A region may hang over the end of the grid.
                if (key.x == cell[0] && key.y == cell[1] && key.z == cell[2]) visit(key);
            }
        }
    }

private:
    struct Layer {
        std::uint64_t bit = 0;
        std::array<std::int64_t, 3> cells{1, 1, 1}; // In a region.
    };

    Vec3 size_;
    std::array<Layer, 256> layers_{};
    std::vector<std::uint8_t> order_;
    std::uint64_t layer_bits_ = 0;
};

} // namespace ows::regions
