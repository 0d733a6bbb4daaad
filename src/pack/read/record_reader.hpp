#pragma once

#include "pack/read/catalog.hpp"
#include "pack/read/open_slices.hpp"

namespace ows::pack {

// Reads and decodes one record at a time, blocking. It keeps a few slices open, and reads ahead of a caller
// who goes in storage order.
class RecordReader {
public:
    RecordReader(const Catalog &catalog, io::FileSystem &files) : catalog_(catalog), slices_(files) {}

    // The decoded bytes, 16-byte aligned and valid until the next read. Throws an Error that names the file, the
    // chunk and the cause: OWS_ERROR_UNAVAILABLE for a missing slice.
    std::span<const std::byte> read(const Key &key, const Location &where);

private:
    struct AlignedDelete {
        void operator()(std::byte *bytes) const noexcept;
    };

    std::shared_ptr<io::Readable> open(const Key &key, const Pack &pack, const SliceId &slice);
    [[nodiscard]] bool has_in_window(const std::shared_ptr<io::Readable> &file, const Location &where) const noexcept;
    // Shorter than the record if the file is cut.
    format::ByteView fetch(const std::shared_ptr<io::Readable> &file, const Location &where);

    const Catalog &catalog_;
    OpenSlices slices_;
    format::Decoder decoder_;

    std::shared_ptr<io::Readable> window_file_;
    std::uint64_t window_offset_ = 0;
    std::uint64_t last_end_ = 0;
    format::Bytes window_;

    std::unique_ptr<std::byte, AlignedDelete> raw_;
    std::size_t raw_capacity_ = 0;
};

} // namespace ows::pack
