#include "io/http/local_copy.hpp"

#include "io/http/response.hpp"

namespace ows::io::http {
namespace {

// The index is read once and then held in memory, so it looks older than the chunks that it leads to.
constexpr std::uint8_t index_lease = 2;

// Whether the header at the start of a file agrees with its size.
bool has_size(format::ByteView start, std::uint64_t file_bytes) {
    const std::optional<format::Header> header = sound_header(start);
    return header && header->file_bytes == file_bytes;
}

} // namespace

LocalCopy::LocalCopy(std::shared_ptr<Cache> cache, const Version &version, const Part &main)
    : cache_(std::move(cache)), version_(version) {
    const std::optional<format::Header> header = sound_header(version.header());
    if (!header) return; // The pack's reader will say what is wrong.
    index_offset_ = header->index_offset();
    records_offset_ = header->records_offset();
    if (!has_cache()) return;
    if (version.head.size() > format::header_bytes) keep(main, version.file_bytes, 0, version.head);
    note_version(*cache_, version, version.validator);
}

bool LocalCopy::look_up(Progress &progress) const {
    const Read &read = progress.read;
    Part &part = *read.part;
    const std::uint64_t file_bytes = part.size;
    const std::uint64_t end = std::min(read.offset + read.size, file_bytes);
    progress.start = read.offset;
    if (end <= read.offset) return true;
    if (!part.is_slice && trusts_head_ && end <= version_.head.size()) {
        progress.bytes.assign(version_.head.data() + read.offset, version_.head.data() + end);
        return true;
    }
    const std::uint64_t unit = has_cache() ? Cache::block_bytes : 1;
    progress.missing_from = progress.start = read.offset / unit * unit;
    progress.missing_to = std::min((end + unit - 1) / unit * unit, file_bytes);
    progress.bytes.resize(static_cast<std::size_t>(progress.missing_to - progress.start));
    if (!has_cache() || progress.advice.must_fetch) return false;
    const Cache::Lookup found = cache_->read(part.id, progress.start, progress.bytes);
    // A slice that was cut short may have been mended since. Its size is certain only in the block with its header.
    if (read.offset > 0 && found.file_bytes < std::min(read.offset + read.needed, file_bytes)) return false;
    if (read.offset == 0 && found.missing_from > 0) part.size = found.file_bytes;
    progress.missing_from = found.missing_from;
    progress.missing_to = found.missing_to;
    if (found.missing_from != found.missing_to && found.missing_from < read.offset + read.needed) return false;
    progress.end_at(found.missing_from);
    return true;
}

void LocalCopy::keep(const Part &part, std::uint64_t file_bytes, std::uint64_t offset, format::ByteView bytes) const {
    if (!has_cache()) return;
    // The last block of a slice whose size has changed may be cut where the file now goes on.
    if (offset + bytes.size() != file_bytes) bytes = bytes.first(bytes.size() - (bytes.size() % Cache::block_bytes));
    if (part.is_slice && offset == 0 && !has_size(bytes, file_bytes)) return;
    std::uint8_t lease = 0;
    if (!part.is_slice && offset < records_offset_) lease = offset < index_offset_ ? head_lease : index_lease;
    cache_->write(part.id, file_bytes, offset, bytes, lease);
}

void LocalCopy::forget(const Part &part, std::uint64_t offset, std::uint64_t size) {
    if (!part.is_slice && offset < version_.head.size()) trusts_head_ = false;
    if (has_cache()) cache_->forget(part.id, offset, size);
}

} // namespace ows::io::http
