#include "replay/cast.hpp"

#include <utility>

namespace ows::tools {
namespace {

constexpr double route_reach_s = 120;
constexpr double route_renewal_s = 10;

// Where an observer is, and then its samples for the next while, no closer than a frame unless one is a teleport.
std::vector<ows_waypoint> route_from(Sample here, std::span<const Sample> ahead, double start_s, double speed,
                                     double fps) {
    std::vector<ows_waypoint> route;
    const auto clock_s = [&](const Sample &sample) { return start_s + sample.time_s / speed; };
    const auto add = [&](const Sample &sample) {
        const auto [x, y, z] = sample.position;
        route.push_back(
            {{x, y, z}, clock_s(sample), sample.space, sample.teleport ? uint32_t{OWS_WAYPOINT_TELEPORT} : 0, {}});
    };
    here.teleport = false;
    add(here);
    for (size_t i = 0; i < ahead.size() && route.back().time_s < route.front().time_s + route_reach_s; ++i) {
        const bool needed = ahead[i].teleport || i + 1 == ahead.size() || ahead[i + 1].teleport;
        if (needed || clock_s(ahead[i + 1]) - route.back().time_s > 1 / fps) add(ahead[i]);
    }
    return route;
}

} // namespace

Cast::Cast(const Play &play, const ReplayOptions &options, ows_world *world)
    : play_(play), options_(options), world_(world), observers_(play.script.cast.size()) {
    for (const Script::Role &role : play.script.cast) actors_.push_back({TrackCursor(play.placed.tracks[role.track])});
}

uint32_t Cast::readiness(size_t observer) const {
    if (actors_[observer].handle == 0) return OWS_READINESS_READY;
    auto info = sized<ows_observer_info>();
    check(ows_observer_get_info(world_, actors_[observer].handle, &info, nullptr));
    return info.readiness;
}

bool Cast::any_is_pending() const {
    for (size_t observer = 0; observer < actors_.size(); ++observer)
        if (readiness(observer) == OWS_READINESS_PENDING) return true;
    return false;
}

bool Cast::any_is_arriving() const { return std::ranges::any_of(actors_, &Actor::is_arriving); }

bool Cast::may_be_late(size_t observer) {
    const uint32_t state = readiness(observer);
    if (state != OWS_READINESS_PENDING) actors_[observer].is_arriving = false;
    return state != OWS_READINESS_READY && !actors_[observer].is_arriving;
}

void Cast::move_to(double path_s) {
    if (path_s_ && path_s <= *path_s_) return;
    const double step_s = path_s - std::exchange(path_s_, path_s).value_or(path_s);
    for (size_t i = 0; i < actors_.size(); ++i) {
        Actor &actor = actors_[i];
        actor.is_held = actor.is_held && readiness(i) == OWS_READINESS_PENDING;
        actor.lag_s += actor.is_held ? step_s : 0;
        if (actor.is_held) continue;
        const Sample before = std::exchange(observers_[i].at, actor.cursor.at(path_s - actor.lag_s));
        const Sample &to = observers_[i].at;
        if (actor.handle == 0 || (to.position == before.position && !to.teleport)) continue;
        actor.is_arriving = false;
        actor.has_moved = true;
        const auto [x, y, z] = to.position;
        check(to.teleport ? ows_observer_teleport(world_, actor.handle, to.space, x, y, z, &error_)
                          : ows_observer_move(world_, actor.handle, x, y, z, &error_),
              error_);
    }
}

void Cast::describe(size_t observer, const ObserverSetup &setup) {
    const Sample &at = observers_[observer].at;
    const ObserverDesc desc(setup, play_.script.cast[observer].name, at.space, at.position);
    ows_observer &handle = actors_[observer].handle;
    check(handle == 0 ? ows_observer_add(world_, desc.get(), &handle, &error_)
                      : ows_observer_set(world_, handle, desc.get(), &error_),
          error_);
}

void Cast::play(const step::Describe &step) {
    Actor &actor = actors_[step.observer];
    actor.setup = options_.overridden(step.setup);
    for (const auto &[layer, window] : std::map(actor.setup.layers))
        if (const std::optional<uint8_t> &shadow = play_.script.layers[layer].shadow)
            actor.setup.layers[*shadow] = window;
    if (actor.handle == 0) {
        actor.is_arriving = true;
        routes_start_s_.reset();
    }
    describe(step.observer, actor.setup);
    ReplayObserver &observer = observers_[step.observer];
    observer = {observer.at, true, false, actor.setup.radius(), actor.setup.required_radius(), actor.setup.shape};
}

void Cast::play(const step::Remove &step) {
    Actor &actor = actors_[step.observer];
    if (actor.handle != 0) check(ows_observer_remove(world_, std::exchange(actor.handle, 0), nullptr));
    actor.is_arriving = observers_[step.observer].present = false;
}

void Cast::play(const step::Velocity &step) {
    if (handle(step.observer) == 0) return;
    Vec3 velocity = step.velocity.value_or(Vec3{});
    for (double &along : velocity) along *= options_.speed;
    check(ows_observer_set_velocity(world_, handle(step.observer), step.velocity ? velocity.data() : nullptr, &error_),
          error_);
}

void Cast::play(const step::View &step) {
    if (handle(step.observer) == 0) return;
    check(ows_observer_set_view(world_, handle(step.observer), step.planes.empty() ? nullptr : step.planes.data(),
                                &error_),
          error_);
}

void Cast::play(const step::Route &step, double update_time_s) {
    if (options_.route) return;
    std::vector<ows_waypoint> route = step.waypoints;
    for (ows_waypoint &point : route) point.time_s = step.is_timed ? update_time_s + point.time_s / options_.speed : 0;
    set_route(step.observer, route);
}

void Cast::set_route(size_t observer, std::span<const ows_waypoint> route) {
    if (handle(observer) == 0) return;
    check(ows_observer_set_route(world_, handle(observer), route.data(), static_cast<uint32_t>(route.size()), &error_),
          error_);
}

void Cast::require_all(bool requires_all) {
    for (size_t observer = 0; observer < actors_.size(); ++observer) {
        ObserverSetup whole = actors_[observer].setup;
        bool differs = false;
        for (auto &[layer, window] : whole.layers)
            differs = std::exchange(window.required, window.radius) != window.radius || differs;
        if (differs && handle(observer) != 0) describe(observer, requires_all ? whole : actors_[observer].setup);
        actors_[observer].is_arriving = false;
    }
}

void Cast::give_routes(double start_s, double now_s, double fps) {
    if (routes_start_s_ == start_s && now_s < routes_given_s_ + route_renewal_s) return;
    routes_start_s_ = start_s;
    routes_given_s_ = now_s;
    for (size_t i = 0; i < actors_.size(); ++i)
        if (handle(i) != 0)
            set_route(i, route_from(observers_[i].at, actors_[i].cursor.ahead(), start_s, options_.speed, fps));
}

} // namespace ows::tools
