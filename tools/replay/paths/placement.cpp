#include "replay/paths/placement.hpp"

#include "common/text.hpp"

#include <cmath>

namespace ows::tools {
namespace {

// The share of the world that a fitted path spans.
constexpr double fit_share = 0.9;

// Catches a Y-up recording on a Z-up world, and the reverse.
void doubt_up_axis(const Path &path, const World &world, Feedback &feedback) {
    const auto [across, along, up] = world.ground_axes();
    if (world.is_sliced(up) || !world.is_sliced(along)) return;
    const Extent extent = extents_by_space(path.tracks).begin()->second;
    const size_t still = extent.size(across) < extent.size(along) ? across : along;
    if (extent.size(still) * 4 >= extent.size(up)) return;
    const size_t moving = still == across ? along : across;
    feedback.warn(fmt::format("{} spans {:.4g} along {}, which this world does not slice, and only {:.4g} along {}. If "
                              "its up axis is {}, use --columns {},{},{}.",
                              path.file, extent.size(up), "xyz"[up], extent.size(still), "xyz"[still], "xyz"[still],
                              path.time_column.empty() ? "none" : path.time_column,
                              path.coordinate_columns[std::min(moving, up)],
                              path.coordinate_columns[std::max(moving, up)]));
}

// By name, or else by number.
uint16_t world_space(const World &world, const Path &path, const std::string &name) {
    try {
        return world.find_space(name);
    } catch (const Failure &failure) {
        const int64_t number = to_integer(name).value_or(-1);
        if (number >= 0 && static_cast<size_t>(number) < world.spaces().size()) return static_cast<uint16_t>(number);
        refuse("{}: {} To ignore the path's spaces, use --space-column none.", path.file, failure.what());
    }
}

void move_to_world_axes(Path &path, const World &world, Feedback &feedback) {
    const bool on_ground = path.geographic || path.coordinate_columns.size() == 2;
    if (!on_ground && !path.recorded) doubt_up_axis(path, world, feedback);
    const auto axes = on_ground ? world.ground_axes() : std::array<size_t, 3>{0, 1, 2};
    std::vector<uint16_t> spaces;
    spaces.reserve(path.spaces.size());
    for (const std::string &name : path.spaces) spaces.push_back(world_space(world, path, name));
    for (Track &track : path.tracks)
        for (Sample &sample : track.samples) {
            const Vec3 written = sample.position;
            for (size_t i = 0; i < 3; ++i) sample.position[axes[i]] = written[i];
            if (!spaces.empty()) sample.space = spaces[sample.space];
        }
}

struct Transform {
    Vec3 from{};
    Vec3 scale{1, 1, 1};
    Vec3 to{};
};

Vec3 per_axis(const std::vector<double> &numbers, const World &world, double otherwise) {
    if (numbers.size() == 1) otherwise = numbers[0];
    Vec3 result{otherwise, otherwise, otherwise};
    const auto axes = world.ground_axes();
    for (size_t i = 0; i < numbers.size(); ++i) result[numbers.size() == 2 ? axes[i] : i] = numbers[i];
    return result;
}

// One scale for all axes, so that the path keeps its shape, with its middle on the world's.
Transform fitting(const Extent &extent, const ows_space_info &space) {
    Transform transform;
    double scale = Extent::endless;
    for (size_t axis = 0; axis < 3; ++axis) {
        const double room = space.max[axis] - space.min[axis];
        if (room > 0 && extent.size(axis) > 0) scale = std::min(scale, fit_share * room / extent.size(axis));
        transform.from[axis] = extent.min[axis] + extent.size(axis) / 2;
        transform.to[axis] = space.min[axis] + room / 2;
    }
    if (std::isfinite(scale)) transform.scale = {scale, scale, scale};
    return transform;
}

std::string describe_box(const World &world, const double *min, const double *max) {
    std::vector<std::string> parts;
    for (size_t axis = 0; axis < 3; ++axis)
        if (world.is_sliced(axis))
            parts.push_back(fmt::format("{} {:.7g} to {:.7g}", "xyz"[axis], min[axis], max[axis]));
    return listed(parts);
}

} // namespace

std::map<uint16_t, Extent> extents_by_space(const std::vector<Track> &tracks) {
    std::map<uint16_t, Extent> extents;
    for (const Track &track : tracks)
        for (const Sample &sample : track.samples) extents[sample.space].add(sample.position);
    return extents;
}

PlacedTracks place_paths(std::vector<Path> paths, const World &world, const Placement &placement, Feedback &feedback) {
    PlacedTracks placed;
    for (Path &path : paths) {
        if (!path.unplayable.empty()) refuse("{}", path.unplayable);
        move_to_world_axes(path, world, feedback);
        placed.duration_s = std::max(placed.duration_s, path.duration_s);
        placed.teleports += path.teleports;
        for (Track &track : path.tracks) placed.tracks.push_back(std::move(track));
    }
    std::map<uint16_t, Transform> transforms;
    const Transform given{{}, per_axis(placement.scale, world, 1), per_axis(placement.offset, world, 0)};
    for (const auto &[space, extent] : extents_by_space(placed.tracks))
        transforms[space] = placement.fit ? fitting(extent, world.spaces()[space]) : given;
    if (placement.fit) placed.fit_scale = transforms[placed.tracks[0].samples[0].space].scale[0];
    for (Track &track : placed.tracks)
        for (Sample &sample : track.samples) {
            const Transform &transform = transforms[sample.space];
            for (size_t axis = 0; axis < 3; ++axis)
                sample.position[axis] =
                    (sample.position[axis] - transform.from[axis]) * transform.scale[axis] + transform.to[axis];
        }
    return placed;
}

bool is_inside(const World &world, const Sample &sample) {
    const ows_space_info &space = world.spaces()[sample.space];
    for (size_t axis = 0; axis < 3; ++axis)
        if (space.min[axis] < space.max[axis] &&
            (sample.position[axis] < space.min[axis] || sample.position[axis] > space.max[axis]))
            return false;
    return true;
}

std::string describe_extent(const World &world, const std::vector<Track> &tracks) {
    const Extent extent = extents_by_space(tracks)[tracks[0].samples[0].space];
    return describe_box(world, extent.min.data(), extent.max.data());
}

std::string describe_extent(const World &world, const ows_space_info &space) {
    return describe_box(world, space.min, space.max);
}

Sample TrackCursor::at(double time_s) {
    const std::vector<Sample> &samples = *samples_;
    bool jumped = false;
    while (index_ + 1 < samples.size() && samples[index_ + 1].time_s <= time_s) {
        ++index_;
        jumped = jumped || samples[index_].teleport;
    }
    Sample here = samples[index_];
    if (index_ + 1 < samples.size() && time_s > here.time_s && !samples[index_ + 1].teleport) {
        const Sample &next = samples[index_ + 1];
        const double share = (time_s - here.time_s) / (next.time_s - here.time_s);
        for (size_t axis = 0; axis < 3; ++axis)
            here.position[axis] += (next.position[axis] - here.position[axis]) * share;
    }
    here.time_s = time_s;
    here.teleport = jumped;
    return here;
}

} // namespace ows::tools
