#include "replay/paths/path.hpp"

#include "common/table/table_text.hpp"
#include "common/text.hpp"
#include "replay/paths/path_table.hpp"

namespace ows::tools {
namespace {

void refuse_other_formats(const std::string &file, std::string_view text) {
    const std::string start = "\n" + std::string(text.substr(0, 4096));
    const auto has = [&](const std::string &part) { return start.find(part) != std::string::npos; };
    if (text.starts_with("PK\3\4")) refuse("{} is a workbook or a zip archive. Save the path as CSV.", file);
    if (looks_binary(text)) refuse("{} is not text. A path is delimited text, a log, JSON or GPX.", file);
    // Without the filter there are two tracks, one for each way of measuring height.
    if (has("\nHFDTE")) refuse_gps_format(file, "IGC", "igc", " -x track,name=GNSSALTTRK");
    for (const std::string talker : {"\n$GP", "\n$GN", "\n$GL", "\n$GA", "\n$GB"})
        if (has(talker + "RMC,") || has(talker + "GGA,") || has(talker + "GLL,"))
            refuse_gps_format(file, "NMEA", "nmea");
}

// It may take the text.
PathTable read_table(const std::string &file, std::string &text, const PathOptions &options, Feedback &feedback) {
    if (!options.lines.empty()) return *read_log(file, text, options, feedback);
    refuse_other_formats(file, text);
    if (is_recording(file, text)) return read_recording(file, text, options, feedback);
    drop_mangled_notes(file, text, feedback);
    if (looks_like_json(text)) return read_json(file, std::move(text), options, feedback);
    if (!options.array.empty()) refuse("{} is not JSON, so --array does not apply.", file);
    if (trim(text).starts_with('<')) return read_gpx(file, std::move(text), options, feedback);
    return read_delimited(file, text, options, feedback);
}

} // namespace

void refuse_gps_format(const std::string &file, const char *format, const char *name, const char *filter) {
    refuse(
        "{} is {}, which owstream does not read. Convert it to GPX with GPSBabel: gpsbabel -t -i {} -f \"{}\"{} -o gpx "
        "-F path.gpx",
        file, format, name, file, filter);
}

Path read_path(const std::string &file, const PathOptions &options, Feedback &feedback) {
    std::string text = read_table_text(file);
    const PathTable table = read_table(file, text, options, feedback);
    Path path = build_path(table, options, feedback);
    const bool keeps_times = !options.pace && !options.time_unit_s && options.columns.empty() &&
                             options.observer_column.empty() && options.time_format.empty() && !path.geographic;
    if (!table.has_setup) return path;
    if (keeps_times)
        path.notes = std::move(text);
    else
        feedback.warn(fmt::format("With --columns, --observer-column, --time-unit or --pace, only the positions of {} "
                                  "are read, and not its game's set-up.",
                                  file));
    return path;
}

} // namespace ows::tools
