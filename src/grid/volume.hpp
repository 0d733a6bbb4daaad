#pragma once

#include "grid/key.hpp"

#include <optional>
#include <span>

namespace ows {

// A closed box: the lowest x, y and z, then the highest. One array, so that a plane can pick a corner by index.
using Aabb = std::array<double, 6>;

constexpr double middle_of(const Aabb &box, std::size_t axis) noexcept { return (box[axis] / 2) + (box[axis + 3] / 2); }

// A convex volume to test boxes against: a sphere, or what is in front of some planes.
//
// Every test is monotonic in the box's sides, rounding included. So what it says of a box holds for all boxes inside
// that one, and a hierarchy finds exactly what testing each box would.
class Volume {
public:
    // The planes that cut through a box, a bit for each. A sphere's surface is one bit.
    using Cuts = std::uint64_t;

    // Six times a, b, c, d, all finite. A box meets it unless it is wholly behind one plane.
    static Volume frustum(std::span<const double, 24> planes) noexcept;
    static Volume box(const Aabb &box) noexcept;
    static Volume sphere(const Vec3 &center, double radius) noexcept;

    // Adds the planes that part a frustum from the boxes beside its edges and corners, so that the test is exact.
    void sharpen() noexcept;
    // Makes a box that is 0 on this axis stand for one from `low` to `high`, which may be infinite.
    void flatten(std::size_t axis, double low, double high) noexcept;

    [[nodiscard]] Cuts all_cuts() const noexcept { return is_sphere_ ? 1 : (Cuts{1} << count_) - 1; }
    // Those of `cuts` that cut this box: 0 if it is inside, and nothing if it is outside.
    [[nodiscard]] std::optional<Cuts> cuts_of(const Aabb &box, Cuts cuts) const noexcept;
    // Writes the indices of the boxes that none of `cuts` (not 0) leaves outside, and returns their number.
    std::size_t select(std::span<const Aabb> boxes, Cuts cuts, std::uint8_t *indices) const noexcept;
    // A number that grows with the depth of the box's centre.
    [[nodiscard]] double depth_of(const Aabb &box) const noexcept;

private:
    struct Plane {
        Vec3 normal{};
        double offset = 0;
        std::array<std::uint8_t, 3> front{}; // The corner of a box that is farthest in front.

        [[nodiscard]] double at(double x, double y, double z) const noexcept {
            return offset + (normal[0] * x) + (normal[1] * y) + (normal[2] * z);
        }
        [[nodiscard]] bool reaches(const Aabb &box) const noexcept {
            return at(box[front[0]], box[front[1]], box[front[2]]) >= 0;
        }
    };

    template <class Visit>
    static void for_each_in_shadow(std::span<const Plane> planes, std::size_t axis, Visit &&visit);
    void add(const Vec3 &normal, double offset) noexcept;
    void add_range(std::size_t axis, double low, double high) noexcept;
    [[nodiscard]] bool sphere_reaches(const Aabb &box) const noexcept;

    // The six, then for each axis up to nine along it and two across it.
    std::array<Plane, 6 + (3 * (9 + 2))> planes_{};
    std::size_t count_ = 0;
    bool is_sphere_ = false;
    Vec3 center_{};
    double radius_squared_ = 0;
    std::optional<Plane> near_;                      // Depth is from this, or else from the centre...
    std::array<bool, 3> in_depth_{true, true, true}; // ...along these axes.
};

} // namespace ows
