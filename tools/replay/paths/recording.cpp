// Reads what ows_world_set_recording writes. Its form is known, so nothing is guessed.

#include "common/table/lines.hpp"
#include "common/text.hpp"
#include "replay/paths/path_table.hpp"

namespace ows::tools {
namespace {

constexpr std::string_view recording_mark = "# owstream recording ";
constexpr std::string_view recording_header = "time,observer,space,x,y,z,teleport";
constexpr size_t recording_fields = 7;

} // namespace

bool is_recording(const std::string &file, std::string_view text) {
    if (!text.starts_with(recording_mark)) return false;
    const auto lines = split(text.substr(recording_mark.size(), 200), '\n');
    // A spreadsheet pads the line with delimiters.
    const std::string_view version = trim(lines[0].substr(0, lines[0].find_first_of(",;\t")));
    if (version.empty()) refuse("{} is cut short, and has no samples.", file);
    if (version != "1")
        refuse("{} is a recording of version {}, and this owstream reads version 1. Use a newer owstream.", file,
               excerpt(version));
    // One that has been saved in another form is read like any other table.
    return lines.size() > 1 && lines[1] == recording_header;
}

void drop_mangled_notes(const std::string &file, std::string &text, Feedback &feedback) {
    // The other program may have put lines of its own first.
    if (text.substr(0, 4096).find(recording_mark) == std::string::npos) return;
    std::string kept;
    for (const std::string_view line : split(text, '\n'))
        kept.append(line.starts_with("#[") || line.starts_with("\"#[") ? "" : line).append("\n");
    if (kept.size() > text.size()) return;
    text = std::move(kept);
    feedback.warn(fmt::format("{} has been saved by another program, so only its positions are read, and not its "
                              "game's set-up. Use the file as the game wrote it.",
                              file));
}

PathTable read_recording(const std::string &file, std::string_view text, const PathOptions &options,
                         Feedback &feedback) {
    const auto header = split(recording_header, ',');
    const std::vector<std::string> names(header.begin(), header.end());
    PathTable table(file, "recording", choose_columns(file, {names, {}, {}}, options, feedback));
    table.delimiter = ',';
    table.recorded = true;
    table.has_setup = text.find("\n#[\"setup\"") != std::string_view::npos;
    LineReader reader(text, ',');
    for (Line line; reader.next(line);) {
        if (line.comment || line.fields == names) continue;
        if (line.fields.size() == recording_fields)
            table.add(line.number, table.columns.chosen(line.fields));
        else if (line.unterminated)
            feedback.warn(
                fmt::format("{}, line {} is cut short, as by a crash, so the path ends before it.", file, line.number));
        else
            refuse("{}, line {} has {}, and a recording has {}: {}.", file, line.number,
                   counted(line.fields.size(), "field"), recording_fields, recording_header);
    }
    if (table.size() == 0) refuse("{} has no samples: the world had no observer while it was recorded.", file);
    return table;
}

} // namespace ows::tools
