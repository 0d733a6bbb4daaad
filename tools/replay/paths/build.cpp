// Turns the text of a path's columns into tracks.

#include "common/table/decimal_survey.hpp"
#include "common/table/values.hpp"
#include "common/text.hpp"
#include "replay/paths/path_table.hpp"
#include "replay/paths/times.hpp"

#include <cmath>
#include <map>
#include <numbers>

namespace ows::tools {
namespace {

constexpr double earth_radius_m = 6371008.8;
constexpr double max_coordinate = 1e18;

DecimalMark find_decimal_mark(const PathTable &table) {
    DecimalSurvey survey;
    for (size_t row = 0; row < table.size() && !survey.is_settled(); ++row)
        for (const Role role : {role_time, role_x, role_y, role_z}) survey.note(row, role, table.field(row, role));
    return survey.mark(table.delimiter, [&](size_t row) { return table.place(row); });
}

struct Bearing {
    double distance_m;
    double east_m;
    double north_m;
};

// The great circle between two positions in degrees of longitude and latitude.
Bearing bearing(const Vec3 &from, const Vec3 &to) {
    constexpr double radians = std::numbers::pi / 180;
    const double lat0 = from[1] * radians;
    const double lat1 = to[1] * radians;
    const double lon = (to[0] - from[0]) * radians;
    const double east = std::cos(lat1) * std::sin(lon);
    const double north = std::cos(lat0) * std::sin(lat1) - std::sin(lat0) * std::cos(lat1) * std::cos(lon);
    const double up = std::sin(lat0) * std::sin(lat1) + std::cos(lat0) * std::cos(lat1) * std::cos(lon);
    const double across = std::hypot(east, north);
    const double distance_m = std::atan2(across, up) * earth_radius_m;
    if (across == 0) return {distance_m, 0, 0};
    return {distance_m, distance_m * east / across, distance_m * north / across};
}

class PathBuilder {
public:
    PathBuilder(const PathTable &table, DecimalMark mark, Path &path) : table_(table), mark_(mark), path_(path) {}

    void add(size_t row) {
        const size_t index = track_of(row);
        std::vector<Sample> &samples = path_.tracks[index].samples;
        Sample sample;
        sample.space = space_of(row, samples.empty() ? nullptr : &samples.back());
        const Vec3 written = position_of(row);
        sample.position = table_.columns.geographic ? project(row, written) : written;
        const bool flagged = is_teleport(row);
        double step = 0;
        if (!samples.empty()) {
            sample.teleport = flagged || sample.space != samples.back().space;
            if (!sample.teleport) step = distance(last_written_[index], written);
        }
        path_.teleports += sample.teleport ? 1 : 0;
        path_.length += step;
        last_written_[index] = written;
        samples.push_back(sample);
        origins_[index].push_back({row, step});
    }

    [[nodiscard]] const std::vector<std::vector<SampleOrigin>> &origins() const { return origins_; }

private:
    size_t track_of(size_t row) {
        const auto [found, added] = tracks_.emplace(table_.field(row, role_observer), path_.tracks.size());
        if (!added) return found->second;
        if (tracks_.size() > OWS_MAX_OBSERVERS)
            refuse("{}: more than {} observers. Choose another column with --observer-column, or none.",
                   table_.place(row), grouped(OWS_MAX_OBSERVERS));
        path_.tracks.push_back({std::string(found->first), {}, 0, std::nullopt});
        origins_.emplace_back();
        last_written_.emplace_back();
        return found->second;
    }

    // An empty field keeps the space of the sample before.
    uint16_t space_of(size_t row, const Sample *before) {
        if (!table_.columns.of[role_space]) return 0;
        const std::string_view name = table_.field(row, role_space);
        if (name.empty() && before != nullptr) return before->space;
        const auto [found, added] = spaces_.emplace(name.empty() ? "main" : name, path_.spaces.size());
        if (spaces_.size() > OWS_MAX_SPACES)
            refuse("{}: more than {} spaces. Choose another column with --space-column, or none.", table_.place(row),
                   grouped(OWS_MAX_SPACES));
        if (added) path_.spaces.emplace_back(found->first);
        return static_cast<uint16_t>(found->second);
    }

    [[nodiscard]] bool is_teleport(size_t row) const {
        const auto flag = read_flag(table_.field(row, role_teleport));
        if (!flag)
            refuse("{}: {} does not say whether this is a teleport. Write 1 or 0, or choose another column with "
                   "--teleport-column.",
                   table_.place(row), excerpt(table_.field(row, role_teleport)));
        return *flag;
    }

