#pragma once

#include "sim/plan.hpp"

namespace ows::test::sim {

// What an observer asks of one layer.
struct Reach {
    double radius = -1, required = -1; // Negative for none.
    int levels = 1;
    int priority = 0;                        // With the observer's own.
    std::optional<ows_window_shape> shape{}; // Its layer is not set.

    [[nodiscard]] double radius_at(int lod) const;
};

// An observer, and its windows by their definitions.
class Observer {
public:
    explicit Observer(const Plan &plan) : plan_(&plan) {}

    // Gives it new radii, shapes and priorities, and adds it if it has no handle.
    ows_status describe(Random &random, ows_world *world, ows_error &error);

    // The cells of a level within `radius`, which is in that level's own terms.
    [[nodiscard]] Ids window(int layer, double radius, int lod = 0) const;
    // All levels of what it may require, and of what it may keep. They take in whole cells of the next coarser level
    // or of a proxy, and the margins of a layer by bounds.
    [[nodiscard]] Ids most_required(int layer) const;
    [[nodiscard]] Ids most_kept(int layer, double hysteresis_cells) const;
    // True if the entity's bounds, and its distance beyond them, come within `radius`.
    [[nodiscard]] bool is_reached_by(const Thing &thing, double radius) const;

    ows_observer handle = 0;
    std::string name;
    Point position{}, velocity{};
    int space = 0;
    std::array<Reach, layer_count> reach{};
    std::array<bool, layer_count> asks_for_levels{};

private:
    [[nodiscard]] Reach any_reach(Random &random) const;
    [[nodiscard]] Point stretch(int layer) const;
    // `gaps` has the distance along each sliced axis.
    [[nodiscard]] bool is_within(int layer, Point gaps, double radius) const;
    [[nodiscard]] Ids widened(int layer, double radius, int lod, int levels_up) const;

    const Plan *plan_;
    bool is_box_ = false;
};

} // namespace ows::test::sim
