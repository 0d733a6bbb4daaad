#include "interest/merger.hpp"

#include "grid/vector.hpp"

namespace ows::interest {
namespace {

constexpr std::size_t bricks_per_step = 16;
constexpr std::size_t all_bricks = std::numeric_limits<std::size_t>::max();
// The index is read this far ahead of a window, or half a brick if that is less.
constexpr std::int64_t index_lead_cells = 8;

// The most cells that it has come from its anchor along any axis, in any layer.
double cells_from_anchor(const Observer &observer) noexcept {
    double most = 0;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const double distance = std::abs(observer.spec.position[axis] - observer.anchor[axis]);
        if (distance < observer.shortest_side / 2) continue;
        for (const Reach &reach : observer.spec.reach) {
            if (reach.radius >= 0 && reach.cell_size[axis] > 0) most = std::max(most, distance / reach.cell_size[axis]);
        }
    }
    return most;
}

Anchor anchor_for(const Observer &observer, const Reach &reach, std::uint32_t lod) {
    Anchor anchor;
    anchor.observer = observer.handle;
    anchor.levels_up = reach.wanted_grain(lod);
    anchor.place = place_of(observer.spec.position, scaled(reach.cell_size, 1U << (lod + anchor.levels_up)));
    anchor.base = urgency_of(Need::required, reach.priority, lod);
    const bool stands_in = reach.has_detail() || (reach.form != nullptr && reach.form->is_proxy);
    anchor.measure = stands_in && anchor.levels_up == 0 ? Measure::coarsest : Measure::distance;
    if (observer.views != nullptr && anchor.measure == Measure::distance) anchor.view = observer.views->ranked;
    anchor.eye = observer.spec.position;
    if (reach.required >= 0 && !reach.has_detail()) {
        const auto axes = std::ranges::count_if(reach.cell_size, [](double size) { return size > 0; });
        const double corner = reach.shape == Shape::box ? std::sqrt(static_cast<double>(axes)) : 1;
        const double side = std::ranges::max(reach.cell_size) * (1U << reach.required_grain(lod));
        anchor.apron = static_cast<float>(corner * (reach.required_at(observer.spec.position, lod) + side));
    }
    return anchor;
}

// The layer and the level of one of an observer's windows.
std::pair<std::size_t, std::uint32_t> level_of(const ObserverSpec &spec, std::size_t index) noexcept {
    std::uint32_t lod = 0;
    for (; index >= spec.reach.size(); index -= spec.reach.size()) ++lod;
    return {index, lod};
}

// A crowd does not fit in the cache, so each step from an observer to its rows is asked for a little ahead.
void expect_observers(std::span<Observer *const> coming) noexcept {
    if (coming.size() <= 6) return;
    prefetch_start(std::span(coming[6], 1));
    prefetch_start(std::span(coming[4]->spec.reach));
    if (!coming[4]->windows.empty())
        prefetch_start(std::as_bytes(std::span(coming[4]->windows)).first(Window::hot_bytes));
    if (!coming[2]->windows.empty()) coming[2]->windows.front().expect();
}

} // namespace

void Merger::merge_moves(double time_s) {
    // A move of more cells than this is as much work as a teleport.
    constexpr double longest_move_cells = 8;
    now_s_ = time_s;
    moved_.clear();
    for (Observer *observer : observers_.dirty()) {
        observer->is_dirty = false;
        const Vec3 way = minus(observer->spec.position, observer->merged_at);
        if (observer->news.any() || dot(way, way) >= observer->clearance * observer->clearance)
            moved_.push_back(observer);
    }
    for (std::size_t place = 0; place < moved_.size(); ++place) {
        expect_observers(std::span(moved_).subspan(place));
        Observer *observer = moved_[place];
        observer->unmerged.include(std::exchange(observer->news, {}));
        observer->clearance = 0;
        const bool is_under_way = windows_reshaped_ > 0 && bursts_.front() == observer;
        if (is_under_way) observer->unmerged.jumped = true;
        if (observer->is_in_burst) continue;
        if (observer->unmerged.jumped || cells_from_anchor(*observer) > longest_move_cells) {
            observer->is_in_burst = true;
            bursts_.push(observer);
        } else {
            merge_move(*observer);
        }
    }
    observers_.clear_dirty();
    finish_moves();
    for (std::size_t count = stale_margins_.size(); count > 0; --count) {
        Observer *observer = observers_.find_any(stale_margins_.front());
        const bool waits =
            observer != nullptr && !observer->is_in_burst && observer->margins_at != observer->spec.position;
        if (waits && time_s < observer->margins_due_s) break;
        stale_margins_.pop();
        if (waits) merge_move(*observer);
        if (observer == nullptr) continue;
        observer->has_stale_margins = false;
        observer->clearance = 0;
    }
    finish_moves();
}

