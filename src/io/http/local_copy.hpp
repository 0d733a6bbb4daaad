#pragma once

#include "io/http/read.hpp"
#include "io/http/version.hpp"

namespace ows::io::http {

// What is at hand of one version of a pack: the head that opening has fetched, and the blocks in the disk cache.
// For any thread.
class LocalCopy {
public:
    // `cache` may be null, and `version` must outlive this.
    LocalCopy(std::shared_ptr<Cache> cache, const Version &version, const Part &main);

    [[nodiscard]] bool has_cache() const noexcept { return cache_ != nullptr; }
    // Of the main file; 0 if it is not a pack.
    [[nodiscard]] std::uint64_t records_offset() const noexcept { return records_offset_; }

    // Fills in what it has, and the range that is missing. Returns whether the read needs no request.
    [[nodiscard]] bool look_up(Progress &progress) const;
    void keep(const Part &part, std::uint64_t file_bytes, std::uint64_t offset, format::ByteView bytes) const;
    void forget(const Part &part, std::uint64_t offset, std::uint64_t size);

private:
    const std::shared_ptr<Cache> cache_;
    const Version &version_;
    std::uint64_t index_offset_ = 0, records_offset_ = 0;
    std::atomic<bool> trusts_head_ = true; // Until some of it proves damaged.
};

} // namespace ows::io::http
