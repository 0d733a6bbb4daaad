#pragma once

#include "pack/read/pack.hpp"

#include <atomic>

namespace ows::pack {

// The files of the packs that one reader has open, which count against the cap of the file system's pool. Slices are
// opened and closed by the threads that read them, so that update never waits for either. For any thread.
class OpenSlices {
public:
    explicit OpenSlices(io::FileSystem &files) noexcept : files_(files), pool_(files.pool()) {}
    OpenSlices(const OpenSlices &) = delete;
    OpenSlices &operator=(const OpenSlices &) = delete;
    ~OpenSlices() { pool_.close_all(user()); }

    // A window that is smaller than a slice meets at most two along each axis, so that many stay open for each
    // observer, as far as the cap allows.
    void set_observers(std::size_t count) noexcept { observers_.store(count, std::memory_order_relaxed); }

    // Blocks, and throws as Pack::open_slice does. A slice stays open while the result is held, so hold it no longer
    // than the read takes.
    std::shared_ptr<io::Readable> file_of(const Pack &pack, const SliceId &slice);

private:
    [[nodiscard]] std::uintptr_t user() const noexcept { return reinterpret_cast<std::uintptr_t>(this); }

    io::FileSystem &files_;
    io::FilePool &pool_;
    std::atomic<std::size_t> observers_ = 1;
};

} // namespace ows::pack
