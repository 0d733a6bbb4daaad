#include "io/file_pool.hpp"

#include <algorithm>

namespace ows::io {

std::shared_ptr<Readable> FilePool::find(const Key &key) {
    const std::scoped_lock lock(mutex_);
    const auto found = entries_.find(key);
    if (found == entries_.end()) return nullptr;
    found->second.last_use = ++uses_;
    return found->second.file;
}

std::shared_ptr<Readable> FilePool::find_or_open(const Key &key, std::size_t allowance, const Open &open) {
    Lock lock(mutex_);
    settled_.wait(lock, [&] {
        const auto found = entries_.find(key);
        return found == entries_.end() || found->second.file != nullptr;
    });
    const auto [entry, is_new] = entries_.try_emplace(key);
    if (is_new) {
        for (auto old = next_to_close(key, allowance); old != entries_.end(); old = next_to_close(key, allowance))
            close(old, lock);
        lock.unlock();
        std::shared_ptr<Readable> file;
        try {
            file = open();
        } catch (...) {
            lock.lock();
            close(entry, lock);
            throw;
        }
        lock.lock();
        entry->second.file = std::move(file);
        settled_.notify_all();
    }
    entry->second.last_use = ++uses_;
    return entry->second.file;
}

void FilePool::close_all(std::uintptr_t user) noexcept {
    Lock lock(mutex_);
    const auto is_open_for_user = [user](const Entries::value_type &entry) {
        return entry.first.user == user && entry.second.file != nullptr;
    };
    for (auto entry = std::ranges::find_if(entries_, is_open_for_user); entry != entries_.end();
         entry = std::ranges::find_if(entries_, is_open_for_user)) {
        close(entry, lock);
    }
}

// The end if there is room, or if every file that could make room is being read.
FilePool::Entries::iterator FilePool::next_to_close(const Key &opening, std::size_t allowance) noexcept {
    const auto older = [this](Entries::iterator best, Entries::iterator other) {
        const bool is_idle = other->second.file.use_count() == 1;
        return is_idle && (best == entries_.end() || other->second.last_use < best->second.last_use) ? other : best;
    };
    auto oldest = entries_.end();
    auto oldest_in_group = entries_.end();
    std::size_t in_group = 0;
    for (auto entry = entries_.begin(); entry != entries_.end(); ++entry) {
        oldest = older(oldest, entry);
        if (entry->first.user != opening.user || entry->first.group != opening.group) continue;
        oldest_in_group = older(oldest_in_group, entry);
        ++in_group;
    }
    if (in_group > allowance && oldest_in_group != entries_.end()) return oldest_in_group;
    return entries_.size() > most_open_files ? oldest : entries_.end();
}

// The entry counts against the cap until its file is closed.
void FilePool::close(Entries::iterator entry, Lock &lock) noexcept {
    std::shared_ptr<Readable> file = std::move(entry->second.file);
    lock.unlock();
    file.reset();
    lock.lock();
    entries_.erase(entry);
    settled_.notify_all();
}

} // namespace ows::io
