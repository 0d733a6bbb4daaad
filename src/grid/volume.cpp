#include "grid/volume.hpp"

#include "grid/vector.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>

namespace ows {
namespace {

constexpr double no_end = std::numeric_limits<double>::infinity();
// A normal is no longer than this on any axis, so that its product with a finite point is finite.
constexpr double longest_normal = 0.25;

} // namespace

Volume Volume::frustum(std::span<const double, 24> planes) noexcept {
    constexpr std::size_t near_plane = 4;
    constexpr double largest = std::numeric_limits<double>::max();
    Volume volume;
    volume.near_ = Plane{};
    for (std::size_t i = 0; i < 6; ++i) {
        const std::span<const double> plane = planes.subspan(4 * i, 4);
        const double longest = std::max({std::abs(plane[0]), std::abs(plane[1]), std::abs(plane[2])});
        if (longest == 0) continue;
        // Scaling by a power of two rounds nothing.
        const int shift = std::ilogb(longest_normal / 2) - std::ilogb(longest);
        const auto scale = [&](std::size_t part) { return std::scalbn(plane[part], shift); };
        volume.add({scale(0), scale(1), scale(2)}, std::clamp(scale(3), -largest, largest));
        if (i == near_plane) volume.near_ = volume.planes_[volume.count_ - 1];
    }
    return volume;
}

Volume Volume::box(const Aabb &box) noexcept {
    Volume volume;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        volume.add_range(axis, box[axis], box[axis + 3]);
        volume.center_[axis] = middle_of(box, axis);
        volume.in_depth_[axis] = std::isfinite(volume.center_[axis]);
    }
    return volume;
}

Volume Volume::sphere(const Vec3 &center, double radius) noexcept {
    Volume volume;
    volume.is_sphere_ = true;
    volume.center_ = center;
    volume.radius_squared_ = radius * radius;
    return volume;
}

// Leaves out a plane that has all of space in front of it.
void Volume::add(const Vec3 &normal, double offset) noexcept {
    if (offset == no_end || (normal == Vec3{} && offset >= 0)) return;
    Plane &plane = planes_[count_++];
    plane = {normal, offset};
    for (std::size_t axis = 0; axis < 3; ++axis)
        plane.front[axis] = static_cast<std::uint8_t>(normal[axis] > 0 ? axis + 3 : axis);
}

void Volume::add_range(std::size_t axis, double low, double high) noexcept {
    Vec3 normal{};
    normal[axis] = longest_normal;
    add(normal, -low * longest_normal);
    add(scaled(normal, -1), high * longest_normal);
}

// Calls visit(plane) with the blend, parallel to the axis, of each pair of planes that face opposite ways along it.
// With the planes that are parallel already, these bound the volume's shadow along the axis (Fourier-Motzkin).
template <class Visit>
void Volume::for_each_in_shadow(std::span<const Plane> planes, std::size_t axis, Visit &&visit) {
    for (const Plane &up : planes) {
        for (const Plane &down : planes) {
            if (up.normal[axis] <= 0 || down.normal[axis] >= 0) continue;
            const double sum = up.normal[axis] - down.normal[axis];
            const double of_up = -down.normal[axis] / sum;
            const double of_down = up.normal[axis] / sum;
            Plane blended{plus(scaled(up.normal, of_up), down.normal, of_down),
                          (up.offset * of_up) + (down.offset * of_down)};
            blended.normal[axis] = 0;
            visit(blended);
        }
    }
}

