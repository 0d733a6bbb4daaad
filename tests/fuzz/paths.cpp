// A path as delimited text, a log, JSON or GPX. The first byte chooses the options.

#include "fuzz/tools.hpp"
#include "replay/paths/path.hpp"

#include <cmath>

namespace ows::fuzz {
namespace {

tools::PathOptions options_for(std::uint8_t bits) {
    tools::PathOptions options;
    switch (bits % 16) {
    case 1: options.columns = {"1", "2", "3"}; break;
    case 2: options.columns = {"none", "x", "y", "z"}; break;
    case 3: options.observer_column = options.space_column = options.teleport_column = "none"; break;
    case 4: options.observer_column = "id"; break;
    case 5: options.array = "samples"; break;
    case 6: options.time_unit_s = 0.001; break;
    case 7: options.pace = 2; break;
    case 8: options.decimal = tools::DecimalMark::point; break;
    case 9: options.decimal = tools::DecimalMark::comma; break;
    case 10: options.time_format = "%d/%m/%Y %H:%M:%S.%f"; break;
    case 11: options.degrees = true; break;
    case 12: options.lines = "pos"; break;
    case 13: options.columns = {"1+2", "3", "4"}; break;
    default: break;
    }
    return options;
}

// What a replay relies on.
void check_path(const tools::Path &path) {
    if (path.tracks.empty() || !std::isfinite(path.duration_s) || !std::isfinite(path.length))
        fault("A path is empty or endless.");
    for (const tools::Track &track : path.tracks) {
        if (track.samples.empty()) fault("A track is empty.");
        double time_s = 0;
        for (const tools::Sample &sample : track.samples) {
            const auto [x, y, z] = sample.position;
            if (!std::isfinite(x) || !std::isfinite(y) || !std::isfinite(z)) fault("A position is not finite.");
            if (sample.space > 0 && sample.space >= path.spaces.size()) fault("A space is unknown.");
            if (path.unplayable.empty() && !(sample.time_s >= time_s)) fault("Time goes back.");
            time_s = sample.time_s;
        }
    }
}

} // namespace

void run(std::string_view input) {
    const tools::PathOptions options = options_for(take<std::uint8_t>(input));
    write_file("path", input);
    Impatience feedback;
    unless_refused([&] { check_path(tools::read_path("path", options, feedback)); });
}

} // namespace ows::fuzz
