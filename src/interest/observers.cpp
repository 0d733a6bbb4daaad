#include "interest/observers.hpp"

#include <cstdio>
#include <string>

namespace ows::interest {
namespace {

std::string number_text(double value) {
    std::array<char, 32> text{};
    std::snprintf(text.data(), text.size(), "%.10g", value);
    return text.data();
}

void check_position(std::span<const Reach> reach, const Vec3 &position) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
        require(std::isfinite(position[axis]), "A position must be finite, and this one holds NaN or infinity.");
        for (std::size_t layer = 0; layer < reach.size(); ++layer) {
            if (reach[layer].radius < 0 || on_grid(position[axis], reach[layer].cell_size[axis])) continue;
            throw Error(OWS_ERROR_ARGUMENT, "The coordinate " + number_text(position[axis]) +
                                                " is off the grid of layer " + std::to_string(layer) +
                                                ", which ends 2147483648 cells from zero.");
        }
    }
}

std::uint64_t slot_index(const Observer *observer) noexcept { return SlotMap<Observer>::index_of(observer->handle); }

// About how many bricks one level's window holds. Throws if it is too large.
double check_window(const Reach &reach, std::size_t layer, std::uint32_t lod, double margin) {
    const Vec3 size = reach.stretched_size(lod);
    const double ground = reach.is_rigid() ? 0 : reach.form->ground->front();
    const double radius = reach.wanted_at({ground, ground, ground}, lod, margin) +
                          (((1U << reach.required_grain(lod)) - 1) * std::ranges::max(size));
    const double cells = Spans::most_cells(size, radius);
    if (!(cells <= double{OWS_MAX_WINDOW_CELLS})) {
        throw Error(OWS_ERROR_ARGUMENT, "A radius of " + number_text(reach.wanted_at({ground, ground, ground}, lod)) +
                                            " spans " + number_text(cells) + " cells of layer " +
                                            std::to_string(layer) +
                                            ", and the limit is 8388608. Give that layer a smaller radius.");
    }
    double bricks = 1;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const double side = size[axis] * (BrickShape(reach.cell_size).mask(axis) + 1);
        if (side > 0) bricks *= (2 * radius / side) + 2;
    }
    return bricks;
}

} // namespace

void Observers::describe(Observer &observer, ObserverSpec spec) const {
    observer.jump_distance = 0;
    observer.shortest_side = std::numeric_limits<double>::infinity();
    for (const Reach &reach : spec.reach) {
        const double longest_side = std::ranges::max(reach.cell_size);
        if (reach.radius < 0 || longest_side == 0) continue;
        observer.jump_distance = std::max(observer.jump_distance, 2 * (reach.radius + longest_side));
        observer.shortest_side = std::min(observer.shortest_side, shortest_side(reach.cell_size));
    }
    observer.spec = std::move(spec);
    observer.asked = layer_states_.empty() ? std::vector<Reach>() : observer.spec.reach;
    for (const auto &[layer, state] : layer_states_) {
        observer.spec.reach[layer].required = -1;
        if (state == OWS_LAYER_OFF) observer.spec.reach[layer].radius = -1;
    }
}

void Observers::set_layer_state(std::uint8_t layer, std::uint32_t state) {
    const auto known = layer_states_.find(layer);
    if (state == (known != layer_states_.end() ? known->second : std::uint32_t{OWS_LAYER_ON})) return;
    if (state == OWS_LAYER_ON) {
        layer_states_.erase(known);
    } else {
        layer_states_[layer] = state;
    }
    for_each([&](const Observer &each) {
        if (each.asked_reach()[layer].radius < 0) return;
        Observer &observer = at(each.handle);
        mark(observer);
        observer.news.jumped = true;
        describe(observer, {observer.spec.space, observer.spec.position, observer.asked_reach(), observer.spec.name});
    });
}

