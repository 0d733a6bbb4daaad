#include "capi/windows.hpp"

#include "features/shows/shows.hpp"
#include "format/entity_levels.hpp"

#include <algorithm>
#include <cmath>

namespace ows::capi {
namespace {

using interest::Reach;
using interest::WindowForm;

// Beyond this, the rounding of distances along the longest axis would show.
constexpr double most_axis_ratio = 1000;

Reach read_reach(double radius, double required, std::uint32_t lod_count, int priority) {
    require(lod_count <= OWS_MAX_LODS, "lod_count must be at most 16.");
    require(radius >= 0 && std::isfinite(radius), "A radius must be finite, and not negative.");
    required = read_setting(required, radius, -1, "required_radius");
    require(required <= radius, "required_radius must not exceed radius.");
    return {radius, required, std::max(lod_count, 1U),
            static_cast<std::int16_t>(std::clamp(priority, -highest_priority, highest_priority))};
}

void read_shape(const ows_window_shape &shape, const Reach &reach, WindowForm &form) {
    require(shape.flags <= OWS_WINDOW_HEIGHT, "An entry of shapes has a flag that this library does not know.");
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (shape.axis_radii[axis] == 0) continue;
        form.stretch[axis] = reach.radius / shape.axis_radii[axis];
        require(form.stretch[axis] >= 1 / most_axis_ratio && form.stretch[axis] <= most_axis_ratio,
                "Each of axis_radii must be within 1,000 times the layer's radius, or 0.");
    }
    for (std::size_t lod = 1; lod < OWS_MAX_LODS && !form.margins; ++lod) {
        const double radius = shape.lod_radii[lod - 1];
        form.scales[lod] = radius == 0 ? 2 * form.scales[lod - 1] : radius / reach.radius;
        require(std::isfinite(form.scales[lod]) && form.scales[lod] >= form.scales[lod - 1],
                "Each of lod_radii must be finite, and no less than the one before, and the radius must not be 0.");
    }
    if (shape.flags == 0) return;
    require(std::ranges::count(reach.cell_size, 0.0) == 1, "OWS_WINDOW_HEIGHT is for a layer with one unsliced axis.");
    require(std::isfinite(shape.ground[0]) && std::isfinite(shape.ground[1]) && shape.ground[0] <= shape.ground[1],
            "ground must be finite, with the lowest first.");
    form.ground = std::to_array(shape.ground);
}

// What the layer's own nature and the host's `shape`, which may be null, make of a plain window.
void give_form(const ows_world &world, std::uint8_t layer, const ows_window_shape *shape, Reach &reach) {
    const pack::LayerInfo &info = world.schema().layers[layer];
    const bool is_by_bounds = entities::is_by_bounds(info.format, info.parameters);
    const int grain =
        world.shows != nullptr ? world.shows->proxies().above(layer).value_or(shows::Proxies::Link{}).levels : 0;
    const bool is_proxy = world.shows != nullptr && world.shows->proxies().is_proxy(layer);
    if (reach.radius < 0 || (shape == nullptr && !is_by_bounds && grain == 0 && !is_proxy)) return;
    WindowForm form;
    form.grain = grain;
    form.is_proxy = is_proxy;
    for (std::uint32_t lod = 0; lod < OWS_MAX_LODS; ++lod) form.scales[lod] = is_by_bounds ? 1 : 1U << lod;
    if (is_by_bounds) {
        reach.levels = entities::by_bounds_levels;
        std::array<double, OWS_MAX_LODS> &margins = form.margins.emplace();
        for (std::uint32_t lod = 0; lod < reach.levels; ++lod) margins[lod] = entities::margin_at(lod, info.cell_size);
    }
    if (shape != nullptr) read_shape(*shape, reach, form);
    reach.form = std::make_shared<const WindowForm>(form);
}

} // namespace

interest::ObserverSpec read_observer(const ows_world &world, const ows_observer_desc *given,
                                     std::bitset<256> &with_levels) {
    const ows_observer_desc desc = read_struct(given, "ows_observer_desc");
    require(desc.shape <= OWS_SHAPE_BOX, "shape must be OWS_SHAPE_SPHERE or OWS_SHAPE_BOX.");
    require(desc.flags <= OWS_OBSERVER_LISTED_ONLY, "flags holds one that this library does not know.");
    require(desc.layer_count <= OWS_MAX_LAYERS && (desc.layer_count == 0 || desc.layers != nullptr),
            "layers must point to layer_count entries, at most 255.");
    require(desc.shape_count <= OWS_MAX_LAYERS, "shapes has at most 255 entries.");
    interest::ObserverSpec spec{read_space(world, desc.space), std::to_array(desc.position), {}};
    if (desc.name != nullptr && *desc.name != '\0') spec.name = read_name(desc.name, "An observer's name");
    const Reach general = read_reach(desc.radius, desc.required_radius, desc.lod_count, read_priority(desc.priority));
    spec.reach.assign(world.schema().layers.size(), desc.flags == 0 ? general : Reach{});
    for (const ows_layer_radius &layer : std::span(desc.layers, desc.layer_count)) {
        check_reserved(layer, "ows_layer_radius");
        require(layer.layer < spec.reach.size(), "An entry of layers names a layer that the world does not have.");
        require(layer.flags <= OWS_LAYER_SKIP, "An entry of layers has a flag that this library does not know.");
        const int priority = desc.priority + read_priority(layer.priority);
        spec.reach[layer.layer] =
            layer.flags != 0 ? Reach{} : read_reach(layer.radius, layer.required_radius, layer.lod_count, priority);
    }
    std::array<const ows_window_shape *, OWS_MAX_LAYERS> shapes{};
    for (const ows_window_shape &shape : read_array(desc.shapes, desc.shape_count, "shapes")) {
        check_reserved(shape, "ows_window_shape");
        require(shape.layer < spec.reach.size(), "An entry of shapes names a layer that the world does not have.");
        shapes[shape.layer] = &shape;
    }
    for (std::uint32_t layer = 0; layer < spec.reach.size(); ++layer) {
        Reach &reach = spec.reach[layer];
        with_levels[layer] = reach.levels > 1 && !world.origins().layer(layer).has_rows;
        reach.levels = with_levels[layer] ? std::min(reach.levels, world.schema().layers[layer].lod_count) : 1;
        reach.shape = desc.shape == OWS_SHAPE_BOX ? Shape::box : Shape::sphere;
        reach.cell_size = world.schema().layers[layer].cell_size;
        give_form(world, static_cast<std::uint8_t>(layer), shapes[layer], reach);
    }
    return spec;
}

} // namespace ows::capi
