#pragma once

#include "pack/read/pack.hpp"

#include <atomic>
#include <mutex>
#include <vector>

namespace ows::pack {

// The open files of the packs. Slices are opened and closed here, by workers, so that update never waits for either.
class OpenSlices {
public:
    explicit OpenSlices(io::FileSystem &files) noexcept : files_(files) {}

    // A window that is smaller than a slice meets at most two along each axis, so that many stay open for each
    // observer.
    void set_observers(std::size_t count) noexcept { observers_.store(count, std::memory_order_relaxed); }

    // Blocks, and throws as FileSystem::open does.
    std::shared_ptr<io::Readable> file_of(const Pack &pack, const SliceId &slice);

private:
    struct Entry {
        const Pack *pack;
        SliceId slice;
        std::shared_ptr<io::Readable> file;
    };

    io::FileSystem &files_;
    std::atomic<std::size_t> observers_ = 1;
    std::mutex mutex_;
    std::vector<Entry> open_; // Most recently used last.
};

} // namespace ows::pack
