#pragma once

#include "interest/observers.hpp"
#include "predict/motion.hpp"
#include "predict/portals.hpp"
#include "predict/route.hpp"
#include "predict/sketch.hpp"

namespace ows::predict {

// The moment that forecasts are made at.
struct Moment {
    double host_s = 0;   // The host's clock, which routes are on.
    double motion_s = 0; // The same, but never going back.
    double frame_s = 0;
    bool is_roomy = false; // The windows take at most half the budget.
    bool is_full = false;  // Chunks of the windows are waiting for room.
    bool has_optional_demands = false;
};

// How the device behind one layer is doing.
struct Timing {
    double delay_s = 0; // From asking for a chunk until the host can use it, as things stand.
    double read_s = 0;  // The part of the delay that the device and the host's uploads take.
    double lookahead_s = 0;
    double spare = 1;    // The share of recent updates that found the device with room for more.
    double upload_s = 0; // The part of the delay that comes after the chunk's load.

    [[nodiscard]] bool is_quick() const noexcept { return read_s < delay_s / 2; }
    // True if a read takes long enough to show, even at a walk.
    [[nodiscard]] bool lags() const noexcept { return read_s > 0.008; }
};

// A cell that the required window will meet within a device's delay.
struct Contact {
    Key cell{};
    double slack_s = 0; // How long a read that starts now could wait. Negative if it would be late.
    double delay_s = 0;
};

// Works out which cells of one layer and level one observer will require next, and how soon.
//
// The required window is swept along the route or the course, in slices that widen with the doubt. A rim all round
// covers a change of mind, and the far sides of near portals follow. A cell is as urgent as the first time at which any
// of these meets it, so the likely way is read first, and the unlikely only with what is left over.
class Sweep {
public:
    // Memory that lasts from one sweep to the next.
    struct Scratch {
        Sketch sketch;
        std::vector<Contact> contacts;
        Spans spans, covered, coarse;
        std::vector<std::pair<double, const ows_portal *>> portals;
    };

    // The point that a forecast is made for. Where it may stand for several frames, that lies a little ahead, so that
    // the observer uses up the slack on both sides of it.
    [[nodiscard]] static Vec3 centre_for(const interest::Observer &observer, const Motion &motion, const Moment &moment,
                                         const Timing &slowest) noexcept;

    Sweep(const interest::ObserverSpec &spec, std::size_t layer, std::uint32_t lod, const Motion &motion,
          const Vec3 &centre, const Moment &moment, const Timing &timing, Scratch &scratch) noexcept;

    // Adds to the sketch and the contacts. `is_settled` tells that an observer at rest has been so for a moment.
    void run(Route &route, const Portals &portals, bool is_settled);

    // The forecast is wider by this much than it need be, and stands until the observer has used that up.
    [[nodiscard]] double slack() const noexcept { return slack_; }

private:
    struct Slice {
        std::uint16_t space;
        Vec3 centre;
        double radius;
        double at_s;    // When its edge is reached...
        double after_s; // ...and that of the slice before.
        double closing_speed;
    };

    // The first two return where the observer will be after the delay.
    std::optional<Vec3> sweep_route(Route &route);
    Vec3 sweep_course();
    void sweep_rim();
    void sweep_rim_of(const Pacing::Box &box);
    [[nodiscard]] double rim_width() const noexcept;
    void sweep_portals(const Portals &portals);
    void read_index_at(const Vec3 &centre);
    void list_contacts(const Vec3 &soon);

    // False if the centre is off the grid.
    bool draw(Spans &spans, const Vec3 &centre, double radius) const;
    bool add_slice(const Slice &slice);
    template <class TimeOf>
    void add_uncovered(std::uint16_t space, TimeOf &&time_of);
    // Cells that come and go together are measured as one.
    [[nodiscard]] Place place_at(const Vec3 &position) const noexcept {
        return reach_.place_at(position, grid_.lod + static_cast<std::uint32_t>(grain_));
    }
    [[nodiscard]] double gap_of(const Place &place, std::int64_t x, const Run &run) const noexcept;
    [[nodiscard]] Vec3 way_to(const Place &place, std::int64_t x, const Run &run) const noexcept;

    const interest::ObserverSpec &spec_;
    const interest::Reach &reach_;
    const Motion &motion_;
    const Moment &moment_;
    const Timing &timing_;
    Scratch &scratch_;
    const Key grid_;
    const BrickShape shape_;
    const int grain_;
    const Vec3 centre_, velocity_;
    const double present_radius_; // What it requires now. With height, that may be less than it soon will.
    const double radius_, side_, speed_;
    const double shake_; // How far its tremble takes it.
    const double slack_;
    const bool goes_ahead_of_others_;
    std::size_t cells_left_ = 0;
};

} // namespace ows::predict
