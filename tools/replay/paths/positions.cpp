#include "replay/paths/positions.hpp"

#include "common/table/names.hpp"
#include "common/text.hpp"
#include "replay/paths/column_names.hpp"
#include "replay/paths/placement.hpp"

#include <cmath>
#include <numbers>

namespace ows::tools {
namespace {

constexpr double earth_radius_m = 6371008.8;
constexpr double radians_per_degree = std::numbers::pi / 180;
constexpr double max_coordinate = 1e18;

struct Bearing {
    double distance_m;
    double east_m;
    double north_m;
};

// The great circle between two positions in degrees of longitude and latitude.
Bearing bearing(const Vec3 &from, const Vec3 &to) {
    const double lat0 = from[1] * radians_per_degree;
    const double lat1 = to[1] * radians_per_degree;
    const double lon = (to[0] - from[0]) * radians_per_degree;
    const double east = std::cos(lat1) * std::sin(lon);
    const double north = std::cos(lat0) * std::sin(lat1) - std::sin(lat0) * std::cos(lat1) * std::cos(lon);
    const double up = std::sin(lat0) * std::sin(lat1) + std::cos(lat0) * std::cos(lat1) * std::cos(lon);
    const double across = std::hypot(east, north);
    const double distance_m = std::atan2(across, up) * earth_radius_m;
    if (across == 0) return {distance_m, 0, 0};
    return {distance_m, distance_m * east / across, distance_m * north / across};
}

// Takes a hemisphere, or its first letter, off either end of text in lower case.
bool take_hemisphere(std::string_view &text, std::string_view name) {
    const size_t size = text.size();
    for (const std::string_view word : {name, name.substr(0, 1)}) {
        if (text.starts_with(word)) text.remove_prefix(word.size());
        if (text.ends_with(word)) text.remove_suffix(word.size());
    }
    return text.size() < size;
}

} // namespace

PositionReader::PositionReader(const PathTable &table, DecimalMark mark, const PathOptions &options)
    : table_(table), mark_(mark), is_unit_stated_(options.degrees.has_value() || table.recorded),
      unit_(table.columns.geographic ? "m" : "") {
    for (const Role role : {role_x, role_y, role_z})
        if (const auto &column = table.columns.of[role])
            units_[role] = length_unit_of(column->name + " " + column->unit);
    const auto &height = table.columns.of[role_z];
    if (table.columns.geographic && options.height_unit.empty() && height && !words_of(height->unit).empty() &&
        !metres_in(units_[role_z]))
        refuse("{}: {} is not a known unit of height. Give one with --height-unit.", table.file, excerpt(height->unit));
    if (options.height_unit.empty()) return;
    if (!table.columns.geographic)
        refuse("{} is not in degrees, so --height-unit does not apply. Scale its positions with --scale.", table.file);
    units_[role_z] = options.height_unit;
}

// "-33.5", "33.5 S" or "S 33° 30' 0"".
std::optional<double> PositionReader::degrees(std::string_view field, Role role) const {
    if (const auto plain = read_decimal(field, mark_))
        return units_[role].starts_with("rad") ? *plain / radians_per_degree : *plain;
    std::string spaced = replace_all(replace_all(lower(field), "degrees", " "), "deg", " ");
    std::ranges::replace_if(spaced, [](unsigned char c) { return c >= 0x80 || c == '\'' || c == '"'; }, ' ');
    std::string_view text = trim(spaced);
    const bool is_negative = take_hemisphere(text, role == role_x ? "west" : "south");
    if (take_hemisphere(text, role == role_x ? "east" : "north") && (is_negative || trim(text).starts_with('-')))
        return std::nullopt;
    double sum = 0;
    double worth = 1;
    for (const std::string_view part : split(text, ' ')) {
        if (part.empty()) continue;
        const auto value = read_decimal(part, mark_);
        if (!value || (worth > 1 && (*value < 0 || *value > 60 || worth > 3600))) return std::nullopt;
        sum += std::abs(*value) / worth;
        worth *= 60;
    }
    if (worth == 1) return std::nullopt;
    return is_negative || trim(text).starts_with('-') ? -sum : sum;
}

std::optional<double> PositionReader::length(std::string_view field, Role role) {
    const auto [number, own_unit] = split_unit(field);
    const std::string &unit = own_unit.empty() ? units_[role] : own_unit;
    const auto value = read_decimal(number, mark_);
    if (!value || unit.empty()) return value;
    const auto metres = metres_in(unit);
    if (!metres) return own_unit.empty() || is_length_unit(own_unit) ? value : std::nullopt;
    if (unit_.empty()) unit_ = unit;
    return unit == unit_ ? *value : *value * *metres / *metres_in(unit_);
}

double PositionReader::coordinate(size_t row, Role role) {
    const std::string_view field = table_.field(row, role);
    const bool is_angle = table_.columns.geographic && role != role_z;
    if (table_.columns.geographic && !is_angle && is_missing(field)) return std::nan("");
    const auto value = is_angle ? degrees(field, role) : length(field, role);
    if (value && std::abs(*value) <= max_coordinate) return *value;
    std::string fault = excerpt(field) + " is not a number";
    if (field.empty()) fault = "there is no value for " + excerpt(table_.columns.of[role]->name);
    if (value) fault = fmt::format("{} is beyond the limit of {}", excerpt(field), max_coordinate);
    const bool has_commas = mark_ == DecimalMark::comma;
    if (!value && read_decimal(field, has_commas ? DecimalMark::point : DecimalMark::comma))
        fault += fmt::format(" in a file with decimal {} (see --decimal)", has_commas ? "commas" : "points");
    refuse("{}: {}. {}", table_.place(row), fault, table_.advice());
}

std::optional<Vec3> PositionReader::read(size_t row) {
    const auto lacks = [&](Role role) { return is_missing(table_.field(row, role)); };
    if (!table_.recorded && lacks(role_x) && lacks(role_y) && (table_.columns.geographic || lacks(role_z)))
        return std::nullopt;
    Vec3 position{};
    for (const Role role : {role_x, role_y, role_z})
        if (table_.columns.of[role]) position[role - role_x] = coordinate(row, role);
    if (table_.columns.geographic && (std::abs(position[1]) > 90 || std::abs(position[0]) > 360))
        refuse(
            "{}: latitude {} and longitude {} are not on the globe. If they are not degrees, give --coordinates units.",
            table_.place(row), position[1], position[0]);
    return position;
}

bool PositionReader::is_without_fix(const Vec3 &written) {
    if (!table_.columns.geographic || written[0] != 0 || written[1] != 0) return false;
    if (!is_far_from_zero_) {
        double nearest = 0; // In degrees, of the other points.
        for (size_t row = 0; row < table_.size(); ++row) {
            const Vec3 other = read(row).value_or(Vec3{});
            const double away = std::max(std::abs(other[0]), std::abs(other[1]));
            if (away > 0 && (nearest == 0 || away < nearest)) nearest = away;
        }
        is_far_from_zero_ = nearest > 1;
    }
    return *is_far_from_zero_;
}

Vec3 PositionReader::project(const Vec3 &written) {
    if (!table_.columns.geographic) return written;
    if (!first_) first_ = written;
    if (std::isnan((*first_)[2])) (*first_)[2] = written[2];
    if (!std::isnan(written[2])) up_m_ = written[2] - (*first_)[2];
    const Bearing offset = bearing(*first_, written);
    return {offset.east_m, offset.north_m, up_m_};
}

double PositionReader::distance(const Vec3 &from, const Vec3 &to) const {
    if (table_.columns.geographic) return bearing(from, to).distance_m;
    return std::hypot(to[0] - from[0], to[1] - from[1], to[2] - from[2]);
}

void PositionReader::doubt_unit(const Path &path, Feedback &feedback) const {
    if (path.geographic || is_unit_stated_) return;
    if (!unit_.empty() && metres_in(unit_) != 1.0)
        feedback.warn(fmt::format("{}: its positions stay in {}. For a world in metres, replay it with --scale {}. "
                                  "--coordinates units silences this.",
                                  path.file, unit_, *metres_in(unit_)));
    // Degrees without their names are a speck, far from the origin.
    const Extent extent = extents_by_space(path.tracks).begin()->second;
    const double span = std::hypot(extent.size(0), extent.size(1));
    const double away = std::max(std::abs(extent.min[0]), std::abs(extent.min[1]));
    if (unit_.empty() && !table_.is_log && span > 0 && span < 1 && away > 20 * span && away <= 180)
        feedback.warn(fmt::format("{} spans only {:.3g}, at {:.6g}, {:.6g}, as degrees would. Say which it has with "
                                  "--coordinates degrees (longitude first) or --coordinates units.",
                                  path.file, span, extent.min[0], extent.min[1]));
}

} // namespace ows::tools
