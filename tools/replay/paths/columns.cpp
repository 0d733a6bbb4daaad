// Decides which columns of a path hold what, from the options and from their names.

#include "replay/paths/columns.hpp"

#include "common/table/names.hpp"
#include "common/table/scan.hpp"
#include "common/text.hpp"
#include "replay/paths/column_names.hpp"

#include <map>

namespace ows::tools {
namespace {

using Names = std::vector<std::string>;

// A vector with no brackets or labels could also be several fields that another delimiter parts.
bool is_marked_vector(const std::string &field) {
    return field.find_first_of("([{=:") != std::string::npos && !vector_parts(field).empty();
}

size_t count_path_values(const Names &fields) {
    size_t count = 0;
    for (const std::string &field : fields) count += is_value(field) ? 1 : is_marked_vector(field) ? 2 : 0;
    return count;
}

bool names_coordinates(const Names &names, const PathOptions &options) {
    const auto is_data = [](const std::string &name) {
        return name.find('=') != std::string::npos || name.find(": (") != std::string::npos || is_marked_vector(name);
    };
    if (std::ranges::any_of(names, is_data)) return false;
    const auto is_here = [&](const std::string &wanted) {
        return !to_integer(wanted) && !columns_named(names, wanted).empty();
    };
    const auto is_position = [](const std::string &name) {
        const std::string bare = bare_name(name);
        return bare.ends_with("pos") || bare.ends_with("position") || bare.ends_with("location");
    };
    const auto is_time = [](const std::string &name) { return time_rank(name) == 0; };
    return std::ranges::count_if(options.columns, is_here) >= 2 || !best_axis_groups(names).empty() ||
           (std::ranges::any_of(names, is_position) && std::ranges::any_of(names, is_time));
}

class ColumnChooser {
public:
    ColumnChooser(const std::string &file, const Heading &heading)
        : file_(file), all_(list_columns(heading)),
          has_header_(std::ranges::any_of(heading.names, [](const std::string &name) { return !name.empty(); })),
          width_(heading.names.size()) {
        names_.reserve(all_.size());
        for (const Column &column : all_) names_.push_back(column.name);
    }

    Columns choose(const PathOptions &options, Feedback &feedback) {
        if (!options.columns.empty()) {
            take_all_given(options.columns);
        } else if (has_header_) {
            find_coordinates();
            if (!options.pace) find_time();
        } else {
            take_in_order(options.pace.has_value());
            feedback.warn(fmt::format("{} has no header. {}", file_, columns_.advice()));
        }
        take_optional(role_observer, options.observer_column, "--observer-column",
                      {"observer", "observerid", "playerid", "player", "playername", "agent", "agentid"});
        take_optional(role_space, options.space_column, "--space-column", {"space"});
        take_optional(role_teleport, options.teleport_column, "--teleport-column",
                      {"teleport", "teleported", "isteleport"});
        columns_.geographic = options.degrees.value_or(is_in_degrees());
        if (columns_.geographic) put_longitude_first();
        add_prefixes(columns_, all_, options);
        return columns_;
    }

private:
    [[nodiscard]] std::optional<Column> given(const std::string &wanted, const char *option) const {
        if (is_one_of(wanted, {"none", "-"})) return std::nullopt;
        if (const auto number = to_integer(wanted)) {
            if (*number < 1) refuse("{}: columns are numbered from 1, so there is no column {}.", option, wanted);
            const auto index = static_cast<size_t>(*number - 1);
            return index < width_ ? all_[index] : Column{wanted, "", "", index};
        }
        const auto found = columns_named(names_, wanted);
        if (found.empty())
            refuse("{} has no column {}, which {} asks for. {}", file_, excerpt(wanted), option, offer());
        if (found.size() > 1)
            refuse("{}: columns {} and {} are both named {}. Give {} the number.", file_, found[0] + 1, found[1] + 1,
                   excerpt(wanted), option);
        return all_[found[0]];
    }

    void take_all_given(const Names &wanted) {
        for (size_t role = role_x; role < wanted.size(); ++role) columns_.of[role] = given(wanted[role], "--columns");
        std::string time = wanted[0];
        // Two columns are x and y, or a time and a vector.
        size_t role = role_x;
        if (wanted.size() == 3 && time == "none" && columns_.of[role_y]->parts == 0)
            for (const size_t field = columns_.of[role_y]->field; const Column &column : all_)
                if (column.field == field && column.parts > 0) columns_.of[role++] = column;
        if (role > role_x) time = wanted[1];
        const bool is_joined = std::ranges::find(names_, time) == names_.end();
        for (const std::string_view part : is_joined ? split(time, '+') : std::vector<std::string_view>{time}) {
            if (columns_.of[role_time]) columns_.prefixes[role_time].push_back(*columns_.of[role_time]);
            columns_.of[role_time] = given(std::string(trim(part)), "--columns");
        }
    }

