#pragma once

#include "interest/window_cells.hpp"
#include "residency/residency.hpp"

namespace ows::residency {

// What one observer has of all that its windows hold.
struct Holdings {
    std::uint64_t wanted_cells = 0, missing_cells = 0;
    std::uint64_t usable_chunks = 0, usable_bytes = 0;
};

// The answer is for where the observer is now, even if its windows are out of date.
[[nodiscard]] inline Holdings holdings_of(const Residency &residency, const interest::ObserverSpec &spec,
                                          std::array<Spans, 2> &scratch) {
    Holdings sum;
    const auto add = [&](const Key &brick, const BrickShape &, const Mask &cells) {
        const BrickId id = residency.bricks().find(brick);
        const Mask usable = cells & residency[id].usable();
        sum.wanted_cells += cells.count();
        sum.missing_cells += (cells - residency[id].settled()).count();
        sum.usable_chunks += usable.count();
        sum.usable_bytes += static_cast<std::uint64_t>(residency.weight_held(id, usable).budget_bytes);
    };
    for (std::size_t layer = 0; layer < spec.reach.size(); ++layer) {
        for (std::uint32_t lod = 0; lod < spec.reach[layer].levels; ++lod)
            interest::for_each_window_brick(spec, layer, lod, false, scratch, add);
    }
    return sum;
}

} // namespace ows::residency
