#include "pack/write/spool.hpp"

#include "base/messages.hpp"

namespace ows::pack {

void Spool::write(format::ByteView bytes) {
    if (!file_) {
        file_ = std::make_unique<platform::File>(platform::temporary_path(place_.folder), platform::File::Mode::scratch,
                                                 place_.output);
    }
    file_->write(file_bytes_, bytes);
    file_bytes_ += bytes.size();
}

void Spool::append(format::ByteView bytes) {
    constexpr std::size_t tail_limit = std::size_t{1} << 20U;
    if (tail_.size() + bytes.size() > tail_limit) {
        write(tail_);
        tail_.clear();
    }
    if (bytes.size() > tail_limit) {
        write(bytes);
    } else {
        tail_.insert(tail_.end(), bytes.begin(), bytes.end());
    }
}

void Spool::read(std::uint64_t offset, std::span<std::byte> into) const {
    if (offset < file_bytes_) {
        const auto count = static_cast<std::size_t>(std::min<std::uint64_t>(into.size(), file_bytes_ - offset));
        if (file_->read(offset, into.first(count)) != count) {
            throw Error(OWS_ERROR_UNAVAILABLE,
                        "A temporary file beside " + in_quotes(place_.output) + " was cut short.");
        }
        offset += count;
        into = into.subspan(count);
    }
    if (!into.empty()) std::memcpy(into.data(), &tail_[static_cast<std::size_t>(offset - file_bytes_)], into.size());
}

} // namespace ows::pack
