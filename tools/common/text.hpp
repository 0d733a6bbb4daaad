#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace ows::tools {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }

inline bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
    return std::find(words.begin(), words.end(), word) != words.end();
}

// Turns UTF-16 and UTF-32 into UTF-8, and leaves other text as it is.
std::string without_utf16(std::string text);

std::string_view trim(std::string_view text);
std::string lower(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);
// The pointers last as long as the texts do.
std::vector<const char *> c_strings(std::span<const std::string> texts);

// The whole text as a finite decimal number, or as an integer.
std::optional<double> to_number(std::string_view text);
std::optional<int64_t> to_integer(std::string_view text);

// For messages: "1,024", "1 chunk", "1.5 MiB", "2 min 5 s", "a, b and 3 more", and a short quotation.
std::string grouped(uint64_t count);
std::string counted(uint64_t count, std::string_view noun);
std::string bytes_text(uint64_t bytes);
std::string seconds_text(double seconds);
std::string listed(const std::vector<std::string> &items, size_t most = 5);
std::string excerpt(std::string_view text);

// A JSON string literal. Bytes that are not UTF-8 become U+FFFD.
std::string json_string(std::string_view text);

// The JSON array of what `to_json` makes of each item.
template <class Items, class ToJson>
std::string json_array(const Items &items, ToJson to_json) {
    std::string text = "[";
    for (const auto &item : items) text.append(text.size() > 1 ? "," : "").append(to_json(item));
    return text + "]";
}

template <class Numbers>
std::string json_numbers(const Numbers &numbers) {
    return json_array(numbers, [](auto number) { return fmt::format("{}", number); });
}

} // namespace ows::tools
