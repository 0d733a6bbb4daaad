#pragma once

#include "grid/key.hpp"

#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace ows::recording {

// Text that has not been formatted yet. Adding to it only copies the values, and another thread makes the text.
//
// In a pattern, `%` takes a number, `~` a number of which six digits matter, `@` an integer, `^` a key, `$` a text for
// JSON and `&` a text for CSV. A number that is not finite becomes `null`.
class Tape {
public:
    // `pattern` must be a literal. If this throws, nothing was added.
    template <class... Values>
    void add(const char *pattern, const Values &...values) {
        const std::size_t most_words = (1 + ... + words_of(values));
        if (words_.size() - used_ < most_words) words_.resize(2 * (used_ + most_words));
        std::uint64_t *next = &words_[used_];
        std::memcpy(next++, static_cast<const void *>(&pattern), sizeof pattern);
        (put(next, values), ...);
        used_ += most_words;
    }

    [[nodiscard]] std::string text() const;
    [[nodiscard]] bool empty() const noexcept { return used_ == 0; }
    [[nodiscard]] std::size_t used_bytes() const noexcept { return used_ * sizeof(std::uint64_t); }
    // It keeps its memory.
    void clear() noexcept { used_ = 0; }
    [[nodiscard]] std::size_t bytes() const noexcept { return words_.capacity() * sizeof(std::uint64_t); }

private:
    template <class Value>
    static std::size_t words_of(const Value &value) noexcept {
        if constexpr (std::is_convertible_v<Value, std::string_view>) {
            return 1 + ((std::string_view(value).size() + 7) / 8);
        } else {
            return (sizeof value + 7) / 8;
        }
    }

    template <class Value>
    static void put(std::uint64_t *&next, const Value &value) noexcept {
        if constexpr (std::is_convertible_v<Value, std::string_view>) {
            const std::string_view text = value;
            *next = text.size();
            text.copy(reinterpret_cast<char *>(next + 1), text.size());
        } else if constexpr (std::is_integral_v<Value>) {
            *next = static_cast<std::uint64_t>(value);
        } else {
            static_assert(std::is_same_v<Value, double> || std::is_same_v<Value, Key>);
            std::memcpy(next, &value, sizeof value);
        }
        next += words_of(value);
    }

    std::vector<std::uint64_t> words_;
    std::size_t used_ = 0;
};

} // namespace ows::recording
