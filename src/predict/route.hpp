#pragma once

#include "grid/vector.hpp"

#include <algorithm>
#include <vector>

namespace ows::predict {

struct Waypoint {
    Vec3 position{};
    double at = 0; // The host's time; on a route without times, the distance along it.
    std::uint16_t space = 0;
    bool teleport = false;
};

// The path that the host says lies ahead.
class Route {
public:
    Route() = default;
    // Without `timed`, it fills in the waypoints' distances.
    Route(std::vector<Waypoint> waypoints, bool timed);

    [[nodiscard]] bool empty() const noexcept { return waypoints_.empty(); }
    [[nodiscard]] const std::vector<Waypoint> &waypoints() const noexcept { return waypoints_; }
    [[nodiscard]] bool is_timed() const noexcept { return timed_; }
    [[nodiscard]] std::size_t bytes() const noexcept { return waypoints_.capacity() * sizeof(Waypoint); }

    // Finds where the observer is on it. False if that is further than `tolerance` over the sliced axes, or past its
    // end.
    bool follow(std::uint16_t space, const Vec3 &position, double time_s, const Vec3 &cell_size, double tolerance);

    // Calls visit(waypoint, seconds from now) along the route from there, at most `step` apart, until it returns false
    // or `horizon_s` is reached. A point after a jump is marked as a teleport.
    template <class Visit>
    void walk(double horizon_s, double speed, double step, const Vec3 &cell_size, Visit &&visit) const {
        const double rate = timed_ ? 1 : speed;
        if (rate <= 0) return;
        const double end = here_ + (horizon_s * rate);
        Waypoint from = point_at(next_, here_);
        Vec3 last = from.position;
        for (std::size_t index = next_; index < waypoints_.size() && from.at < end; from = waypoints_[index++]) {
            const Waypoint &whole = waypoints_[index];
            if (whole.teleport && whole.at > end) return;
            const Waypoint to = whole.at > end ? point_at(index, end) : whole;
            const double distance = to.teleport ? 0 : length(sliced_part(minus(to.position, from.position), cell_size));
            const double parts = std::max(1.0, std::ceil(distance / step));
            const bool is_last = whole.at >= end || index + 1 == waypoints_.size() || waypoints_[index + 1].teleport;
            for (std::int64_t part = 1; static_cast<double>(part) <= parts; ++part) {
                const double share = static_cast<double>(part) / parts;
                const Waypoint point{blend(from.position, to.position, share), from.at + ((to.at - from.at) * share),
                                     to.space, to.teleport};
                if (!is_last && !to.teleport && length(sliced_part(minus(point.position, last), cell_size)) < step / 2)
                    continue;
                last = point.position;
                if (!visit(point, (point.at - here_) / rate)) return;
            }
        }
    }

private:
    // On the leg that ends at waypoint `next`.
    [[nodiscard]] Waypoint point_at(std::size_t next, double at) const noexcept;
    void find_nearest(std::uint16_t space, const Vec3 &position, const Vec3 &cell_size, double tolerance) noexcept;

    std::vector<Waypoint> waypoints_;
    bool timed_ = false;
    std::size_t next_ = 0; // The first waypoint still to come.
    double here_ = 0;
};

} // namespace ows::predict
