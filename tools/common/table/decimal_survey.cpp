#include "common/table/decimal_survey.hpp"

#include "common/failure.hpp"
#include "common/text.hpp"

namespace ows::tools {

DecimalMark decimal_option(const Arguments &options) {
    if (!options.has("--decimal")) return DecimalMark::unknown;
    const std::string mark = options.text("--decimal");
    if (!is_one_of(mark, {"point", "comma", ".", ","})) refuse("--decimal is point or comma, not {}.", excerpt(mark));
    return is_one_of(mark, {"point", "."}) ? DecimalMark::point : DecimalMark::comma;
}

void DecimalSurvey::note(size_t row, size_t column, std::string_view field) {
    if (is_settled()) return;
    Column &seen = columns_[column];
    if (to_integer(field))
        seen.has_whole = true;
    else if (!seen.padded && field.ends_with('0') && to_number(field))
        seen.padded = Doubt{row, std::string(field)};

    if (field.find_first_of(".,") == std::string_view::npos) return;
    const bool point = read_decimal(field, DecimalMark::point).has_value();
    const bool comma = read_decimal(field, DecimalMark::comma).has_value();
    if (point != comma) settled_ = point ? DecimalMark::point : DecimalMark::comma;
    if (point && !comma_ && field.find(',') != std::string_view::npos) comma_ = Doubt{row, std::string(field)};
}

// A program that writes decimals pads all of them or none, so "1.500" beside "800" suggests thousands.
std::optional<DecimalSurvey::Doubt> DecimalSurvey::grouping_point() const {
    for (const auto &[number, seen] : columns_)
        if (seen.padded && seen.has_whole && seen.padded->field.find('.') != std::string::npos) return seen.padded;
    return std::nullopt;
}

DecimalMark DecimalSurvey::mark(char delimiter, const std::function<std::string(size_t row)> &place) const {
    if (is_settled()) return settled_;
    if (comma_ && delimiter == ';') return DecimalMark::comma;
    const auto doubt = !comma_ && (delimiter == ';' || delimiter == '\t') ? grouping_point() : comma_;
    if (!doubt) return DecimalMark::point;
    refuse("{}: the mark in {} may set off decimals or thousands. Say which with --decimal comma or --decimal point.",
           place(doubt->row), excerpt(doubt->field));
}

} // namespace ows::tools
