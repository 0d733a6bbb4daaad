#include "save/backend.hpp"

#include <xxhash.h>

namespace ows::save {

std::uint64_t base_of(const std::optional<pack::Scanner::Content> &content) noexcept {
    return content ? XXH3_64bits(content->bytes.data(), content->bytes.size()) | 1U : absent_base;
}

void Backend::open(const OpenOptions &options) {
    path_ = options.path.empty() ? options.snapshot : options.path;
    store_ = open_store(options);
    is_open_ = true;
}

Store &Backend::store() {
    const std::scoped_lock lock(opening_);
    if (!is_open_) store_ = open_store({.world_name = world_name_});
    is_open_ = true;
    return *store_;
}

std::uint64_t Backend::base_of(const Key &key, const platform::Deadline &deadline) {
    if (!bases_.may_have(key)) return absent_base;
    const std::scoped_lock lock(reading_bases_);
    files_.allow(deadline);
    try {
        return save::base_of(bases_.scanner().read(key));
    } catch (const Error &) {
        return unknown_base;
    }
}

} // namespace ows::save
