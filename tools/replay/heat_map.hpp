#pragma once

#include "replay/frame.hpp"

namespace ows::tools {

// The stored size of one space's chunks, seen from above, in a bounded grid of bins.
class HeatMap {
public:
    // It shows the whole space if that has few enough cells, and otherwise the part round `visited`.
    HeatMap(const World &world, uint16_t space, const Extent &visited, double margin, size_t most_bins_across);

    void add(const ows_chunk_entry &entry);

    // Each bin's heat is a character: a space for none, and from "A" to "z" for the range of sizes.
    [[nodiscard]] std::string to_json() const;

private:
    const World &world_;
    uint16_t space_;
    std::array<size_t, 3> axes_;
    std::array<double, 2> origin_{};
    std::array<double, 2> bin_{};
    std::array<size_t, 2> counts_{};
    std::vector<uint32_t> largest_bytes_;
};

} // namespace ows::tools
