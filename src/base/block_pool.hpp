#pragma once

#include <owstream/owstream.h>

#include <array>
#include <cstddef>
#include <cstdint>

namespace ows {

// 16-byte aligned blocks over the host's allocator, recycled by size class. For one thread.
//
// Each block is an allocation of its own. Slabs would be quicker to fill, but one live block can hold a
// whole slab; here the slack is at most an eighth of the live bytes (or 15 bytes a block), a link of 16
// bytes a block, and the spare limit.
class BlockPool {
public:
    // With null functions in `allocator`, blocks come from operator new.
    BlockPool(const ows_allocator &allocator, std::uint64_t spare_limit_bytes) noexcept;
    BlockPool(const BlockPool &) = delete;
    BlockPool &operator=(const BlockPool &) = delete;
    ~BlockPool();

    // Null when the allocator has no memory.
    [[nodiscard]] void *allocate(std::size_t size) noexcept;
    void deallocate(void *block, std::size_t size) noexcept;

    // For any thread. The pool's own thread must adopt the block before it deallocates it.
    [[nodiscard]] void *allocate_detached(std::size_t size) const noexcept;
    void adopt(void *block, std::size_t size) noexcept;

    // Has the destructor free the blocks that are still live too, for an owner that has lost track of some.
    void free_all_at_end() noexcept { frees_all_ = true; }

    // All that is held from the allocator: live blocks, their rounding and the spares.
    [[nodiscard]] std::uint64_t held_bytes() const noexcept { return held_bytes_; }

private:
    struct Spare {
        Spare *next;
    };
    // Lies before each block, and is touched only when that comes from the allocator or goes back.
    struct alignas(16) Link {
        Link *previous, *next;
    };
    static constexpr std::size_t class_count = 8 * 32;

    void release(void *block, std::size_t capacity) noexcept;
    void release_spares(std::uint64_t bytes) noexcept;

    ows_allocator allocator_;
    std::uint64_t spare_limit_bytes_;
    std::uint64_t held_bytes_ = 0;
    std::uint64_t spare_bytes_ = 0;
    std::size_t next_to_release_ = 0;
    bool frees_all_ = false;
    std::array<Spare *, class_count> spares_{};
    std::array<Link, class_count> rings_; // All the blocks of each class.
};

} // namespace ows
