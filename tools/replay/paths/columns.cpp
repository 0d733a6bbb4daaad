// Decides which columns of a path hold what, from the options and from their names.

#include "common/table/lines.hpp"
#include "common/table/names.hpp"
#include "common/text.hpp"
#include "common/units.hpp"
#include "replay/paths/path_table.hpp"

#include <iterator>
#include <map>

namespace ows::tools {
namespace {

using Names = std::vector<std::string>;

// Lower is more surely the time.
std::optional<int> time_rank(const std::string &name) {
    const std::string bare = joined_without_units(name);
    if (is_one_of(bare, {"t", "time", "timestamp", "ts", "datetime", "timems", "timestampms", "tms"})) return 0;
    for (const char *interval : {"delta", "frame", "cpu", "gpu", "zone"})
        if (bare.find(interval) != std::string::npos) return std::nullopt;
    if (bare.ends_with("time") || bare.starts_with("time") || bare.ends_with("stamp") || bare.starts_with("elapsed"))
        return 1;
    if (bare.empty() && time_unit_of(name).value_or(60) <= 1) return 1;
    if (is_one_of(bare, {"date", "utc", "epoch", "clock", "when"})) return 2;
    return std::nullopt;
}

// Columns whose names differ only in their axis.
struct AxisGroup {
    std::array<std::optional<size_t>, 3> axes;
    bool repeated = false;
    bool geographic = false;
    int rank = 0;
};

int stem_rank(const std::string &stem) {
    if (stem.empty()) return 0;
    if (is_one_of(stem, {"pos", "position", "loc", "location", "coord", "translation", "world", "t", "p"})) return 1;
    for (const char *part : {"pos", "loc", "coord", "transl"})
        if (stem.find(part) != std::string::npos && stem.find("veloc") == std::string::npos) return 2;
    return is_one_of(stem, {"(compass)", "(globe)"}) ? 3 : 4;
}

bool is_not_a_position(const std::string &stem) {
    for (const char *part : {"rot", "vel", "acc", "dir", "quat", "orient", "scale", "ang", "speed", "forward", "gyr"})
        if (stem.find(part) != std::string::npos) return true;
    return is_one_of(stem, {"q", "v", "a", "r", "d"});
}

std::map<std::string, AxisGroup> axis_groups(const Names &names) {
    std::map<std::string, AxisGroup> groups;
    for (size_t index = 0; index < names.size(); ++index) {
        const auto note = [&](const std::string &stem, size_t axis) {
            AxisGroup &group = groups[stem];
            if (group.axes[axis])
                group.repeated = true;
            else
                group.axes[axis] = index;
            group.rank = stem_rank(stem);
            group.geographic = stem == "(globe)";
        };
        const std::string bare = joined_without_units(names[index]);
        if (bare.empty()) continue;
        if (is_one_of(bare, {"east", "easting"})) note("(compass)", 0);
        if (is_one_of(bare, {"north", "northing"})) note("(compass)", 1);
        if (is_one_of(bare, {"lon", "lng", "long", "longitude"})) note("(globe)", 0);
        if (is_one_of(bare, {"lat", "latitude"})) note("(globe)", 1);
        if (is_one_of(bare, {"up", "ele", "elevation", "alt", "altitude", "height"})) {
            note("(compass)", 2);
            note("(globe)", 2);
        }
        if (bare.back() >= 'x' && bare.back() <= 'z')
            note(bare.substr(0, bare.size() - 1), static_cast<size_t>(bare.back() - 'x'));
        else if (bare[0] >= 'x' && bare[0] <= 'z')
            note(bare.substr(1), static_cast<size_t>(bare[0] - 'x'));
    }
    return groups;
}

// The groups that are most surely the position: more than one is a tie.
std::vector<AxisGroup> best_axis_groups(const Names &names) {
    const auto order = [](const AxisGroup &group) { return std::pair(group.rank, group.repeated); };
    std::vector<AxisGroup> best;
    for (const auto &[stem, group] : axis_groups(names)) {
        if (std::count(group.axes.begin(), group.axes.end(), std::nullopt) > 1 || is_not_a_position(stem)) continue;
        if (stem.starts_with('(') && !(group.axes[0] && group.axes[1])) continue;
        if (!best.empty() && order(group) < order(best[0])) best.clear();
        if (best.empty() || order(group) == order(best[0])) best.push_back(group);
    }
    return best;
}

bool names_coordinates(const Names &names, const PathOptions &options) {
    const auto is_here = [&](const std::string &wanted) { return !columns_named(names, wanted).empty(); };
    const auto is_name = [](const std::string &wanted) { return !to_integer(wanted); };
    Names wanted;
    std::copy_if(options.columns.begin(), options.columns.end(), std::back_inserter(wanted), is_name);
    return std::count_if(wanted.begin(), wanted.end(), is_here) >= 2 || !best_axis_groups(names).empty();
}

class ColumnChooser {
public:
    ColumnChooser(const std::string &file, const Names &names) : file_(file), names_(names) {}

    [[nodiscard]] const Columns &columns() const { return columns_; }

    [[nodiscard]] bool has_header() const {
        return std::any_of(names_.begin(), names_.end(), [](const std::string &name) { return !name.empty(); });
    }

