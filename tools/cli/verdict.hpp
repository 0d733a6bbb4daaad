#pragma once

#include "cli/console.hpp"
#include "replay/replay.hpp"

namespace ows::tools {

// A finished replay, and what is needed to explain it.
struct Verdict {
    const World &world;
    const PlacedTracks &placed;
    const ReplayOptions &options;
    const ReplayResult &result;
    std::string device_name;
    bool fitted;

    // Why the replay says little about the world, with the remedy; or empty.
    [[nodiscard]] std::string doubt() const;

    void print_text(Console &console) const;
    void print_json(Console &console) const;
};

} // namespace ows::tools
