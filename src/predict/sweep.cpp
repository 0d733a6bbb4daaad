#include "predict/sweep.hpp"

namespace ows::predict {
namespace {

using interest::Outlook;

// In cells.
constexpr double least_slack = 0.05;
constexpr double most_slack = 0.4;
constexpr double slice_step = 0.5;
constexpr double widest_rim = 2;
// The cone widens at this share of the speed, and this many times the speed at which the observer has strayed.
constexpr double cone_of_speed = 0.15;
constexpr double cone_of_stray = 0.8;
// An observer may set off in any direction at this many times the speed at which it has strayed, or at this many cells
// a second.
constexpr double wander_of_stray = 2;
constexpr double least_wander = 1;
// The speed, in cells a second, that the rim of an observer at rest allows for.
constexpr double starting_speed = 4;
// The rim of a steady observer waits this many delays, so that its course is read first.
constexpr double steady_delays = 2;
// A rim cell is unlikely beyond this many delays, or twice that with memory to spare, or this share of the radius.
constexpr double likely_delays = 1.5;
constexpr double likely_of_radius = 0.25;
// A cell that may be required within this many delays is pressing.
constexpr double pressing_delays = 4;
// A turn is expected to ease off over as long as it has lasted, and at least this time.
constexpr double shortest_turn_s = 0.3;
constexpr double standing_s = 0.4;
constexpr int most_slices = 32;
constexpr int most_route_slices = 128;
constexpr std::size_t most_portals = 4;
// One forecast is made in one go, so it must not take much of a frame.
constexpr double most_cells = 40000;

// With height, what it requires may grow as it comes down.
double radius_for(const interest::Reach &reach, std::uint32_t lod, const Vec3 &centre, const Vec3 &velocity,
                  const Timing &timing) noexcept {
    return std::max(reach.required_at(centre, lod), reach.required_at(plus(centre, velocity, timing.lookahead_s), lod));
}

// Where a few more reads cost nothing, or none can start, more slack lets a forecast stand for several frames.
double slack_for(double speed, double side, const Moment &moment, const Timing &timing) noexcept {
    const bool may_stand =
        (moment.is_roomy || moment.is_full) && timing.is_quick() && speed * moment.frame_s < side * most_slack / 2;
    return std::clamp(may_stand ? speed * standing_s : 0, side * least_slack, side * most_slack);
}

bool has_optional_part(const interest::Reach &reach) noexcept {
    return reach.required < 0 ? reach.radius >= 0
                              : reach.has_detail() || reach.radius > reach.required + std::ranges::max(reach.cell_size);
}

// True if only reading ahead keeps this layer on time, while optional cells or assets may fill the budget or the
// device.
bool competes_with_optional(const interest::ObserverSpec &spec, std::size_t layer, const Moment &moment) noexcept {
    return !has_optional_part(spec.reach[layer]) &&
           (moment.has_optional_demands || std::ranges::any_of(spec.reach, has_optional_part));
}

std::uint8_t rim_code(double time_s, bool is_likely) noexcept {
    return static_cast<std::uint8_t>(Outlook::time_code(time_s) | (is_likely ? 0 : Outlook::unlikely_bit));
}

} // namespace

Vec3 Sweep::centre_for(const interest::Observer &observer, const Motion &motion, const Moment &moment,
                       const Timing &slowest) noexcept {
    const Vec3 centre = motion.centre(observer.spec.position);
    const double speed = length(motion.velocity());
    if (slowest.lags() || speed == 0) return centre;
    const double side = std::min(observer.shortest_side, 1e12);
    return plus(centre, motion.velocity(),
                0.7 * (slack_for(speed, side, moment, slowest) - (side * least_slack)) / speed);
}

Sweep::Sweep(const interest::ObserverSpec &spec, std::size_t layer, std::uint32_t lod, const Motion &motion,
             const Vec3 &centre, const Moment &moment, const Timing &timing, Scratch &scratch) noexcept
    : spec_(spec), reach_(spec.reach[layer]), motion_(motion), moment_(moment), timing_(timing), scratch_(scratch),
      grid_{0, 0, 0, spec.space, static_cast<std::uint8_t>(layer), static_cast<std::uint8_t>(lod)},
      shape_(reach_.cell_size), grain_(reach_.required_grain(lod)), centre_(centre),
      velocity_(sliced_part(motion.velocity(), reach_.cell_size)), present_radius_(reach_.required_at(centre, lod)),
      radius_(radius_for(reach_, lod, centre, motion.velocity(), timing)),
      // A layer with no sliced axis still has a far side to each portal.
      side_(std::min(shortest_side(reach_.cell_size), 1e12)), speed_(length(velocity_)), shake_(2.5 * motion.tremble()),
      slack_(slack_for(speed_, side_, moment, timing)),
      // One that is going nowhere must not swap chunks as its forecasts waver.
      goes_ahead_of_others_(!motion.has_stopped() && motion.pacing_box() == nullptr &&
                            competes_with_optional(spec, layer, moment)) {}

void Sweep::run(Route &route, const Portals &portals, bool is_settled) {
    if (radius_ < 0) return;
    const double window_cells =
        Spans::most_cells(reach_.stretched_size(grid_.lod), radius_ + (((1U << grain_) - 1) * side_));
    const auto share = static_cast<std::size_t>(std::min(256 + (2 * window_cells), most_cells));
    cells_left_ = share;
    std::optional<Vec3> soon = route.empty() ? std::nullopt : sweep_route(route);
    if (!soon) {
        if (speed_ > 0) soon = sweep_course();
        cells_left_ = share;
        if (const Pacing::Box *box = motion_.pacing_box()) {
            sweep_rim_of(*box);
        } else if (speed_ > 0 || motion_.recent_speed() > 0 || (is_settled && timing_.lags())) {
            sweep_rim();
        }
    }
    if (soon && timing_.lags()) list_contacts(*soon);
    cells_left_ = share;
    if (!portals.empty()) sweep_portals(portals);
}

bool Sweep::draw(Spans &spans, const Vec3 &centre, double radius) const {
    if (!on_grid(centre, reach_.cell_size)) return false;
    reach_.draw(spans, scratch_.coarse, centre, grid_.lod, grain_, radius);
    return true;
}

double Sweep::gap_of(const Place &place, std::int64_t x, const Run &run) const noexcept {
    const Vec3 gaps{place[0].gap_to(x >> grain_), place[1].gap_to(run.y >> grain_), place[2].gap_to(run.z >> grain_)};
    return reach_.shape == Shape::box ? std::ranges::max(gaps) : length(gaps);
}

// The direction from a place to the middle of a cell.
Vec3 Sweep::way_to(const Place &place, std::int64_t x, const Run &run) const noexcept {
    const auto offset = [&](std::size_t axis, std::int64_t cell) {
        return ((static_cast<double>((cell >> grain_) - place[axis].cell) + 0.5) * place[axis].size) -
               place[axis].offset;
    };
    const Vec3 way{offset(0, x), offset(1, run.y), offset(2, run.z)};
    const double distance = length(way);
    return distance > 0 ? scaled(way, 1 / distance) : way;
}

// Adds the cells of the scratch spans that are not covered, and covers them.
template <class TimeOf>
void Sweep::add_uncovered(std::uint16_t space, TimeOf &&time_of) {
    Key grid = grid_;
    grid.space = space;
    const std::uint8_t pressing_code =
        goes_ahead_of_others_ ? Outlook::time_code(pressing_delays * timing_.delay_s) + 1 : 0;
    scratch_.spans.for_each_not_in(scratch_.covered, [&](Run run) {
        run.last = std::min(run.last, run.first + static_cast<std::int64_t>(cells_left_) - 1);
        cells_left_ -= scratch_.sketch.add(grid, shape_, urgency_of(Need::foreseen, reach_.priority), pressing_code,
                                           run, [&](std::int64_t x) { return time_of(x, run); });
    });
    std::swap(scratch_.spans, scratch_.covered);
}

// False once the forecast is as large as it may be.
bool Sweep::add_slice(const Slice &slice) {
    if (!draw(scratch_.spans, slice.centre, slice.radius)) return false;
    const Place place = place_at(slice.centre);
    add_uncovered(slice.space, [&](std::int64_t x, const Run &run) {
        const double depth = slice.radius - gap_of(place, x, run);
        return Outlook::time_code(std::max(slice.after_s, slice.at_s - (depth / slice.closing_speed)));
    });
    return cells_left_ > 0;
}

std::optional<Vec3> Sweep::sweep_route(Route &route) {
    if (!route.follow(spec_.space, spec_.position, moment_.host_s, reach_.cell_size, (radius_ / 2) + side_))
        return std::nullopt;
    // With memory to spare it is followed further, which evens out its bursts. Without, far cells crowd out near ones.
    const double horizon_s = moment_.is_roomy ? (4 * timing_.lookahead_s) + 1 : timing_.lookahead_s + 0.1;
    const double step = std::max(side_ / 4, radius_ / 16);
    // Between two slices the window reaches a little further than either.
    const double radius =
        radius_ + (reach_.shape == Shape::box ? step / 2 : std::min(step / 2, step * step / ((4 * radius_) + step)));

    draw(scratch_.covered, spec_.position, present_radius_);
    Vec3 soon = spec_.position;
    Vec3 last = spec_.position;
    double after_s = 0;
    int slices = 0;
    const double speed = std::max(motion_.recent_speed(), length(motion_.velocity()));
    route.walk(horizon_s, speed, step, reach_.cell_size, [&](const Waypoint &point, double at_s) {
        if (point.teleport) scratch_.covered.clear();
        if (point.space == spec_.space) last = point.position;
        if (at_s <= timing_.delay_s) soon = last;
        const double before_s = std::exchange(after_s, at_s);
        return add_slice({point.space, point.position, radius, at_s, point.teleport ? at_s : before_s,
                          step / std::max(at_s - before_s, 1e-9)}) &&
               ++slices < most_route_slices;
    });
    read_index_at(last);
    return soon;
}

Vec3 Sweep::sweep_course() {
    // So short a course lies within the rim.
    if (speed_ * timing_.lookahead_s <= slack_ + (speed_ * timing_.delay_s) ||
        !draw(scratch_.covered, motion_.centre(spec_.position), present_radius_))
        return plus(centre_, velocity_, timing_.delay_s);
    const Pacing::Box *box = motion_.pacing_box();
    // A guess is worth a read only while the device has time to spare.
    const double doubt = box != nullptr ? 0 : timing_.spare;
    const double widening =
        doubt * ((cone_of_speed * speed_) + (cone_of_stray * std::min(motion_.stray_speed(), speed_)));
    const double step = std::max(slice_step * side_, radius_ / 8);
    const double wanted_slices = std::ceil((speed_ + widening) * timing_.lookahead_s / step);
    const double step_s = timing_.lookahead_s / wanted_slices;
    const double widest = std::max(radius_ / 2, 2 * side_);
    const double turn_lasts_s = std::max(shortest_turn_s, motion_.turned_for_s());

    Vec3 velocity = motion_.velocity();
    Vec3 position = centre_;
    Vec3 soon = position;
    for (int slice = 1; slice <= std::min<double>(wanted_slices, most_slices); ++slice) {
        const double at_s = slice * step_s;
        const Vec3 next = turned(velocity, motion_.turn(), step_s * turn_lasts_s / (turn_lasts_s + at_s));
        const Vec3 mean = blend(velocity, next, 0.5);
        if (at_s - step_s < timing_.delay_s)
            soon = plus(position, mean, std::min(step_s, timing_.delay_s - (at_s - step_s)));
        position = plus(position, mean, step_s);
        if (box != nullptr) position = box->nearest_to(position);
        velocity = next;
        const double radius = radius_ + slack_ + std::min(widening * at_s, widest);
        if (!add_slice({spec_.space, position, radius, at_s, at_s - step_s, speed_ + widening})) break;
    }
    // A brick's index may take two reads before its chunks can be asked for.
    read_index_at(plus(position, velocity, std::min(2 * timing_.delay_s, most_slices * step_s)));
    return soon;
}

// What it could reach in any direction before a read comes back. Where the device is quick, that is a thin rim, and no
// change of course can make a chunk late.
double Sweep::rim_width() const noexcept {
    const double speed = std::max({motion_.recent_speed(), speed_, timing_.lags() ? starting_speed * side_ : 0});
    // On a slow device, a rim that is several times the window would keep the course waiting.
    const double least_limit = speed_ > 0 || motion_.recent_speed() > 0 ? side_ : 0;
    const double widest = timing_.is_quick() ? std::max(radius_ / 2, widest_rim * side_)
                                             : std::clamp(radius_ / 2, least_limit, widest_rim * side_);
    return slack_ + std::min(shake_ + (speed * timing_.delay_s *
                                       (timing_.lags() || (goes_ahead_of_others_ && !moment_.is_roomy) ? 2 : 1)),
                             widest);
}

void Sweep::sweep_rim() {
    const double stray = wander_of_stray * motion_.stray_speed();
    const double wander = std::max(stray, least_wander * side_);
    const double steadiness = std::max(0.0, speed_ - stray) / (speed_ + wander);
    const double wait_s = steady_delays * timing_.delay_s * steadiness;
    const double likely_s = likely_delays * timing_.delay_s * (moment_.is_roomy ? 2 : 1);

    // It starts inside the window, whose edge a tremble uncovers, and so does any start from rest.
    const double uncovered = timing_.lags() && speed_ == 0 ? side_ : timing_.lags() || !moment_.is_roomy ? slack_ : 0;
    if (!draw(scratch_.covered, motion_.centre(spec_.position), present_radius_ - shake_ - uncovered)) return;
    draw(scratch_.spans, centre_, radius_ + rim_width());
    // With time and memory for all of it, its order is not worth working out.
    if (moment_.is_roomy && !timing_.lags() && timing_.spare > 0.9) {
        const std::uint8_t code = rim_code(timing_.delay_s, true);
        return add_uncovered(spec_.space, [code](std::int64_t, const Run &) { return code; });
    }
    const Place place = place_at(centre_);
    add_uncovered(spec_.space, [&](std::int64_t x, const Run &run) {
        const double beyond = std::max(0.0, gap_of(place, x, run) - radius_ - shake_);
        const double time_s = beyond / (wander + std::max(0.0, dot(way_to(place, x, run), velocity_)));
        return rim_code(wait_s + time_s,
                        timing_.is_quick() || (time_s <= likely_s && beyond <= likely_of_radius * radius_));
    });
}

// The order of this rim does not depend on where in its box the observer is, so a short budget swaps nothing.
void Sweep::sweep_rim_of(const Pacing::Box &box) {
    const Vec3 middle = blend(box.min, box.max, 0.5);
    const Vec3 sway = sliced_part(minus(box.max, middle), reach_.cell_size);
    const double width = length(sway) + (Pacing::tolerance * side_) + rim_width();
    if (!draw(scratch_.covered, middle, present_radius_ - width)) return;
    draw(scratch_.spans, middle, radius_ + width);
    const Place place = place_at(middle);
    add_uncovered(spec_.space, [&](std::int64_t x, const Run &run) {
        const Vec3 way = way_to(place, x, run);
        const double swayed = length({way[0] * sway[0], way[1] * sway[1], way[2] * sway[2]});
        const double beyond = std::max(0.0, gap_of(place, x, run) - radius_ - swayed);
        return rim_code(timing_.lookahead_s + (beyond / (least_wander * side_)),
                        timing_.is_quick() || beyond <= shake_ + slack_);
    });
}

void Sweep::sweep_portals(const Portals &portals) {
    const double speed = motion_.recent_speed();
    // The far side is a whole window and its index, which take longer than the edge of one.
    const double reach = speed * 8 * timing_.lookahead_s;
    const double own_radius = std::max(reach_.radius, side_);
    auto &found = scratch_.portals;
    found.clear();
    const double along_x = reach_.cell_size[0] > 0 ? reach : std::numeric_limits<double>::infinity();
    portals.for_each_near(spec_.space, spec_.position[0], own_radius, along_x, [&](const ows_portal &portal) {
        const double distance =
            length(sliced_part(minus(std::to_array(portal.from), spec_.position), reach_.cell_size));
        if (distance > (portal.radius > 0 ? portal.radius : own_radius) + reach) return;
        found.emplace(std::ranges::upper_bound(found, distance, {}, [](const auto &entry) { return entry.first; }),
                      distance, &portal);
        found.resize(std::min(found.size(), most_portals));
    });
    const std::size_t share = cells_left_;
    for (const auto &[distance, portal] : found) {
        const double at_s = distance / std::max(speed, side_);
        const double radius = radius_ + slack_ + std::min(speed * timing_.delay_s, radius_ + side_);
        scratch_.covered.clear();
        cells_left_ = share;
        add_slice({static_cast<std::uint16_t>(portal->to_space), std::to_array(portal->to), radius,
                   at_s + timing_.delay_s, at_s, radius / timing_.delay_s});
    }
}

void Sweep::read_index_at(const Vec3 &centre) {
    if (!on_grid(centre, reach_.cell_size)) return;
    const Place place = reach_.place_at(centre, grid_.lod);
    CellBox box;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const std::int64_t cells = place[axis].size > 0 ? static_cast<std::int64_t>(radius_ / place[axis].size) + 2 : 0;
        box.min[axis] = place[axis].cell - cells;
        box.max[axis] = place[axis].cell + cells;
    }
    // A window of thousands of bricks has the next ones in its own lead.
    if (Spans::most_cells(reach_.stretched_size(grid_.lod), radius_) > 8 * most_cells) return;
    for_each_brick(box, grid_, shape_, [this](const Key &brick) { scratch_.sketch.sheet_of(brick, shape_); });
}

void Sweep::list_contacts(const Vec3 &soon) {
    if (!draw(scratch_.spans, soon, radius_) || !draw(scratch_.covered, spec_.position, radius_)) return;
    const Place here = place_at(spec_.position);
    const Place there = place_at(soon);
    scratch_.spans.for_each_not_in(scratch_.covered, [&](const Run &run) {
        for (std::int64_t x = run.first; x <= run.last && static_cast<double>(scratch_.contacts.size()) < most_cells;
             ++x) {
            const double now = std::max(gap_of(here, x, run) - radius_, 1e-12);
            const double contact_s = timing_.delay_s * now / (now + std::max(radius_ - gap_of(there, x, run), 0.0));
            const Key cell{static_cast<std::int32_t>(x),
                           static_cast<std::int32_t>(run.y),
                           static_cast<std::int32_t>(run.z),
                           grid_.space,
                           grid_.layer,
                           grid_.lod};
            scratch_.contacts.push_back({cell, contact_s - timing_.read_s, timing_.delay_s});
        }
    });
}

} // namespace ows::predict