    // A missing height is NaN.
    [[nodiscard]] Vec3 position_of(size_t row) const {
        Vec3 position{};
        for (size_t axis = 0; axis < 3; ++axis) {
            const auto role = static_cast<Role>(role_x + axis);
            const auto &column = table_.columns.of[role];
            if (!column) continue;
            const std::string_view field = table_.field(row, role);
            const bool is_height = table_.columns.geographic && role == role_z;
            const auto value = field.empty() && is_height ? std::nan("") : read_decimal(field, mark_);
            if (!value || std::abs(*value) > max_coordinate)
                refuse("{}: {}. {}", table_.place(row), fault_of(field, column->name, value.has_value()),
                       table_.times_optional ? "Correct or remove the point." : table_.columns.advice());
            position[axis] = *value;
        }
        return position;
    }

    [[nodiscard]] std::string fault_of(std::string_view field, const std::string &column, bool too_large) const {
        if (field.empty()) return fmt::format("there is no value for {}", excerpt(column));
        if (too_large) return fmt::format("{} is beyond the limit of {}", excerpt(field), max_coordinate);
        if (!is_value(field) || read_clock(field)) return fmt::format("{} is not a number", excerpt(field));
        return fmt::format("{} is not a number in a file with decimal {} (see --decimal)", excerpt(field),
                           mark_ == DecimalMark::comma ? "commas" : "points");
    }

    Vec3 project(size_t row, const Vec3 &degrees) {
        if (std::abs(degrees[1]) > 90 || std::abs(degrees[0]) > 360)
            refuse("{}: latitude {} and longitude {} are not on the globe.", table_.place(row), degrees[1], degrees[0]);
        if (row == 0) first_ = degrees;
        if (std::isnan(first_[2])) first_[2] = degrees[2];
        if (!std::isnan(degrees[2])) up_m_ = degrees[2] - first_[2];
        const Bearing offset = bearing(first_, degrees);
        return {offset.east_m, offset.north_m, up_m_};
    }

    [[nodiscard]] double distance(const Vec3 &from, const Vec3 &to) const {
        if (table_.columns.geographic) return bearing(from, to).distance_m;
        return std::hypot(to[0] - from[0], to[1] - from[1], to[2] - from[2]);
    }

    const PathTable &table_;
    DecimalMark mark_;
    Path &path_;
    std::map<std::string_view, size_t> tracks_;
    std::map<std::string_view, size_t> spaces_;
    std::vector<std::vector<SampleOrigin>> origins_;
    std::vector<Vec3> last_written_;
    Vec3 first_{};
    double up_m_ = 0;
};

void doubt_observers(const Path &path, Feedback &feedback) {
    std::vector<std::string> lone;
    for (const Track &track : path.tracks)
        if (track.samples.size() == 1) lone.push_back(excerpt(track.observer));
    if (!lone.empty() && lone.size() < path.tracks.size())
        feedback.warn(fmt::format("{} has observers with only one sample: {}. If they are misspelt, correct them or "
                                  "use --observer-column none.",
                                  path.file, listed(lone)));
}

// A removed observer has a last sample where it already was. One without was still there when the recording ended.
void set_lifetime(Track &track) {
    const std::vector<Sample> &samples = track.samples;
    track.joins_s = samples.front().time_s;
    if (samples.size() > 1 && !samples.back().teleport &&
        samples.back().position == samples[samples.size() - 2].position)
        track.leaves_s = samples.back().time_s;
}

} // namespace

Path build_path(const PathTable &table, const PathOptions &options, Feedback &feedback) {
    if (table.size() == 0) refuse("{} has no samples. {}", table.file, table.columns.advice());
    Path path;
    path.file = table.file;
    path.format = table.format;
    path.samples = table.size();
    path.recorded = table.recorded;
    path.geographic = table.columns.geographic;
    if (const auto &column = table.columns.of[role_time]; column && !options.pace) path.time_column = column->name;
    for (const Role role : {role_x, role_y, role_z})
        if (const auto &column = table.columns.of[role]) path.coordinate_columns.push_back(column->name);

    const DecimalMark mark = options.decimal == DecimalMark::unknown ? find_decimal_mark(table) : options.decimal;
    PathBuilder builder(table, mark, path);
    for (size_t row = 0; row < table.size(); ++row) builder.add(row);
    if (!path.recorded) doubt_observers(path, feedback);
    set_times(path, builder.origins(), table, mark, options, feedback);
    if (path.recorded) std::for_each(path.tracks.begin(), path.tracks.end(), set_lifetime);
    return path;
}

} // namespace ows::tools
