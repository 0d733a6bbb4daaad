#pragma once

#include "base/block_pool.hpp"
#include "base/flat_map.hpp"
#include "grid/key.hpp"
#include "pack/location.hpp"

#include <span>

namespace ows::pack {

// Copies of index blocks, in order of use. Only trim drops one.
class IndexCache {
public:
    explicit IndexCache(BlockPool &pool) noexcept : pool_(pool) {}
    IndexCache(const IndexCache &) = delete;
    IndexCache &operator=(const IndexCache &) = delete;
    ~IndexCache() { trim(0); }

    // Empty when it is not here.
    [[nodiscard]] std::span<const std::byte> use(const IndexBlock &block) noexcept;
    // `bytes` has the block's size. Throws OWS_ERROR_NO_MEMORY.
    void add(const IndexBlock &block, std::span<const std::byte> bytes);
    // Drops the least recently used blocks.
    void trim(std::uint64_t limit_bytes) noexcept;

    [[nodiscard]] std::uint64_t bytes() const noexcept { return bytes_; }

private:
    // The block's bytes follow it. Entries form a ring through `ends_`.
    struct Entry {
        Entry *older;
        Entry *newer;
        IndexBlock block;
    };
    struct BlockHash {
        std::size_t operator()(const IndexBlock &block) const noexcept {
            return static_cast<std::size_t>(mix_bits((block.offset << 8U) | block.pack));
        }
    };

    static void unlink(Entry &entry) noexcept;
    void link_as_newest(Entry &entry) noexcept;

    BlockPool &pool_;
    FlatMap<IndexBlock, Entry *, BlockHash> entries_;
    Entry ends_{&ends_, &ends_, {}};
    std::uint64_t bytes_ = 0;
};

} // namespace ows::pack
