#include "pack/read/open_slices.hpp"

#include <algorithm>

namespace ows::pack {
namespace {

// Under the usual limit of 1,024 file descriptors, with room left for the game.
constexpr std::size_t most_open_slices = 256;

} // namespace

std::shared_ptr<io::Readable> OpenSlices::file_of(const Pack &pack, const SliceId &slice) {
    if (!slice.is_slice) return pack.main_file();
    const std::scoped_lock lock(mutex_);
    const auto found = std::find_if(open_.begin(), open_.end(),
                                    [&](const Entry &entry) { return entry.pack == &pack && entry.slice == slice; });
    if (found != open_.end()) {
        std::rotate(found, found + 1, open_.end());
        return open_.back().file;
    }
    const std::size_t observers = std::max<std::size_t>(observers_.load(std::memory_order_relaxed), 1);
    const std::size_t limit = std::min(observers << pack.slice_dimensions(), most_open_slices);
    auto count = static_cast<std::size_t>(
        std::count_if(open_.begin(), open_.end(), [&](const Entry &entry) { return entry.pack == &pack; }));
    // A file that a job is reading closes when that job lets go of it.
    std::erase_if(open_, [&](const Entry &entry) { return entry.pack == &pack && count-- >= limit; });
    open_.push_back({&pack, slice, pack.open_slice(slice, files_)});
    return open_.back().file;
}

} // namespace ows::pack
