#pragma once

// Numbers of varying length (LEB128), and the things that are made of them.

#include "format/bytes.hpp"

#include <limits>
#include <string_view>
#include <utility>

namespace ows::format {

class FieldWriter {
public:
    void number(std::uint64_t value) {
        for (; value >= 0x80; value >>= 7U) bytes_.push_back(static_cast<std::byte>(value | 0x80U));
        bytes_.push_back(static_cast<std::byte>(value));
    }
    // The sign goes in the lowest bit.
    void signed_number(std::int64_t value) {
        number((static_cast<std::uint64_t>(value) << 1U) ^ static_cast<std::uint64_t>(value >> 63));
    }
    void raw(ByteView value) { bytes_.insert(bytes_.end(), value.begin(), value.end()); }
    // As it lies in memory.
    template <class T>
    void value(const T &value) {
        raw(std::as_bytes(std::span(&value, 1)));
    }
    // With their length.
    void bytes(ByteView value) {
        number(value.size());
        raw(value);
    }
    void text(std::string_view value) { bytes(std::as_bytes(std::span(value))); }

    [[nodiscard]] ByteView view() const noexcept { return bytes_; }
    [[nodiscard]] std::size_t capacity() const noexcept { return bytes_.capacity(); }
    void truncate(std::size_t size) { bytes_.resize(size); }
    [[nodiscard]] Bytes take() noexcept { return std::move(bytes_); }

private:
    Bytes bytes_;
};

// Each member throws Malformed if the bytes do not hold what it reads.
class FieldReader {
public:
    explicit FieldReader(ByteView bytes) noexcept : rest_(bytes) {}

    std::uint64_t number() {
        if (rest_.empty() || rest_[0] >= std::byte{0x80}) return long_number();
        return std::to_integer<std::uint64_t>(std::exchange(rest_, rest_.subspan(1))[0]);
    }
    template <class T>
    T up_to(std::uint64_t most = std::numeric_limits<T>::max(), const char *excess = "a number is out of range") {
        const std::uint64_t value = number();
        expect(value <= most, excess);
        return static_cast<T>(value);
    }
    std::int64_t signed_number() {
        const std::uint64_t value = number();
        return static_cast<std::int64_t>((value >> 1U) ^ (0 - (value & 1U)));
    }
    template <class T>
    T value() {
        return load<T>(raw(sizeof(T)).data());
    }
    ByteView bytes() { return raw(number()); }
    ByteView raw(std::uint64_t size) {
        expect(size <= rest_.size(), "it is cut short");
        const ByteView value = rest_.first(static_cast<std::size_t>(size));
        rest_ = rest_.subspan(value.size());
        return value;
    }
    std::string_view text() {
        const ByteView value = bytes();
        return {reinterpret_cast<const char *>(value.data()), value.size()};
    }

    [[nodiscard]] ByteView rest() const noexcept { return rest_; }

private:
    std::uint64_t long_number() {
        std::uint64_t value = 0;
        for (std::size_t at = 0; at < rest_.size() && at < 10; ++at) {
            value |= (std::to_integer<std::uint64_t>(rest_[at]) & 0x7FU) << (7 * at);
            if (rest_[at] >= std::byte{0x80}) continue;
            rest_ = rest_.subspan(at + 1);
            return value;
        }
        throw Malformed("it is cut short");
    }

    ByteView rest_;
};

} // namespace ows::format
