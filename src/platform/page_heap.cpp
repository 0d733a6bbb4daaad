#include "platform/page_heap.hpp"

#include <algorithm>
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

// Lies at the start of an idle run: the pages of one large block, or of one slab.
struct PageHeap::Idle {
    Idle *next;
    std::size_t block_size;
    std::size_t touched_bytes;
};

// Its blocks follow it, and it is aligned to its size, so a block leads to its slab.
struct alignas(64) PageHeap::Slab {
    Slab *previous = nullptr, *next = nullptr;
    void *holes = nullptr; // Each points to the next.
    std::size_t used_bytes = sizeof(Slab);
    std::size_t touched_bytes = 0; // More than that, if it has been idle.
    std::size_t live_blocks = 0;

    [[nodiscard]] bool has_room(std::size_t size) const noexcept {
        return holes != nullptr || used_bytes + size <= slab_bytes;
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
    return hole_bytes_ + idle_bytes_;
}

void PageHeap::set_ceiling(std::uint64_t bytes) noexcept {
    const std::scoped_lock lock(lock_);
    ceiling_bytes_ = bytes;
}

void PageHeap::trim() noexcept {
    constexpr std::uint32_t patience_updates = 60;
    constexpr std::uint64_t step_bytes = 1U << 20U;
    std::unique_lock lock(lock_);
    if (idle_bytes_ == 0 || (++quiet_updates_ < patience_updates && mapped_bytes_ <= ceiling_bytes_)) return;
    lock.unlock();
    release_idle(step_bytes);
}

void PageHeap::release_idle(std::uint64_t bytes) noexcept {
    std::unique_lock lock(lock_);
    std::uint64_t released = 0;
    for (Idle **list = idle_.data(); list != idle_.data() + idle_.size() && released < bytes && idle_bytes_ > 0;) {
        if (*list == nullptr) {
            ++list;
            continue;
        }
        Idle *run = std::exchange(*list, (*list)->next);
        const bool is_slab = run->block_size <= largest_small_bytes;
        const std::size_t size = is_slab ? slab_bytes : run->block_size;
        released += run->touched_bytes;
        idle_bytes_ -= run->touched_bytes;
        mapped_bytes_ -= size;
        lock.unlock();
        give_pages(run, size, is_slab ? slab_bytes : 16);
        lock.lock();
    }
}

// For blocks of this size. A new run takes the place of idle ones for other sizes, so they never add to the peak.
PageHeap::Idle *PageHeap::take_run(std::size_t size) noexcept {
    const bool is_slab = size <= largest_small_bytes;
    const std::size_t run_bytes = is_slab ? slab_bytes : size;
    std::unique_lock lock(lock_);
    if (Idle *&list = idle_[size_class(size)]; list != nullptr && list->block_size == size) {
        idle_bytes_ -= list->touched_bytes;
        return std::exchange(list, list->next);
    }
    lock.unlock();
    release_idle(run_bytes);
    void *pages = take_pages(run_bytes, is_slab ? slab_bytes : 16);
    if (pages == nullptr) return nullptr;
    Idle *run = new (pages) Idle{nullptr, size, 0};
    lock.lock();
    mapped_bytes_ += run_bytes;
    return run;
}

void PageHeap::give_run(void *run, std::size_t size, std::size_t touched_bytes) noexcept {
    const bool is_slab = size <= largest_small_bytes;
    std::unique_lock lock(lock_);
    if (mapped_bytes_ <= ceiling_bytes_) {
        Idle *&list = idle_[size_class(size)];
        list = new (run) Idle{list, size, touched_bytes};
        idle_bytes_ += touched_bytes;
        quiet_updates_ = 0;
        return;
    }
    mapped_bytes_ -= is_slab ? slab_bytes : size;
    lock.unlock();
    give_pages(run, is_slab ? slab_bytes : size, is_slab ? slab_bytes : 16);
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
    if (size > largest_small_bytes) return take_run(size);
    std::unique_lock lock(lock_);
    if (open_[size / 16] == nullptr) {
        lock.unlock();
        Idle *run = take_run(size);
        if (run == nullptr) return nullptr;
        const std::size_t touched_bytes = std::max(run->touched_bytes, sizeof(Slab));
        Slab *added = new (run) Slab{.touched_bytes = touched_bytes};
        lock.lock();
        hole_bytes_ += touched_bytes - sizeof(Slab);
        link(*added, size);
    }
    Slab &slab = *open_[size / 16];
    void *block = slab.holes;
    if (block != nullptr) {
        slab.holes = *static_cast<void **>(block);
        hole_bytes_ -= size;
    } else {
        block = reinterpret_cast<std::byte *>(&slab) + slab.used_bytes;
        if (slab.used_bytes < slab.touched_bytes) hole_bytes_ -= size;
        slab.used_bytes += size;
        slab.touched_bytes = std::max(slab.touched_bytes, slab.used_bytes);
    }
    ++slab.live_blocks;
    if (!slab.has_room(size)) unlink(slab, size);
    return block;
}

void PageHeap::deallocate(void *block, std::size_t size) noexcept {
    if (size > largest_small_bytes) return give_run(block, size, size);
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
    give_run(slab, size, slab->touched_bytes);
}

} // namespace ows::platform
