#include "interest/reach.hpp"

#include <algorithm>
#include <cmath>

namespace ows::interest {

Place Reach::stretched(Place place) const noexcept {
    for (std::size_t axis = 0; axis < 3; ++axis) {
        place[axis].offset *= form->stretch[axis];
        place[axis].size *= form->stretch[axis];
    }
    return place;
}

Vec3 Reach::stretched_size(std::uint32_t lod) const noexcept {
    Vec3 size = scaled(cell_size, 1U << lod);
    for (std::size_t axis = 0; form != nullptr && axis < 3; ++axis) size[axis] *= form->stretch[axis];
    return size;
}

double Reach::formed(double distance, double margin, const Vec3 &position, std::uint32_t lod) const noexcept {
    const double whole = distance + margin + (form->margins ? (*form->margins)[lod] * most_stretch() : 0);
    if (!form->ground) return whole;
    const auto axis = static_cast<std::size_t>(std::ranges::find(cell_size, 0.0) - cell_size.begin());
    const auto [low, high] = *form->ground;
    const double height = std::max({low - position[axis], position[axis] - high, 0.0}) * form->stretch[axis];
    if (height > whole) return -1;
    return shape == Shape::box ? whole : std::sqrt((whole - height) * (whole + height));
}

void Reach::draw(Spans &spans, Spans &scratch, const Vec3 &position, std::uint32_t lod, int grain,
                 double distance) const {
    if (distance < 0) return spans.assign({}, -1, shape);
    if (grain == 0) return spans.assign(place_at(position, lod), distance, shape);
    draw(scratch, spans, position, lod + 1, grain - 1, distance);
    spans.assign_children(scratch, cell_size);
}

} // namespace ows::interest
