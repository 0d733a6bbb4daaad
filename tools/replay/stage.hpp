#pragma once

#include "replay/replay.hpp"

#include <chrono>

namespace ows::tools {

// A world that streams from a device, with an observer on each track and the events of its current frame.
class Stage {
public:
    Stage(const PlacedTracks &placed, const ReplayOptions &options, ReplayResult &result);
    ~Stage();
    Stage(const Stage &) = delete;
    Stage &operator=(const Stage &) = delete;

    [[nodiscard]] const World &world() const { return world_; }
    [[nodiscard]] Device &device() { return *device_; }
    [[nodiscard]] std::vector<ows_event> &events() { return events_; }
    [[nodiscard]] std::span<ReplayObserver> observers() { return observers_; }

    // Adds the first observers and loads their whole windows, as behind a loading screen.
    void load_first_window(Feedback &feedback);
    // Keeps the loading screen up for what is being read ahead, which takes the place of a wider window. It waits at
    // most as long again as the first window took.
    void finish_reading_ahead();

    // Moves, adds and removes observers, as their tracks have them at this time of the path.
    void move_to(double path_s);

    // Tells the library the way ahead. `start_s` is the device's time for frame 0.
    void give_routes(double start_s);

    // Returns the real time that it took.
    std::chrono::nanoseconds update();

    // Whether the library says that the observer lacks something, and its own loading screen is over.
    [[nodiscard]] bool may_be_late(size_t observer);

    // Makes the save durable. Nothing streams after this.
    void flush();

private:
    struct Actor {
        TrackCursor cursor;
        ows_observer handle = 0;
        bool arriving = false; // It has joined late, and has neither moved nor been ready yet.
    };

    ows_world_desc world_desc();
    void on_event(const ows_event &event);
    void note_save_failure(const char *text);
    [[nodiscard]] ows_observer_desc observer_desc(const Sample &at, double required_radius) const;
    void add_observer(size_t index, double required_radius);
    [[nodiscard]] uint32_t readiness(const Actor &actor) const;
    [[nodiscard]] double loading_step_s() const;
    void update_while_pending(Feedback &feedback);

    const PlacedTracks &placed_;
    const ReplayOptions &options_;
    ReplayResult &result_;
    std::vector<ows_event> events_;
    std::vector<Actor> actors_;
    std::vector<ReplayObserver> observers_;
    std::optional<double> routes_start_s_; // What the routes' times were reckoned from...
    double routes_given_s_ = 0;            // ...and when.
    bool closing_ = false;
    ows_error error_{};
    std::unique_ptr<Device> device_;
    World world_; // Last, because closing it calls back into the rest.
};

} // namespace ows::tools
