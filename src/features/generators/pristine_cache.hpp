#pragma once

#include "content/generator.hpp"

#include <functional>
#include <list>
#include <mutex>
#include <unordered_map>

namespace ows::scopes {

// The chunks that generators have read lately, so that one is not made again for each of its neighbours. For any
// thread.
class PristineCache {
public:
    using Chunk = std::shared_ptr<const content::LooseChunk>;

    explicit PristineCache(std::uint64_t limit_bytes) noexcept : limit_bytes_(limit_bytes) {}

    // Calls `make` unless the chunk is here, or another thread is making it. `make` may throw, and may get other
    // chunks as long as none leads back to this one.
    [[nodiscard]] Chunk get(const Key &key, const std::function<content::LooseChunk()> &make);
    void clear();
    [[nodiscard]] std::uint64_t bytes() const noexcept { return bytes_; }

private:
    struct Entry {
        std::mutex making;
        Chunk chunk;               // Under `making`.
        std::uint64_t counted = 0; // Its part of `bytes_`: 0 once it has left the cache.
        std::list<Key>::iterator age;
    };

    void count(Entry &entry, std::uint64_t bytes) noexcept;

    const std::uint64_t limit_bytes_;
    std::mutex mutex_;
    std::unordered_map<Key, std::shared_ptr<Entry>, KeyHash> entries_;
    std::list<Key> by_age_; // The least recently used is first.
    std::atomic<std::uint64_t> bytes_ = 0;
};

} // namespace ows::scopes