    void take(size_t role, size_t index) {
        const bool named = index < names_.size() && !names_[index].empty();
        columns_.of[role] = {index, named ? names_[index] : std::to_string(index + 1)};
    }

    void take_given(size_t role, const std::string &wanted, const char *option) {
        if (is_one_of(wanted, {"none", "-"})) return;
        if (const auto number = to_integer(wanted)) {
            if (*number < 1) refuse("{}: columns are numbered from 1, so there is no column {}.", option, wanted);
            return take(role, static_cast<size_t>(*number - 1));
        }
        const auto found = columns_named(names_, wanted);
        if (found.empty())
            refuse("{} has no column {}, which {} asks for. {}", file_, excerpt(wanted), option, offer());
        if (found.size() > 1)
            refuse("{}: columns {} and {} are both named {}. Give {} the number.", file_, found[0] + 1, found[1] + 1,
                   excerpt(wanted), option);
        take(role, found[0]);
    }

    void take_optional(size_t role, const std::string &wanted, const char *option,
                       std::initializer_list<std::string_view> usual) {
        if (!wanted.empty()) return take_given(role, wanted, option);
        for (const std::string_view name : usual)
            for (size_t index = 0; index < names_.size(); ++index)
                if (joined_without_units(names_[index]) == name) return take(role, index);
    }

    void find_coordinates() {
        const auto groups = best_axis_groups(names_);
        if (groups.empty())
            refuse("{}: no columns are named like coordinates. {} Choose with --columns T,X,Y[,Z].", file_, offer());
        if (groups.size() > 1 || groups[0].repeated)
            refuse("{}: more than one set of columns could be the position. {} Choose with --columns T,X,Y[,Z].", file_,
                   offer());
        size_t role = role_x;
        for (const auto &index : groups[0].axes)
            if (index) take(role++, *index);
        columns_.geographic = groups[0].geographic;
    }

    void find_time() {
        std::map<int, std::vector<size_t>> by_rank;
        for (size_t index = 0; index < names_.size(); ++index)
            if (const auto rank = time_rank(names_[index])) by_rank[*rank].push_back(index);
        if (by_rank.empty()) return;
        const auto &best = by_rank.begin()->second;
        if (best.size() > 1)
            refuse("{}: both {} and {} could be the time. Choose with --columns T,X,Y[,Z].", file_,
                   excerpt(names_[best[0]]), excerpt(names_[best[1]]));
        take(role_time, best[0]);
    }

    void take_in_order(bool paced) {
        if (paced && names_.size() > 2)
            refuse("{} has no header, so it is not clear whether its first column is a time. Say which with "
                   "--columns 1,2,3 (time, x, y) or --columns none,1,2,3 (x, y, z).",
                   file_);
        size_t role = names_.size() > 2 ? role_time : role_x;
        for (size_t index = 0; index < std::max<size_t>(names_.size(), 2) && role <= role_z; ++index)
            take(role++, index);
    }

private:
    [[nodiscard]] std::string offer() const {
        if (!has_header()) return "It has no header, so give numbers, from 1.";
        Names quoted;
        for (const std::string &name : names_) quoted.push_back(excerpt(name));
        return fmt::format("Its columns are {}.", listed(quoted, 24));
    }

    const std::string &file_;
    const Names &names_;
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

std::array<std::string_view, role_count> Columns::chosen(const Names &fields) const {
    std::array<std::string_view, role_count> row;
    for (size_t role = 0; role < role_count; ++role)
        if (const auto &column = of[role]; column && column->index < fields.size()) row[role] = fields[column->index];
    return row;
}

TableKind path_kind(const PathOptions &options) {
    return {"path", "samples", [&options](const Names &names) { return names_coordinates(names, options); },
            count_plain_values};
}

Columns choose_columns(const std::string &file, const Names &names, const PathOptions &options, Feedback &feedback) {
    ColumnChooser chooser(file, names);
    if (!options.columns.empty()) {
        for (size_t role = 0; role < options.columns.size(); ++role)
            chooser.take_given(role, options.columns[role], "--columns");
    } else if (chooser.has_header()) {
        chooser.find_coordinates();
        if (!options.pace) chooser.find_time();
    } else {
        chooser.take_in_order(options.pace.has_value());
        feedback.warn(fmt::format("{} has no header. {}", file, chooser.columns().advice()));
    }
    chooser.take_optional(role_observer, options.observer_column, "--observer-column",
                          {"observer", "observerid", "playerid", "player", "playername", "agent", "agentid"});
    chooser.take_optional(role_space, options.space_column, "--space-column", {"space"});
    chooser.take_optional(role_teleport, options.teleport_column, "--teleport-column",
                          {"teleport", "teleported", "isteleport"});
    return chooser.columns();
}

std::optional<double> time_unit_of(std::string_view name) {
    if (is_one_of(lower(name), {"timems", "timestampms", "tms"})) return 1e-3;
    const Names words = words_of(name);
    const auto unit = std::find_if(words.rbegin(), words.rend(), seconds_in);
    return unit == words.rend() ? std::nullopt : seconds_in(*unit);
}

} // namespace ows::tools
