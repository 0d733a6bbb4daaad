#include "pack/read/record_reader.hpp"

#include "base/messages.hpp"

#include <new>

namespace ows::pack {
namespace {

constexpr std::uint64_t read_ahead_bytes = 65536;
constexpr std::align_val_t raw_alignment{16};

} // namespace

void RecordReader::AlignedDelete::operator()(std::byte *bytes) const noexcept {
    ::operator delete(bytes, raw_alignment);
}

std::shared_ptr<io::Readable> RecordReader::open(const Key &key, const Pack &pack, const SliceId &slice) {
    try {
        return slices_.file_of(pack, slice);
    } catch (const Error &failure) {
        if (failure.status() != OWS_ERROR_ABSENT) throw;
        throw Error(OWS_ERROR_UNAVAILABLE, in_quotes(pack.path_of(slice)) + " is missing, and with it " +
                                               catalog_.schema().describe(key) +
                                               ". Restore the file, or pack it again.");
    }
}

bool RecordReader::has_in_window(const std::shared_ptr<io::Readable> &file, const Location &where) const noexcept {
    return file == window_file_ && where.offset >= window_offset_ &&
           where.offset + where.stored_bytes <= window_offset_ + window_.size();
}

format::ByteView RecordReader::fetch(const std::shared_ptr<io::Readable> &file, const Location &where) {
    const std::uint64_t end = where.offset + where.stored_bytes;
    if (end > file->size()) return {};
    if (!has_in_window(file, where)) {
        const bool in_order = file == window_file_ && where.offset == last_end_;
        const std::uint64_t ahead = in_order ? std::min(read_ahead_bytes, file->size() - where.offset) : 0;
        window_file_ = nullptr;
        window_.resize(static_cast<std::size_t>(std::max<std::uint64_t>(where.stored_bytes, ahead)));
        window_.resize(file->read_ahead(where.offset, window_, where.stored_bytes));
        window_file_ = file;
        window_offset_ = where.offset;
    }
    last_end_ = end;
    return format::ByteView(window_).subspan(static_cast<std::size_t>(where.offset - window_offset_));
}

std::span<const std::byte> RecordReader::read(const Key &key, const Location &where) {
    const Pack &pack = catalog_.pack(where.pack);
    const SliceId slice = pack.slice_of(key);
    const std::shared_ptr<io::Readable> file = open(key, pack, slice);
    const bool was_read_ahead = has_in_window(file, where);
    const format::ByteView record = fetch(file, where);
    const char *cause = "the file is cut short";
    if (record.size() >= where.stored_bytes) {
        // Uninitialised, so that a size that lies touches no more memory than the record really decodes to.
        if (!raw_ || raw_capacity_ < where.raw_bytes) {
            raw_.reset();
            raw_.reset(static_cast<std::byte *>(::operator new(where.raw_bytes, raw_alignment)));
            raw_capacity_ = where.raw_bytes;
        }
        cause = pack.decode(key, where, record, {raw_.get(), where.raw_bytes}, decoder_);
    }
    if (cause == nullptr) return {raw_.get(), where.raw_bytes};
    window_file_ = nullptr;
    file->distrust(where.offset, where.stored_bytes);
    // The file may have been mended since then.
    if (was_read_ahead) return read(key, where);
    throw damage(pack.path_of(slice), catalog_.schema().describe(key), where.offset, cause);
}

} // namespace ows::pack
