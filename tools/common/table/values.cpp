#include "common/table/values.hpp"

#include "common/table/names.hpp"
#include "common/table/scan.hpp"
#include "common/text.hpp"
#include "common/units.hpp"

namespace ows::tools {
namespace {

// "1,234,567" without its separators, if they stand between groups of three.
std::optional<std::string> ungrouped(std::string_view whole, std::string_view separators) {
    const size_t first = whole.find_first_of(separators);
    if (first == std::string_view::npos) return std::string(whole);
    const size_t start = whole.find_first_not_of("+-");
    if (first == start || first - start > 3 || whole[start] == '0' || (whole.size() - first) % 4 != 0)
        return std::nullopt;
    std::string digits(whole.substr(0, first));
    for (size_t at = first; at < whole.size(); at += 4) {
        const std::string_view group = whole.substr(at + 1, 3);
        if (whole[at] != whole[first] || !std::all_of(group.begin(), group.end(), is_digit)) return std::nullopt;
        digits.append(group);
    }
    return digits;
}

} // namespace

std::optional<double> read_decimal(std::string_view field, DecimalMark mark) {
    const bool comma = mark == DecimalMark::comma;
    if (!comma)
        if (const auto plain = to_number(field)) return plain;
    field = trim(field.substr(0, field.find(" #")));
    const size_t mark_at = field.find(comma ? ',' : '.');
    auto digits = ungrouped(field.substr(0, mark_at), comma ? ". '" : ", '");
    if (!digits) return std::nullopt;
    if (mark_at != std::string_view::npos) digits->append(".").append(field.substr(mark_at + 1));
    return to_number(*digits);
}

Measure split_unit(std::string_view field) {
    field = field.substr(0, field.find(" #"));
    const size_t end = field.find_last_of("0123456789.,") + 1;
    return {trim(field.substr(0, end)), lower(trim(field.substr(end)))};
}

std::optional<bool> read_flag(std::string_view field) {
    const std::string word = lower(field);
    if (is_one_of(word, {"", "false", "f", "no", "n", "-"})) return false;
    if (is_one_of(word, {"true", "t", "yes", "y", "x", "teleport"})) return true;
    const auto number = to_number(replace_all(word, ",", "."));
    if (number == 0.0 || number == 1.0) return number == 1.0;
    return std::nullopt;
}

bool is_missing(std::string_view field) {
    if (!field.empty() && is_digit(field.back())) return false;
    return is_one_of(lower(field), {"", "-", "null", "none", "na", "n/a", "nan", "-nan", "nan(ind)", "-nan(ind)"});
}

bool is_value(std::string_view field) {
    if (field.find_first_of("0123456789") == std::string_view::npos) return false;
    if (std::string_view rest = field; !take_time(rest).empty() && rest.empty()) return true;
    if (field.find_first_of("NSEW") == 0 && field.find_first_of(".,\xB0") != std::string_view::npos)
        field = trim(field.substr(1));
    // Degrees may go on with minutes and seconds.
    const auto [number, unit] = split_unit(field.substr(0, std::min(field.find("\xC2\xB0"), field.find('\xB0'))));
    return (read_decimal(number, DecimalMark::point) || read_decimal(number, DecimalMark::comma)) &&
           (is_one_of(unit, {"", "n", "s", "e", "w"}) || is_length_unit(unit) || seconds_in(unit));
}

} // namespace ows::tools
