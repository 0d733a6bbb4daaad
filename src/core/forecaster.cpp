// When forecasts are made, and their hold on cells. What goes into them is in sweep.cpp.

#include "core/forecaster.hpp"

namespace ows::core {
namespace {

// A route can bring a jump nearer while the observer stands still.
constexpr double route_period_s = 0.1;

} // namespace

void Forecaster::observe(const Timing &timing) {
    const bool new_portals = std::exchange(portals_seen_, portals_.version()) != portals_.version();
    interest_.for_each([&](Observer &observer) {
        Forecast &forecast = observer.forecast;
        forecast.stale = forecast.stale || new_portals || observer.jumped;
        if (observer.removed || observer.jumped) let_go(observer, false);
        if (observer.teleported) {
            observer.motion.reset(observer.spec.position, timing.motion_s);
        } else if (observer.moved || !observer.motion.at_rest()) {
            observer.motion.observe(observer.spec.position, timing.motion_s, timing.frame_s,
                                    observer.spec.jump_distance);
        }
    });
}

// A forecast is made wider by `slack`, and stands until the observer has used that up.
bool Forecaster::is_due(const Observer &observer, const Timing &timing) const noexcept {
    const Forecast &forecast = observer.forecast;
    if (forecast.stale) return true;
    if (!observer.route.empty() && timing.motion_s - forecast.made_at_s >= route_period_s) return true;
    if (observer.motion.at_rest() != forecast.at_rest) return true;
    if (forecast.at_rest && observer.spec.position == forecast.position) return false;
    if (timing.lookahead_s > 1.5 * forecast.lookahead_s) return true;
    const double drift = length(minus(observer.spec.position, forecast.position)) +
                         (length(minus(observer.motion.velocity(), forecast.velocity)) * timing.delay_s);
    return drift > forecast.slack;
}

void Forecaster::plan(const Timing &timing, bool hurries_windows) {
    hurries_windows_ = hurries_windows;
    if (timing.lookahead_s <= 0) return;
    interest_.for_each_with_handle([&](std::uint64_t handle, Observer &observer) {
        if (is_due(observer, timing)) renew(handle, observer, timing);
    });
}

void Forecaster::renew(std::uint64_t handle, Observer &observer, const Timing &timing) {
    Forecast &forecast = observer.forecast;
    forecast.stale = false;
    forecast.at_rest = observer.motion.at_rest();
    forecast.made_at_s = timing.motion_s;
    forecast.lookahead_s = timing.lookahead_s;
    forecast.position = observer.spec.position;
    forecast.velocity = observer.motion.velocity();
    forecast.slack = std::numeric_limits<double>::infinity();
    for (std::size_t layer = 0; layer < layers_.size(); ++layer) sweep_layer(handle, observer, layer, timing);
    let_go(observer, true);
}

// Replaces the observer's forecast with the one in the making.
void Forecaster::let_go(Observer &observer, bool keep_in_flight) {
    Forecast &forecast = observer.forecast;
    if (forecast.cells.empty() && forecast.bricks.empty() && held_.empty()) return;
    for (const auto [urgency, id] : forecast.cells) {
        Cell &cell = bricks_.cell(id);
        // The read has been paid for, and the next forecast may want it again.
        if (keep_in_flight && !cell.marked && cell.in_flight() && cell.wanted == 0) {
            cells_.push_back({with_need(least_urgent, Need::foreseen), id});
            if (!std::exchange(bricks_[brick_of(id)].marked, true)) bricks_.hold(held_.emplace_back(brick_of(id)));
        } else if (--cell.foreseen == 0 && cell.wanted == 0) {
            chunks_.note_interest(id, cell);
        }
    }
    for (const BrickId brick : forecast.bricks) bricks_.release(brick);
    for (const Ranked &entry : cells_) bricks_.cell(entry.id).marked = false;
    for (const BrickId brick : held_) bricks_[brick].marked = false;
    forecast.cells.assign(cells_.begin(), cells_.end());
    forecast.bricks.assign(held_.begin(), held_.end());
    cells_.clear();
    held_.clear();
    last_brick_ = no_id;
    fill_queue(forecast);
    chunks_.touch();
}

void Forecaster::fill_queue(Forecast &forecast) const {
    forecast.queue.clear();
    for (const Ranked &entry : forecast.cells) {
        if (bricks_.cell(entry.id).needs_start()) forecast.queue.push(entry);
    }
}

void Forecaster::requeue() {
    if (chunks_.stirred().empty()) return;
    interest_.for_each([&](Observer &observer) {
        Forecast &forecast = observer.forecast;
        if (std::ranges::any_of(forecast.bricks, [&](BrickId brick) { return bricks_[brick].stirred; }))
            fill_queue(forecast);
    });
}

} // namespace ows::core
