#include "platform/page_heap.hpp"

#include <mutex>
#include <new>
#include <utility>

#ifndef _WIN32
#include <sys/mman.h>
#endif

namespace ows::platform {
namespace {

#ifdef _WIN32

// Windows' heap gives the pages of a large block back by itself.
void *take_pages(std::size_t size, std::size_t alignment) noexcept {
    return ::operator new(size, std::align_val_t{alignment}, std::nothrow);
}

void give_pages(void *block, std::size_t /*size*/, std::size_t alignment) noexcept {
    ::operator delete(block, std::align_val_t{alignment});
}

#else

// An alignment beyond 16 must be a whole number of pages, and so must the size then.
void *take_pages(std::size_t size, std::size_t alignment) noexcept {
    const std::size_t spare = alignment > 16 ? alignment : 0;
    void *mapped = ::mmap(nullptr, size + spare, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED) return nullptr;
    if (spare == 0) return mapped;
    const std::size_t lead = alignment - (reinterpret_cast<std::uintptr_t>(mapped) % alignment);
    std::byte *block = static_cast<std::byte *>(mapped) + lead;
    ::munmap(mapped, lead);
    if (lead < spare) ::munmap(block + size, spare - lead);
    return block;
}

void give_pages(void *block, std::size_t size, std::size_t /*alignment*/) noexcept {
    // Splitting a mapping fails when the process has too many. Then only its addresses are lost.
    if (::munmap(block, size) != 0) ::madvise(block, size, MADV_DONTNEED);
}

#endif

} // namespace

// Its blocks follow it, and it is aligned to its size, so a block leads to its slab.
struct alignas(64) PageHeap::Slab {
    Slab *previous = nullptr, *next = nullptr;
    void *holes = nullptr; // Each points to the next.
    std::size_t touched_bytes = sizeof(Slab);
    std::size_t live_blocks = 0;

    [[nodiscard]] bool has_room(std::size_t size) const noexcept {
        return holes != nullptr || touched_bytes + size <= slab_bytes;
    }
};

ows_allocator PageHeap::allocator() noexcept {
    return {sizeof(ows_allocator), 0, this,
            [](void *heap, std::uint64_t size) {
                return static_cast<PageHeap *>(heap)->allocate(static_cast<std::size_t>((size + 15) / 16 * 16));
            },
            [](void *heap, void *block, std::uint64_t size) {
                static_cast<PageHeap *>(heap)->deallocate(block, static_cast<std::size_t>((size + 15) / 16 * 16));
            }};
}

std::uint64_t PageHeap::hole_bytes() const noexcept {
    const std::scoped_lock lock(lock_);
    return hole_bytes_;
}

void PageHeap::link(Slab &slab, std::size_t size) noexcept {
    slab.previous = nullptr;
    slab.next = std::exchange(open_[size / 16], &slab);
    if (slab.next != nullptr) slab.next->previous = &slab;
}

void PageHeap::unlink(Slab &slab, std::size_t size) noexcept {
    (slab.previous != nullptr ? slab.previous->next : open_[size / 16]) = slab.next;
    if (slab.next != nullptr) slab.next->previous = slab.previous;
}

void *PageHeap::allocate(std::size_t size) noexcept {
    if (size > largest_small_bytes) return take_pages(size, 16);
    std::unique_lock lock(lock_);
    if (open_[size / 16] == nullptr) {
        lock.unlock();
        void *memory = take_pages(slab_bytes, slab_bytes);
        if (memory == nullptr) return nullptr;
        Slab *added = new (memory) Slab;
        lock.lock();
        link(*added, size);
    }
    Slab &slab = *open_[size / 16];
    void *block = slab.holes;
    if (block != nullptr) {
        slab.holes = *static_cast<void **>(block);
        hole_bytes_ -= size;
    } else {
        block = reinterpret_cast<std::byte *>(&slab) + slab.touched_bytes;
        slab.touched_bytes += size;
    }
    ++slab.live_blocks;
    if (!slab.has_room(size)) unlink(slab, size);
    return block;
}

void PageHeap::deallocate(void *block, std::size_t size) noexcept {
    if (size > largest_small_bytes) return give_pages(block, size, 16);
    auto *slab = reinterpret_cast<Slab *>(static_cast<std::byte *>(block) -
                                          (reinterpret_cast<std::uintptr_t>(block) % slab_bytes));
    std::unique_lock lock(lock_);
    if (!slab->has_room(size)) link(*slab, size);
    slab->holes = static_cast<void *>(new (block) void *(slab->holes));
    hole_bytes_ += size;
    if (--slab->live_blocks > 0) return;
    unlink(*slab, size);
    hole_bytes_ -= slab->touched_bytes - sizeof(Slab);
    lock.unlock();
    give_pages(slab, slab_bytes, slab_bytes);
}

} // namespace ows::platform
