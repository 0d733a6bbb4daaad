#pragma once

#include <cstdint>
#include <span>

// Seeded noise from integer hashes and plain arithmetic, so that it is the same on every platform.
namespace ows::tools {

constexpr uint64_t scramble(uint64_t bits) {
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBU;
    return bits ^ bits >> 31;
}

constexpr uint64_t hash_point(uint64_t seed, int64_t x, int64_t y, int64_t z) {
    return scramble(seed + static_cast<uint64_t>(x) * 0x9E3779B97F4A7C15U +
                    static_cast<uint64_t>(y) * 0xC2B2AE3D27D4EB4FU + static_cast<uint64_t>(z) * 0x165667B19E3779F9U);
}

// From 0 to 1.
constexpr float lattice_value(uint64_t seed, int64_t x, int64_t y, int64_t z) {
    return static_cast<float>(hash_point(seed, x, y, z) >> 40) / 16777216.0F;
}

constexpr float blend(float from, float to, float share) { return from + (to - from) * share; }

constexpr float ease(float share) { return share * share * (3 - 2 * share); }

// Fills a row of hills, from 0 to 1, that starts at (x, y). The widest are 2^widest_log2 samples across.
inline void hills_row(uint64_t seed, int64_t x, int64_t y, int widest_log2, std::span<float> row) {
    for (float &value : row) value = 0;
    float weight = 0.5F;
    for (int octave = widest_log2; octave >= 2; --octave) {
        const int64_t mask = (int64_t{1} << octave) - 1;
        const float step = 1 / static_cast<float>(mask + 1);
        const float down = ease(static_cast<float>(y & mask) * step);
        const auto post = [&](int64_t column) {
            return weight * blend(lattice_value(seed, column, y >> octave, octave),
                                  lattice_value(seed, column, (y >> octave) + 1, octave), down);
        };
        float left = 0;
        float right = post(x >> octave);
        for (size_t i = 0; i < row.size(); ++i) {
            const int64_t at = x + static_cast<int64_t>(i);
            if (i == 0 || (at & mask) == 0) {
                left = right;
                right = post((at >> octave) + 1);
            }
            row[i] += blend(left, right, ease(static_cast<float>(at & mask) * step));
        }
        weight /= 2;
    }
}

} // namespace ows::tools
