#include "common/table/names.hpp"

#include "common/text.hpp"
#include "common/units.hpp"

#include <array>

namespace ows::tools {

std::vector<std::string> words_of(std::string_view name) {
    const auto is_upper = [](char c) { return c >= 'A' && c <= 'Z'; };
    const auto is_small = [](char c) { return (c >= 'a' && c <= 'z') || static_cast<unsigned char>(c) >= 0x80; };
    std::vector<std::string> words;
    bool in_word = false;
    for (size_t i = 0; i < name.size(); ++i) {
        const char c = name[i];
        const bool is_letter = is_upper(c) || is_small(c) || is_digit(c);
        const bool new_word =
            !in_word || (is_upper(c) && (!is_upper(name[i - 1]) || (i + 1 < name.size() && is_small(name[i + 1]))));
        if (is_letter && new_word) words.emplace_back();
        if (is_letter) words.back() += lower(name.substr(i, 1));
        in_word = is_letter;
    }
    return words;
}

std::optional<double> metres_in(std::string_view unit) {
    if (is_one_of(unit, {"m", "metre", "metres", "meter", "meters"})) return 1;
    if (is_one_of(unit, {"ft", "foot", "feet"})) return 0.3048;
    constexpr std::array<std::pair<std::string_view, double>, 6> others{
        {{"mm", 0.001}, {"cm", 0.01}, {"km", 1000}, {"yd", 0.9144}, {"mi", 1609.344}, {"miles", 1609.344}}};
    for (const auto &[name, metres] : others)
        if (name == unit) return metres;
    return std::nullopt;
}

bool is_degrees_unit(std::string_view word) { return is_one_of(word, {"deg", "degrees", "\xC2\xB0", "\xB0"}); }

bool is_length_unit(std::string_view word) {
    return metres_in(word) || is_degrees_unit(word) || is_one_of(word, {"px", "units"});
}

std::string joined_without_units(std::string_view name) {
    std::string joined;
    for (const std::string &word : words_of(name))
        if (!seconds_in(word) && !is_length_unit(word)) joined += word;
    return joined;
}

std::vector<size_t> columns_named(const std::vector<std::string> &names, const std::string &wanted) {
    std::vector<size_t> exact;
    std::vector<size_t> alike;
    const std::string bare = joined_without_units(wanted);
    for (size_t index = 0; index < names.size(); ++index) {
        if (lower(names[index]) == lower(wanted))
            exact.push_back(index);
        else if (!bare.empty() && joined_without_units(names[index]) == bare)
            alike.push_back(index);
    }
    if (exact.size() > 1 && std::count(names.begin(), names.end(), wanted) == 1)
        std::erase_if(exact, [&](size_t index) { return names[index] != wanted; });
    return exact.empty() ? alike : exact;
}

} // namespace ows::tools
