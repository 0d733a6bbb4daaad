#include "base/block_pool.hpp"

#include <algorithm>
#include <bit>
#include <mutex>
#include <new>

namespace ows {
namespace {

constexpr std::align_val_t block_alignment{16};

} // namespace

std::size_t size_class(std::size_t size) noexcept {
    const std::size_t units = (std::max<std::size_t>(size, 1) - 1) / 16;
    if (units < 8) return units;
    const auto shift = static_cast<std::size_t>(std::bit_width(units)) - 4;
    return (8 * shift) + (units >> shift);
}

std::size_t class_capacity(std::size_t index) noexcept {
    if (index < 8) return (index + 1) * 16;
    return ((9 + (index % 8)) << ((index / 8) - 1)) * 16;
}

BlockPool::BlockPool(const ows_allocator &allocator, std::uint64_t spare_limit_bytes) noexcept
    : allocator_(allocator), spare_limit_bytes_(spare_limit_bytes) {
    for (Link &ring : rings_) ring = {&ring, &ring};
}

BlockPool::~BlockPool() {
    const std::scoped_lock lock(lock_);
    for (std::size_t index = 0; index < class_count; ++index) {
        while (rings_[index].next != &rings_[index]) release(rings_[index].next + 1, index);
    }
}

BlockPool::Batch::~Batch() { pool_.lock_.unlock(); }

void *BlockPool::Batch::allocate(std::size_t size) noexcept {
    const std::size_t index = size_class(size);
    std::vector<void *> &spares = pool_.spares_[index];
    if (spares.empty()) return pool_.obtain(index);
    void *block = spares.back();
    spares.pop_back();
    pool_.spare_bytes_ -= class_capacity(index);
    return block;
}

void BlockPool::Batch::deallocate(void *block, std::size_t size) noexcept {
    const std::size_t index = size_class(size);
    const std::size_t capacity = class_capacity(index);
    if (pool_.spare_bytes_ + capacity > pool_.spare_limit_bytes_) return pool_.release(block, index);
    try {
        pool_.spares_[index].push_back(block);
        pool_.spare_bytes_ += capacity;
    } catch (const std::bad_alloc &) {
        pool_.release(block, index);
    }
}

std::uint64_t BlockPool::read(const std::uint64_t &counter) const noexcept {
    const std::scoped_lock lock(lock_);
    return counter;
}

void *BlockPool::obtain(std::size_t index) noexcept {
    const std::size_t bytes = sizeof(Link) + class_capacity(index);
    // Spares of sizes that are no longer asked for must not keep the room from those that are.
    if (spare_bytes_ > spare_limit_bytes_ / 2) release_spares(bytes);
    lock_.unlock();
    void *memory = allocator_.allocate != nullptr ? allocator_.allocate(allocator_.user, bytes)
                                                  : ::operator new(bytes, block_alignment, std::nothrow);
    Link *link = memory != nullptr ? new (memory) Link{&rings_[index], nullptr} : nullptr;
    lock_.lock();
    if (link == nullptr) return nullptr;
    link->next = rings_[index].next;
    link->previous->next = link->next->previous = link;
    held_bytes_ += bytes;
    return link + 1;
}

void BlockPool::release(void *block, std::size_t index) noexcept {
    const std::size_t bytes = sizeof(Link) + class_capacity(index);
    Link *link = static_cast<Link *>(block) - 1;
    link->previous->next = link->next;
    link->next->previous = link->previous;
    held_bytes_ -= bytes;
    lock_.unlock();
    if (allocator_.deallocate != nullptr) {
        allocator_.deallocate(allocator_.user, link, bytes);
    } else {
        ::operator delete(link, block_alignment);
    }
    lock_.lock();
}

void BlockPool::release_spares(std::uint64_t bytes) noexcept {
    for (std::uint64_t released = 0; released < bytes && spare_bytes_ > 0;) {
        const std::size_t index = next_to_release_;
        if (spares_[index].empty()) {
            next_to_release_ = (index + 1) % class_count;
            continue;
        }
        void *block = spares_[index].back();
        spares_[index].pop_back();
        spare_bytes_ -= class_capacity(index);
        released += class_capacity(index);
        release(block, index);
    }
}

} // namespace ows
