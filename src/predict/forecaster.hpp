#pragma once

#include "base/ring.hpp"
#include "predict/sweep.hpp"

namespace ows::predict {

// Follows the observers' motion, decides when each needs a new forecast, and puts that into the bricks as outlooks.
// An observer that has stopped keeps its last forecast, and is not visited again.
class Forecaster {
public:
    Forecaster(interest::Observers &observers, interest::Bricks &bricks, std::uint64_t handle_salt) noexcept
        : observers_(observers), bricks_(bricks), portals_(handle_salt) {}

    // ---- The host's calls. Those with an observer throw for a stale one.
    void add(std::uint64_t observer);
    void give_velocity(std::uint64_t observer, const std::optional<Vec3> &velocity);
    void set_route(std::uint64_t observer, Route route);
    [[nodiscard]] Vec3 velocity_of(std::uint64_t observer) const;
    struct Given {
        const std::optional<Vec3> &velocity;
        const Route &route;
    };
    [[nodiscard]] Given given_for(std::uint64_t observer);
    [[nodiscard]] Portals &portals() noexcept { return portals_; }
    std::uint64_t add_portal(const ows_portal &portal);
    // False for a stale handle.
    bool remove_portal(std::uint64_t handle);

    // Once an update, before the windows are merged. There is a timing for each layer.
    void observe(const Moment &moment, std::span<const Timing> timings);

    [[nodiscard]] bool has_due() const noexcept { return !due_.empty(); }
    struct Renewal {
        std::uint64_t observer;
        std::span<const Contact> contacts;
    };
    // Renews the forecast that has been due for longest.
    Renewal renew_next();
    // Notes that the observer is heading for a miss. True for the first of a run of such frames.
    [[nodiscard]] bool note_miss(std::uint64_t observer);

    [[nodiscard]] std::size_t bytes() const noexcept;

private:
    struct Track {
        // What its forecast was made for.
        Vec3 centre{};
        double slack = 0;
        double sampled_at_s = 0;
        bool is_due = false;
        bool is_watched = false;
        bool is_settled = false; // It has been looked at since it last jumped.
        bool has_stopped = true;
        std::uint64_t handle = 0;
        Vec3 velocity{};
        double lookahead_s = 0;

        Motion motion;
        Route route;
        std::vector<interest::Foothold> footholds;
        double may_warn_at_s = 0;
    };
    struct Visit {
        std::uint64_t handle = 0;
        double at_s = 0;
    };

    [[nodiscard]] Track &track_of(const interest::Observer &observer) noexcept {
        return tracks_[SlotMap<interest::Observer>::index_of(observer.handle)];
    }
    void take_timings(std::span<const Timing> timings);
    void note_news(const interest::Observer &observer, Track &track);
    void sample(const interest::Observer &observer, Track &track);
    void visit(std::uint64_t handle);
    void watch(Track &track);
    void make_due(Track &track);
    void replace_outlooks(Track &track);
    void withdraw(Track &track);

    interest::Observers &observers_;
    interest::Bricks &bricks_;
    Portals portals_;
    PagedVector<Track, 16> tracks_;
    Ring<std::uint64_t> due_;
    Ring<Visit> visits_; // To those that may change with no call from the host.
    bool all_are_due_ = false;

    Moment moment_;
    std::vector<Timing> timings_;
    Timing slowest_, planned_for_;

    Sweep::Scratch scratch_;
    std::vector<interest::Foothold> footholds_;
    std::uint64_t renewals_ = 0;
    std::size_t track_bytes_ = 0; // Of their footholds and routes.
};

} // namespace ows::predict
