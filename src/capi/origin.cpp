#include "features/origin/origin.hpp"

#include "capi/world.hpp"

#include <limits>

using namespace ows::capi;

ows_status ows_origin_follow(ows_world *world, ows_observer observer, uint32_t layer, double distance,
                             ows_error *error) {
    return with_world(world, error, [&](ows_world &self) {
        if (observer != 0) static_cast<void>(self.streamer().observers().get(observer));
        ows::require(layer < self.schema().layers.size(), "That layer is not one of this world's.");
        const ows::Vec3 &cell_size = self.schema().layers[layer].cell_size;
        // Any nearer, and a tremble half way between two corners would shift it back and forth.
        ows::require(distance == 0 || distance >= std::ranges::max(cell_size),
                     "distance must be at least a cell's longest side, or 0.");
        // Its event comes before any other.
        if (self.origin == nullptr)
            self.origin = &self.features().add(std::make_unique<ows::origin::Origin>(self.streamer().observers()),
                                               ows::world::Features::Turn::first);
        self.origin->follow(observer, cell_size, distance);
    });
}

ows_status ows_origin_to_local(const ows_world *world, const double *positions, float *out_local, uint32_t count,
                               ows_error *error) {
    return with_world(world, error, [&](const ows_world &self) {
        const std::span<const double> from = read_array(positions, std::size_t{3} * count, "positions");
        const std::span<float> to = read_array(out_local, from.size(), "out_local");
        check_positions(from);
        constexpr double largest = std::numeric_limits<float>::max();
        const ows::Vec3 origin = self.origin != nullptr ? self.origin->at() : ows::Vec3{};
        for (std::size_t i = 0; i < from.size(); ++i)
            to[i] = static_cast<float>(std::clamp(from[i] - origin[i % 3], -largest, largest));
    });
}

ows_status ows_origin_to_world(const ows_world *world, const float *local, double *out_positions, uint32_t count,
                               ows_error *error) {
    return with_world(world, error, [&](const ows_world &self) {
        const std::span<const float> from = read_array(local, std::size_t{3} * count, "local");
        const std::span<double> to = read_array(out_positions, from.size(), "out_positions");
        const ows::Vec3 origin = self.origin != nullptr ? self.origin->at() : ows::Vec3{};
        for (std::size_t i = 0; i < from.size(); ++i) to[i] = origin[i % 3] + from[i];
    });
}
