#include "import/scenes/table/rows.hpp"

#include "common/failure.hpp"
#include "common/table/json_text.hpp"
#include "common/table/scan.hpp"
#include "common/table/table_text.hpp"
#include "common/table/values.hpp"
#include "common/text.hpp"

namespace ows::tools::scenes {
namespace {

size_t count_object_values(const std::vector<std::string> &fields) {
    size_t count = 0;
    for (const std::string &field : fields) {
        // A vector with no brackets could also be several fields that another delimiter parts.
        const bool has_brackets = field.find_first_of("([{=") != std::string::npos;
        if (is_value(field))
            ++count;
        else if (!read_vector(field).empty() && (has_brackets || fields.size() > 1))
            count += 2;
    }
    return count;
}

} // namespace

std::vector<double> read_vector(std::string_view field) {
    std::vector<double> numbers;
    for (const std::string_view part : vector_parts(field)) {
        const auto number = to_number(replace_all(part, ",", "."));
        if (!number) return {};
        numbers.push_back(*number);
    }
    return numbers;
}

TableKind object_table_kind(const GivenColumns &given) {
    return {"table", "objects",
            [&given](const std::vector<std::string> &names) { return names_position(names, given); },
            count_object_values};
}

ObjectRows::ObjectRows(const ImportRequest &request, Feedback &feedback) : file_(request.input), feedback_(feedback) {
    const GivenColumns given = parse_given_columns(request.options.text("--columns"));
    const TableKind kind = object_table_kind(given);
    std::string text = read_table_text(file_);
    if (looks_binary(text)) refuse("{} is not text. A table of objects is delimited text or JSON.", file_);
    if (looks_like_json(text)) {
        json_.emplace(file_, std::move(text), request.options.text("--array"), kind, feedback);
    } else {
        if (request.options.has("--array")) refuse("{} is not JSON, so --array does not apply.", file_);
        text_ = std::move(text);
        layout_ = find_layout(file_, text_, kind);
    }
    columns_ = choose_object_columns(file_, names(), given);
}

std::string ObjectRows::name(size_t column) const {
    return column < names().size() && !names()[column].empty() ? names()[column] : std::to_string(column + 1);
}

std::string ObjectRows::place_text(size_t place) const {
    return fmt::format("{} {}", json_ ? json_->place_noun() : "line", place);
}

void ObjectRows::fail(size_t place, const std::string &cause) const {
    refuse("{}, {}: {}", file_, place_text(place), cause);
}

void ObjectRows::fail_with_advice(size_t place, const std::string &cause) const {
    fail(place, cause + " " + columns_.advice(names()));
}

void ObjectRows::for_each(const std::function<void(const ObjectRow &)> &visit) {
    if (json_)
        for_each_record(visit);
    else
        for_each_line(visit);
    has_warned_ = true;
}

bool ObjectRows::has_position(const ObjectRow &row) const {
    const auto is_number = [&](Use use) { return is_value(row.field(columns_[use])); };
    return is_number(Use::x) || is_number(Use::y) || is_number(Use::z) ||
           !read_vector(row.field(columns_[Use::position])).empty();
}

void ObjectRows::tell_left_out(const std::vector<std::string> &places, const char *noun, const char *reason) {
    if (places.empty() || has_warned_) return;
    feedback_.warn(fmt::format("{}: left out {} {}: {} {}.", file_, counted(places.size(), noun), reason,
                               json_ ? json_->place_noun() : "line", listed(places)));
}

void ObjectRows::for_each_record(const std::function<void(const ObjectRow &)> &visit) {
    const auto is_coordinate = [&](size_t column) {
        return std::ranges::any_of(std::array{Use::x, Use::y, Use::z, Use::position},
                                   [&](Use use) { return columns_[use] == column; });
    };
    std::vector<std::string> skipped;
    json_->for_each_row([&](const JsonRow &row) {
        if (std::ranges::any_of(row.given, is_coordinate))
            visit({row.place, row.fields, json_opening(row.text) == '{' ? row.text : std::string_view()});
        else
            skipped.push_back(std::to_string(row.place));
    });
    tell_left_out(skipped, "record", "without a position");
}

void ObjectRows::for_each_line(const std::function<void(const ObjectRow &)> &visit) {
    const bool has_header = !layout_.names.back().empty();
    std::vector<std::string> comments;
    std::vector<std::string> footer;
    std::optional<Line> footer_start;
    bool has_rows = false;
    LineReader reader(text_, layout_.delimiter);
    for (Line line; reader.next(line);) {
        if (!layout_.is_in_body(line)) continue;
        const ObjectRow row{line.number, line.fields, {}};
        const auto is_sum = [&] {
            return is_one_of(lower(line.fields[0]), {"total", "totals", "sum", "mean", "average"});
        };
        if (line.comment) {
            // A first field such as "#12" starts a comment too.
            if (has_position(row)) comments.push_back(std::to_string(line.number));
        } else if (has_rows && (!has_position(row) || is_sum())) {
            if (!footer_start) footer_start = line;
            footer.push_back(std::to_string(line.number));
        } else if (footer_start) {
            fail_with_advice(footer_start->number,
                             excerpt(listed(footer_start->fields)) + " stands among the objects, and is not one.");
        } else if (has_header && line.fields.size() > layout_.names.size()) {
            fail(line.number,
                 fmt::format(
                     "{} fields stand under {} names. Quote a value that holds the delimiter, and name each column.",
                     line.fields.size(), layout_.names.size()));
        } else {
            has_rows = true;
            visit(row);
        }
    }
    tell_left_out(comments, "comment", "that could be an object");
    tell_left_out(footer, "line", "after the last object");
}

} // namespace ows::tools::scenes
