#pragma once

#include "common/table/kind.hpp"
#include "replay/paths/path.hpp"

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ows::tools {

// What a column is for.
enum Role : uint8_t { role_time, role_x, role_y, role_z, role_observer, role_space, role_teleport, role_count };

// Which column has each role.
struct Columns {
    struct Column {
        size_t index = 0;
        std::string name; // Its number, in a file without a header.
    };

    std::array<std::optional<Column>, role_count> of;
    bool geographic = false; // x, y and z are longitude, latitude and height.

    // "Columns were read as time=t, x=PosX, y=PosZ; choose others with --columns."
    [[nodiscard]] std::string advice() const;

    // The field of a row for each role; empty without one.
    [[nodiscard]] std::array<std::string_view, role_count> chosen(const std::vector<std::string> &fields) const;
};

// The result refers to `options`.
TableKind path_kind(const PathOptions &options);

// Gives each role its column, or says which option would settle it. A file without a header has empty names.
Columns choose_columns(const std::string &file, const std::vector<std::string> &names, const PathOptions &options,
                       Feedback &feedback);

// The seconds in the unit that a column's name gives, as in "time_ms" or "t [us]".
std::optional<double> time_unit_of(std::string_view name);

// The text of the chosen columns: every format is read into one of these.
class PathTable {
public:
    using Row = std::array<std::string_view, role_count>;

    std::string file;
    std::string format;
    Columns columns;
    const char *place_noun = "line";
    std::optional<double> time_unit_s; // From a row of units.
    char delimiter = 0;                // Of delimited text.
    bool times_optional = false;
    bool recorded = false;
    bool has_setup = false; // And so the game's own frames, which are played however short they are.

    void add(size_t place, const Row &row) {
        for (const std::string_view field : row) {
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
        return file + ", " + place_noun + " " + std::to_string(places_[row]);
    }

private:
    std::string text_;
    std::vector<uint32_t> ends_{0};
    std::vector<uint32_t> places_;
};

// `text` is UTF-8 with "\n" line ends.
PathTable read_delimited(const std::string &file, std::string_view text, const PathOptions &options,
                         Feedback &feedback);
PathTable read_json(const std::string &file, std::string text, const PathOptions &options, Feedback &feedback);
PathTable read_gpx(const std::string &file, std::string_view text, const PathOptions &options, Feedback &feedback);
PathTable read_recording(const std::string &file, std::string_view text, const PathOptions &options,
                         Feedback &feedback);

// Refuses a recording of a version that is not known.
bool is_recording(const std::string &file, std::string_view text);
// Takes the set-up out of a recording that another program has saved in its own way, and warns of that.
void drop_mangled_notes(const std::string &file, std::string &text, Feedback &feedback);

Path build_path(const PathTable &table, const PathOptions &options, Feedback &feedback);

} // namespace ows::tools
