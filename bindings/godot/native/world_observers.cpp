// Observers, and the floating origin that follows one.
#include "world.hpp"

namespace owsgd {
namespace {

ows_layer_radius radius_of(const Variant &window) {
    ows_layer_radius made{};
    made.layer = window["layer"].integer<std::uint32_t>();
    made.radius = window["radius"].real();
    const double required = window["required_radius"].real();
    made.required_radius = required > 0 ? required : double{OWS_NONE};
    made.lod_count = window["lod_count"].integer<std::uint32_t>();
    made.priority = window["priority"].integer<std::int32_t>();
    return made;
}

ows_window_shape shape_of(const Variant &window) {
    ows_window_shape made{};
    made.layer = window["layer"].integer<std::uint32_t>();
    window["lod_radii"].read_reals(made.lod_radii);
    const Variant ground = window["ground"];
    if (ground.flag()) made.flags = OWS_WINDOW_HEIGHT;
    ground.read_reals(made.ground);
    return made;
}

// Adds an observer if `observer` is 0, and otherwise describes it anew. Returns its handle, or 0.
ows_observer put_observer(World &world, ows_observer observer, const Dictionary &settings) {
    std::vector<ows_layer_radius> radii;
    std::vector<ows_window_shape> shapes;
    for (const Variant &window : settings["windows"].items()) {
        radii.push_back(radius_of(window));
        if (window["lod_radii"].flag() || window["ground"].flag()) shapes.push_back(shape_of(window));
    }
    const std::string name = settings["name"].text();

    auto desc = sized<ows_observer_desc>();
    desc.name = name.c_str();
    desc.space = world.space;
    settings["position"].read_reals(desc.position);
    desc.priority = settings["priority"].integer<std::int32_t>();
    desc.flags = OWS_OBSERVER_LISTED_ONLY;
    desc.layers = radii.data();
    desc.layer_count = static_cast<std::uint32_t>(radii.size());
    desc.shapes = shapes.data();
    desc.shape_count = static_cast<std::uint32_t>(shapes.size());
    const bool done =
        observer == 0 ? world.call(ows_observer_add, &desc, &observer) : world.call(ows_observer_set, observer, &desc);
    return done ? observer : 0;
}

bool move_observer(World &world, ows_observer observer, double x, double y, double z, bool jump) {
    if (jump) return world.call(ows_observer_teleport, observer, world.space, x, y, z);
    return world.call(ows_observer_move, observer, x, y, z);
}

bool remove_observer(World &world, ows_observer observer) { return world.call(ows_observer_remove, observer); }

// Updates with no frame budget and without blocking. A recording shows such a wait as a loading screen.
bool hurry_observer(World &world, ows_observer observer) { return world.call(ows_observer_wait, observer, 0.0); }

Dictionary get_observer_info(World &world, ows_observer observer) {
    auto info = sized<ows_observer_info>();
    world.call(ows_observer_get_info, observer, &info);
    return make_dictionary({
        {"readiness", info.readiness},
        {"progress", info.progress},
        {"required_cells", info.required_cells},
        {"missing_cells", info.missing_cells},
    });
}

std::uint32_t get_readiness(World &world, ows_observer observer) {
    auto info = sized<ows_observer_info>();
    world.call(ows_observer_get_info, observer, &info);
    return info.readiness;
}

bool follow_with_origin(World &world, ows_observer observer, std::uint32_t layer, double distance) {
    return world.call(ows_origin_follow, observer, layer, distance);
}

} // namespace

void bind_observers(const Class<World> &world) {
    world.method<put_observer>("put_observer");
    world.method<move_observer>("move_observer");
    world.method<remove_observer>("remove_observer");
    world.method<hurry_observer>("hurry_observer");
    world.method<get_observer_info>("get_observer_info");
    world.method<get_readiness>("get_readiness");
    world.method<follow_with_origin>("follow_with_origin");
}

} // namespace owsgd
