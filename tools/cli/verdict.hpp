#pragma once

#include "cli/replay_setup.hpp"

namespace ows::tools {

// A finished replay, and what is needed to explain it.
struct Verdict {
    const ReplaySetup &setup;
    const ReplayResult &result;

    // Why the replay says little about the world, with the remedy; or empty.
    [[nodiscard]] std::string doubt() const;

    void print_text(Console &console) const;
    void print_json(Console &console) const;
    void print_remedies(Console &console) const;
};

std::string places_json(std::span<const LateStretch> places, const World &world);
void print_places(std::span<const LateStretch> places, const ReplaySetup &setup, Console &console);

} // namespace ows::tools
