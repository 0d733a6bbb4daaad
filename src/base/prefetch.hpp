#pragma once

#include <algorithm>
#include <span>

namespace ows {

inline void prefetch_line([[maybe_unused]] const char *address) noexcept {
#if defined(__GNUC__) && defined(__x86_64__)
    // The builtin gives a read here, and a line that a worker has written would then cross between the cores twice.
    __asm__ __volatile__("prefetchw (%0)" : : "r"(address));
#elif defined(__GNUC__)
    __builtin_prefetch(address, 1);
    // Without this, GCC deletes a loop that only prefetches.
    __asm__ __volatile__("");
#endif
}

// Asks for a small object that is about to be written. A frame's chunks are scattered, and their cache misses can
// overlap.
template <class T>
void prefetch(const T *object) noexcept {
    // Nothing is mapped at null, so each try would walk the page tables.
    if (object == nullptr) return;
    const auto *bytes = reinterpret_cast<const char *>(object);
    prefetch_line(bytes);
    if constexpr (sizeof(T) > alignof(T)) prefetch_line(bytes + sizeof(T) - 1);
}

// The same for an array, as far as the processor would not see by itself that it is being run through.
template <class T>
void prefetch_start(std::span<T> values) noexcept {
    constexpr std::size_t line_bytes = 64;
    if (values.empty()) return;
    const auto *bytes = reinterpret_cast<const char *>(values.data());
    const std::size_t last = std::min(values.size_bytes(), 8 * line_bytes) - 1;
    for (std::size_t at = 0; at < last; at += line_bytes) prefetch_line(bytes + at);
    prefetch_line(bytes + last);
}

} // namespace ows
