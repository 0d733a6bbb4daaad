#include "common/text.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <rapidjson/encodedstream.h>
#include <rapidjson/memorystream.h>
#include <rapidjson/stringbuffer.h>

#include <array>
#include <charconv>
#include <cmath>
#include <cstdlib>

namespace ows::tools {

std::string without_utf16(std::string text) {
    rapidjson::MemoryStream bytes(text.data(), text.size());
    rapidjson::AutoUTFInputStream<unsigned, rapidjson::MemoryStream> input(bytes);
    if (input.GetType() == rapidjson::kUTF8) return text;
    using Transcoder = rapidjson::Transcoder<rapidjson::AutoUTF<unsigned>, rapidjson::UTF8<>>;
    rapidjson::StringBuffer output;
    // The input reads one unit ahead, and gives 0 at its end.
    while (input.Peek() != 0 || input.Tell() < text.size())
        if (!Transcoder::Transcode(input, output)) rapidjson::UTF8<>::Encode(output, 0xFFFD);
    return {output.GetString(), output.GetSize()};
}

std::string_view trim(std::string_view text) {
    constexpr std::string_view blanks = " \t\r\n";
    const size_t first = text.find_first_not_of(blanks);
    if (first == std::string_view::npos) return {};
    return text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::string lower(std::string_view text) {
    std::string result(text);
    for (char &c : result)
        if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
    return result;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
    std::vector<std::string_view> parts;
    for (;;) {
        const size_t end = text.find(separator);
        parts.push_back(text.substr(0, end));
        if (end == std::string_view::npos) return parts;
        text.remove_prefix(end + 1);
    }
}

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
    std::string result;
    result.reserve(text.size());
    for (size_t at = text.find(from); at != std::string_view::npos; at = text.find(from)) {
        result.append(text.substr(0, at)).append(to);
        text.remove_prefix(at + from.size());
    }
    return result.append(text);
}

std::vector<const char *> c_strings(std::span<const std::string> texts) {
    std::vector<const char *> pointers;
    pointers.reserve(texts.size());
    for (const std::string &text : texts) pointers.push_back(text.c_str());
    return pointers;
}

std::optional<double> to_number(std::string_view text) {
    if (text.empty() || text.find_first_not_of("0123456789+-.eE") != std::string_view::npos) return std::nullopt;
    // Apple's standard library has no from_chars for doubles. The tools never leave the C locale.
    const std::string terminated(text);
    char *end = nullptr;
    const double value = std::strtod(terminated.c_str(), &end);
    if (*end != '\0' || !std::isfinite(value)) return std::nullopt;
    return value;
}

std::optional<int64_t> to_integer(std::string_view text) {
    int64_t value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
    return value;
}

std::string grouped(uint64_t count) {
    std::string digits = std::to_string(count);
    for (size_t at = digits.size(); at > 3; at -= 3) digits.insert(at - 3, 1, ',');
    return digits;
}

std::string counted(uint64_t count, std::string_view noun) {
    return fmt::format("{} {}{}", grouped(count), noun, count == 1 ? "" : "s");
}

std::string bytes_text(uint64_t bytes) {
    if (bytes < 1024) return counted(bytes, "byte");
    constexpr std::array units{"KiB", "MiB", "GiB", "TiB"};
    double amount = static_cast<double>(bytes) / 1024;
    size_t unit = 0;
    for (; amount >= 1024 && unit + 1 < units.size(); ++unit) amount /= 1024;
    return fmt::format("{:.{}f} {}", amount, amount < 100 && amount != std::floor(amount) ? 1 : 0, units[unit]);
}

std::string seconds_text(double seconds) {
    if (seconds > 0 && seconds < 0.9995) return fmt::format("{:.3g} ms", seconds * 1000);
    if (seconds < 120) return fmt::format("{:.3g} s", seconds);
    const double whole = std::round(seconds);
    if (whole < 7200) return fmt::format("{} min {} s", std::floor(whole / 60), std::fmod(whole, 60));
    return fmt::format("{} h {} min", std::floor(whole / 3600), std::floor(std::fmod(whole, 3600) / 60));
}

std::string listed(const std::vector<std::string> &items, size_t most) {
    std::string result;
    for (size_t i = 0; i < std::min(items.size(), most); ++i) result.append(i == 0 ? "" : ", ").append(items[i]);
    if (items.size() > most) result += fmt::format(" and {} more", grouped(items.size() - most));
    return result;
}

std::string excerpt(std::string_view text) {
    constexpr size_t most_bytes = 60;
    return text.size() > most_bytes ? json_string(text.substr(0, most_bytes)) + "..." : json_string(text);
}

std::string json_string(std::string_view text) {
    // Most text needs no escape, and setting up the library's writer costs many times as much as this.
    const auto is_plain = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
    if (std::ranges::all_of(text, is_plain)) return std::string(1, '"').append(text).append(1, '"');
    return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

} // namespace ows::tools
