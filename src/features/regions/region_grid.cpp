#include "features/regions/region_grid.hpp"

#include "format/entity_levels.hpp"

#include "base/error.hpp"

#include <owstream/regions.h>

#include <algorithm>
#include <cmath>

namespace ows::regions {
namespace {

std::array<std::int64_t, 3> cells_in_region(const pack::LayerInfo &layer, const Vec3 &size) {
    const auto refuse = [&](const char *cause) {
        throw Error(OWS_ERROR_ARGUMENT, "A region of " + pack::cell_size_text(size) + cause + " of layer \"" +
                                            layer.name + "\", which are " + pack::cell_size_text(layer.cell_size) +
                                            ".");
    };
    std::array<std::int64_t, 3> cells{1, 1, 1};
    double count = 1;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if ((size[axis] > 0) != (layer.cell_size[axis] > 0)) refuse(" is not sliced along the same axes as the cells");
        if (size[axis] == 0) continue;
        const double exact = size[axis] / layer.cell_size[axis];
        const double whole = std::round(exact);
        if (whole < 1 || std::abs(exact - whole) > 1e-9 * whole) refuse(" is not a whole number of the cells");
        count *= whole;
        if (count > double{OWS_MAX_REGION_CELLS}) refuse(" holds more than 4096 of the cells");
        cells[axis] = static_cast<std::int64_t>(whole);
    }
    return cells;
}

} // namespace

RegionGrid::RegionGrid(const pack::Schema &schema, std::span<const std::uint32_t> layers, Vec3 size) : size_(size) {
    check_cell_size(size);
    require(layers.size() <= 64, "A mask has 64 bits, so regions have at most 64 layers.");
    for (const std::uint32_t layer : layers) {
        require(layer < schema.layers.size(), "That layer is not one of this world's.");
        require(layers_[layer].bit == 0, "A layer is listed twice.");
        require(!entities::is_by_bounds(schema.layers[layer].format, schema.layers[layer].parameters),
                "A layer that streams by bounds cannot be in regions, since its large entities lie in none.");
        layer_bits_ |= layers_[layer].bit = std::uint64_t{1} << order_.size();
        order_.push_back(static_cast<std::uint8_t>(layer));
        for (std::size_t axis = 0; axis < 3 && size == Vec3{}; ++axis)
            size_[axis] = std::max(size_[axis], schema.layers[layer].cell_size[axis]);
    }
    require(!layers.empty() || size_ != Vec3{}, "Regions need a layer or a size.");
    for (const std::uint32_t layer : layers) layers_[layer].cells = cells_in_region(schema.layers[layer], size_);
}

Region RegionGrid::region_of(const Key &cell) const noexcept {
    const auto floored = [](std::int64_t at, std::int64_t step) {
        return static_cast<std::int32_t>((at >= 0 ? at : at - step + 1) / step);
    };
    const auto [across, along, up] = layers_[cell.layer].cells;
    return {floored(cell.x, across), floored(cell.y, along), floored(cell.z, up), cell.space, 0, 0};
}

} // namespace ows::regions
