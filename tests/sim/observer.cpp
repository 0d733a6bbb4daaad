#include "sim/observer.hpp"

namespace ows::test::sim {
namespace {

double gap_between(double at, double low, double high) { return std::max({low - at, at - high, 0.0}); }

ows_window_shape any_shape(Random &random, int layer, double radius) {
    ows_window_shape shape{};
    for (double &along : shape.axis_radii) along = radius * random.pick({0.0, 0.0, 0.3, 0.7, 1.5});
    if (random.chance(0.5)) shape.lod_radii[0] = radius * random.real(1, 3);
    if (random.chance(0.3)) shape.lod_radii[1] = radius * random.real(3, 5);
    if (layer == sky || random.chance(0.5)) return shape;
    shape.flags = OWS_WINDOW_HEIGHT;
    shape.ground[0] = random.real(-20, 5);
    shape.ground[1] = shape.ground[0] + random.pick({0.0, 15.0});
    return shape;
}

void note_shape(const ows_window_shape &shape, int levels) {
    if (std::ranges::max(shape.axis_radii) > 0) trace.note("radii by axis", shape.layer);
    if (shape.lod_radii[0] > 0 && levels > 1) trace.note("radii by level", shape.layer);
    if (shape.flags != 0) trace.note("window with height", shape.layer, shape.ground[0], shape.ground[1]);
}

} // namespace

double Reach::radius_at(int lod) const {
    if (lod == 0 || radius < 0) return radius;
    return shape && shape->lod_radii[lod - 1] > 0 ? shape->lod_radii[lod - 1] : 2 * radius_at(lod - 1);
}

Reach Observer::any_reach(Random &random) const {
    const double radius = plan_->most_radius * random.real(0.4, 1);
    return {radius, random.pick({radius, radius, radius / 2, radius / 2, -1.0}),
            plan_->has_levels ? random.between(1, 3) : 1};
}

ows_status Observer::describe(Random &random, ows_world *world, ows_error &error) {
    Reach general = any_reach(random);
    general.priority = random.pick({0, 0, -5, 100});
    const bool lists_all = random.chance(0.3);
    std::vector<ows_layer_radius> layers;
    std::vector<ows_window_shape> shapes;
    for (int layer = 0; layer < layer_count; ++layer) {
        const auto number = static_cast<std::uint32_t>(layer);
        Reach &own = reach[layer] = general;
        if (!plan_->streamed[layer] || (lists_all && random.chance(0.1))) {
            own = {};
            if (!lists_all) layers.push_back({number, OWS_LAYER_SKIP, 0, 0, 0, 0, {}});
        } else if (lists_all || random.chance(plan_->is_proxy(layer) ? 0.7 : 0.2)) {
            own = any_reach(random);
            if (plan_->is_proxy(layer)) own.radius *= 2;
            own.priority = std::min(general.priority + random.pick({0, 0, -20, 20}), 100);
            layers.push_back({number,
                              0,
                              own.radius,
                              own.required,
                              static_cast<std::uint32_t>(own.levels),
                              own.priority - general.priority,
                              {}});
        }
        asks_for_levels[layer] = own.levels > 1 && layer != things;
        own.levels = std::min(own.levels, layer_levels[layer]);
        trace.note("reach", layer, own.radius, own.required, own.levels, own.priority);
        if (own.radius < 0 || !plan_->has_shapes || random.chance(0.5)) continue;
        own.shape = shapes.emplace_back(any_shape(random, layer, own.radius));
        shapes.back().layer = number;
        note_shape(shapes.back(), own.levels);
    }
    is_box_ = random.chance(0.3);
    auto desc = sized<ows_observer_desc>();
    desc.space = static_cast<std::uint32_t>(space);
    std::ranges::copy(position, desc.position);
    desc.radius = general.radius;
    desc.required_radius = general.required;
    desc.lod_count = static_cast<std::uint32_t>(general.levels);
    desc.shape = is_box_ ? OWS_SHAPE_BOX : OWS_SHAPE_SPHERE;
    desc.priority = general.priority;
    name = general.priority != 0 ? "of priority " + std::to_string(general.priority) : "";
    desc.name = name.c_str();
    desc.layers = layers.data();
    desc.layer_count = static_cast<std::uint32_t>(layers.size());
    desc.shapes = shapes.data();
    desc.shape_count = static_cast<std::uint32_t>(shapes.size());
    desc.flags = lists_all ? OWS_OBSERVER_LISTED_ONLY : 0;
    if (lists_all) trace.note("listed layers only");
    trace.note(handle == 0 ? "add observer" : "set observer", position[0], position[1], position[2], space, is_box_);
    return handle == 0 ? ows_observer_add(world, &desc, &handle, &error)
                       : ows_observer_set(world, handle, &desc, &error);
}

// How many times a distance along each axis counts.
Point Observer::stretch(int layer) const {
    const Reach &own = reach[layer];
    Point times{1, 1, 1};
    for (std::size_t axis = 0; own.shape && axis < 3; ++axis) {
        if (own.shape->axis_radii[axis] > 0) times[axis] = own.radius / own.shape->axis_radii[axis];
    }
    return times;
}

bool Observer::is_within(int layer, Point gaps, double radius) const {
    const std::optional<ows_window_shape> &shape = reach[layer].shape;
    if (shape && shape->flags != 0) gaps[2] = gap_between(position[2], shape->ground[0], shape->ground[1]);
    const Point times = stretch(layer);
    const auto [x, y, z] = Point{gaps[0] * times[0], gaps[1] * times[1], gaps[2] * times[2]};
    return radius >= 0 && (is_box_ ? std::max({x, y, z}) <= radius : (x * x) + (y * y) + (z * z) <= radius * radius);
}

Ids Observer::window(int layer, double radius, int lod) const {
    if (radius < 0) return {};
    const Point size = cell_size_of(layer, lod);
    const Point times = stretch(layer);
    const auto corner = [&](double sign) {
        const auto on = [&](std::size_t axis) { return position[axis] + (sign * ((radius / times[axis]) + 1)); };
        return cell_at({on(0), on(1), on(2)}, layer, space, lod);
    };
    const auto gap = [&](std::size_t axis, int cell) {
        return size[axis] > 0 ? gap_between(position[axis], cell * size[axis], (cell + 1) * size[axis]) : 0;
    };
    const Id first = corner(-1);
    const Id last = corner(1);
    Ids cells;
    for (Id id = first; id.x <= last.x; ++id.x) {
        for (id.y = first.y; id.y <= last.y; ++id.y) {
            for (id.z = first.z; id.z <= last.z; ++id.z) {
                if (is_within(layer, {gap(0, id.x), gap(1, id.y), gap(2, id.z)}, radius)) cells.insert(cells.end(), id);
            }
        }
    }
    return cells;
}

Ids Observer::widened(int layer, double radius, int lod, int levels_up) const {
    if (radius < 0) return {};
    if (plan_->is_by_bounds(layer)) radius += margin_at(lod) * std::ranges::max(stretch(layer));
    if (lod == 0) levels_up += plan_->levels_to_proxy(layer);
    Ids cells = window(layer, radius, lod + levels_up);
    if (levels_up == 0) return cells;
    Ids fine;
    for (const Id &cell : cells) {
        for (const Id &id : cells_under(cell, layer, lod)) fine.insert(id);
    }
    return fine;
}

Ids Observer::most_required(int layer) const {
    Ids cells;
    const int levels = plan_->is_by_bounds(layer) ? by_bounds_levels : reach[layer].levels;
    for (int lod = 0; lod < levels; ++lod) cells.merge(widened(layer, reach[layer].required, lod, 0));
    return cells;
}

Ids Observer::most_kept(int layer, double hysteresis_cells) const {
    const Reach &own = reach[layer];
    const bool is_by_bounds = plan_->is_by_bounds(layer);
    Ids cells;
    for (int lod = 0; own.radius >= 0 && lod < (is_by_bounds ? by_bounds_levels : own.levels); ++lod) {
        const double radius = own.radius_at(is_by_bounds ? 0 : lod) + (hysteresis_cells * cell_size_of(layer, lod)[0]);
        cells.merge(widened(layer, radius, lod, lod + 1 < own.levels ? 1 : 0));
    }
    return cells;
}

bool Observer::is_reached_by(const Thing &thing, double radius) const {
    const auto [min, max] = thing.extent.bounds();
    const double x = gap_between(position[0], thing.x + min[0], thing.x + max[0]);
    const double y = gap_between(position[1], thing.y + min[1], thing.y + max[1]);
    const double whole = std::hypot(x, y);
    const double share = whole > thing.extent.distance ? 1 - (thing.extent.distance / whole) : 0;
    return thing.cell.space == space && is_within(things, {x * share, y * share, 0}, radius);
}

} // namespace ows::test::sim
