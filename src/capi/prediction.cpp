// What a host can tell of the way ahead.

#include "capi/recording.hpp"

using namespace ows::capi;
using ows::recording::Recorder;

namespace {

constexpr std::uint32_t most_waypoints = 1U << 24U;
// Faster than anything that could be streamed, and slow enough that no product of it overflows.
constexpr double fastest_speed = 1e15;

ows::predict::Route read_route(const ows_world &world, std::span<const ows_waypoint> given) {
    std::vector<ows::predict::Waypoint> waypoints;
    waypoints.reserve(given.size());
    bool timed = false;
    for (const ows_waypoint &point : given) {
        check_reserved(point, "ows_waypoint");
        check_positions(point.position);
        ows::require(std::ranges::all_of(point.position, [](double at) { return std::abs(at) < 1e30; }),
                     "A waypoint is off every grid.");
        ows::require(point.flags <= OWS_WAYPOINT_TELEPORT, "A waypoint has a flag that this library does not know.");
        ows::require(std::isfinite(point.time_s) && (waypoints.empty() || point.time_s >= waypoints.back().at),
                     "The waypoints' times must be finite, and must not go back.");
        timed = timed || point.time_s != 0;
        waypoints.push_back(
            {std::to_array(point.position), point.time_s, read_space(world, point.space), point.flags != 0});
    }
    return {std::move(waypoints), timed};
}

} // namespace

ows_status ows_observer_set_velocity(ows_world *world, ows_observer observer, const double *velocity,
                                     ows_error *error) {
    return with_world(world, error, [&](ows_world &self) {
        std::optional<ows::Vec3> given;
        if (velocity != nullptr) given = {velocity[0], velocity[1], velocity[2]};
        ows::require(!given || ows::length(*given) <= fastest_speed, "A velocity must be finite, and at most 1e15.");
        self.streamer().forecaster().give_velocity(observer, given);
        record(self, [&](Recorder &recorder) { note_velocity(recorder.tape(), recorder.number_of(observer), given); });
    });
}

ows_status ows_observer_set_route(ows_world *world, ows_observer observer, const ows_waypoint *waypoints,
                                  uint32_t count, ows_error *error) {
    return with_world_or_refuse(world, error, [&](ows_world &self) {
        ows::require(count <= most_waypoints, "A route has at most 16,777,216 waypoints.");
        self.streamer().forecaster().set_route(observer, read_route(self, read_array(waypoints, count, "waypoints")));
        const ows::predict::Route &route = self.streamer().forecaster().given_for(observer).route;
        self.latch().guard([&] {
            record(self, [&](Recorder &recorder) { note_route(recorder.tape(), recorder.number_of(observer), route); });
        });
    });
}

ows_status ows_observer_set_view(ows_world *world, ows_observer observer, const double *planes, ows_error *error) {
    return with_world(world, error, [&](ows_world &self) {
        const auto finite = [](double value) { return std::isfinite(value); };
        ows::require(planes == nullptr || std::all_of(planes, planes + 24, finite), "A view's planes must be finite.");
        const auto view = planes != nullptr ? std::optional(ows::Frustum(planes)) : std::nullopt;
        self.streamer().observers().set_view(observer, view);
        record(self, [&](Recorder &recorder) { note_view(recorder.tape(), recorder.number_of(observer), view); });
    });
}

ows_status ows_portal_add(ows_world *world, const ows_portal *portal, uint64_t *out_handle, ows_error *error) {
    return with_world(world, error, [&](ows_world &self) {
        non_null(out_handle, "out_handle") = 0;
        check_reserved(non_null(portal, "portal"), "ows_portal");
        ows::check_portal(*portal, self.schema().spaces.size());
        *out_handle = self.streamer().forecaster().add_portal(*portal);
        record(self, [&](Recorder &recorder) { note_portal(recorder.tape(), *out_handle, *portal); });
    });
}
