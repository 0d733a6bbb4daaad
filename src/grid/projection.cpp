#include "grid/projection.hpp"

#include "base/error.hpp"
#include "grid/vector.hpp"

#include <algorithm>

namespace ows {

std::array<double, 24> planes_of(const Projection &projection) {
    using Row = std::array<double, 4>;
    const auto finite = [](double value) { return std::isfinite(value); };
    for (const Row &row : projection.rows) require(std::ranges::all_of(row, finite), "A matrix must be finite.");

    // A point is in view where each clip coordinate is between -w (for depth, perhaps 0) and w.
    const Row &w = projection.rows[3];
    std::array<Row, 6> sides{};
    for (std::size_t side = 0; side < 6; ++side) {
        const Row &row = projection.rows[side / 2];
        for (std::size_t i = 0; i < 4; ++i) sides[side][i] = side % 2 == 0 ? w[i] + row[i] : w[i] - row[i];
    }
    if (projection.zero_to_one) sides[4] = projection.rows[2];
    if (projection.reversed) std::swap(sides[4], sides[5]);

    std::array<double, 24> planes{};
    for (std::size_t side = 0; side < 6; ++side) {
        const auto &[a, b, c, d] = sides[side];
        const double size = std::hypot(a, b, c);
        require(size > 0 || side >= 4, "The matrix is not a view-projection: one of its sides has no direction.");
        require(size > 0 || side == 5, "The matrix has no near plane. Check the flags for its depth range and for "
                                       "reversed depth.");
        require(size > 0 || d >= 0, "The matrix has nothing in view. Check the flags for its depth and its layout.");
        const Vec3 normal = size > 0 ? Vec3{a / size, b / size, c / size} : Vec3{};
        std::ranges::copy(normal, &planes[4 * side]);
        planes[(4 * side) + 3] = size > 0 ? (d / size) - dot(normal, projection.origin) : 1;
    }
    require(std::ranges::all_of(planes, finite), "The matrix or its origin is too large for its planes to be finite.");
    return planes;
}

} // namespace ows
