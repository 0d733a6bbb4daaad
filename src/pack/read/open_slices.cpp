#include "pack/read/open_slices.hpp"

#include <algorithm>

namespace ows::pack {

std::shared_ptr<io::Readable> OpenSlices::file_of(const Pack &pack, const SliceId &slice) {
    if (!slice.is_slice) return pack.main_file();
    const io::FilePool::Key key{
        user(), static_cast<std::uintptr_t>(pack.content_id()), {slice.x, slice.y, slice.z, slice.space}};
    if (std::shared_ptr<io::Readable> file = pool_.find(key)) return file;
    const std::size_t observers = std::max<std::size_t>(observers_.load(std::memory_order_relaxed), 1);
    return pool_.find_or_open(key, observers << pack.slice_dimensions(),
                              [&] { return pack.open_slice(slice, files_); });
}

} // namespace ows::pack