void Merger::merge_move(Observer &observer) {
    const Plan plan = plan_for(observer);
    double clearance = plan.leeway;
    for (std::size_t index = 0; index < observer.windows.size(); ++index) {
        const double of_window = nudge(observer, index, plan);
        if (of_window < 0) to_reshape_.push_back({&observer, index, plan});
        clearance = std::min(clearance, of_window);
    }
    // Its margins may also fall behind in moves that are passed over.
    if (!std::exchange(observer.has_stale_margins, true)) stale_margins_.push(observer.handle);
    // Less what the rounding of a position at the grid's end could make up.
    observer.clearance = std::max(0.0, clearance - (1e-5 * std::min(observer.shortest_side, 1e12)));
    observer.merged_at = observer.spec.position;
}

void Merger::finish_moves() {
    bricks_visited_ += cell_changes_.size();
    bricks_.set_cells(cell_changes_);
    for (const auto &[observer, index, plan] : to_reshape_) {
        reshape(*observer, index, plan);
        claim(observer->windows[index], all_bricks);
    }
    to_reshape_.clear();
    for (const Foothold &foothold : left_) leave(bricks_, foothold);
    left_.clear();
}

Merger::Plan Merger::plan_for(Observer &observer) {
    const News news = std::exchange(observer.unmerged, {});
    const Vec3 &position = observer.spec.position;
    Plan plan;
    // Not for a teleport, which may be followed by another.
    plan.lead_cells = news.added || !news.teleported ? index_lead_cells : 0;

    plan.moves_anchor = news.jumped || news.turned || cells_from_anchor(observer) >= 0.5;
    if (plan.moves_anchor) observer.anchor = position;
    if (plan.moves_anchor && observer.views != nullptr) observer.views->ranked = observer.views->latest;

    // A margin costs as much to follow as its window, and only starts and stops a wait. So while an observer creeps,
    // its margins may lag by an eighth of that wait.
    const Vec3 drift = minus(position, observer.margins_at);
    const double allowed = observers_.hysteresis_cells() * observer.shortest_side / 4;
    // In a crowd that sets off together, each takes its own share of that, so that they do not all fall due at once.
    const double share = 1 - (static_cast<double>(SlotMap<Observer>::index_of(observer.handle) % 16) / 20);
    if (!observer.has_stale_margins) observer.margins_due_s = now_s_ + (share * margin_lag_s_);
    plan.renews_margins =
        news.jumped || dot(drift, drift) >= share * share * allowed * allowed || now_s_ >= observer.margins_due_s;
    if (plan.renews_margins) {
        observer.margins_at = position;
        observer.margins_due_s = now_s_ + (share * margin_lag_s_);
    }
    const double of_margins = (share * allowed) - (plan.renews_margins ? 0 : length(drift));
    plan.leeway = std::min(observer.shortest_side / 8, allowed > 0 ? of_margins : observer.shortest_side);
    return plan;
}

// Each level covers all of the finer ones too, so that a coarser chunk is always at hand to take their place.
void Merger::draw_outline(const ObserverSpec &spec, const Reach &reach, std::uint32_t lod, bool with_margin) {
    const auto draw = [&](Spans &spans, double margin) {
        reach.draw(spans, coarse_, spec.position, lod, reach.wanted_grain(lod),
                   reach.wanted_at(spec.position, lod, margin));
    };
    next_.all_required = reach.is_all_required();
    draw(next_.wanted, 0);
    // The coarse chunks over the required ones are as urgent as those, and go first.
    next_.all_required ? next_.required.assign({}, -1, reach.shape)
                       : reach.draw_required(next_.required, coarse_, spec.position, lod);
    if (!with_margin) return;
    const double margin = observers_.margin_of(reach);
    margin > 0 ? draw(next_.kept, margin) : next_.kept.assign({}, -1, reach.shape);
}

