#include "capi/world.hpp"
#include "features/detail/detail.hpp"

using namespace ows::capi;

namespace {

ows::interest::Reach read_reach(double radius, double required, uint32_t lod_count) {
    ows::require(lod_count <= OWS_MAX_LODS, "lod_count must be at most 16.");
    ows::require(radius >= 0 && std::isfinite(radius), "A radius must be finite, and not negative.");
    required = read_setting(required, radius, -1, "required_radius");
    ows::require(required <= radius, "required_radius must not exceed radius.");
    return {radius, required, std::max(lod_count, 1U)};
}

// `with_levels` gets the layers of which it asks for several levels, whatever they have.
ows::interest::ObserverSpec read_observer(const ows_world &world, const ows_observer_desc *given,
                                          std::bitset<256> &with_levels) {
    const ows_observer_desc desc = read_struct(given, "ows_observer_desc");
    ows::require(desc.shape <= OWS_SHAPE_BOX, "shape must be OWS_SHAPE_SPHERE or OWS_SHAPE_BOX.");
    ows::require(desc.priority >= -ows::highest_priority && desc.priority <= ows::highest_priority,
                 "priority must be from -100 to 100.");
    ows::require(desc.layer_count <= OWS_MAX_LAYERS && (desc.layer_count == 0 || desc.layers != nullptr),
                 "layers must point to layer_count entries, at most 255.");
    ows::interest::ObserverSpec spec;
    spec.space = read_space(world, desc.space);
    spec.position = std::to_array(desc.position);
    spec.shape = desc.shape == OWS_SHAPE_BOX ? ows::Shape::box : ows::Shape::sphere;
    spec.priority = desc.priority;
    spec.reach.assign(world.schema().layers.size(), read_reach(desc.radius, desc.required_radius, desc.lod_count));
    for (const ows_layer_radius &layer : std::span(desc.layers, desc.layer_count)) {
        check_reserved(layer, "ows_layer_radius");
        ows::require(layer.layer < spec.reach.size(), "An entry of layers names a layer that the world does not have.");
        ows::require(layer.flags <= OWS_LAYER_SKIP, "An entry of layers has a flag that this library does not know.");
        const bool skip = (layer.flags & OWS_LAYER_SKIP) != 0;
        spec.reach[layer.layer] =
            skip ? ows::interest::Reach{} : read_reach(layer.radius, layer.required_radius, layer.lod_count);
    }
    for (uint32_t layer = 0; layer < spec.reach.size(); ++layer) {
        ows::interest::Reach &reach = spec.reach[layer];
        with_levels[layer] = reach.levels > 1 && !world.origins().layer(layer).has_rows;
        reach.levels = with_levels[layer] ? std::min(reach.levels, world.schema().layers[layer].lod_count) : 1;
        reach.cell_size = world.schema().layers[layer].cell_size;
    }
    return spec;
}

void show_levels(ows_world &world, const std::bitset<256> &layers) {
    if (layers.none()) return;
    if (world.detail == nullptr)
        world.detail = &world.features().add(std::make_unique<ows::detail::Detail>(world.chunks(), world.schema()));
    for (std::size_t layer = 0; layer < layers.size(); ++layer) {
        if (layers[layer]) world.detail->enable(static_cast<uint8_t>(layer));
    }
}

uint32_t readiness_code(ows::residency::Readiness::State state) noexcept {
    switch (state) {
    case ows::residency::Readiness::State::ready: return OWS_READINESS_READY;
    case ows::residency::Readiness::State::failed: return OWS_READINESS_FAILED;
    case ows::residency::Readiness::State::cannot_fit: return OWS_READINESS_CANNOT_FIT;
    default: return OWS_READINESS_PENDING;
    }
}

} // namespace

ows_status ows_observer_add(ows_world *world, const ows_observer_desc *desc, ows_observer *out_observer,
                            ows_error *error) {
    return with_world(world, error, [&](ows_world &self) {
        non_null(out_observer, "out_observer") = 0;
        std::bitset<256> with_levels;
        *out_observer = self.add_observer(read_observer(self, desc, with_levels));
        show_levels(self, with_levels);
    });
}

ows_status ows_observer_set(ows_world *world, ows_observer observer, const ows_observer_desc *desc, ows_error *error) {
    return with_world(world, error, [&](ows_world &self) {
        std::bitset<256> with_levels;
        self.set_observer(observer, read_observer(self, desc, with_levels));
        show_levels(self, with_levels);
    });
}

ows_status ows_observer_move(ows_world *world, ows_observer observer, double x, double y, double z, ows_error *error) {
    return with_world(world, error, [&](ows_world &self) { self.streamer().observers().move(observer, {x, y, z}); });
}

ows_status ows_observer_teleport(ows_world *world, ows_observer observer, uint32_t space, double x, double y, double z,
                                 ows_error *error) {
    return with_world(world, error, [&](ows_world &self) {
        self.streamer().observers().teleport(observer, read_space(self, space), {x, y, z});
    });
}

ows_status ows_observer_remove(ows_world *world, ows_observer observer, ows_error *error) {
    return with_world(world, error, [&](ows_world &self) { self.streamer().observers().remove(observer); });
}

ows_status ows_observer_get_info(const ows_world *world, ows_observer observer, ows_observer_info *out_info,
                                 ows_error *error) {
    return with_world(world, error, [&](const ows_world &self) {
        const ows::interest::Observer &whose = self.streamer().observers().get(observer);
        const ows::residency::Readiness readiness = self.driver().readiness(observer);
        ows_observer_info info{};
        info.readiness = readiness_code(readiness.state);
        info.required_cells = readiness.required_cells;
        info.missing_cells = readiness.missing_cells;
        info.progress =
            1 - (static_cast<double>(info.missing_cells) / std::max(1.0, static_cast<double>(info.required_cells)));
        std::ranges::copy(whose.spec.position, info.position);
        std::ranges::copy(self.streamer().forecaster().velocity_of(observer), info.velocity);
        info.space = whose.spec.space;
        write_struct(out_info, info, "ows_observer_info");
    });
}

ows_status ows_observer_wait(ows_world *world, ows_observer observer, double timeout_s, ows_error *error) {
    return with_world(world, error, [&](ows_world &self) { self.driver().wait(observer, read_timeout(timeout_s)); });
}
