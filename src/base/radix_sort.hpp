#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace ows {

// Sorts by a 64-bit key, stably. It takes a third of std::sort's time on a window's worth of chunks, and
// unlike std::stable_sort it allocates nothing once `scratch` has grown.
template <class T, class KeyOf>
void radix_sort(std::vector<T> &values, std::vector<T> &scratch, KeyOf key_of) {
    const std::size_t count = values.size();
    if (count <= 48) {
        for (std::size_t sorted = 1; sorted < count; ++sorted) {
            const T value = values[sorted];
            std::size_t at = sorted;
            for (; at > 0 && key_of(value) < key_of(values[at - 1]); --at) values[at] = values[at - 1];
            values[at] = value;
        }
        return;
    }
    std::uint64_t varying = 0;
    for (const T &value : values) varying |= key_of(value) ^ key_of(values[0]);
    scratch.resize(count);
    T *from = values.data();
    T *to = scratch.data();
    for (unsigned shift = 0; shift < 64 && (varying >> shift) != 0; shift += 8) {
        while (((varying >> shift) & 1U) == 0) ++shift;
        std::array<std::uint32_t, 256> starts{};
        for (std::size_t i = 0; i < count; ++i) ++starts[(key_of(from[i]) >> shift) & 255U];
        std::uint32_t total = 0;
        for (std::uint32_t &start : starts) total += std::exchange(start, total);
        for (std::size_t i = 0; i < count; ++i) to[starts[(key_of(from[i]) >> shift) & 255U]++] = from[i];
        std::swap(from, to);
    }
    if (from != values.data()) values.assign(from, from + count);
}

} // namespace ows