// Most moves leave a window's bounds as they are, and change a few cells on its rim or none. For those it returns how
// far the observer can go on with no change, and for the others a negative number.
double Merger::nudge(Observer &observer, std::size_t index, const Plan &plan) {
    const ObserverSpec &spec = observer.spec;
    const auto [layer, lod] = level_of(spec, index);
    const Reach &reach = spec.reach[layer];
    Window &window = observer.windows[index];
    if (reach.radius < 0 || lod >= reach.levels) return plan.leeway;
    if (reach.wanted_grain(lod) > 0 || !reach.is_rigid() || plan.lead_cells != window.lead_cells()) return -1;
    const Place centre = reach.place_at(spec.position, lod);
    const auto nudged = [&](Part part, double radius) {
        return window.nudge(part, centre, radius, reach.shape, scratch_, cell_changes_);
    };
    double clearance = nudged(Part::wanted, reach.wanted_at(spec.position, lod));
    if (clearance >= 0 && !window.outline().all_required)
        clearance = std::min(clearance, nudged(Part::required, reach.required_at(spec.position, lod)));
    if (clearance < 0) return -1;
    if (plan.renews_margins) {
        const double margin = observers_.margin_of(reach);
        if (nudged(Part::kept, margin > 0 ? reach.wanted_at(spec.position, lod, margin) : -1) < 0) return -1;
    }
    if (plan.moves_anchor) window.set_anchor(anchor_for(observer, reach, lod), bricks_);
    return clearance / reach.most_stretch();
}

void Merger::reshape(Observer &observer, std::size_t index, const Plan &plan) {
    const ObserverSpec &spec = observer.spec;
    const auto [layer, lod] = level_of(spec, index);
    const bool is_wanted = !observer.is_removed && lod < spec.reach[layer].levels && spec.reach[layer].radius >= 0;
    const Reach nothing{.cell_size = spec.reach[layer].cell_size};
    const Reach &reach = is_wanted ? spec.reach[layer] : nothing;
    Window &window = observer.windows[index];

    if (is_wanted && plan.moves_anchor) window.set_anchor(anchor_for(observer, reach, lod), bricks_);

    draw_outline(spec, reach, lod, plan.renews_margins);
    if (!plan.renews_margins) next_.kept = window.outline().kept;
    const Key grid{0, 0, 0, spec.space, static_cast<std::uint8_t>(layer), static_cast<std::uint8_t>(lod)};
    window_bytes_ -= window.bytes();
    window.reshape(next_, grid, BrickShape(reach.cell_size), plan.lead_cells, left_);
    window_bytes_ += window.bytes();
}

void Merger::claim(Window &window, std::size_t most_bricks) {
    for (; most_bricks > 0 && window.has_dirty_brick(); --most_bricks, ++bricks_visited_)
        window.claim_dirty_brick(bricks_);
}

void Merger::merge_burst_step() {
    const auto can_depart = [this] {
        return !departures_.empty() && departures_.front().after_bursts <= bursts_entered_;
    };
    if (lone_departures_.empty() && !can_depart()) return enter_step();
    for (std::size_t count = 0; count < bricks_per_step && (!lone_departures_.empty() || can_depart());
         ++count, ++bricks_visited_)
        leave(bricks_, lone_departures_.empty() ? departures_.pop().foothold : lone_departures_.pop());
}

void Merger::enter_step() {
    Observer &observer = *bursts_.front();
    std::vector<Window> &windows = observer.windows;
    if (windows_reshaped_ == 0) {
        burst_plan_ = plan_for(observer);
        const std::size_t count = windows.size();
        for (const Reach &reach : observer.spec.reach)
            windows.resize(std::max(windows.size(), reach.levels * observer.spec.reach.size()));
        window_bytes_ += (windows.size() - count) * Window().bytes();
    }
    const auto is_claiming = [&] { return windows_reshaped_ > 0 && windows[windows_reshaped_ - 1].has_dirty_brick(); };
    if (!is_claiming() && windows_reshaped_ < windows.size()) {
        // What the host has done since the burst began may reach a window that the plan did not foresee.
        reshape(observer, windows_reshaped_++, observer.unmerged.jumped ? Plan{true, true, 0} : burst_plan_);
        for (const Foothold &foothold : left_) {
            bricks_[foothold.brick].holders == 1 ? lone_departures_.push(foothold)
                                                 : departures_.push({foothold, bursts_begun()});
        }
        left_.clear();
    }
    if (is_claiming()) claim(windows[windows_reshaped_ - 1], bricks_per_step);
    if (is_claiming() || windows_reshaped_ < windows.size()) return;

    bursts_.pop();
    ++bursts_entered_;
    windows_reshaped_ = 0;
    observer.is_in_burst = observer.unmerged.jumped;
    if (observer.is_in_burst) return bursts_.push(&observer);
    if (!observer.is_removed) return;
    for (const Window &window : windows) window_bytes_ -= window.bytes();
    observers_.erase(observer.handle);
}

} // namespace ows::interest
