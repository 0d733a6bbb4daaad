#include "predict/route.hpp"

#include <algorithm>
#include <limits>

namespace ows::predict {
namespace {

// An observer that has left a route without times is looked for along this many of its legs.
constexpr std::size_t most_legs_searched = 256;

} // namespace

Route::Route(std::vector<Waypoint> waypoints, bool timed) : waypoints_(std::move(waypoints)), timed_(timed) {
    for (std::size_t i = 1; i < waypoints_.size(); ++i) {
        const Waypoint &before = waypoints_[i - 1];
        Waypoint &point = waypoints_[i];
        point.teleport = point.teleport || point.space != before.space;
        if (!timed) point.at = before.at + (point.teleport ? 0 : length(minus(point.position, before.position)));
    }
}

Waypoint Route::point_at(std::size_t next, double at) const noexcept {
    const Waypoint &from = waypoints_[next > 0 ? next - 1 : 0];
    const Waypoint &to = waypoints_[next];
    const double share = to.teleport || to.at <= from.at ? 0 : (at - from.at) / (to.at - from.at);
    return {blend(from.position, to.position, share), at, from.space, false};
}

// The first near pass counts, so that a route that crosses itself is not cut short.
void Route::find_nearest(std::uint16_t space, const Vec3 &position, const Vec3 &cell_size, double tolerance) noexcept {
    double nearest = std::numeric_limits<double>::infinity();
    const std::size_t first = std::max<std::size_t>(next_, 1);
    for (std::size_t index = first; index < std::min(waypoints_.size(), first + most_legs_searched); ++index) {
        const Waypoint &from = waypoints_[index - 1];
        const Waypoint &to = waypoints_[index];
        const Vec3 leg = to.teleport ? Vec3{} : sliced_part(minus(to.position, from.position), cell_size);
        const Vec3 offset = sliced_part(minus(position, from.position), cell_size);
        const double share = leg == Vec3{} ? 0 : std::clamp(dot(offset, leg) / dot(leg, leg), 0.0, 1.0);
        const double distance =
            from.space == space ? length(plus(offset, leg, -share)) : std::numeric_limits<double>::infinity();
        if (distance > nearest && nearest <= tolerance) return;
        if (distance > tolerance || distance >= nearest) continue;
        nearest = distance;
        next_ = index;
        here_ = from.at + ((to.at - from.at) * share);
    }
}

bool Route::follow(std::uint16_t space, const Vec3 &position, double time_s, const Vec3 &cell_size, double tolerance) {
    if (timed_) {
        next_ = static_cast<std::size_t>(std::ranges::upper_bound(waypoints_, time_s, {}, &Waypoint::at) -
                                         waypoints_.begin());
        here_ = time_s;
    } else {
        find_nearest(space, position, cell_size, tolerance);
    }
    if (next_ >= waypoints_.size()) return false;
    const Waypoint here = point_at(next_, here_);
    return here.space == space && length(sliced_part(minus(here.position, position), cell_size)) <= tolerance;
}

} // namespace ows::predict
