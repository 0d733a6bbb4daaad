#include "common/table/scan.hpp"

#include "common/text.hpp"

#include <boost/spirit/home/x3.hpp>

namespace ows::tools {
namespace {
namespace rules {

using boost::spirit::x3::char_;
using boost::spirit::x3::eoi;
using boost::spirit::x3::lit;

const auto digit = char_('0', '9');
const auto letter = char_('a', 'z') | char_('A', 'Z') | '_' | char_('\x80', '\xFF');
const auto word = +(letter | digit);
const auto spaces = *lit(' ');
const auto sign = lit('-') | '+';
const auto quoted = '"' >> *(lit("\"\"") | ~char_('"')) >> '"';

const auto exponent = (lit('e') | 'E') >> -sign >> +digit;
const auto with_point = -sign >> ((+digit >> -('.' >> *digit)) | ('.' >> +digit)) >> -exponent;
const auto with_comma = -sign >> +digit >> ',' >> +digit >> -exponent;
const auto with_groups = -sign >> +digit >> +(',' >> digit >> digit >> digit) >> '.' >> +digit;
// What an engine prints for a position that has gone wrong.
const auto not_finite = -sign >> (lit("NaN") | "nan" | "Infinity" | "inf") >> -lit("(ind)");
const auto plain_part = with_point | not_finite;
const auto any_part = with_groups | with_comma | plain_part;
const auto vector_type = lit('V') >> -("ec" >> -word) | ("FVector" | lit("vec") | "float" | "double") >> -word;

const auto two = digit >> digit;
const auto one_or_two = digit >> -digit;
const auto dash = lit('-') | '/' | '.';
const auto day = (two >> two >> dash >> one_or_two >> dash >> one_or_two |
                  one_or_two >> dash >> one_or_two >> dash >> two >> -two) >>
                 !digit;
const auto fraction = (lit('.') | ',' | ':') >> +digit;
const auto zone = -(spaces >> (lit("AM") | "PM") >> !letter) >> -('Z' | sign >> two >> -(-lit(':') >> two));
const auto with_colons = +digit >> ':' >> two >> -(':' >> two) >> -fraction >> zone;
const auto with_points = one_or_two >> '.' >> two >> '.' >> two >> -fraction;
const auto moment = day >> -((lit('T') | ' ' | '_' | '-') >> (with_colons | with_points)) | with_colons;

} // namespace rules

template <class Rule>
std::string_view take_match(std::string_view &text, const Rule &rule) {
    const char *at = text.data();
    if (!boost::spirit::x3::parse(at, text.data() + text.size(), rule)) return {};
    const std::string_view match = text.substr(0, static_cast<size_t>(at - text.data()));
    text.remove_prefix(match.size());
    return match;
}

// A label must be the one that is due, so that no other order is misread. Unreal's compact form leaves zeros out.
VectorParts take_labelled(std::string_view &text, bool is_compact) {
    using namespace rules;
    VectorParts parts;
    std::string_view rest = text;
    for (size_t axis = 0; axis < (is_compact ? 3U : 4U); ++axis) {
        std::string_view next = rest;
        if (rest.size() < text.size()) take_match(next, *(lit(' ') | ',' | ';'));
        const auto label = -lit('"') >> (lit("xyzw"[axis]) | "XYZW"[axis]) >> -lit('"') >> spaces >> (lit('=') | ':');
        const auto part = take_match(next, label >> spaces).empty() ? std::string_view() : take_match(next, any_part);
        if (part.empty() && !is_compact) break;
        parts.push_back(part.empty() ? "0" : part);
        if (!part.empty()) rest = next;
    }
    if (parts.size() < 2) return {};
    text = rest;
    return parts;
}

template <class Part, class Separator>
VectorParts whole_list(std::string_view text, const Part &part, const Separator &separator) {
    VectorParts parts;
    do parts.push_back(take_match(text, part));
    while (!parts.back().empty() && parts.size() < 4 && !take_match(text, separator).empty());
    return text.empty() && parts.size() > 1 && !parts.back().empty() ? parts : VectorParts();
}

// Of a vector without its brackets.
VectorParts inner_parts(std::string_view text, bool is_compact) {
    using namespace rules;
    std::string_view rest = text;
    VectorParts parts = take_labelled(rest, is_compact);
    if (rest.empty() || (is_compact && rest == "0")) return parts;
    parts = whole_list(text, with_comma, -lit(',') >> +lit(' '));
    if (parts.empty()) parts = whole_list(text, plain_part, spaces >> ',' >> spaces);
    if (parts.empty()) parts = whole_list(text, any_part, spaces >> ';' >> spaces);
    if (parts.empty()) parts = whole_list(text, plain_part, +lit(' '));
    return parts;
}

} // namespace

std::string take_field(std::string_view &text, char delimiter) {
    using namespace rules;
    const auto end = lit(delimiter) | lit(delimiter == ' ' ? '\t' : delimiter) | '\n' | eoi;
    const auto padding = *((lit(' ') | '\t') - end);
    take_match(text, *(lit(' ') | lit(delimiter == '\t' ? ' ' : '\t')));
    if (const auto field = trim(take_match(text, quoted >> padding >> &end)); !field.empty())
        return replace_all(field.substr(1, field.size() - 2), "\"\"", "\"");
    std::string_view rest = text;
    if (!text.empty() && !is_digit(text[0])) take_vector(rest);
    take_match(rest, *(char_ - end));
    std::string field(text.substr(0, text.size() - rest.size()));
    text = rest;
    return field;
}

VectorParts take_vector(std::string_view &text) {
    using namespace rules;
    constexpr size_t max_vector_bytes = 256;
    std::string_view rest = text;
    const std::string_view opening = take_match(rest, -vector_type >> (lit('(') | '[' | '{'));
    if (opening.empty()) return take_labelled(text, false);
    const size_t close = rest.substr(0, max_vector_bytes).find_first_of(")]}\n");
    if (close == std::string_view::npos || rest[close] == '\n') return {};
    VectorParts parts = inner_parts(trim(rest.substr(0, close)), opening == "V(");
    if (!parts.empty()) text = rest.substr(close + 1);
    return parts;
}

VectorParts vector_parts(std::string_view field) {
    using namespace rules;
    std::string_view rest = field;
    if (!rest.starts_with("V(")) take_match(rest, letter >> *(word | '.') >> spaces >> &(lit('(') | '[' | '{'));
    VectorParts parts = take_vector(rest);
    return rest.empty() ? parts : inner_parts(field, false);
}

std::string_view take_time(std::string_view &text) { return take_match(text, rules::moment); }

std::string_view take_number(std::string_view &text) {
    using namespace rules;
    return take_match(text, with_comma >> !(lit('.') | ',' >> ~char_(' ')) | with_point);
}

std::string_view take_word(std::string_view &text) { return take_match(text, rules::word); }

} // namespace ows::tools
