#include "base/block_pool.hpp"

#include "base/prefetch.hpp"

#include <algorithm>
#include <bit>
#include <new>

namespace ows {
namespace {

constexpr std::align_val_t block_alignment{16};

// Eight classes to each doubling, in steps of at least 16 bytes.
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

} // namespace

BlockPool::BlockPool(const ows_allocator &allocator, std::uint64_t spare_limit_bytes) noexcept
    : allocator_(allocator), spare_limit_bytes_(spare_limit_bytes) {
    for (Link &ring : rings_) ring = {&ring, &ring};
}

BlockPool::~BlockPool() {
    release_spares(spare_bytes_);
    for (std::size_t index = 0; frees_all_ && index < class_count; ++index) {
        while (rings_[index].next != &rings_[index]) release(rings_[index].next + 1, class_capacity(index));
    }
}

void *BlockPool::allocate(std::size_t size) noexcept {
    const std::size_t index = size_class(size);
    const std::size_t capacity = class_capacity(index);
    if (Spare *spare = spares_[index]) {
        spares_[index] = spare->next;
        prefetch(spare->next);
        spare_bytes_ -= capacity;
        return spare;
    }
    // Spares of sizes that are no longer asked for must not keep the room from those that are.
    if (spare_bytes_ > spare_limit_bytes_ / 2) release_spares(capacity);
    void *block = allocate_detached(size);
    if (block != nullptr) adopt(block, size);
    return block;
}

void BlockPool::deallocate(void *block, std::size_t size) noexcept {
    const std::size_t index = size_class(size);
    const std::size_t capacity = class_capacity(index);
    if (spare_bytes_ + capacity > spare_limit_bytes_) {
        release(block, capacity);
        return;
    }
    spares_[index] = new (block) Spare{spares_[index]};
    spare_bytes_ += capacity;
}

void *BlockPool::allocate_detached(std::size_t size) const noexcept {
    const std::size_t bytes = sizeof(Link) + class_capacity(size_class(size));
    void *memory = allocator_.allocate != nullptr ? allocator_.allocate(allocator_.user, bytes)
                                                  : ::operator new(bytes, block_alignment, std::nothrow);
    return memory != nullptr ? (new (memory) Link) + 1 : nullptr;
}

void BlockPool::adopt(void *block, std::size_t size) noexcept {
    const std::size_t index = size_class(size);
    Link *link = static_cast<Link *>(block) - 1;
    *link = {&rings_[index], rings_[index].next};
    link->previous->next = link->next->previous = link;
    held_bytes_ += sizeof(Link) + class_capacity(index);
}

void BlockPool::release(void *block, std::size_t capacity) noexcept {
    Link *link = static_cast<Link *>(block) - 1;
    link->previous->next = link->next;
    link->next->previous = link->previous;
    held_bytes_ -= sizeof(Link) + capacity;
    if (allocator_.deallocate != nullptr) {
        allocator_.deallocate(allocator_.user, link, sizeof(Link) + capacity);
    } else {
        ::operator delete(link, block_alignment);
    }
}

void BlockPool::release_spares(std::uint64_t bytes) noexcept {
    const std::uint64_t target = spare_bytes_ - std::min(bytes, spare_bytes_);
    while (spare_bytes_ > target) {
        Spare *spare = spares_[next_to_release_];
        if (spare == nullptr) {
            next_to_release_ = (next_to_release_ + 1) % class_count;
            continue;
        }
        spares_[next_to_release_] = spare->next;
        spare_bytes_ -= class_capacity(next_to_release_);
        release(spare, class_capacity(next_to_release_));
    }
}

} // namespace ows
