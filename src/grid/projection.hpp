#pragma once

#include "grid/key.hpp"

namespace ows {

// A view-projection matrix for positions relative to `origin`.
struct Projection {
    std::array<std::array<double, 4>, 4> rows{}; // Clip x, y, z and w, each as a function of (x, y, z, 1).
    Vec3 origin{};
    bool zero_to_one = false; // Of clip depth; otherwise it starts at -1.
    bool reversed = false;
};

// The planes left, right, bottom, top, near and far in world units. Throws for a matrix that is not a camera's.
std::array<double, 24> planes_of(const Projection &projection);

} // namespace ows
