#pragma once

#include "common/feedback.hpp"

#include <memory>
#include <span>

namespace ows::tools {

// Bytes of a known length, read in order from a file. Damage is refused by the time that the last of them is read.
class ByteStream {
public:
    ByteStream() = default;
    virtual ~ByteStream() = default;
    ByteStream(const ByteStream &) = delete;
    ByteStream &operator=(const ByteStream &) = delete;

    [[nodiscard]] virtual uint64_t size() const = 0;
    virtual void read(std::span<unsigned char> bytes) = 0;
};

std::unique_ptr<ByteStream> open_plain(const std::string &name);

// All members of a gzip, one after another. Nothing in it states their whole length, so this inflates it once to count.
std::unique_ptr<ByteStream> open_gzip(const std::string &name, Feedback &feedback);

// The one member of a zip archive whose name ends in `extension`. The others are named in a warning.
std::unique_ptr<ByteStream> open_zip_member(const std::string &name, std::string_view extension, Feedback &feedback);

} // namespace ows::tools
