#pragma once

#include "base/spin_lock.hpp"

#include <owstream/owstream.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace ows {

// Eight size classes to each doubling, in steps of at least 16 bytes.
[[nodiscard]] std::size_t size_class(std::size_t size) noexcept;
[[nodiscard]] std::size_t class_capacity(std::size_t index) noexcept;

// 16-byte aligned blocks over an allocator, recycled by size class. For any thread.
//
// The slack is at most an eighth of the live bytes (or 15 bytes a block), a link of 16 bytes a block, and the spare
// limit. The destructor frees the blocks that are still live too, so an owner that has lost track of some leaks
// nothing.
class BlockPool {
public:
    static constexpr std::size_t class_count = 8 * 32;

    // With null functions in `allocator`, blocks come from operator new.
    BlockPool(const ows_allocator &allocator, std::uint64_t spare_limit_bytes) noexcept;
    BlockPool(const BlockPool &) = delete;
    BlockPool &operator=(const BlockPool &) = delete;
    ~BlockPool();

    // Holds the pool's lock for a run of calls, except while it calls the allocator.
    class Batch {
    public:
        explicit Batch(BlockPool &pool) noexcept : pool_(pool) { pool.lock_.lock(); }
        Batch(const Batch &) = delete;
        Batch &operator=(const Batch &) = delete;
        ~Batch();

        // Null when the allocator has no memory.
        [[nodiscard]] void *allocate(std::size_t size) noexcept;
        void deallocate(void *block, std::size_t size) noexcept;

    private:
        BlockPool &pool_;
    };

    [[nodiscard]] void *allocate(std::size_t size) noexcept { return Batch(*this).allocate(size); }
    void deallocate(void *block, std::size_t size) noexcept { Batch(*this).deallocate(block, size); }

    // All that is held from the allocator: live blocks, their rounding and the spares.
    [[nodiscard]] std::uint64_t held_bytes() const noexcept { return read(held_bytes_); }
    [[nodiscard]] std::uint64_t spare_bytes() const noexcept { return read(spare_bytes_); }

private:
    // Lies before each block, and is touched only when that comes from the allocator or goes back.
    struct alignas(16) Link {
        Link *previous, *next;
    };

    [[nodiscard]] std::uint64_t read(const std::uint64_t &counter) const noexcept;
    // These are called with the lock, and let go of it for a while.
    [[nodiscard]] void *obtain(std::size_t index) noexcept;
    void release(void *block, std::size_t index) noexcept;
    void release_spares(std::uint64_t bytes) noexcept;

    const ows_allocator allocator_;
    const std::uint64_t spare_limit_bytes_;
    alignas(64) mutable SpinLock lock_;
    std::uint64_t held_bytes_ = 0;
    std::uint64_t spare_bytes_ = 0;
    std::size_t next_to_release_ = 0;
    // Arrays and not chains, since the thread that takes a spare is seldom the one that last touched it.
    std::array<std::vector<void *>, class_count> spares_;
    std::array<Link, class_count> rings_; // All the blocks of each class.
};

} // namespace ows
