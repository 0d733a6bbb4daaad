#pragma once

#include "grid/key.hpp"

#include <cmath>

namespace ows {

// a + b * factor
constexpr Vec3 plus(const Vec3 &a, const Vec3 &b, double factor = 1) noexcept {
    return {a[0] + (b[0] * factor), a[1] + (b[1] * factor), a[2] + (b[2] * factor)};
}
constexpr Vec3 minus(const Vec3 &a, const Vec3 &b) noexcept { return plus(a, b, -1); }
constexpr Vec3 scaled(const Vec3 &a, double factor) noexcept { return plus({}, a, factor); }
constexpr Vec3 blend(const Vec3 &a, const Vec3 &b, double share) noexcept { return plus(a, minus(b, a), share); }
constexpr double dot(const Vec3 &a, const Vec3 &b) noexcept { return (a[0] * b[0]) + (a[1] * b[1]) + (a[2] * b[2]); }
constexpr Vec3 cross(const Vec3 &a, const Vec3 &b) noexcept {
    return {(a[1] * b[2]) - (a[2] * b[1]), (a[2] * b[0]) - (a[0] * b[2]), (a[0] * b[1]) - (a[1] * b[0])};
}
inline double length(const Vec3 &a) noexcept { return std::sqrt(dot(a, a)); }

// The part of `a` that lies along a layer's sliced axes.
constexpr Vec3 sliced_part(const Vec3 &a, const Vec3 &cell_size) noexcept {
    return {cell_size[0] > 0 ? a[0] : 0, cell_size[1] > 0 ? a[1] : 0, cell_size[2] > 0 ? a[2] : 0};
}

} // namespace ows
