// The shape of the generated island. Points are in metres from `start`. Nothing here concerns streaming.
#pragma once

#include "content.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>

namespace sandbox {

struct Island {
    static constexpr int cottage_x = -4, cottage_y = -3;

    int half_width;

    [[nodiscard]] Sprite ground(int x, int y) const {
        const int to_edge = half_width - std::max(std::abs(x), std::abs(y));
        if (to_edge < 4) return Sprite::water;
        if (on_road(y) || (x == cottage_x && y < 0 && y >= cottage_y)) return Sprite::sand;

        double height = 0.7 * noise(x, y, 5, 1) + 0.3 * noise(x, y, 3, 2) - std::max(0, 20 - to_edge) / 30.0;
        // There is always dry land at the start, and a pond beside it.
        if (std::abs(x) + std::abs(y) < 40) {
            height = std::lerp(height, 0.56, std::clamp(2 - std::hypot(x, y) / 10, 0.0, 1.0));
            height -= std::max(0.0, 0.42 - std::hypot((x - 7) / 1.5, y - 6) / 12);
        }
        if (height < 0.40) return height < 0.34 ? Sprite::water : Sprite::sand;
        return height < 0.58 ? Sprite::grass : Sprite::meadow;
    }

    [[nodiscard]] static Sprite prop(int x, int y, Sprite ground) {
        if (x == cottage_x && y == cottage_y) return Sprite::cottage;
        if (x == 1 && y == -3) return Sprite::fire;
        if (ground == Sprite::water || near_road(y) || (x > -8 && x < 6 && y > -7 && y < 0)) return Sprite::none;

        const uint32_t roll = scatter(x, y, 3) % 100;
        if (ground == Sprite::sand) return roll < 8 ? Sprite::reeds : roll < 10 ? Sprite::rock : Sprite::none;
        if (roll < 7) return Sprite::flowers;
        if (roll < 8) return ground == Sprite::grass ? Sprite::sheep : Sprite::rock;
        if ((x + y) % 2 != 0 || roll < (ground == Sprite::meadow ? 76U : 94U)) return Sprite::none;
        return noise(x, y, 5, 4) < 0.5 ? Sprite::oak : Sprite::pine;
    }

    // Straight roads cross the land and the water, every 256 m from east to west.
    [[nodiscard]] static bool on_road(int y) { return ((y + 1) & 255) < 3; }
    [[nodiscard]] static bool near_road(int y) { return ((y + 1) & 255) < 4; }

private:
    // Smooth noise from 0 to 1, with hills 2 to the power of `scale` metres apart.
    static double noise(int x, int y, int scale, uint32_t seed) {
        const auto corner = [&](int dx, int dy) {
            return scatter((x >> scale) + dx, (y >> scale) + dy, seed) * 0x1p-32;
        };
        const auto ease = [&](int at) {
            const double part = static_cast<double>(at & ((1 << scale) - 1)) / (1 << scale);
            return part * part * (3 - 2 * part);
        };
        const auto mix = [](double from, double to, double part) { return from + (to - from) * part; };
        return mix(mix(corner(0, 0), corner(1, 0), ease(x)), mix(corner(0, 1), corner(1, 1), ease(x)), ease(y));
    }
};

} // namespace sandbox
