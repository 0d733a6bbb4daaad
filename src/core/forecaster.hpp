#pragma once

#include "core/interest.hpp"
#include "core/portals.hpp"

namespace ows::core {

// The times that a forecast is made for.
struct Timing {
    double host_s = 0;   // The host's clock, which routes are on.
    double motion_s = 0; // The same, but never going back.
    double frame_s = 0;
    double delay_s = 0; // From asking for a chunk to its delivery, as things stand.
    double lookahead_s = 0;
    double read_s = 0;  // The part of the delay that the device takes.
    double spare = 1;   // The share of recent updates that found the device with room for more.
    bool roomy = false; // Half the budget or more is free, or only cache.

    [[nodiscard]] bool is_quick() const noexcept { return read_s < delay_s / 2; }
};

// Works out which cells each observer will require next, and how soon: along its route or its motion, and through
// the portals near it.
//
// The required window is swept along the course in slices that widen with the doubt. A cell is as urgent as the time
// at which the first slice meets it, so the likely path is read first and the unlikely only with what is left over.
class Forecaster {
public:
    Forecaster(const std::vector<Layer> &layers, Bricks &bricks, Chunks &chunks, Locating &locating, Interest &interest,
               std::uint64_t handle_salt)
        : layers_(layers), bricks_(bricks), chunks_(chunks), locating_(locating), interest_(interest),
          portals_(handle_salt) {}

    [[nodiscard]] Portals &portals() noexcept { return portals_; }

    // Before and after the windows are merged.
    void observe(const Timing &timing);
    // With `hurries_windows`, the chunks of a window that will soon be required go ahead of the rest of it. They lose
    // that place once they are delivered, so in a window that does not fit they would displace each other for ever.
    void plan(const Timing &timing, bool hurries_windows);
    // Refills the queues of the forecasts that have a cell in a stirred brick.
    void requeue();

    struct Warning {
        std::uint64_t observer;
        double within_s;
    };
    [[nodiscard]] std::vector<Warning> &warnings() noexcept { return warnings_; }

private:
    struct Slice {
        std::uint16_t space;
        Vec3 centre;
        double radius;
        double at_s;    // When its edge is reached...
        double after_s; // ...and that of the slice before.
        double closing_speed;
        bool unlikely = false;
    };
    // One observer and one layer.
    struct Sweep {
        Observer &observer;
        const Window &window;
        const Vec3 &cell_size;
        double radius, side, slack;
        std::size_t most_cells;
    };

    [[nodiscard]] bool is_due(const Observer &observer, const Timing &timing) const noexcept;
    void renew(std::uint64_t handle, Observer &observer, const Timing &timing);
    void let_go(Observer &observer, bool keep_in_flight);
    void fill_queue(Forecast &forecast) const;

    // In sweep.cpp. The first two return where the observer will be after the delay.
    void sweep_layer(std::uint64_t handle, Observer &observer, std::size_t layer, const Timing &timing);
    std::optional<Vec3> sweep_route(const Sweep &sweep, const Timing &timing);
    Vec3 sweep_motion(const Sweep &sweep, const Timing &timing);
    void sweep_surroundings(const Sweep &sweep, const Timing &timing);
    void sweep_portals(const Sweep &sweep, const Timing &timing);
    void read_index_at(const Sweep &sweep, const Vec3 &centre);
    [[nodiscard]] bool will_miss(const Sweep &sweep, const Vec3 &soon, const Timing &timing) const;
    void start_from_window(const Sweep &sweep);
    [[nodiscard]] bool shape(const Sweep &sweep, const Vec3 &centre, double radius, Place &place);
    bool add_slice(const Sweep &sweep, const Slice &slice);
    BrickId hold_brick(const Sweep &sweep, const Key &key);

    const std::vector<Layer> &layers_;
    Bricks &bricks_;
    Chunks &chunks_;
    Locating &locating_;
    Interest &interest_;
    Portals portals_;
    std::uint64_t portals_seen_ = 0;
    bool hurries_windows_ = true;
    std::uint64_t sweeps_ = 0;
    std::vector<Warning> warnings_;

    // The forecast in the making.
    std::vector<Ranked> cells_;
    std::vector<BrickId> held_;
    std::size_t layer_start_ = 0;
    Spans spans_, before_;
    const Spans *covered_ = nullptr; // What the next slice need not look at.
    Key last_brick_key_{};
    BrickId last_brick_ = no_id;
    std::vector<std::pair<double, const ows_portal *>> near_portals_;
};

} // namespace ows::core
