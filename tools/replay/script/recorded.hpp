#pragma once

#include "replay/paths/path.hpp"
#include "replay/script/script.hpp"

namespace ows::tools {

// Adds to `script` what a recording says beyond its samples, and to `world` the layers and spaces that its game added.
// Its tracks are to be those from `first_track` on. Of several recordings, the first one sets up the world.
void read_recorded_setup(const Path &path, size_t first_track, World &world, Script &script, Feedback &feedback);

// When a track teleported, if it has stood still from then until `time_s`. A game that ends such a stand with a wait
// has shown a loading screen throughout.
std::optional<double> standing_since_teleport(const Track &track, double time_s);

} // namespace ows::tools
