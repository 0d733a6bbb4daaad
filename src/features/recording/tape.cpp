#include "features/recording/tape.hpp"

#include <array>
#include <charconv>
#include <cmath>
#include <utility>

namespace ows::recording {
namespace {

// The shortest text that reads back as the same number, whatever the locale.
template <class Number>
void append_number(std::string &text, Number value) {
    if constexpr (std::is_floating_point_v<Number>) {
        if (!std::isfinite(value)) return static_cast<void>(text.append("null"));
    }
    std::array<char, 32> digits{};
    text.append(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr);
}

void append_key(std::string &text, const Key &key) {
    const char *separator = "[";
    for (const std::int32_t part : {+key.layer, +key.space, +key.lod, key.x, key.y, key.z})
        append_number(text.append(std::exchange(separator, ",")), part);
    text += ']';
}

// Quotes and commas are written by their codes, so that to a reader of CSV no field runs on into the next line.
void append_json(std::string &text, std::string_view value) {
    constexpr std::string_view hex = "0123456789abcdef";
    text += '"';
    for (const char letter : value) {
        const auto code = static_cast<unsigned char>(letter);
        if (code >= ' ' && letter != '"' && letter != ',' && letter != '\\') {
            text += letter;
        } else {
            text.append("\\u00").append({hex[code / 16U], hex[code % 16U]});
        }
    }
    text += '"';
}

void append_csv(std::string &text, std::string_view value) {
    text += '"';
    for (const char letter : value) text.append(letter == '"' ? 2 : 1, letter);
    text += '"';
}

template <class Value>
Value take(const std::uint64_t *&next) noexcept {
    Value value{};
    std::memcpy(static_cast<void *>(&value), std::exchange(next, next + ((sizeof value + 7) / 8)), sizeof value);
    return value;
}

std::string_view take_text(const std::uint64_t *&next) noexcept {
    const auto size = static_cast<std::size_t>(*next++);
    return {reinterpret_cast<const char *>(std::exchange(next, next + ((size + 7) / 8))), size};
}

} // namespace

std::string Tape::text() const {
    std::string text;
    for (const std::uint64_t *next = words_.data(); next != words_.data() + used_;) {
        for (const char letter : std::string_view(take<const char *>(next))) {
            switch (letter) {
            case '%': append_number(text, take<double>(next)); break;
            case '~': append_number(text, static_cast<float>(take<double>(next))); break;
            case '@': append_number(text, take<std::int64_t>(next)); break;
            case '^': append_key(text, take<Key>(next)); break;
            case '$': append_json(text, take_text(next)); break;
            case '&': append_csv(text, take_text(next)); break;
            default: text += letter;
            }
        }
    }
    return text;
}

} // namespace ows::recording
