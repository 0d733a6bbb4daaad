#pragma once

#include "base/spin_lock.hpp"

#include <owstream/owstream.h>

#include <array>
#include <cstddef>
#include <cstdint>

namespace ows::platform {

// The allocator of a world whose host brings none. For any thread.
//
// The C heap keeps what is freed, in an arena for each thread, and does not say how much. Here a large block has pages
// of its own, which go back to the system when it is freed. Small blocks lie in slabs, whose holes are counted, and a
// slab goes back when it is empty.
class PageHeap {
public:
    PageHeap() = default;
    PageHeap(const PageHeap &) = delete;
    PageHeap &operator=(const PageHeap &) = delete;
    // Every block must have been freed.
    ~PageHeap() = default;

    [[nodiscard]] ows_allocator allocator() noexcept;
    // What is held beyond the blocks in use.
    [[nodiscard]] std::uint64_t hole_bytes() const noexcept;

private:
    struct Slab;
    static constexpr std::size_t slab_bytes = 256U << 10U;
    static constexpr std::size_t largest_small_bytes = (32U << 10U) + 16;

    [[nodiscard]] void *allocate(std::size_t size) noexcept;
    void deallocate(void *block, std::size_t size) noexcept;
    void link(Slab &slab, std::size_t size) noexcept;
    void unlink(Slab &slab, std::size_t size) noexcept;

    mutable SpinLock lock_;
    std::array<Slab *, (largest_small_bytes / 16) + 1> open_{}; // For each size, the slabs that have room.
    std::uint64_t hole_bytes_ = 0;
};

} // namespace ows::platform
