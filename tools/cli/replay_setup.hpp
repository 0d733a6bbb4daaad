#pragma once

#include "cli/command.hpp"
#include "replay/replay.hpp"

namespace ows::tools {

// The parameters that `replay` and `tune` share, from WORLD on.
Parameters replay_parameters();

// What those parameters ask for, read and checked.
struct ReplaySetup {
    ReplaySetup(const Arguments &arguments, Console &console);

    Placement placement;
    ReplayOptions options;
    World world; // Opened plainly.
    Play play;
    std::string device_name;
};

} // namespace ows::tools
