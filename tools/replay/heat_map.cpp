#include "replay/heat_map.hpp"

#include "common/text.hpp"

#include <cmath>

namespace ows::tools {
namespace {

double finest_along(const World &world, size_t axis) {
    double finest = Extent::endless;
    for (const ows_layer_info &layer : world.layers())
        if (layer.cell_size[axis] > 0) finest = std::min(finest, layer.cell_size[axis]);
    return std::isfinite(finest) ? finest : std::max(world.finest_cell(), 1.0);
}

} // namespace

HeatMap::HeatMap(const World &world, uint16_t space, const Extent &visited, double margin, size_t most_bins_across)
    : world_(world), space_(space), axes_(world.ground_axes()) {
    const ows_space_info &bounds = world.spaces()[space];
    const auto most = static_cast<double>(most_bins_across);
    for (size_t i = 0; i < 2; ++i) {
        const size_t axis = axes_[i];
        const double cell = finest_along(world, axis);
        double from = bounds.min[axis];
        double to = bounds.max[axis];
        const double spare = std::max(margin, (most * cell - visited.size(axis)) / 2);
        if (from == to) {
            from = visited.min[axis] - margin;
            to = visited.max[axis] + margin;
        } else if (to - from > most * cell && visited.min[axis] < to && visited.max[axis] > from) {
            from = std::max(from, visited.min[axis] - spare);
            to = std::min(to, visited.max[axis] + spare);
        }
        origin_[i] = std::floor(from / cell + 1e-6) * cell;
        bin_[i] = cell * std::max(std::ceil((to - origin_[i]) / cell / (most + 1)), 1.0);
        counts_[i] = static_cast<size_t>(std::clamp(std::ceil((to - origin_[i]) / bin_[i] - 1e-6), 1.0, most + 1));
    }
    largest_bytes_.resize(counts_[0] * counts_[1]);
}

void HeatMap::add(const ows_chunk_entry &entry) {
    const std::array cell{entry.key.x, entry.key.y, entry.key.z};
    std::array<size_t, 2> first{};
    std::array<size_t, 2> end = counts_;
    for (size_t i = 0; i < 2; ++i) {
        const double size = world_.layers()[entry.key.layer].cell_size[axes_[i]];
        if (size == 0) continue;
        const double from = (cell[axes_[i]] * size - origin_[i]) / bin_[i];
        const auto within = [&](double bin) {
            return static_cast<size_t>(std::clamp(bin, 0.0, static_cast<double>(counts_[i])));
        };
        const double sliver = 1e-3 * std::min(size / bin_[i], 1.0);
        first[i] = within(std::floor(from + sliver));
        end[i] = within(std::ceil(from + size / bin_[i] - sliver));
    }
    // A chunk from the save has no stored size.
    const uint32_t bytes = std::max(entry.stored_size > 0 ? entry.stored_size : entry.size, 1U);
    for (size_t y = first[1]; y < end[1]; ++y)
        for (size_t x = first[0]; x < end[0]; ++x) {
            uint32_t &largest = largest_bytes_[y * counts_[0] + x];
            largest = std::max(largest, bytes);
        }
}

std::string HeatMap::to_json() const {
    constexpr std::string_view shades = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
    uint32_t most = 0;
    for (const uint32_t bytes : largest_bytes_) most = std::max(most, bytes);
    uint32_t least = most;
    for (const uint32_t bytes : largest_bytes_) least = bytes > 0 ? std::min(least, bytes) : least;
    std::string heat;
    for (const uint32_t bytes : largest_bytes_)
        heat += bytes == 0 ? ' '
                           : shades[static_cast<size_t>(uint64_t{bytes - least} * (shades.size() - 1) /
                                                        std::max(most - least, 1U))];
    return fmt::format(R"({{"space":{},"origin":{},"bin":{},"counts":{},"least":{},"most":{},"heat":"{}"}})", space_,
                       json_numbers(origin_), json_numbers(bin_), json_numbers(counts_), least, most, heat);
}

} // namespace ows::tools
