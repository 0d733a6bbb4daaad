#pragma once

#include "interest/observers.hpp"

#include <array>

namespace ows::interest {

// Calls visit(brick_key, shape, cells) for each brick round one level of one layer of an observer's windows, as they
// are at its latest position. The required part of a coarser level is grown as that level's window is.
template <class Visit>
void for_each_window_brick(const ObserverSpec &spec, std::size_t layer, std::uint32_t lod, bool is_required,
                           std::array<Spans, 2> &scratch, Visit &&visit) {
    const Reach &reach = spec.reach[layer];
    const BrickShape shape(reach.cell_size);
    Spans &cells = scratch[0];
    reach.draw(cells, scratch[1], spec.position, lod, is_required ? reach.required_grain(lod) : reach.wanted_grain(lod),
               is_required ? reach.scaled_required_at(spec.position, lod) : reach.wanted_at(spec.position, lod));
    const Key grid{0, 0, 0, spec.space, static_cast<std::uint8_t>(layer), static_cast<std::uint8_t>(lod)};
    for_each_brick(cells.bounds(), grid, shape,
                   [&](const Key &brick) { visit(brick, shape, cells.mask_in(brick, shape)); });
}

} // namespace ows::interest
