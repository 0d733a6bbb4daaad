#pragma once

#include "import/ldtk/definitions.hpp"

namespace ows::tools::ldtk {

// Where a level goes.
struct LevelPlace {
    std::string world; // Its world's identifier; empty if the project has only one.
    std::string space;
    std::array<int64_t, 2> origin{}; // In pixels.
};

// Adds a level whose layers are in it to the world.
void read_level(const Node &level, const LevelPlace &place, Definitions &definitions, MapWorld &world);

} // namespace ows::tools::ldtk
