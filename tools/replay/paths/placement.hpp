#pragma once

#include "replay/paths/path.hpp"

#include <algorithm>
#include <limits>
#include <map>

namespace ows::tools {

// The box round some positions.
struct Extent {
    static constexpr double endless = std::numeric_limits<double>::infinity();

    Vec3 min{endless, endless, endless};
    Vec3 max{-endless, -endless, -endless};

    void add(const Vec3 &position) {
        for (size_t axis = 0; axis < 3; ++axis) {
            min[axis] = std::min(min[axis], position[axis]);
            max[axis] = std::max(max[axis], position[axis]);
        }
    }

    [[nodiscard]] double size(size_t axis) const { return max[axis] - min[axis]; }
};

std::map<uint16_t, Extent> extents_by_space(const std::vector<Track> &tracks);

// How a path's coordinates become the world's. Two numbers are for the world's sliced axes, three for x, y and z.
struct Placement {
    std::vector<double> scale; // One number serves every axis.
    std::vector<double> offset;
    bool fit = false;
};

// The paths' tracks in the world's coordinates and spaces.
struct PlacedTracks {
    std::vector<Track> tracks;
    double duration_s = 0;
    uint64_t teleports = 0;
    double fit_scale = 1; // Of the first space that is visited.
};

PlacedTracks place_paths(std::vector<Path> paths, const World &world, const Placement &placement, Feedback &feedback);

// Whether a sample is within the box round its space's cells.
bool is_inside(const World &world, const Sample &sample);

// "x 0 to 656, y 0 to 656": of the tracks and of the world, in the space where the tracks start.
std::string describe_extent(const World &world, const std::vector<Track> &tracks);
std::string describe_extent(const World &world, const ows_space_info &space);

// Follows a track forwards in time.
class TrackCursor {
public:
    explicit TrackCursor(const Track &track) : samples_(&track.samples) {}

    // Where the observer is; `teleport` says that it has jumped since the last call.
    // It stands still before its first sample, before a teleport, and after its last sample.
    Sample at(double time_s);

    // The samples that were still to come at the last call.
    [[nodiscard]] std::span<const Sample> ahead() const { return std::span(*samples_).subspan(index_ + 1); }

private:
    const std::vector<Sample> *samples_;
    size_t index_ = 0;
};

} // namespace ows::tools
