#include "grid/key.hpp"

#include "base/error.hpp"

namespace ows {

std::string cell_text(const Key &key) {
    return "(" + std::to_string(key.x) + ", " + std::to_string(key.y) + ", " + std::to_string(key.z) + ")";
}

void check_cell_size(const Vec3 &cell_size) {
    // The limits keep squared distances well inside the range of a float.
    for (const double size : cell_size) {
        require(size == 0 || (size >= 1e-9 && size <= 1e12),
                "A cell size must be from 1e-9 to 1e12, or 0 to leave that axis unsliced.");
    }
}

} // namespace ows
