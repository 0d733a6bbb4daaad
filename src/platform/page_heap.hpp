#pragma once

#include "base/block_pool.hpp"

#include <owstream/owstream.h>

#include <array>
#include <cstddef>
#include <cstdint>

namespace ows::platform {

// The allocator of a world whose host brings none. For any thread.
//
// The C heap keeps what is freed, in an arena for each thread, and does not say how much. Here a large block has pages
// of its own, and small blocks lie in slabs, whose holes are counted. Fresh pages cost several times as much as
// decoding into them, so a freed large block or an empty slab stays idle for a while, in case a teleport has made way
// for as many again. Then it goes back to the system.
class PageHeap {
public:
    PageHeap() = default;
    PageHeap(const PageHeap &) = delete;
    PageHeap &operator=(const PageHeap &) = delete;
    // Every block must have been freed.
    ~PageHeap() { release_idle(idle_bytes_); }

    [[nodiscard]] ows_allocator allocator() noexcept;
    // What is held beyond the blocks in use.
    [[nodiscard]] std::uint64_t hole_bytes() const noexcept;
    // Nothing stays idle while more than this is held in all.
    void set_ceiling(std::uint64_t bytes) noexcept;
    // Once an update. It gives a little back, if nothing has fallen idle lately.
    void trim() noexcept;

private:
    struct Idle;
    struct Slab;
    static constexpr std::size_t slab_bytes = 256U << 10U;
    static constexpr std::size_t largest_small_bytes = (32U << 10U) + 16;

    [[nodiscard]] void *allocate(std::size_t size) noexcept;
    void deallocate(void *block, std::size_t size) noexcept;
    [[nodiscard]] Idle *take_run(std::size_t size) noexcept;
    void give_run(void *run, std::size_t size, std::size_t touched_bytes) noexcept;
    void release_idle(std::uint64_t bytes) noexcept;
    void link(Slab &slab, std::size_t size) noexcept;
    void unlink(Slab &slab, std::size_t size) noexcept;

    mutable SpinLock lock_;
    std::array<Slab *, (largest_small_bytes / 16) + 1> open_{}; // For each size, the slabs that have room.
    std::array<Idle *, BlockPool::class_count + 1> idle_{};     // By the size class of their blocks.
    std::uint64_t hole_bytes_ = 0, idle_bytes_ = 0, mapped_bytes_ = 0, ceiling_bytes_ = 0;
    std::uint32_t quiet_updates_ = 0;
};

} // namespace ows::platform
