// What goes into a forecast.

#include "core/forecaster.hpp"

namespace ows::core {
namespace {

// In cells.
constexpr double slack_share = 0.05;
constexpr double ample_slack_share = 0.4;
constexpr double step_share = 0.5;
// The cone widens at this share of the speed, and this many times the speed at which the observer has strayed.
constexpr double cone_of_speed = 0.15;
constexpr double cone_of_stray = 0.8;
// A turn is expected to ease off over this time.
constexpr double turn_lasts_s = 0.3;
constexpr double standing_s = 0.4;
constexpr int most_slices = 32;
constexpr int most_route_slices = 128;
constexpr std::size_t most_portals = 4;
constexpr double quiet_between_warnings_s = 1;

double gap_of(const Place &place, Shape shape, std::int64_t x, const Run &run) noexcept {
    const Vec3 gaps{place[0].gap_to(x), place[1].gap_to(run.y), place[2].gap_to(run.z)};
    return shape == Shape::box ? std::ranges::max(gaps) : length(gaps);
}

Key key_in(const Key &grid, std::uint16_t space, std::int64_t x, std::int64_t y, std::int64_t z) noexcept {
    return {
        static_cast<std::int32_t>(x), static_cast<std::int32_t>(y), static_cast<std::int32_t>(z), space, grid.layer, 0};
}

} // namespace

void Forecaster::sweep_layer(std::uint64_t handle, Observer &observer, std::size_t layer, const Timing &timing) {
    const Vec3 &cell_size = layers_[layer].cell_size;
    const double radius = observer.spec.reach[layer].required;
    if (radius < 0) return;
    // A layer with no sliced axis still has a far side to each portal.
    const double side = std::min(shortest_side(cell_size), 1e12);
    const auto most_cells = static_cast<std::size_t>(256 + (2 * Spans::most_cells(cell_size, radius)));
    // Where a few more reads cost nothing, more slack lets a forecast stand for several frames.
    const double speed = length(observer.motion.velocity());
    const bool may_stand = timing.roomy && timing.is_quick() && speed * timing.frame_s < side * ample_slack_share / 2;
    const double slack = std::clamp(may_stand ? speed * standing_s : 0, side * slack_share, side * ample_slack_share);
    const Sweep sweep{observer, observer.windows[layer], cell_size, radius, side, slack, most_cells};
    Forecast &forecast = observer.forecast;
    // Observers that set off together should not all need a new forecast in the same frame.
    const double stagger = slack > side * slack_share ? 1 - (static_cast<double>(++sweeps_ * 5 % 16) / 32) : 1;
    forecast.slack = std::min(forecast.slack, slack * stagger);
    layer_start_ = cells_.size();

    std::optional<Vec3> soon = observer.route.empty() ? std::nullopt : sweep_route(sweep, timing);
    if (!soon && !forecast.at_rest) {
        soon = sweep_motion(sweep, timing);
        sweep_surroundings(sweep, timing);
    }
    if (!portals_.empty()) sweep_portals(sweep, timing);
    if (!soon || !will_miss(sweep, *soon, timing)) return;
    if (timing.motion_s - timing.frame_s >= forecast.may_warn_at_s) warnings_.push_back({handle, timing.delay_s});
    forecast.may_warn_at_s = timing.motion_s + quiet_between_warnings_s;
}

void Forecaster::start_from_window(const Sweep &sweep) { covered_ = &sweep.window.required_part(); }

std::optional<Vec3> Forecaster::sweep_route(const Sweep &sweep, const Timing &timing) {
    Observer &observer = sweep.observer;
    const ObserverSpec &spec = observer.spec;
    const double tolerance = (sweep.radius / 2) + sweep.side;
    if (!observer.route.follow(spec.space, spec.position, timing.host_s, sweep.cell_size, tolerance))
        return std::nullopt;
    // With memory to spare it is followed further, which evens out its bursts. Without, far cells crowd out near ones.
    const double horizon_s = timing.roomy ? (4 * timing.lookahead_s) + 1 : timing.lookahead_s + 0.1;
    const double step = std::max(sweep.side / 4, sweep.radius / 16);
    // Between two slices the window reaches a little further than either.
    const double radius =
        sweep.radius +
        (spec.shape == Shape::box ? step / 2 : std::min(step / 2, step * step / (4 * sweep.radius + step)));
    start_from_window(sweep);
    Vec3 soon = spec.position;
    Vec3 last = spec.position;
    double after_s = 0;
    int slices = 0;
    const double speed = std::max(observer.motion.recent_speed(), length(observer.motion.velocity()));
    observer.route.walk(horizon_s, speed, step, sweep.cell_size, [&](const Waypoint &point, double at_s) {
        if (point.teleport) covered_ = nullptr;
        if (point.space == spec.space) last = point.position;
        if (at_s <= timing.delay_s) soon = last;
        const Slice slice{point.space,
                          point.position,
                          radius,
                          at_s,
                          point.teleport ? at_s : after_s,
                          step / std::max(at_s - after_s, 1e-9)};
        after_s = at_s;
        return add_slice(sweep, slice) && ++slices < most_route_slices;
    });
    read_index_at(sweep, last);
    return soon;
}

Vec3 Forecaster::sweep_motion(const Sweep &sweep, const Timing &timing) {
    const ObserverSpec &spec = sweep.observer.spec;
    const Motion &motion = sweep.observer.motion;
    Vec3 velocity = motion.velocity();
    const double speed = length(sliced_part(velocity, sweep.cell_size));
    // A guess is worth a read only while the device has time to spare.
    const double widening =
        timing.spare * ((cone_of_speed * speed) + (cone_of_stray * std::min(motion.stray_speed(), speed)));
    const double step = std::max(step_share * sweep.side, sweep.radius / 8);
    const double wanted_slices = std::ceil((speed + widening) * timing.lookahead_s / step);
    // So short a course lies within the surroundings.
    if (speed * timing.lookahead_s <= sweep.slack + (speed * timing.delay_s))
        return plus(spec.position, motion.velocity(), timing.delay_s);
    const double step_s = timing.lookahead_s / wanted_slices;
    const double widest = std::max(sweep.radius / 2, 2 * sweep.side);

    start_from_window(sweep);
    Vec3 position = spec.position;
    Vec3 soon = position;
    for (int slice = 1; slice <= std::min<double>(wanted_slices, most_slices); ++slice) {
        const double at_s = slice * step_s;
        const Vec3 next = turned(velocity, motion.turn(), step_s * turn_lasts_s / (turn_lasts_s + at_s));
        const Vec3 mean = blend(velocity, next, 0.5);
        if (at_s - step_s < timing.delay_s)
            soon = plus(position, mean, std::min(step_s, timing.delay_s - (at_s - step_s)));
        position = plus(position, mean, step_s);
        velocity = next;
        const double radius = sweep.radius + sweep.slack + std::min(widening * at_s, widest);
        if (!add_slice(sweep, {spec.space, position, radius, at_s, at_s - step_s, speed + widening})) break;
    }
    // A brick's index may take two reads before its chunks can be asked for.
    read_index_at(sweep, plus(position, velocity, std::min(2 * timing.delay_s, most_slices * step_s)));
    return soon;
}

// What it could reach in any direction before a read comes back. Where the device is quick, that is a thin rim, and
// no change of course can make a chunk late.
void Forecaster::sweep_surroundings(const Sweep &sweep, const Timing &timing) {
    const ObserverSpec &spec = sweep.observer.spec;
    const Motion &motion = sweep.observer.motion;
    const double speed = std::max(motion.recent_speed(), length(motion.velocity()));
    const bool quick = timing.is_quick();
    const double widest = quick ? std::max(sweep.radius / 2, 2 * sweep.side) : sweep.side;
    const double margin = sweep.slack + std::min((quick ? 1 : 0.6) * speed * timing.delay_s, widest);
    const double closing_speed = std::max(speed, 1e-9);
    // On a slow device, what lies behind one that is under way is not worth a read.
    const double ahead = quick ? 0 : std::min(margin, length(motion.velocity()) * timing.delay_s);
    start_from_window(sweep);
    add_slice(sweep, {spec.space, plus(spec.position, motion.heading(), ahead), sweep.radius + margin,
                      margin / closing_speed, 0, closing_speed, !quick});
}

void Forecaster::sweep_portals(const Sweep &sweep, const Timing &timing) {
    const ObserverSpec &spec = sweep.observer.spec;
    const double speed = sweep.observer.motion.recent_speed();
    // The far side is a whole window and its index, which take longer than the edge of one.
    const double reach = speed * 8 * timing.lookahead_s;
    const double own_radius = std::max(spec.reach[sweep.window.grid.layer].radius, sweep.side);
    near_portals_.clear();
    const double along_x = sweep.cell_size[0] > 0 ? reach : std::numeric_limits<double>::infinity();
    portals_.for_each_near(spec.space, spec.position[0], own_radius, along_x, [&](const ows_portal &portal) {
        const double distance = length(sliced_part(minus(std::to_array(portal.from), spec.position), sweep.cell_size));
        if (distance <= (portal.radius > 0 ? portal.radius : own_radius) + reach)
            near_portals_.emplace_back(distance, &portal);
    });
    std::ranges::sort(near_portals_);
    near_portals_.resize(std::min(near_portals_.size(), most_portals));
    for (const auto &[distance, portal] : near_portals_) {
        const double at_s = distance / std::max(speed, sweep.side);
        const double radius = sweep.radius + sweep.slack + std::min(speed * timing.delay_s, sweep.radius + sweep.side);
        covered_ = nullptr;
        layer_start_ = cells_.size();
        add_slice(sweep, {static_cast<std::uint16_t>(portal->to_space), std::to_array(portal->to), radius,
                          at_s + timing.delay_s, at_s, radius / timing.delay_s});
    }
}

// Fills spans_; false if the centre is off the grid.
bool Forecaster::shape(const Sweep &sweep, const Vec3 &centre, double radius, Place &place) {
    if (!on_grid(centre, sweep.cell_size)) return false;
    place = place_of(centre, sweep.cell_size);
    spans_.assign(place, radius, sweep.observer.spec.shape);
    return true;
}

BrickId Forecaster::hold_brick(const Sweep &sweep, const Key &key) {
    const BrickShape &shape = sweep.window.bricks.shape();
    const Key brick_key = shape.brick_of(key);
    if (last_brick_ != no_id && brick_key == last_brick_key_) return last_brick_;
    last_brick_key_ = brick_key;
    last_brick_ = key.space == sweep.window.grid.space ? sweep.window.bricks.find(key) : no_id;
    if (last_brick_ == no_id) last_brick_ = bricks_.find(brick_key);
    if (last_brick_ != no_id && bricks_[last_brick_].marked) return last_brick_;
    if (last_brick_ != no_id && !bricks_[last_brick_].needs_locating) {
        bricks_.hold(last_brick_);
    } else {
        last_brick_ = locating_.acquire(brick_key, shape, urgency_of(Need::foreseen, highest_priority, 0, 0));
    }
    bricks_[last_brick_].marked = true;
    held_.push_back(last_brick_);
    return last_brick_;
}

// False once the layer's forecast is as large as it may be.
bool Forecaster::add_slice(const Sweep &sweep, const Slice &slice) {
    Place place;
    if (!shape(sweep, slice.centre, slice.radius, place)) return false;
    const ObserverSpec &spec = sweep.observer.spec;
    const bool same_space = slice.space == spec.space;
    const std::size_t most = layer_start_ + sweep.most_cells;
    const auto add = [&](const Run &run) {
        for (std::int64_t x = run.first; x <= run.last && cells_.size() < most; ++x) {
            const Key key = key_in(sweep.window.grid, slice.space, x, run.y, run.z);
            const ChunkId id = chunk_id(hold_brick(sweep, key), sweep.window.bricks.shape().slot_of(key));
            Cell &cell = bricks_.cell(id);
            if (cell.marked || cell.content == Content::absent) continue;
            const bool in_window = cell.wanted > 0 && same_space && sweep.window.wanted.contains(x, run.y, run.z);
            if (in_window && (cell.shown == Shown::current || sweep.window.need_at(x, run.y, run.z) == Need::required))
                continue;
            const double depth = slice.radius - gap_of(place, spec.shape, x, run);
            const double at_s = std::max(slice.after_s, slice.at_s - (depth / slice.closing_speed));
            Urgency urgency = urgency_in(in_window && hurries_windows_ ? Need::wanted : Need::foreseen, spec.priority,
                                         at_s, static_cast<std::uint32_t>(cells_.size()));
            if (slice.unlikely) urgency = unlikely(urgency);
            cells_.push_back({urgency, id});
            cell.marked = true;
            chunks_.foresee(id, cell, urgency);
        }
    };
    const Spans nothing;
    const Spans &covered = covered_ != nullptr ? *covered_ : nothing;
    // Most runs are a cell or two at the window's edge, each a cache miss.
    if (same_space) spans_.for_each_not_in(covered, [&](const Run &run) { sweep.window.bricks.expect(bricks_, run); });
    spans_.for_each_not_in(covered, add);
    std::swap(spans_, before_);
    covered_ = &before_;
    return cells_.size() < most;
}

void Forecaster::read_index_at(const Sweep &sweep, const Vec3 &centre) {
    CellBox box;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const double size = sweep.cell_size[axis];
        if (!on_grid(centre[axis], size)) return;
        const std::int64_t cell = AxisPlace(centre[axis], size).cell;
        const std::int64_t reach = size > 0 ? static_cast<std::int64_t>(sweep.radius / size) + 2 : 0;
        box.min[axis] = cell - reach;
        box.max[axis] = cell + reach;
    }
    const BrickShape &shape = sweep.window.bricks.shape();
    const CellBox &held = sweep.window.bricks.box();
    for_each_brick(HeldBricks::whole_bricks(box, shape), shape, [&](std::int64_t x, std::int64_t y, std::int64_t z) {
        if (!held.meets({{x, y, z}, {x, y, z}}))
            hold_brick(sweep, key_in(sweep.window.grid, sweep.window.grid.space, x, y, z));
    });
}

