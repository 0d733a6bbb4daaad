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

std::span<std::byte> RecordReader::Buffer::room_for(std::size_t size) {
    if (!bytes || capacity < size) {
        bytes.reset();
        bytes.reset(static_cast<std::byte *>(::operator new(size, raw_alignment)));
        capacity = size;
    }
    return {bytes.get(), size};
}

template <class Check>
format::ByteView RecordReader::fetch_sound(const Key &key, const Location &where, Check check) {
    const Pack &pack = catalog_.pack(where.pack);
    const SliceId slice = pack.slice_of(key);
    const std::shared_ptr<io::Readable> file = open(key, pack, slice);
    while (true) {
        const bool was_read_ahead = has_in_window(file, where);
        const format::ByteView record = fetch(file, where);
        const char *cause = record.size() >= where.stored_bytes ? check(pack, record) : "the file is cut short";
        if (cause == nullptr) return record.first(where.stored_bytes);
        window_file_ = nullptr;
        const format::ByteView got = record.first(std::min<std::size_t>(record.size(), where.stored_bytes));
        if (file->distrust(where.offset, where.stored_bytes, got)) continue;
        // The file may have been mended since it was read ahead.
        if (!was_read_ahead) throw damage(pack.path_of(slice), catalog_.schema().describe(key), where.offset, cause);
    }
}

format::ByteView RecordReader::read_stored(const Key &key, const Location &where) {
    return fetch_sound(key, where,
                       [&](const Pack &pack, format::ByteView record) { return pack.check(key, where, record); });
}

std::span<const std::byte> RecordReader::decode(const Key &key, const Location &where, format::ByteView base) {
    fetch_sound(key, where, [&](const Pack &pack, format::ByteView record) {
        return pack.decode(key, where, record, raw_.room_for(where.raw_bytes), decoder_, base);
    });
    return {raw_.bytes.get(), where.raw_bytes};
}

std::span<const std::byte> RecordReader::read(const Key &key, const Location &where, const DeltaBases &bases,
                                              std::uint32_t slot) {
    if (!where.is_delta()) return decode(key, where, {});
    chain_.clear();
    bases.for_each_under(slot, [&](const Location &base) { chain_.push_back(base); });
    if (chain_.empty() || chain_.back().stored_bytes == 0) {
        const std::string start = in_quotes(catalog_.pack(where.pack).path()) + ": " + catalog_.schema().describe(key);
        if (catalog_.schema().may_lack_base)
            throw Error(OWS_ERROR_MISMATCH, start + " is a delta. Open the patch over its base to read it.");
        throw Error(OWS_ERROR_CORRUPT, start + " is damaged: " + missing_base_cause + ". Make the patch again.");
    }
    format::ByteView base;
    for (; !chain_.empty(); chain_.pop_back()) {
        base = decode(key, chain_.back(), base).first(chain_.back().host_bytes());
        std::swap(raw_, base_);
    }
    const std::span<const std::byte> raw = decode(key, where, base);
    base_ = {};
    return raw;
}

} // namespace ows::pack
