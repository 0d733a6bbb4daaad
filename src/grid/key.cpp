#include "grid/key.hpp"

#include "base/error.hpp"

#include <algorithm>
#include <cmath>

namespace ows {

void append_cell_text(std::string &text, const Key &key) {
    text.append("(").append(std::to_string(key.x)).append(", ").append(std::to_string(key.y)).append(", ");
    text.append(std::to_string(key.z)).append(")");
}

std::string cell_text(const Key &key) {
    std::string text;
    append_cell_text(text, key);
    return text;
}

void check_cell_size(const Vec3 &cell_size) {
    // The limits keep squared distances well inside the range of a float.
    for (const double size : cell_size) {
        require(size == 0 || (size >= 1e-9 && size <= 1e12),
                "A cell size must be from 1e-9 to 1e12, or 0 to leave that axis unsliced.");
    }
}

bool is_sound(const ows_portal &portal) noexcept {
    const auto finite = [](double value) { return std::isfinite(value); };
    return std::ranges::all_of(portal.from, finite) && std::ranges::all_of(portal.to, finite) &&
           finite(portal.radius) && portal.radius >= 0;
}

void check_portal(const ows_portal &portal, std::size_t space_count) {
    require(is_sound(portal), "A portal's ends and radius must be finite, and its radius not negative.");
    require(portal.from_space < space_count && portal.to_space < space_count,
            "A portal names a space that has not been added.");
}

} // namespace ows
