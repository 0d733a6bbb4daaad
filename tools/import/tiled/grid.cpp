#include "import/tiled/grid.hpp"

#include "common/text.hpp"

#include <cmath>

namespace ows::tools::tiled {

Grid::Grid(const Node &map) : description_(map.only({"tilewidth", "tileheight"})) {
    const auto width = static_cast<double>(map.need("tilewidth").integer(1, maps::max_tile_pixels));
    const auto height = static_cast<double>(map.need("tileheight").integer(1, maps::max_tile_pixels));
    const std::string orientation = map.text_or("orientation", "orthogonal");
    description_.set("orientation", orientation);
    step_ = {width, height};
    if (orientation == "isometric") {
        isometric_ = true;
        step_ = {height, height};
        x_axis_ = {width / height / 2, 0.5};
        y_axis_ = {-x_axis_[0], 0.5};
    } else if (orientation == "oblique") {
        const Point skew{static_cast<double>(map.integer_or("skewx", 0)),
                         static_cast<double>(map.integer_or("skewy", 0))};
        description_.set("skewx", skew[0]);
        description_.set("skewy", skew[1]);
        x_axis_[1] = skew[1] / width;
        y_axis_[0] = skew[0] / height;
        if (skew[0] * skew[1] == width * height) map.fail("the map's skew flattens it into a line.");
    } else if (is_one_of(orientation, {"staggered", "hexagonal"})) {
        const size_t axis = map.text_or("staggeraxis") == "x" ? 0 : 1;
        const auto side = static_cast<double>(
            orientation == "hexagonal" ? map.integer_or("hexsidelength", 0, 0, maps::max_tile_pixels) : 0);
        description_.set("staggeraxis", axis == 0 ? "x" : "y");
        description_.set("staggerindex", map.text_or("staggerindex", "odd"));
        description_.set("hexsidelength", side);
        // Tiled draws on whole pixels: it rounds each slope of a tile towards 0, so the step across the axis is even.
        step_[axis] = std::max(1.0, std::trunc((step_[axis] - side) / 2) + side);
        step_[1 - axis] = std::max(1.0, 2 * std::trunc(step_[1 - axis] / 2));
        period_[axis] = 2;
    } else if (orientation != "orthogonal") {
        map["orientation"].fail("the orientation {} is not orthogonal, isometric, staggered, hexagonal or oblique.",
                                excerpt(orientation));
    }
}

Point Grid::to_pixels(const Point &world) const {
    return {(world[0] * x_axis_[0]) + (world[1] * y_axis_[0]), (world[0] * x_axis_[1]) + (world[1] * y_axis_[1])};
}

Point Grid::to_world(const Point &pixels) const {
    return {((pixels[0] * y_axis_[1]) - (pixels[1] * y_axis_[0])) / determinant(),
            ((pixels[1] * x_axis_[0]) - (pixels[0] * x_axis_[1])) / determinant()};
}

Grid::Shift Grid::shift(const Point &pixels) const {
    constexpr double rounding = 1e-6; // So that an error in the last place does not cost a whole tile.
    Shift shift{};
    Point rest = to_world(pixels);
    for (size_t axis = 0; axis < 2; ++axis) {
        const double tiles = std::floor((rest[axis] / step_[axis] / period_[axis]) + rounding) * period_[axis];
        shift.tiles[axis] = static_cast<int64_t>(std::clamp(tiles, -1e15, 1e15));
        rest[axis] -= tiles * step_[axis];
    }
    shift.pixels = to_pixels(rest);
    return shift;
}

} // namespace ows::tools::tiled
