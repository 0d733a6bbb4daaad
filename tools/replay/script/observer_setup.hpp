#pragma once

#include "common/world.hpp"

#include <map>

namespace ows::tools {

struct StrictValue;

// What an observer wants of one layer.
struct WindowSetup {
    double radius = 0;
    std::optional<double> required{}; // Nothing for no part.
    uint32_t lods = 1;
    int32_t priority = 0;
    // As in ows_window_shape.
    Vec3 axis_radii{};
    std::vector<double> lod_radii{};
    std::optional<std::array<double, 2>> ground{};

    // Gives it another radius, and keeps its shape.
    void resize(double new_radius);
};

struct ObserverSetup {
    uint32_t shape = OWS_SHAPE_SPHERE;
    std::map<uint8_t, WindowSetup> layers;

    // The largest in any layer.
    [[nodiscard]] double radius() const;
    [[nodiscard]] double required_radius() const;
};

// The same window in each of the world's layers.
ObserverSetup uniform_setup(const World &world, const WindowSetup &window, uint32_t shape);

// Reads an observer of a recording, or of a file of observers. `other_keys` are those that the caller reads.
ObserverSetup read_observer_setup(const StrictValue &value, const World &world, std::vector<std::string> other_keys);

// Holds what an ows_observer_desc points to.
class ObserverDesc {
public:
    ObserverDesc(const ObserverSetup &setup, const std::string &name, uint16_t space, const Vec3 &position);
    ObserverDesc(const ObserverDesc &) = delete;
    ObserverDesc &operator=(const ObserverDesc &) = delete;

    [[nodiscard]] const ows_observer_desc *get() const { return &desc_; }

private:
    std::vector<ows_layer_radius> layers_;
    std::vector<ows_window_shape> shapes_;
    ows_observer_desc desc_ = sized<ows_observer_desc>();
};

} // namespace ows::tools