double Observers::margin_of(const Reach &reach) const noexcept {
    const double side = shortest_side(reach.cell_size);
    return std::isfinite(side) ? hysteresis_cells_ * side : 0;
}

double Observers::check(const ObserverSpec &spec) const {
    check_position(spec.reach, spec.position);
    double bricks = 0;
    for (std::size_t layer = 0; layer < spec.reach.size(); ++layer) {
        const Reach &reach = spec.reach[layer];
        for (std::uint32_t lod = 0; reach.radius >= 0 && lod < reach.levels; ++lod)
            bricks += check_window(reach, layer, lod, margin_of(reach));
    }
    return bricks;
}

const Observer &Observers::get(std::uint64_t handle) const {
    if (const Observer *observer = find(handle)) return *observer;
    throw Error(OWS_ERROR_STALE_HANDLE, "That observer was removed, or belongs to another world.");
}

void Observers::append_label(std::string &text, std::uint64_t handle) const {
    if (const Observer *observer = all_.find(handle); observer != nullptr && !observer->spec.name.empty()) {
        text.append(1, '"').append(observer->spec.name).append(1, '"');
    } else {
        text.append(1, '#').append(std::to_string(SlotMap<Observer>::index_of(handle)));
    }
}

void Observers::mark(Observer &observer) {
    if (observer.is_dirty) return;
    is_in_order_ = is_in_order_ && (dirty_.empty() || slot_index(dirty_.back()) < slot_index(&observer));
    dirty_.push_back(&observer);
    observer.is_dirty = true;
}

void Observers::sort_dirty() {
    if (!std::exchange(is_in_order_, true)) std::ranges::sort(dirty_, {}, slot_index);
}

std::uint64_t Observers::add(ObserverSpec spec) {
    check(spec);
    require(all_.size() < OWS_MAX_OBSERVERS, "A world has at most 65535 observers.");
    const std::uint64_t handle = all_.insert({});
    Observer &observer = at(handle);
    observer.handle = handle;
    observer.news = {.added = true, .teleported = true, .jumped = true};
    describe(observer, std::move(spec));
    mark(observer);
    ++count_;
    return handle;
}

void Observers::set(std::uint64_t handle, ObserverSpec spec) {
    Observer &observer = at(handle);
    check(spec);
    mark(observer);
    observer.news.include({.teleported = spec.space != observer.spec.space, .jumped = true});
    describe(observer, std::move(spec));
}

void Observers::move(std::uint64_t handle, const Vec3 &position) {
    Observer &observer = at(handle);
    if (observer.spec.position == position) return;
    // Most positions are so far from the grid's end that no layer need be asked.
    const double inside = observer.shortest_side * 1e9;
    if (!std::ranges::all_of(position, [inside](double at) { return std::abs(at) < inside; }))
        check_position(observer.asked_reach(), position);
    mark(observer);
    observer.spec.position = position;
}

void Observers::teleport(std::uint64_t handle, std::uint16_t space, const Vec3 &position) {
    Observer &observer = at(handle);
    check_position(observer.asked_reach(), position);
    mark(observer);
    observer.spec.space = space;
    observer.spec.position = position;
    observer.news.include({.teleported = true, .jumped = true});
}

void Observers::set_view(std::uint64_t handle, const std::optional<Frustum> &view) {
    Observer &observer = at(handle);
    if (observer.views == nullptr) observer.views = std::make_unique<Observer::Views>();
    observer.views->latest = view;
    const std::optional<Frustum> &ranked = observer.views->ranked;
    if (view && ranked ? !view->has_turned_from(*ranked) : !view && !ranked) return;
    mark(observer);
    observer.news.turned = true;
}

void Observers::remove(std::uint64_t handle) {
    Observer &observer = at(handle);
    mark(observer);
    observer.is_removed = observer.news.jumped = true;
    --count_;
}

void Observers::remove_all() {
    for_each([this](const Observer &observer) { remove(observer.handle); });
}

} // namespace ows::interest
