#pragma once

#include "grid/key.hpp"

#include <cmath>

namespace ows {

// Six planes with unit normals that point inwards. A plane with no normal, as an infinite depth gives, cuts nothing.
class Frustum {
public:
    struct Plane {
        Vec3 normal{};
        double distance = 0;
    };

    explicit Frustum(const double *planes) noexcept {
        for (auto &[normal, distance] : planes_) {
            const double length = std::hypot(planes[0], planes[1], planes[2]);
            if (length > 0) {
                normal = {planes[0] / length, planes[1] / length, planes[2] / length};
                distance = planes[3] / length;
            }
            planes += 4;
        }
    }

    [[nodiscard]] const std::array<Plane, 6> &planes() const noexcept { return planes_; }

    // False only for a box that lies wholly behind one plane.
    [[nodiscard]] bool meets(const Vec3 &min, const Vec3 &max) const noexcept {
        for (const auto &[normal, distance] : planes_) {
            double reach = distance;
            for (std::size_t axis = 0; axis < 3; ++axis) reach += normal[axis] * (normal[axis] > 0 ? max : min)[axis];
            if (reach < 0) return false;
        }
        return true;
    }

    // True if some plane has turned by more than about ten degrees.
    [[nodiscard]] bool has_turned_from(const Frustum &other) const noexcept {
        for (std::size_t i = 0; i < planes_.size(); ++i) {
            const Vec3 &a = planes_[i].normal;
            const Vec3 &b = other.planes_[i].normal;
            if (std::hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]) > 0.175) return true;
        }
        return false;
    }

private:
    std::array<Plane, 6> planes_{};
};

} // namespace ows
