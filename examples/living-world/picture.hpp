#pragma once

#include "land.hpp"

#include <string>

namespace living {

// The chunks within `reach` of one, which must be resident.
struct Area {
    std::int32_t cell_x, cell_y, reach;
};

// Writes a map of the area as a BMP file, with a pixel for each column. False if that fails.
bool write_picture(const ows_world *world, const Land &land, const Area &area, const std::string &path);

} // namespace living
