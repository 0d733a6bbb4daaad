// Relates a path's columns to the fields of its rows: one field may hold a vector, and two may hold one value.

#include "common/table/dates.hpp"
#include "common/table/names.hpp"
#include "common/table/scan.hpp"
#include "common/table/values.hpp"
#include "common/text.hpp"
#include "replay/paths/column_names.hpp"
#include "replay/paths/columns.hpp"

#include <utility>

namespace ows::tools {
namespace {

std::string item_or_empty(const std::vector<std::string> &items, size_t index) {
    return index < items.size() ? items[index] : "";
}

// A field that is not the vector that is due is given whole, so that a message can quote it.
std::string column_text(const Column &column, const std::vector<std::string> &fields) {
    if (column.parts == 0 || column.field >= fields.size()) return item_or_empty(fields, column.field);
    const VectorParts parts = vector_parts(fields[column.field]);
    return parts.size() == column.parts ? std::string(parts[column.part]) : fields[column.field];
}

bool holds_clocks(const Column &column) {
    const std::string name = bare_name(column.name);
    std::string_view text = column.example;
    const std::string_view time = take_time(text);
    return !time.empty() && time[time.find_first_not_of("0123456789")] == ':' && !name.starts_with("elapsed") &&
           !name.starts_with("duration");
}

bool holds_dates(const Column &column) {
    if (bare_name(column.name) == "date") return !column.example.empty();
    if (column.example.find(':') != std::string::npos || to_number(column.example)) return false;
    return std::ranges::any_of(usual_time_formats,
                               [&](const char *format) { return TimeFormat(format).read(column.example).has_value(); });
}

// The column nearest to `own` that passes the test.
template <class Test>
std::optional<Column> nearest_column(const std::vector<Column> &all, const Column &own, const Test &test) {
    const auto gap = [&](const Column &one) { return std::max(one.field, own.field) - std::min(one.field, own.field); };
    std::optional<Column> best;
    for (const Column &column : all)
        if (gap(column) > 0 && (!best || gap(column) < gap(*best)) && test(column)) best = column;
    return best;
}

void add_date(Columns &columns, const std::vector<Column> &all, const PathOptions &options) {
    Column &time = *columns.of[role_time];
    const std::string &format = options.time_format;
    if (!format.empty() && format.find_first_of("dFD") == std::string::npos) return;
    if (holds_dates(time) && time.example.find(':') == std::string::npos) {
        if (const auto clock = nearest_column(all, time, holds_clocks))
            columns.prefixes[role_time] = {std::exchange(time, *clock)};
        return;
    }
    const auto date = nearest_column(all, time, holds_dates);
    // GPS loggers write both as six digits.
    const auto is_packed = [](const Column &column) {
        return column.example.substr(0, column.example.find('.')).size() == 6;
    };
    const bool is_number = to_number(time.example).has_value();
    if (date && (holds_clocks(time) || (is_number && !format.empty()) ||
                 (is_number && is_packed(time) && to_integer(date->example) && !options.time_unit_s)))
        columns.prefixes[role_time] = {*date};
    else
        columns.of[role_day] =
            date ? date : nearest_column(all, time, [](const Column &one) { return bare_name(one.name) == "day"; });
}

// A column of headings holds these letters too, so its place or its name must tell.
void add_hemispheres(Columns &columns, const std::vector<Column> &all) {
    const auto holds_sides = [](const Column &column, Role role) {
        const std::string word = lower(column.example);
        return role == role_x ? is_one_of(word, {"e", "w", "east", "west"})
                              : is_one_of(word, {"n", "s", "north", "south"});
    };
    const auto found = [&](Role role) {
        return nearest_column(all, *columns.of[role], [&](const Column &column) { return holds_sides(column, role); });
    };
    const std::array sides{found(role_x), found(role_y)};
    for (size_t axis = 0; axis < 2; ++axis) {
        if (!sides[axis]) continue;
        std::string name;
        for (const std::string &word : words_of(sides[axis]->name)) name += word;
        if (sides[1 - axis] || globe_axis(sides[axis]->name) || name.starts_with("hem") ||
            is_one_of(name, {"ns", "ew"}))
            columns.prefixes[role_x + axis] = {*sides[axis]};
    }
}

} // namespace

std::vector<Column> list_columns(const Heading &heading) {
    std::vector<Column> columns;
    std::vector<Column> parts;
    const auto has_axis = [&](size_t index, char axis) {
        const std::string bare = bare_name(item_or_empty(heading.names, index));
        return bare.starts_with(axis) || bare.ends_with(axis);
    };
    const auto add = [&](const std::string &example, size_t field, size_t part, size_t count) {
        const size_t index = columns.size();
        const std::string name = item_or_empty(heading.names, index);
        columns.push_back({name.empty() ? std::to_string(index + 1) : name, item_or_empty(heading.units, index),
                           example, field, part, count});
    };
    for (size_t field = 0; columns.size() < heading.names.size() || field < heading.examples.size(); ++field) {
        const std::string example = item_or_empty(heading.examples, field);
        const size_t count = is_value(example) ? 0 : vector_parts(example).size();
        // Under the header "t,x,y,z", the row "0,(1, 2, 3)" has a name for each part.
        const bool has_spare_names = heading.names.size() > heading.examples.size();
        if (count > 0 && has_spare_names && has_axis(columns.size(), 'x') && has_axis(columns.size() + 1, 'y')) {
            for (size_t part = 0; part < count; ++part) add("", field, part, count);
            continue;
        }
        add(example, field, 0, 0);
        for (size_t part = 0; part < count && count < 4; ++part)
            parts.push_back({columns.back().name + "." + "xyz"[part], columns.back().unit, "", field, part, count});
    }
    columns.insert(columns.end(), parts.begin(), parts.end());
    return columns;
}

void add_prefixes(Columns &columns, const std::vector<Column> &all, const PathOptions &options) {
    if (columns.of[role_time] && columns.prefixes[role_time].empty()) add_date(columns, all, options);
    if (!columns.geographic) return;
    add_hemispheres(columns, all);
    if (!columns.of[role_z] || !options.height_unit.empty()) return;
    if (!length_unit_of(columns.of[role_z]->name + " " + columns.of[role_z]->unit).empty()) return;
    columns.height_unit = nearest_column(all, *columns.of[role_z], [&](const Column &one) {
        const bool is_beside = one.field == columns.of[role_z]->field + 1;
        return metres_in(lower(one.example)) && (is_beside || lower(one.name).find("unit") != std::string::npos);
    });
}

PathRow Columns::chosen(const std::vector<std::string> &fields) const {
    PathRow row;
    for (size_t role = 0; role < role_count; ++role) {
        if (of[role]) row[role] = column_text(*of[role], fields);
        if (prefixes[role].empty() || is_missing(row[role])) continue;
        std::string joined;
        for (const Column &prefix : prefixes[role]) {
            const std::string text = column_text(prefix, fields);
            // A spreadsheet's date may have a time of its own, which is 0:00.
            const size_t clock = text.find(':');
            joined.append(text, 0, clock == std::string::npos ? clock : text.find_last_of(" T", clock)).append(" ");
        }
        row[role] = std::string(trim(joined + row[role]));
    }
    if (height_unit && !is_missing(row[role_z])) row[role_z] += " " + column_text(*height_unit, fields);
    return row;
}

} // namespace ows::tools
