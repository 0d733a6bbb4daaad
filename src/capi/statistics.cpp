#include "capi/world.hpp"

#include <owstream/inspect.h>

using namespace ows::capi;

ows_status ows_layer_get_stats(const ows_world *world, uint32_t layer, ows_layer_stats *out_stats, ows_error *error) {
    return with_world(world, error, [&](const ows_world &self) {
        ows::require(layer < self.schema().layers.size() || layer == ows::asset_layer,
                     "That layer is not one of this world's.");
        write_struct(out_stats, self.layer_stats(static_cast<uint8_t>(layer)), "ows_layer_stats");
    });
}

ows_status ows_world_get_phase_times(ows_world *world, ows_phase_times *out_times, ows_error *error) {
    return with_world_or_refuse(world, error, [&](ows_world &self) {
        write_struct(out_times, self.driver().phase_times(), "ows_phase_times");
    });
}
