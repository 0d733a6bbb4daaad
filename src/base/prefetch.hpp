#pragma once

namespace ows {

// Asks for memory that is about to be written. A frame's chunks are scattered, and their cache misses can overlap.
inline void prefetch([[maybe_unused]] const void *address) noexcept {
#if defined(__GNUC__)
    __builtin_prefetch(address, 1);
    // Without this, GCC deletes a loop that only prefetches.
    __asm__ __volatile__("");
#endif
}

} // namespace ows
