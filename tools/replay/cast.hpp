#pragma once

#include "replay/frame.hpp"
#include "replay/options.hpp"
#include "replay/script/casting.hpp"

namespace ows::tools {

// The observers of a replay, which it moves along their tracks.
class Cast {
public:
    Cast(const Play &play, const ReplayOptions &options, ows_world *world);

    [[nodiscard]] std::span<ReplayObserver> observers() { return observers_; }
    // 0 for one that is not there.
    [[nodiscard]] ows_observer handle(size_t observer) const { return actors_[observer].handle; }
    [[nodiscard]] uint32_t readiness(size_t observer) const;
    [[nodiscard]] bool any_is_pending() const;
    // Whether the library says that the observer lacks something, and its own loading screen is over.
    [[nodiscard]] bool may_be_late(size_t observer);
    [[nodiscard]] bool has_moved(size_t observer) const { return actors_[observer].has_moved; }
    // True from when an observer joins until it has been ready once or has moved.
    [[nodiscard]] bool any_is_arriving() const;

    // Moves the observers to where their tracks have them at this time, unless they are further on.
    void move_to(double path_s);
    void play(const step::Describe &step);
    void play(const step::Remove &step);
    void play(const step::Arrive &step) { actors_[step.observer].is_held = true; }
    void play(const step::Curtain &step) { actors_[step.observer].is_arriving = handle(step.observer) != 0; }
    void play(const step::Velocity &step);
    void play(const step::View &step);
    // `update_time_s` is what the next update will be given.
    void play(const step::Route &step, double update_time_s);
    // For a loading screen: makes all of each window required, or only its own part again.
    void require_all(bool requires_all);
    // Tells the library the way ahead. `start_s` is the device's time for frame 0.
    void give_routes(double start_s, double now_s, double fps);

private:
    struct Actor {
        TrackCursor cursor;
        ObserverSetup setup{};
        ows_observer handle = 0;
        bool is_arriving = false;
        bool has_moved = false;
        bool is_held = false; // By its own loading screen...
        double lag_s = 0;     // ...which has put it this far behind its track.
    };

    void describe(size_t observer, const ObserverSetup &setup);
    void set_route(size_t observer, std::span<const ows_waypoint> route);

    const Play &play_;
    const ReplayOptions &options_;
    ows_world *const world_;
    std::vector<Actor> actors_;
    std::vector<ReplayObserver> observers_;
    std::optional<double> path_s_;
    std::optional<double> routes_start_s_; // What the routes' times were reckoned from...
    double routes_given_s_ = 0;            // ...and when.
    ows_error error_{};
};

} // namespace ows::tools