// True if, on the way to `soon`, the window meets a chunk before that can arrive.
bool Forecaster::will_miss(const Sweep &sweep, const Vec3 &soon, const Timing &timing) const {
    if (!on_grid(soon, sweep.cell_size)) return false;
    const ObserverSpec &spec = sweep.observer.spec;
    const Place here = place_of(spec.position, sweep.cell_size);
    const Place there = place_of(soon, sweep.cell_size);
    return std::ranges::any_of(cells_, [&](const Ranked &entry) {
        const Cell &cell = bricks_.cell(entry.id);
        if (cell.shown != Shown::no || (cell.content != Content::missing && cell.content != Content::loading))
            return false;
        const Key key = bricks_.key(entry.id);
        if (key.layer != sweep.window.grid.layer || key.space != spec.space) return false;
        const Run run{key.x, key.x, key.y, key.z};
        const double later = gap_of(there, spec.shape, key.x, run) - sweep.radius;
        if (later > 0) return false;
        const double now = std::max(gap_of(here, spec.shape, key.x, run) - sweep.radius, 1e-12);
        const double contact_s = timing.delay_s * now / (now - later);
        return contact_s < timing.read_s - (cell.content == Content::loading ? chunks_.age_s(cell) : -timing.frame_s);
    });
}

} // namespace ows::core
