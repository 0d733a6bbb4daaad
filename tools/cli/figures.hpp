#pragma once

// What `replay` and `report` both print of a run.

#include "cli/console.hpp"
#include "replay/frame.hpp"

namespace ows::tools {

// "0.3%"
std::string share_text(uint64_t part, uint64_t whole);

// The keys and values of `--json`, without the braces.
std::string figures_json(const ReplayResult &result, const Scene &scene);
std::string places_json(std::span<const LateStretch> places, const Scene &scene);

// The lines on chunks, reads, memory and updates.
void print_figures(const ReplayResult &result, Console &console);
void print_places(std::span<const LateStretch> places, const Scene &scene, Console &console);

} // namespace ows::tools
