#include "pack/read/index_cache.hpp"

#include "base/error.hpp"

#include <cstring>
#include <new>

namespace ows::pack {

void IndexCache::unlink(Entry &entry) noexcept {
    entry.older->newer = entry.newer;
    entry.newer->older = entry.older;
}

void IndexCache::link_as_newest(Entry &entry) noexcept {
    entry.older = ends_.older;
    entry.newer = &ends_;
    ends_.older->newer = &entry;
    ends_.older = &entry;
}

std::span<const std::byte> IndexCache::use(const IndexBlock &block) noexcept {
    Entry *const *found = entries_.find(block);
    if (found == nullptr) return {};
    unlink(**found);
    link_as_newest(**found);
    return {reinterpret_cast<const std::byte *>(*found + 1), block.size};
}

void IndexCache::add(const IndexBlock &block, std::span<const std::byte> bytes) {
    Entry *&entry = entries_[block];
    if (entry != nullptr) return;
    void *memory = pool_.allocate(sizeof(Entry) + block.size);
    if (memory == nullptr) {
        entries_.erase(block);
        throw Error(OWS_ERROR_NO_MEMORY, "There is not enough memory for a block of the index.");
    }
    entry = new (memory) Entry{nullptr, nullptr, block};
    std::memcpy(static_cast<std::byte *>(memory) + sizeof(Entry), bytes.data(), block.size);
    link_as_newest(*entry);
    bytes_ += sizeof(Entry) + block.size;
}

void IndexCache::trim(std::uint64_t limit_bytes) noexcept {
    while (bytes_ > limit_bytes) {
        Entry *oldest = ends_.newer;
        const std::size_t size = sizeof(Entry) + oldest->block.size;
        unlink(*oldest);
        entries_.erase(oldest->block);
        pool_.deallocate(oldest, size);
        bytes_ -= size;
    }
}

} // namespace ows::pack
