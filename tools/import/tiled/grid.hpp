#pragma once

#include "import/maps/map_world.hpp"

namespace ows::tools::tiled {

using maps::Node;
using maps::Point;

// A map's orientation. World units are those that Tiled gives objects in, where columns and rows are evenly spaced
// along x and y. They are the picture's pixels too, unless the map is isometric or oblique.
class Grid {
public:
    // A move in the picture, as whole tiles and the pixels left over.
    struct Shift {
        std::array<int64_t, 2> tiles;
        Point pixels;
    };

    explicit Grid(const Node &map);

    // The members of the map that say all this.
    [[nodiscard]] const Node &description() const { return description_; }
    [[nodiscard]] bool is_isometric() const { return isometric_; }
    [[nodiscard]] bool keeps_pixels() const { return x_axis_ == Point{1, 0} && y_axis_ == Point{0, 1}; }
    // From one column, and one row, to the next.
    [[nodiscard]] Point step() const { return step_; }

    [[nodiscard]] Point to_pixels(const Point &world) const;
    [[nodiscard]] Point to_world(const Point &pixels) const;
    [[nodiscard]] Shift shift(const Point &pixels) const;

private:
    [[nodiscard]] double determinant() const { return (x_axis_[0] * y_axis_[1]) - (x_axis_[1] * y_axis_[0]); }

    Node description_;
    bool isometric_ = false;
    Point step_{};
    Point period_{1, 1}; // In tiles: 2 along a staggered axis.
    Point x_axis_{1, 0}; // In pixels.
    Point y_axis_{0, 1};
};

} // namespace ows::tools::tiled
