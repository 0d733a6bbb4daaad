#include "content/base_reads.hpp"

namespace ows::content {

void BaseReads::aim(const Key &key, PackRead &read) const noexcept {
    const pack::Location &next = rest_.front();
    read = {};
    // A pack keeps those before it alive.
    read.pack = {pack_, &pack_->at_place(next.pack)};
    read.slice = read.pack->slice_of(key);
    read.offset = next.offset;
    read.size = next.stored_bytes;
}

const char *BaseReads::take(const Key &key, const PackRead &read, format::Decoder &decoder, PackIo &io) {
    const pack::Location &where = rest_.front();
    if (read.read_bytes < where.stored_bytes) return "the file ends before it does";
    const std::span<std::byte> other = io.stage(where.raw_bytes);
    const char *cause = nullptr;
    try {
        cause = read.pack->decode(key, where, {read.buffer, where.stored_bytes}, other, decoder, bytes());
    } catch (...) {
        io.unstage(other);
        throw;
    }
    io.unstage(cause != nullptr ? other : std::exchange(decoded_, other));
    if (cause != nullptr) return cause;
    host_bytes_ = where.host_bytes();
    ++reads_;
    read_bytes_ += read.read_bytes;
    rest_ = rest_.subspan(1);
    return nullptr;
}

} // namespace ows::content
