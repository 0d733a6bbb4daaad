#include "save/backend.hpp"

#include "save/address.hpp"

#include <xxhash.h>

namespace ows::save {

std::uint64_t base_of(const std::optional<pack::Scanner::Content> &content) noexcept {
    return content ? XXH3_64bits(content->bytes.data(), content->bytes.size()) | 1U : absent_base;
}

void Backend::open(const OpenOptions &options) {
    address_ = options.path.empty() ? options.snapshot : options.path;
    path_ = shown_address(address_);
    store_ = open_store(options);
    is_open_ = true;
    measure_disk();
}

void Backend::measure_disk() noexcept {
    try {
        const std::scoped_lock lock(measuring_);
        disk_bytes_ = store_->disk_bytes();
    } catch (...) { // NOLINT(bugprone-empty-catch): a commit stands without its statistic.
    }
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

CellBases Backend::bases_in(const Key &cell, const platform::Deadline &deadline) {
    if (!bases_.may_have(cell)) return CellBases::of_empty_cell();
    const std::scoped_lock lock(reading_bases_);
    files_.allow(deadline);
    try {
        return {bases_.scanner(), cell};
    } catch (const Error &) {
        return {};
    }
}

void Backend::for_each_packed_entity(const std::bitset<256> &layers, double network_s,
                                     const std::function<bool(const Key &, std::uint64_t)> &visit) {
    const std::scoped_lock lock(reading_bases_);
    const auto allow = [&] { files_.allow(platform::Deadline(network_s)); };
    allow();
    save::for_each_packed_entity(bases_.scanner(), layers, allow, visit);
}

} // namespace ows::save
