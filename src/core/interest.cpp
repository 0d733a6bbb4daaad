// The host's calls on observers. The merging is in merge.cpp.

#include "core/interest.hpp"

#include <cstdio>

namespace ows::core {
namespace {

std::string number_text(double value) {
    std::array<char, 32> text{};
    std::snprintf(text.data(), text.size(), "%.10g", value);
    return text.data();
}

} // namespace

double Interest::margin_of(const Layer &layer) const noexcept {
    const double side = shortest_side(layer.cell_size);
    return std::isfinite(side) ? policy_.hysteresis_cells * side : 0;
}

void Interest::check_position(const ObserverSpec &spec, const Vec3 &position) const {
    for (std::size_t axis = 0; axis < 3; ++axis) {
        require(std::isfinite(position[axis]), "A position must be finite, and this one holds NaN or infinity.");
        for (std::size_t layer = 0; layer < spec.reach.size(); ++layer) {
            if (spec.reach[layer].radius < 0 || on_grid(position[axis], layers_[layer].cell_size[axis])) continue;
            throw Error(OWS_ERROR_ARGUMENT, "The coordinate " + number_text(position[axis]) +
                                                " is off the grid of layer " + std::to_string(layer) +
                                                ", which ends 2147483648 cells from zero.");
        }
    }
}

void Interest::check(const ObserverSpec &spec) const {
    check_position(spec, spec.position);
    for (std::size_t layer = 0; layer < spec.reach.size(); ++layer) {
        const double radius = spec.reach[layer].radius;
        const double cells = Spans::most_cells(layers_[layer].cell_size, radius + margin_of(layers_[layer]));
        if (radius < 0 || cells <= double{OWS_MAX_WINDOW_CELLS}) continue;
        throw Error(OWS_ERROR_ARGUMENT, "A radius of " + number_text(radius) + " spans " + number_text(cells) +
                                            " cells of layer " + std::to_string(layer) +
                                            ", and the limit is 8388608. Give that layer a smaller radius.");
    }
}

const Observer &Interest::get(std::uint64_t handle) const {
    const Observer *observer = find(handle);
    if (observer == nullptr) {
        throw Error(OWS_ERROR_STALE_HANDLE, "That observer was removed, or belongs to another world.");
    }
    return *observer;
}

Observer &Interest::at(std::uint64_t handle) {
    static_cast<void>(get(handle));
    return *observers_.find(handle);
}

void Interest::describe(Observer &observer, ObserverSpec spec) const {
    spec.jump_distance = 0;
    spec.least_margin = std::numeric_limits<double>::infinity();
    for (std::size_t layer = 0; layer < spec.reach.size(); ++layer) {
        const Reach &reach = spec.reach[layer];
        observer.windows.resize(std::max(observer.windows.size(), reach.levels * spec.reach.size()));
        const double longest_side = std::ranges::max(layers_[layer].cell_size);
        if (reach.radius < 0 || longest_side == 0) continue;
        spec.jump_distance = std::max(spec.jump_distance, 2 * (reach.radius + longest_side));
        spec.least_margin = std::min(spec.least_margin, margin_of(layers_[layer]));
    }
    observer.spec = std::move(spec);
}

Observer &Interest::edit(std::uint64_t handle) {
    Observer &observer = *observers_.find(handle);
    if (!observer.listed) changed_.push_back(handle);
    observer.listed = observer.moved = true;
    return observer;
}

std::uint64_t Interest::add(ObserverSpec spec) {
    check(spec);
    require(observers_.size() < OWS_MAX_OBSERVERS, "A world has at most 65535 observers.");
    Observer observer;
    describe(observer, std::move(spec));
    changed_.push_back(0);
    changed_.back() = observers_.insert(std::move(observer));
    ++count_;
    return changed_.back();
}

void Interest::set(std::uint64_t handle, const ObserverSpec &spec) {
    static_cast<void>(get(handle));
    check(spec);
    Observer &observer = edit(handle);
    observer.teleported = observer.teleported || spec.space != observer.spec.space;
    observer.jumped = true;
    describe(observer, spec);
}

void Interest::move(std::uint64_t handle, const Vec3 &position) {
    const ObserverSpec &spec = get(handle).spec;
    if (spec.position == position) return;
    check_position(spec, position);
    edit(handle).spec.position = position;
}

void Interest::teleport(std::uint64_t handle, std::uint16_t space, const Vec3 &position) {
    check_position(get(handle).spec, position);
    Observer &observer = edit(handle);
    observer.spec.space = space;
    observer.spec.position = position;
    observer.jumped = observer.teleported = true;
}

void Interest::set_view(std::uint64_t handle, const std::optional<Frustum> &view) {
    Observer &observer = at(handle);
    observer.view = view;
    const std::optional<Frustum> &ranked = observer.ranked_view;
    if (view && ranked ? view->has_turned_from(*ranked) : view || ranked) edit(handle).turned = true;
}

void Interest::remove(std::uint64_t handle) {
    static_cast<void>(get(handle));
    edit(handle).removed = true;
    --count_;
}

void Interest::remove_all() {
    observers_.for_each([this](std::uint64_t handle, const Observer &observer) {
        if (!observer.removed) remove(handle);
    });
}

} // namespace ows::core