// Two convex solids that do not meet are parted by a face of one, or by a plane along an edge of each. The box's faces
// are the frustum's range on each axis, and the planes along edges are the outline of its shadow along each axis.
void Volume::sharpen() noexcept {
    if (!near_) return;
    const std::span<const Plane> given(planes_.data(), count_);
    for (std::size_t axis = 0; axis < 3; ++axis) {
        std::array<Plane, 9 + 6> outline{};
        std::size_t sides = 0;
        for (const Plane &plane : given) {
            if (plane.normal[axis] == 0) outline[sides++] = plane;
        }
        for_each_in_shadow(given, axis, [&](const Plane &plane) {
            outline[sides++] = plane;
            add(plane.normal, plane.offset);
        });

        const std::size_t second = (axis + 1) % 3;
        const std::size_t last = (axis + 2) % 3;
        double low = -no_end;
        double high = no_end;
        const auto narrow = [&](const Plane &plane) {
            const double slope = plane.normal[last];
            if (slope > 0) low = std::max(low, -plane.offset / slope);
            if (slope < 0) high = std::min(high, -plane.offset / slope);
            if (slope == 0 && plane.offset < 0) low = no_end;
        };
        for (const Plane &plane : std::span(outline).first(sides)) {
            if (plane.normal[second] == 0) narrow(plane);
        }
        for_each_in_shadow(std::span(outline).first(sides), second, narrow);
        add_range(last, low <= high ? low : no_end, high);
    }
}

void Volume::flatten(std::size_t axis, double low, double high) noexcept {
    in_depth_[axis] = false;
    center_[axis] = std::max({low - center_[axis], center_[axis] - high, 0.0});
    if (near_ && std::isfinite(high - low)) near_->offset += near_->normal[axis] * ((low / 2) + (high / 2));
    for (Plane plane : std::span(planes_).first(std::exchange(count_, 0))) {
        const double slope = std::exchange(plane.normal[axis], 0);
        if (slope != 0 && plane.offset != -no_end) plane.offset += slope * (slope > 0 ? high : low);
        add(plane.normal, plane.offset);
    }
}

bool Volume::sphere_reaches(const Aabb &box) const noexcept {
    double squared = 0;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const double gap = std::min(std::max(center_[axis], box[axis]), box[axis + 3]) - center_[axis];
        squared += gap * gap;
    }
    return squared <= radius_squared_;
}

std::optional<Volume::Cuts> Volume::cuts_of(const Aabb &box, Cuts cuts) const noexcept {
    if (is_sphere_) {
        if (!sphere_reaches(box)) return std::nullopt;
        Vec3 farthest{};
        for (std::size_t axis = 0; axis < 3; ++axis)
            farthest[axis] = std::max(center_[axis] - box[axis], box[axis + 3] - center_[axis]);
        return dot(farthest, farthest) <= radius_squared_ ? 0 : cuts;
    }
    for (Cuts left = cuts; left != 0; left &= left - 1) {
        const auto index = static_cast<std::size_t>(std::countr_zero(left));
        const Plane &plane = planes_[index];
        if (!plane.reaches(box)) return std::nullopt;
        const bool clear = plane.at(box[3U - plane.front[0]], box[5U - plane.front[1]], box[7U - plane.front[2]]) >= 0;
        cuts &= ~(Cuts{clear} << index);
    }
    return cuts;
}

// About half of these boxes pass, in no pattern, so the loops have no branch on that.
std::size_t Volume::select(std::span<const Aabb> boxes, Cuts cuts, std::uint8_t *indices) const noexcept {
    const auto keep_if = [&](auto passes) {
        std::size_t kept = 0;
        for (std::size_t i = 0; i < boxes.size(); ++i) {
            indices[kept] = static_cast<std::uint8_t>(i);
            kept += passes(boxes[i]) ? 1 : 0;
        }
        return kept;
    };
    if (is_sphere_) return keep_if([this](const Aabb &box) { return sphere_reaches(box); });
    const auto take_plane = [&] { return planes_[std::countr_zero(std::exchange(cuts, cuts & (cuts - 1)))]; };
    std::size_t count = keep_if([plane = take_plane()](const Aabb &box) { return plane.reaches(box); });
    while (cuts != 0) {
        const Plane plane = take_plane();
        for (const std::uint8_t index : std::span(indices, std::exchange(count, 0))) {
            indices[count] = index;
            count += plane.reaches(boxes[index]) ? 1 : 0;
        }
    }
    return count;
}

double Volume::depth_of(const Aabb &box) const noexcept {
    if (near_) return near_->at(middle_of(box, 0), middle_of(box, 1), middle_of(box, 2));
    Vec3 away{};
    for (std::size_t axis = 0; axis < 3; ++axis)
        away[axis] = in_depth_[axis] ? middle_of(box, axis) - center_[axis] : 0;
    return dot(away, away);
}

} // namespace ows
