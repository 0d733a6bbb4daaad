// Bringing windows into line with their observers, at the cost of their rows and of the cells that change.

#include "core/interest.hpp"

namespace ows::core {

// In a crowd, each observer's arrays have left the cache since the last update. Asks for those of the next in the list.
void Interest::expect(std::size_t place) noexcept {
    const auto ahead = [&](std::size_t steps) {
        return place + steps < changed_.size() ? observers_.find(changed_[place + steps]) : nullptr;
    };
    if (const Observer *later = ahead(4)) prefetch_start(std::span(later->windows));
    const Observer *soon = ahead(2);
    if (soon == nullptr) return;
    prefetch(soon->spec.reach.data());
    for (const Window &window : soon->windows) {
        for (const Spans *spans : {&window.required, &window.wanted, &window.kept}) spans->expect();
        window.bricks.expect();
    }
}

void Interest::merge(double time_s) {
    std::size_t place = 0;
    std::erase_if(changed_, [&](std::uint64_t handle) {
        expect(place++);
        Observer *observer = observers_.find(handle);
        if (observer == nullptr) return true;
        const bool with_margins = renews_margins(*observer, time_s);
        if (observer->moved || with_margins) apply(*observer, with_margins);
        observer->listed = !with_margins;
        if (observer->removed) observers_.erase(handle);
        return with_margins;
    });
    crossings_.count();
}

// A margin costs as much to follow as its window, and only starts and stops a wait. So while an observer creeps, its
// margins may lag by a sixteenth of that wait.
bool Interest::renews_margins(Observer &observer, double time_s) const noexcept {
    const Vec3 drift = minus(observer.spec.position, observer.margins_at);
    const double allowed = observer.spec.least_margin / 4;
    const bool creeps = !observer.jumped && !observer.removed && dot(drift, drift) < allowed * allowed;
    if (creeps && time_s < observer.margins_due_s) return false;
    observer.margins_at = observer.spec.position;
    observer.margins_due_s = time_s + std::min(policy_.hysteresis_s / 16, 1.0);
    return true;
}

void Interest::apply(Observer &observer, bool with_margins) {
    const bool reorder = follow(observer);
    const bool had_queue = !observer.queue.empty();
    for (std::size_t index = 0; index < observer.windows.size(); ++index) {
        Window &window = observer.windows[index];
        shape_next(observer, index, with_margins);
        const bool same = next_.grid == window.grid && next_.all_required == window.all_required &&
                          next_.wanted == window.wanted && next_.kept == window.kept &&
                          next_.required == window.required;
        if (same) continue;
        shift(observer, window);
        observer.queue_may_be_stale = had_queue;
    }
    if (reorder) chunks_.touch();
    observer.moved = observer.jumped = observer.teleported = observer.added = observer.turned = false;
}

// Moves the anchor to the observer if that is half a cell away or has turned, and then reorders its queue.
bool Interest::follow(Observer &observer) {
    const ObserverSpec &spec = observer.spec;
    bool far = observer.jumped || observer.turned;
    for (std::size_t layer = 0; layer < spec.reach.size() && !far; ++layer) {
        for (std::size_t axis = 0; axis < 3 && spec.reach[layer].radius >= 0; ++axis) {
            const double size = layers_[layer].cell_size[axis];
            far |= size > 0 && std::abs(spec.position[axis] - observer.anchor[axis]) >= size / 2;
        }
    }
    if (!far) return false;
    observer.anchor = spec.position;
    observer.ranked_view = observer.view;
    observer.view_orders_required = true;
    for (std::size_t index = 0; index < observer.windows.size(); ++index) {
        const std::size_t layer = index % spec.reach.size();
        const std::size_t lod = index / spec.reach.size();
        const Reach &reach = spec.reach[layer];
        if (reach.radius < 0 || lod >= reach.levels) continue;
        Window &window = observer.windows[index];
        const Vec3 &cell_size = layers_[layer].cell_size;
        window.under_coarser = lod + 1 < reach.levels;
        window.coarsest = lod > 0 && !window.under_coarser;
        window.anchor = place_of(spec.position, scaled(cell_size, 1U << (lod + (window.under_coarser ? 1 : 0))));
        for (std::size_t axis = 0; axis < 3; ++axis) {
            window.tie_reach[axis] =
                cell_size[axis] > 0 ? static_cast<std::int64_t>(reach.radius / cell_size[axis]) + 4 : 0;
        }
    }
    // By the windows as they were: a cell that is about to leave them is dropped when it comes up.
    rerank(observer);
    return true;
}

OWS_APART void Interest::rerank(Observer &observer) {
    observer.queue.rerank([&](Ranked &entry) {
        if (!bricks_.exists(brick_of(entry.id)) || !bricks_.cell(entry.id).needs_start()) return false;
        entry.urgency = observer.urgency_of(bricks_.key(entry.id));
        return entry.urgency != least_urgent;
    });
}

bool Interest::ignore_views_of_required() {
    bool any = false;
    for_each([&](Observer &observer) {
        if (!observer.ranked_view || !std::exchange(observer.view_orders_required, false)) return;
        rerank(observer);
        any = true;
    });
    return any;
}

// Each level covers all of the finer ones too, so that a coarser chunk is always at hand to take their place.
void Interest::shape_next(const Observer &observer, std::size_t index, bool with_margins) {
    const ObserverSpec &spec = observer.spec;
    const std::size_t layer = index % spec.reach.size();
    const std::size_t lod = index / spec.reach.size();
    const Reach reach = observer.removed || lod >= spec.reach[layer].levels ? Reach{} : spec.reach[layer];
    const double scale = 1U << lod;
    const Vec3 cell_size = scaled(layers_[layer].cell_size, scale);
    const Place centre = reach.radius < 0 ? Place{} : place_of(spec.position, cell_size);
    const auto assign = [&](Spans &spans, double radius) {
        if (lod + 1 >= reach.levels) return spans.assign(centre, radius * scale, spec.shape);
        coarse_.assign(place_of(spec.position, scaled(cell_size, 2)), radius * scale, spec.shape);
        spans.assign_children(coarse_, cell_size);
    };
    const double margin = margin_of(layers_[layer]);
    next_.grid = Key{0, 0, 0, spec.space, static_cast<std::uint8_t>(layer), static_cast<std::uint8_t>(lod)};
    next_.all_required = reach.required == reach.radius && reach.levels == 1;
    assign(next_.wanted, reach.radius);
    if (with_margins) {
        assign(next_.kept, reach.radius >= 0 && margin > 0 ? reach.radius + margin : -1);
    } else {
        next_.kept = observer.windows[index].kept;
    }
    // The coarse chunks over the required ones are as urgent as those, and go first.
    next_.required.assign(centre, next_.all_required ? -1 : reach.required, spec.shape);
}

// Replaces the window's cells with those of next_, which is left with the old ones.
void Interest::shift(Observer &observer, Window &window) {
    std::swap(window.grid, next_.grid);
    std::swap(window.all_required, next_.all_required);
    std::swap(window.required, next_.required);
    std::swap(window.wanted, next_.wanted);
    std::swap(window.kept, next_.kept);
    const Window &before = next_;
    const bool comparable = before.grid == window.grid && before.all_required == window.all_required;

    // The index is read half a brick ahead, but not for a teleport, which may be followed by another.
    const BrickShape shape(layers_[window.grid.layer].cell_size);
    const bool reads_ahead = observer.added || !observer.teleported;
    CellBox cells = window.kept.bounds().empty() ? window.wanted.bounds() : window.kept.bounds();
    for (std::size_t axis = 0; axis < 3 && reads_ahead && !cells.empty(); ++axis) {
        const std::int64_t ahead = std::min(shape.mask(axis) / 2, 8);
        cells.min[axis] -= ahead;
        cells.max[axis] += ahead;
    }
    const bool new_bricks = !comparable || HeldBricks::whole_bricks(cells, shape) != window.bricks.box();
    if (new_bricks) {
        std::swap(window.bricks, next_.bricks);
        window.bricks.acquire(locating_, window.grid, shape, cells, window.wanted.bounds(), observer.spec.priority);
    }
    crossings_.enter(observer, window, comparable ? before : nowhere_);
    crossings_.leave(before, new_bricks ? before.bricks : window.bricks, comparable ? window : nowhere_);
    if (new_bricks) next_.bricks.release(bricks_);
    chunks_.touch();
}

void Interest::requeue(Observer &observer, const Window &window, const Brick &brick) {
    if (!window.wanted.bounds().meets(brick.box())) return;
    window.wanted.for_each_in(brick.box(), [&](const Run &run) {
        const RankedRow row(window, observer.spec.priority, run.y, run.z);
        window.bricks.for_each(bricks_, run, [&](ChunkId id, const Cell &cell, std::int64_t x) {
            if (cell.needs_start()) observer.queue.push({observer.by_view(row.at(x), window, x, run.y, run.z), id});
        });
    });
}

OWS_FLAT void Interest::requeue() {
    std::vector<BrickId> &stirred = chunks_.stirred();
    if (stirred.empty()) return;
    for_each([&](Observer &observer) {
        // Each goes through the shorter list, or observers far apart would take quadratic time.
        for (const Window &window : observer.windows) {
            const std::span<const BrickId> held = window.bricks.ids();
            for (const BrickId id : held.size() < stirred.size() ? held : std::span<const BrickId>(stirred)) {
                const Brick &brick = bricks_[id];
                if (brick.stirred && observer.window_of(brick.key) == &window) requeue(observer, window, brick);
            }
        }
    });
    for (const BrickId brick_id : stirred) bricks_[brick_id].stirred = false;
    stirred.clear();
}

} // namespace ows::core
