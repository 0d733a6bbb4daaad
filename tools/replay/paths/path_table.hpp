#pragma once

#include "replay/paths/columns.hpp"

#include <string_view>

namespace ows::tools {

// The text of the chosen columns: every format is read into one of these.
class PathTable {
public:
    PathTable(std::string file_name, std::string format_name, Columns chosen)
        : file(std::move(file_name)), format(std::move(format_name)), columns(std::move(chosen)) {}

    std::string file;
    std::string format;
    Columns columns;
    const char *place_noun = "line";
    char delimiter = 0; // Of delimited text.
    bool is_log = false;
    bool is_track = false; // Of GPX or GeoJSON: it has no choice of columns, and a point need not have a time.
    bool recorded = false;
    bool has_setup = false; // And so the game's own frames, which are played however short they are.

    void add(size_t place, const PathRow &row) {
        for (const std::string &field : row) {
            text_.append(field);
            ends_.push_back(static_cast<uint32_t>(text_.size()));
        }
        places_.push_back(static_cast<uint32_t>(place));
    }

    [[nodiscard]] size_t size() const { return places_.size(); }

    [[nodiscard]] std::string_view field(size_t row, Role role) const {
        const size_t at = row * role_count + role;
        return std::string_view(text_).substr(ends_[at], ends_[at + 1] - ends_[at]);
    }

    // "walk.csv, line 212"
    [[nodiscard]] std::string place(size_t row) const {
        return fmt::format("{}, {} {}", file, place_noun, places_[row]);
    }

    [[nodiscard]] std::string advice() const { return is_track ? "Correct or remove the point." : columns.advice(); }

    // Warns of rows that are left out, if there are any.
    void tell_left_out(const std::vector<size_t> &rows, const char *reason, Feedback &feedback) const;

private:
    std::string text_;
    std::vector<uint32_t> ends_{0};
    std::vector<uint32_t> places_;
};

// Each reader takes UTF-8 with "\n" line ends. Those with an optional result give none for another format.
PathTable read_delimited(const std::string &file, std::string_view text, const PathOptions &options,
                         Feedback &feedback);
std::optional<PathTable> read_log(const std::string &file, std::string_view text, const PathOptions &options,
                                  Feedback &feedback);
PathTable read_json(const std::string &file, std::string text, const PathOptions &options, Feedback &feedback);
std::optional<PathTable> read_geojson_lines(const std::string &file, std::string &text, const PathOptions &options,
                                            Feedback &feedback);
PathTable read_gpx(const std::string &file, std::string text, const PathOptions &options, Feedback &feedback);
PathTable read_recording(const std::string &file, std::string_view text, const PathOptions &options,
                         Feedback &feedback);

// An empty table with the columns time, lon, lat and ele.
PathTable track_table(const std::string &file, const char *format, const PathOptions &options, Feedback &feedback);

// Refuses a format that GPSBabel converts. `name` is GPSBabel's for it.
[[noreturn]] void refuse_gps_format(const std::string &file, const char *format, const char *name,
                                    const char *filter = "");

// Refuses a recording of a version that is not known.
bool is_recording(const std::string &file, std::string_view text);
// Takes the set-up out of a recording that another program has saved in its own way, and warns of that.
void drop_mangled_notes(const std::string &file, std::string &text, Feedback &feedback);

Path build_path(const PathTable &table, const PathOptions &options, Feedback &feedback);

} // namespace ows::tools
