#pragma once

#include "replay/paths/placement.hpp"
#include "replay/script/script.hpp"

namespace ows::tools {

// All that is played: the tracks in the world's coordinates, and what the game does on them.
struct Play {
    PlacedTracks placed;
    Script script;
};

// Gives each track its observers: those of the file of observers if there is one, else those that its recording has,
// else one with a window of four cells. `world` gets the layers and spaces that a recorded game added.
Play cast_paths(std::vector<Path> paths, const std::string &observers_file, World &world, const Placement &placement,
                Feedback &feedback);

} // namespace ows::tools
