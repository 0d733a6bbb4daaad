// Turns the text of a path's columns into tracks.

#include "common/table/decimal_survey.hpp"
#include "common/text.hpp"
#include "replay/paths/positions.hpp"
#include "replay/paths/times.hpp"

#include <map>
#include <set>

namespace ows::tools {
namespace {

// The mark of the columns from `first` to `last`.
DecimalMark find_decimal_mark(const PathTable &table, Role first, Role last, const PathOptions &options) {
    if (options.decimal != DecimalMark::unknown) return options.decimal;
    DecimalSurvey survey;
    for (size_t row = 0; row < table.size() && !survey.is_settled(); ++row)
        for (size_t role = first; role <= last; ++role) {
            const std::string_view number = split_unit(table.field(row, static_cast<Role>(role))).number;
            survey.note(row, role, number.substr(std::min(number.find_first_not_of("NSEW "), number.size())));
        }
    return survey.mark(table.delimiter, [&](size_t row) { return table.place(row); });
}

class PathBuilder {
public:
    PathBuilder(const PathTable &table, PositionReader &positions, Path &path)
        : table_(table), positions_(positions), path_(path) {}

    void add(size_t row) {
        const std::optional<Vec3> written = positions_.read(row);
        if (is_teleport(row)) jumping_.insert(table_.field(row, role_observer));
        if (!written) return without_position_.push_back(row);
        if (positions_.is_without_fix(*written)) return without_fix_.push_back(row);
        const bool flagged = jumping_.erase(table_.field(row, role_observer)) > 0;
        const size_t index = track_of(row);
        std::vector<Sample> &samples = path_.tracks[index].samples;
        Sample sample;
        sample.space = space_of(row, samples.empty() ? nullptr : &samples.back());
        sample.position = positions_.project(*written);
        double step = 0;
        if (!samples.empty()) {
            sample.teleport = flagged || sample.space != samples.back().space;
            if (!sample.teleport) step = positions_.distance(last_written_[index], *written);
        }
        ++path_.samples;
        path_.teleports += sample.teleport ? 1 : 0;
        path_.length += step;
        last_written_[index] = *written;
        samples.push_back(sample);
        origins_[index].push_back({row, step});
    }

    void tell_left_out(Feedback &feedback) const {
        table_.tell_left_out(without_position_, "without a position", feedback);
        table_.tell_left_out(without_fix_, "at latitude 0 and longitude 0, which means no fix", feedback);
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

    const PathTable &table_;
    PositionReader &positions_;
    Path &path_;
    std::map<std::string_view, size_t> tracks_;
    std::map<std::string_view, size_t> spaces_;
    std::vector<std::vector<SampleOrigin>> origins_;
    std::vector<Vec3> last_written_;
    std::set<std::string_view> jumping_; // A row that is left out hands its teleport on to the observer's next.
    std::vector<size_t> without_position_;
    std::vector<size_t> without_fix_;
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
    Path path;
    path.file = table.file;
    path.format = table.format;
    path.recorded = table.recorded;
    path.geographic = table.columns.geographic;
    if (const auto &column = table.columns.of[role_time]; column && !options.pace) path.time_column = column->name;
    for (const Role role : {role_x, role_y, role_z})
        if (const auto &column = table.columns.of[role]) path.coordinate_columns.push_back(column->name);

    // An engine prints a vector in its own way, and a time in that of the player's country.
    const bool has_two_marks = table.columns.of[role_x]->parts > 0;
    const DecimalMark mark = find_decimal_mark(table, has_two_marks ? role_x : role_time, role_z, options);
    PositionReader positions(table, mark, options);
    PathBuilder builder(table, positions, path);
    for (size_t row = 0; row < table.size(); ++row) builder.add(row);
    if (path.samples == 0) refuse("{} has no samples. {}", table.file, table.advice());
    builder.tell_left_out(feedback);
    positions.doubt_unit(path, feedback);
    if (!path.recorded) doubt_observers(path, feedback);
    const DecimalMark time_mark = has_two_marks ? find_decimal_mark(table, role_time, role_time, options) : mark;
    set_times(path, builder.origins(), table, time_mark, options, feedback);
    if (path.recorded) std::for_each(path.tracks.begin(), path.tracks.end(), set_lifetime);
    return path;
}

} // namespace ows::tools
