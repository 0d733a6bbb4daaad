#include "replay/paths/column_names.hpp"

#include "common/table/names.hpp"
#include "common/text.hpp"
#include "common/units.hpp"

#include <map>

namespace ows::tools {
namespace {

int stem_rank(const std::string &stem) {
    if (stem.empty()) return 0;
    if (stem.starts_with('(')) return stem.ends_with(')') ? 3 : 5;
    if (is_one_of(stem, {"pos", "position", "loc", "location", "coord", "translation", "world", "t", "p",
                         "geometrycoordinates"}))
        return 1;
    return is_like_a_position(stem) ? 2 : 4;
}

std::map<std::string, AxisGroup> axis_groups(const std::vector<std::string> &names) {
    std::map<std::string, AxisGroup> groups;
    for (size_t index = 0; index < names.size(); ++index) {
        const auto note = [&](const std::string &stem, size_t axis) {
            AxisGroup &group = groups[stem];
            group.repeated = group.repeated || group.axes[axis];
            group.axes[axis] = group.axes[axis].value_or(index);
            group.rank = stem_rank(stem);
        };
        const std::string bare = joined_without_units(names[index]);
        const auto note_ending = [&](const char *system, size_t axis, std::initializer_list<std::string_view> words) {
            for (const std::string_view word : words)
                if (bare.ends_with(word)) note(system + bare.substr(0, bare.size() - word.size()), axis);
        };
        if (bare.empty()) continue;
        note_ending("(compass)", 0, {"east", "easting"});
        note_ending("(compass)", 1, {"north", "northing"});
        // "Latitude N/S" loses its "s" as a unit.
        if (const auto axis = globe_axis(names[index]))
            note_ending("(globe)", *axis,
                        {"lon", "lng", "long", "longitude", "lat", "latitude", "longitudeew", "latituden"});
        for (const char *system : {"(compass)", "(globe)"})
            note_ending(system, 2, {"up", "ele", "elevation", "alt", "altitude", "height"});
        if (bare.back() >= 'x' && bare.back() <= 'z')
            note(bare.substr(0, bare.size() - 1), static_cast<size_t>(bare.back() - 'x'));
        else if (bare[0] >= 'x' && bare[0] <= 'z')
            note(bare.substr(1), static_cast<size_t>(bare[0] - 'x'));
    }
    return groups;
}

bool has_any(const std::string &text, std::initializer_list<const char *> parts) {
    return std::ranges::any_of(parts, [&](const char *part) { return text.find(part) != std::string::npos; });
}

} // namespace

std::string bare_name(std::string_view name) {
    constexpr std::string_view holder = "properties.";
    return joined_without_units(name.substr(name.starts_with(holder) ? holder.size() : 0));
}

std::optional<int> time_rank(const std::string &name) {
    const std::string bare = bare_name(name);
    if (is_one_of(bare, {"t", "time", "timestamp", "ts", "datetime", "timems", "timestampms", "tms"})) return 0;
    if (has_any(bare, {"delta", "frame", "cpu", "gpu", "zone"})) return std::nullopt;
    if (bare.ends_with("time") || bare.starts_with("time") || bare.ends_with("stamp") || bare.starts_with("elapsed"))
        return 1;
    if (bare.empty() && time_unit_of(name).value_or(60) <= 1) return 1;
    if (is_one_of(bare, {"utc", "epoch", "clock"})) return 2;
    return is_one_of(bare, {"date", "when"}) ? std::optional(3) : std::nullopt;
}

std::optional<double> time_unit_of(std::string_view name) {
    if (is_one_of(lower(name), {"timems", "timestampms", "tms"})) return 1e-3;
    const auto words = words_of(name);
    const auto unit = std::find_if(words.rbegin(), words.rend(), seconds_in);
    return unit == words.rend() ? std::nullopt : seconds_in(*unit);
}

std::string length_unit_of(std::string_view name) {
    std::string unit;
    for (const std::string &word : words_of(name))
        if (is_length_unit(word) || is_one_of(word, {"rad", "radians"})) unit = word;
    return unit;
}

std::optional<size_t> globe_axis(std::string_view name) {
    for (const std::string &word : words_of(name)) {
        if (is_one_of(word, {"lon", "lng", "long"}) || word.ends_with("longitude")) return 0;
        if (word == "lat" || word.ends_with("latitude")) return 1;
    }
    return std::nullopt;
}

bool is_like_a_position(const std::string &stem) {
    return has_any(stem, {"pos", "loc", "coord", "transl"}) && !has_any(stem, {"veloc"});
}

bool is_not_a_position(const std::string &stem) {
    return has_any(stem, {"rot", "vel", "acc", "dir", "quat", "orient", "scale", "ang", "speed", "forward", "gyr",
                          "euler", "facing"}) ||
           is_one_of(stem, {"q", "v", "a", "r", "d"});
}

std::vector<AxisGroup> best_axis_groups(const std::vector<std::string> &names) {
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

} // namespace ows::tools
