#include "replay/script/observer_setup.hpp"

#include "common/strict_json.hpp"
#include "common/text.hpp"

#include <limits>

namespace ows::tools {
namespace {

const std::vector<std::string> window_keys{"radius",     "required",  "lods",  "priority",
                                           "axis_radii", "lod_radii", "ground"};

double read_distance(const StrictValue &value) {
    value.expect(value.number() >= 0, "a distance that is not negative");
    return value.number();
}

std::vector<double> read_numbers(const StrictValue &value, size_t fewest, size_t most) {
    std::vector<double> numbers;
    for (const StrictValue &item : value.items(most)) numbers.push_back(item.number());
    value.expect(numbers.size() >= fewest, fmt::format("{} numbers", fewest));
    return numbers;
}

// What `value` leaves out stays as it is in `window`, but a new radius is all required unless it says otherwise.
WindowSetup read_window(const StrictValue &value, WindowSetup window) {
    if (value.has("radius")) window.required = window.radius = read_distance(value.at("radius"));
    if (value.has("required")) {
        const StrictValue required = value.at("required");
        window.required = required.json.is_null() ? std::nullopt : std::optional(read_distance(required));
        required.expect(window.required.value_or(0) <= window.radius, "no more than the radius, of which it is a part");
    }
    if (value.has("lods")) window.lods = static_cast<uint32_t>(value.at("lods").whole_number(1, OWS_MAX_LODS));
    if (value.has("priority")) {
        const double priority = value.at("priority").number();
        value.at("priority")
            .expect(std::abs(priority) <= 100 && priority == std::floor(priority), "a whole number from -100 to 100");
        window.priority = static_cast<int32_t>(priority);
    }
    if (value.has("axis_radii"))
        std::ranges::copy(read_numbers(value.at("axis_radii"), 3, 3), window.axis_radii.begin());
    if (value.has("lod_radii")) window.lod_radii = read_numbers(value.at("lod_radii"), 0, OWS_MAX_LODS - 1);
    if (value.has("ground")) std::ranges::copy(read_numbers(value.at("ground"), 2, 2), window.ground.emplace().begin());
    return window;
}

} // namespace

void WindowSetup::resize(double new_radius) {
    const double factor = radius > 0 ? new_radius / radius : 0;
    for (double &along : axis_radii) along *= factor;
    for (double &of_level : lod_radii) of_level *= factor;
    radius = new_radius;
    if (required) required = std::min(*required, radius);
}

double ObserverSetup::radius() const {
    double largest = 0;
    for (const auto &[layer, window] : layers) largest = std::max(largest, window.radius);
    return largest;
}

double ObserverSetup::required_radius() const {
    double largest = 0;
    for (const auto &[layer, window] : layers) largest = std::max(largest, window.required.value_or(0));
    return largest;
}

ObserverSetup uniform_setup(const World &world, const WindowSetup &window, uint32_t shape) {
    ObserverSetup setup{shape, {}};
    for (size_t layer = 0; layer < world.layers().size(); ++layer) setup.layers[static_cast<uint8_t>(layer)] = window;
    return setup;
}

ObserverSetup read_observer_setup(const StrictValue &value, const World &world, std::vector<std::string> other_keys) {
    other_keys.insert(other_keys.end(), {"shape", "layers"});
    other_keys.insert(other_keys.end(), window_keys.begin(), window_keys.end());
    value.allow(other_keys);
    value.expect(value.has("radius") || value.has("layers"), R"(a "radius", or "layers")");
    const std::string shape = value.has("shape") ? value.at("shape").text() : "sphere";
    if (value.has("shape")) value.at("shape").expect(is_one_of(shape, {"sphere", "box"}), R"("sphere" or "box")");
    const WindowSetup general = read_window(value, {});
    ObserverSetup setup = uniform_setup(world, general, shape == "box" ? OWS_SHAPE_BOX : OWS_SHAPE_SPHERE);
    if (!value.has("radius")) setup.layers.clear();
    for (const std::string &name : value.has("layers") ? value.at("layers").keys() : std::vector<std::string>{}) {
        const StrictValue own = value.at("layers").at(name);
        const uint8_t layer = at_place(own.place, [&] { return world.find_layer(name); });
        setup.layers.erase(layer);
        if (own.json.is_null()) continue;
        own.allow(window_keys);
        own.expect(own.has("radius") || value.has("radius"), R"(a "radius")");
        setup.layers[layer] = read_window(own, general);
    }
    return setup;
}

ObserverDesc::ObserverDesc(const ObserverSetup &setup, const std::string &name, uint16_t space, const Vec3 &position) {
    for (const auto &[layer, window] : setup.layers) {
        // To the library, a required radius of 0 means the whole window.
        const double least = std::min(window.radius, std::numeric_limits<double>::min());
        const double required = window.required ? std::max(*window.required, least) : double{OWS_NONE};
        layers_.push_back({layer, 0, window.radius, required, window.lods, window.priority, {}});
        if (window.axis_radii == Vec3{} && window.lod_radii.empty() && !window.ground) continue;
        ows_window_shape &shape = shapes_.emplace_back();
        shape.layer = layer;
        shape.flags = window.ground ? uint32_t{OWS_WINDOW_HEIGHT} : 0;
        std::ranges::copy(window.axis_radii, shape.axis_radii);
        std::ranges::copy(window.lod_radii, shape.lod_radii);
        std::ranges::copy(window.ground.value_or(std::array<double, 2>{}), shape.ground);
    }
    desc_.space = space;
    std::ranges::copy(position, desc_.position);
    desc_.shape = setup.shape;
    desc_.flags = OWS_OBSERVER_LISTED_ONLY;
    desc_.layers = layers_.data();
    desc_.layer_count = static_cast<uint32_t>(layers_.size());
    desc_.shapes = shapes_.data();
    desc_.shape_count = static_cast<uint32_t>(shapes_.size());
    desc_.name = name.c_str();
}

} // namespace ows::tools
