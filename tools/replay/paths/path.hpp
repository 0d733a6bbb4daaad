#pragma once

#include "common/feedback.hpp"
#include "common/table/values.hpp"
#include "common/world.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace ows::tools {

// How to read a path file. Whatever is left empty is found from the file.
struct PathOptions {
    std::vector<std::string> columns; // Time ("none" for no time) and two or three coordinates.
    std::string observer_column;      // These three may be "none".
    std::string space_column;
    std::string teleport_column;
    std::string array; // Which of a JSON document's arrays holds the samples.
    std::string lines; // What the lines of a log that hold the samples have in them.
    std::string time_format;
    std::string height_unit;     // A word that metres_in knows.
    std::optional<bool> degrees; // Whether the first two coordinates are longitude and latitude.
    std::optional<double> time_unit_s;
    std::optional<double> pace; // Units a second, in place of the file's times.
    DecimalMark decimal = DecimalMark::unknown;
};

struct Sample {
    double time_s = 0; // From the file's earliest time.
    Vec3 position{};
    uint16_t space = 0;    // An index into Path::spaces.
    bool teleport = false; // The observer jumps here from the sample before.
};

// One observer's samples, in order of time.
struct Track {
    std::string observer;
    std::vector<Sample> samples;
    // Only a recording says when an observer came and went.
    double joins_s = 0;
    std::optional<double> leaves_s;

    [[nodiscard]] bool is_present(double time_s) const {
        return time_s >= joins_s && time_s <= leaves_s.value_or(time_s);
    }
};

// What one file holds.
struct Path {
    std::string file;
    std::string format;
    std::string time_column;                     // Empty without one.
    std::vector<std::string> coordinate_columns; // Two or three.
    bool geographic = false;                     // Positions are metres east, north and up.
    bool recorded = false;                       // By ows_world_set_recording, and so in the world's own axes.
    std::vector<std::string> spaces;             // Empty without a column for them.
    std::vector<Track> tracks;
    uint64_t samples = 0;
    uint64_t untimed = 0;
    uint64_t teleports = 0;
    double first_time_s = 0; // As the file has it.
    double duration_s = 0;
    double length = 0;
    // If not empty: why the samples have no usable times, and the remedy.
    std::string unplayable;
    // The text of a recording that has its game's set-up. Empty for any other path, and if its times were replaced.
    std::string notes;
};

// Reads a recording, delimited text, an engine's log, JSON, JSON Lines, GeoJSON or GPX, told apart by their content.
Path read_path(const std::string &file, const PathOptions &options, Feedback &feedback);

} // namespace ows::tools
