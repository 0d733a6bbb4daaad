#include "features/generators/pristine_cache.hpp"

#include <utility>

namespace ows::scopes {
namespace {

// Roughly what an entry and its nodes take.
constexpr std::uint64_t entry_bytes = 256;

} // namespace

PristineCache::Chunk PristineCache::get(const Key &key, const std::function<content::LooseChunk()> &make) {
    std::unique_lock lock(mutex_);
    std::shared_ptr<Entry> entry;
    if (const auto found = entries_.find(key); found != entries_.end()) {
        entry = found->second;
        by_age_.splice(by_age_.end(), by_age_, entry->age);
    } else {
        std::list<Key> node{key};
        entry = entries_.emplace(key, std::make_shared<Entry>()).first->second;
        entry->age = node.begin();
        by_age_.splice(by_age_.end(), node);
        count(*entry, entry_bytes);
    }
    lock.unlock();

    const std::scoped_lock making(entry->making);
    if (entry->chunk != nullptr) return entry->chunk;
    entry->chunk = std::make_shared<const content::LooseChunk>(make());
    const std::scoped_lock counting(mutex_);
    if (entry->counted > 0) count(*entry, entry->chunk->bytes.size());
    return entry->chunk;
}

void PristineCache::count(Entry &entry, std::uint64_t bytes) noexcept {
    entry.counted += bytes;
    std::uint64_t total = bytes_ + bytes;
    for (; total > limit_bytes_; by_age_.pop_front()) {
        const auto oldest = entries_.find(by_age_.front());
        total -= std::exchange(oldest->second->counted, 0);
        entries_.erase(oldest);
    }
    bytes_ = total;
}

void PristineCache::clear() {
    const std::scoped_lock lock(mutex_);
    for (const auto &entry : entries_) entry.second->counted = 0;
    entries_.clear();
    by_age_.clear();
    bytes_ = 0;
}

} // namespace ows::scopes