    void take_optional(size_t role, const std::string &wanted, const char *option,
                       std::initializer_list<std::string_view> usual) {
        if (!wanted.empty()) columns_.of[role] = given(wanted, option);
        for (const std::string_view name : usual)
            for (const Column &column : all_)
                if (wanted.empty() && !columns_.of[role] && bare_name(column.name) == name &&
                    !is_marked_vector(column.example))
                    columns_.of[role] = column;
    }

    void find_coordinates() {
        // A whole vector is no axis, whatever its name.
        Names scalars = names_;
        for (size_t index = 0; index < width_; ++index)
            if (is_marked_vector(all_[index].example)) scalars[index].clear();
        const auto groups = best_axis_groups(scalars);
        if (groups.empty())
            refuse("{}: no columns are named like coordinates. {} Choose with --columns T,X,Y[,Z].", file_, offer());
        if (groups.size() > 1 || groups[0].repeated)
            refuse("{}: more than one set of columns could be the position. {} Choose with --columns T,X,Y[,Z].", file_,
                   offer());
        size_t role = role_x;
        for (const auto &index : groups[0].axes)
            if (index) columns_.of[role++] = all_[*index];
    }

    void find_time() {
        std::map<int, std::vector<size_t>> by_rank;
        for (size_t index = 0; index < width_; ++index)
            if (const auto rank = time_rank(names_[index]); rank && !is_marked_vector(all_[index].example))
                by_rank[*rank].push_back(index);
        if (by_rank.empty()) return;
        const auto &best = by_rank.begin()->second;
        if (best.size() > 1)
            refuse("{}: both {} and {} could be the time. Choose with --columns T,X,Y[,Z]: they are columns {} and {}.",
                   file_, excerpt(names_[best[0]]), excerpt(names_[best[1]]), best[0] + 1, best[1] + 1);
        columns_.of[role_time] = all_[best[0]];
    }

    void take_in_order(bool paced) {
        if (paced && width_ > 2)
            refuse("{} has no header, so it is not clear whether its first column is a time. Say which with "
                   "--columns 1,2,3 (time, x, y) or --columns none,1,2,3 (x, y, z).",
                   file_);
        // A date may stand before the time of day.
        size_t index = width_ > 3 && all_[1].example.find(':') != std::string::npos ? 1 : 0;
        for (size_t role = width_ > 2 ? role_time : role_x; index < std::max<size_t>(width_, 2) && role <= role_z;)
            columns_.of[role++] = given(std::to_string(++index), "");
    }

    // By the names or the units of the first two coordinates, or because they are those of a point of GeoJSON.
    [[nodiscard]] bool is_in_degrees() const {
        size_t count = 0;
        for (const Role role : {role_x, role_y, role_z})
            if (const auto &column = columns_.of[role])
                count += globe_axis(column->name) ||
                         is_degrees_unit(length_unit_of(column->name + " " + column->unit)) ||
                         column->example.find('\xB0') != std::string::npos;
        const std::string &name = columns_.of[role_x]->name;
        const size_t holder = name.rfind("coordinates.");
        return count >= 2 || name == "geometry.coordinates.x" || std::ranges::any_of(all_, [&](const Column &column) {
                   return holder != std::string::npos && column.example == "Point" &&
                          column.name == name.substr(0, holder) + "type";
               });
    }

    // Names tell east from north, whatever order they were given in.
    void put_longitude_first() {
        auto &of = columns_.of;
        for (const size_t axis : {0U, 1U})
            for (size_t role = role_x; role <= role_z; ++role)
                if (of[role] &&
                    (globe_axis(of[role]->name) == axis || (axis == 1 && of[role]->name.ends_with("coordinates.y"))))
                    std::swap(of[role], of[role_x + axis]);
    }

    [[nodiscard]] std::string offer() const {
        if (!has_header_) return "It has no header, so give numbers, from 1.";
        Names quoted;
        quoted.reserve(names_.size());
        for (const std::string &name : names_) quoted.push_back(excerpt(name));
        return fmt::format("Its columns are {}.", listed(quoted, 24));
    }

    const std::string &file_;
    std::vector<Column> all_;
    bool has_header_;
    size_t width_; // The columns that have a number.
    Names names_;
    Columns columns_;
};

} // namespace

std::string Columns::advice() const {
    constexpr std::array labels{"time", "x", "y", "z"};
    Names parts;
    for (size_t role = 0; role < labels.size(); ++role)
        if (const auto &column = of[role]) parts.push_back(fmt::format("{}={}", labels[role], column->name));
    return fmt::format("Columns were read as {}; choose others with --columns.", listed(parts));
}

TableKind path_kind(const PathOptions &options) {
    return {"path", "samples", [&options](const Names &names) { return names_coordinates(names, options); },
            count_path_values};
}

Columns choose_columns(const std::string &file, const Heading &heading, const PathOptions &options,
                       Feedback &feedback) {
    return ColumnChooser(file, heading).choose(options, feedback);
}

} // namespace ows::tools
