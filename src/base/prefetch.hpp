#pragma once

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

} // namespace ows
