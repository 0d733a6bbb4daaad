#include "import/names/pattern.hpp"

#include "common/failure.hpp"
#include "common/text.hpp"

namespace ows::tools {
namespace {

constexpr size_t max_name_pattern_bytes = 1024;
constexpr int64_t max_field_digits = 10;
constexpr std::array<std::string_view, 6> pattern_fields{"x", "y", "z", "lod", "zoom", "layer"};

bool is_same_letter(char lower_case, char c) { return lower_case == (c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c); }

} // namespace

NamePattern::NamePattern(const std::string &text) : text_(replace_all(text, "\\", "/")) {
    if (text.size() > max_name_pattern_bytes)
        refuse("--pattern {} is longer than the limit of {}.", excerpt(text), counted(max_name_pattern_bytes, "byte"));
    if (text_.starts_with("./")) text_.erase(0, 2);
    depth_ = static_cast<size_t>(std::ranges::count(text_, '/'));
    for (std::string_view rest = text_; !rest.empty();) {
        size_t length = std::min(rest.find_first_of("*{}"), rest.size());
        if (length > 0) {
            parts_.push_back({literal, 0, lower(rest.substr(0, length))});
        } else if (rest[0] == '*') {
            parts_.push_back({any, 0, ""});
            length = 1;
        } else {
            length = rest.find('}') + 1;
            if (length < 2) refuse("--pattern {} has a brace without its pair.", excerpt(text_));
            add_field(rest.substr(1, length - 2));
        }
        rest.remove_prefix(length);
    }
    if (!has(x) && !has(y) && !has(z))
        refuse("--pattern {} has no {{x}}, {{y}} or {{z}}. Put it in quotes, as in 'r.{{x}}.{{y}}.mca'.",
               excerpt(text_));
    if (has(lod) && has(zoom)) refuse("--pattern {} has both {{lod}} and {{zoom}}. Keep one.", excerpt(text_));
}

void NamePattern::add_field(std::string_view inside) {
    const size_t colon = inside.find(':');
    const std::string name = lower(inside.substr(0, colon));
    const auto index = static_cast<size_t>(std::ranges::find(pattern_fields, name) - pattern_fields.begin());
    if (index == pattern_fields.size())
        refuse("--pattern {}: {{{}}} is not known. Choose from {{x}}, {{y}}, {{z}} and {{layer}}; {{lod}} for a level "
               "where 0 is the finest; and {{zoom}} for one where 0 is the coarsest.",
               excerpt(text_), inside);
    Part part{static_cast<Field>(index), 0, ""};
    if (has(part.field)) refuse("--pattern {} has {{{}}} twice. Write * for one of them.", excerpt(text_), name);
    if (colon != std::string_view::npos) {
        const int64_t digits = to_integer(inside.substr(colon + 1)).value_or(0);
        if (digits < 1 || digits > max_field_digits || part.field == layer)
            refuse("--pattern {}: {{{}}} is not a number with a count of digits from 1 to {}, such as {{x:3}}.",
                   excerpt(text_), inside, max_field_digits);
        part.digits = static_cast<size_t>(digits);
    }
    parts_.push_back(std::move(part));
}

bool NamePattern::has(Field field) const { return std::ranges::find(parts_, field, &Part::field) != parts_.end(); }

size_t NamePattern::length_at(const Part &part, std::string_view name, size_t at) {
    const std::string_view rest = name.substr(at);
    if (part.field == literal) {
        const size_t length = part.letters.size();
        return std::ranges::equal(part.letters, rest.substr(0, length), is_same_letter) ? length : 0;
    }
    // Terrain3D writes "_" for "+". A second "_" in a row is no sign, so that "{x}_{y}" does not match "1__2".
    const bool is_plus = rest.starts_with('+') || (rest.starts_with('_') && !name.substr(0, at).ends_with('_'));
    const size_t sign = part.field <= z && (is_plus || rest.starts_with('-')) ? 1 : 0;
    size_t digits = 0;
    while (sign + digits < rest.size() && is_digit(rest[sign + digits])) ++digits;
    if (digits == 0 || digits < part.digits) return 0;
    return sign + (part.digits == 0 ? digits : part.digits);
}

// A wildcard takes as little as it can. Only the latest ever has to take more, since an earlier place for what lies
// between two wildcards leaves the second all its choices.
std::optional<NamePattern::FieldTexts> NamePattern::split_into_fields(std::string_view name) const {
    FieldTexts texts;
    size_t wildcard = parts_.size();
    size_t wild_begin = 0;
    size_t wild_end = 0;
    for (size_t index = 0, at = 0; index < parts_.size() || at < name.size(); ++index) {
        const Part *part = index < parts_.size() ? &parts_[index] : nullptr;
        if (part != nullptr && (part->field == any || part->field == layer)) {
            wildcard = index;
            wild_begin = at;
            wild_end = part->field == layer ? at + 1 : at;
        } else if (const size_t length = part != nullptr ? length_at(*part, name, at) : 0; length > 0) {
            texts[part->field] = name.substr(at, length);
            at += length;
            continue;
        } else {
            ++wild_end;
        }
        if (wildcard == parts_.size() || wild_end > name.size()) return std::nullopt;
        texts[parts_[wildcard].field] = name.substr(wild_begin, wild_end - wild_begin);
        index = wildcard;
        at = wild_end;
    }
    return texts;
}

std::optional<NameMatch> NamePattern::match(std::string_view path) const {
    // With as many slashes in the name as in the pattern, no wildcard can take one.
    size_t begin = file_name_at(path);
    for (size_t folders = 0; folders < depth_; ++folders) {
        if (begin == 0) return std::nullopt;
        begin = file_name_at(path.substr(0, begin - 1));
    }
    const auto texts = split_into_fields(path.substr(begin));
    if (!texts) return std::nullopt;

    NameMatch found{{}, std::string(path.substr(0, begin)).append((*texts)[layer])};
    if (found.layer.ends_with('/')) found.layer.pop_back();
    NamedCell &cell = found.cell;
    for (const Field axis : {x, y, z})
        if (!(*texts)[axis].empty()) cell.add(axis, (*texts)[axis]);
    cell.is_zoom = !(*texts)[zoom].empty();
    if (const std::string_view level = (*texts)[cell.is_zoom ? zoom : lod]; !level.empty())
        cell.level = cell.read(level);
    cell.begin = static_cast<uint16_t>(begin);
    cell.end = static_cast<uint16_t>(path.size());
    return found;
}

} // namespace ows::tools
