#include "cli/shared_options.hpp"
#include "common/text.hpp"
#include "replay/paths/placement.hpp"

#include <fmt/ranges.h>

#include <iterator>

namespace ows::tools {
namespace {

Extent whole_extent(const Path &path) {
    Extent extent;
    for (const Track &track : path.tracks)
        for (const Sample &sample : track.samples) extent.add(sample.position);
    return extent;
}

std::string json_strings(const std::vector<std::string> &texts) {
    std::vector<std::string> quoted;
    std::transform(texts.begin(), texts.end(), std::back_inserter(quoted), json_string);
    return fmt::format("[{}]", fmt::join(quoted, ","));
}

void print_path_json(const Path &path, Console &console) {
    const Extent extent = whole_extent(path);
    const size_t axes = path.coordinate_columns.size();
    console.line(R"({{"samples":{},"duration_s":{},"length":{},"observers":{},"teleports":{},"untimed":{},)"
                 R"("playable":{},"bounds":{{"min":[{}],"max":[{}]}},"spaces":{},"format":{},"time_column":{},)"
                 R"("position_columns":{}}})",
                 path.samples, path.duration_s, path.length, path.tracks.size(), path.teleports, path.untimed,
                 path.unplayable.empty(), fmt::join(std::span(extent.min).first(axes), ","),
                 fmt::join(std::span(extent.max).first(axes), ","), json_strings(path.spaces), json_string(path.format),
                 path.time_column.empty() ? "null" : json_string(path.time_column),
                 json_strings(path.coordinate_columns));
}

void print_path_text(const Path &path, Console &console) {
    console.line("{}: {}", path.file, path.format);
    console.line("  samples    {}", grouped(path.samples));
    console.line("  duration   {}{}", seconds_text(path.duration_s),
                 path.time_column.empty() ? "" : ", from column " + path.time_column);
    console.line("  length     {:.8g}{}", path.length, path.geographic ? " m over the ground" : "");
    if (path.tracks.size() > 1) console.line("  observers  {}", grouped(path.tracks.size()));
    if (path.teleports > 0) console.line("  teleports  {}", grouped(path.teleports));
    if (!path.spaces.empty()) console.line("  spaces     {}", listed(path.spaces, 10));
    const Extent extent = whole_extent(path);
    constexpr std::array<std::array<const char *, 3>, 2> labels{{{"x", "y", "z"}, {"east", "north", "up"}}};
    for (size_t axis = 0; axis < path.coordinate_columns.size(); ++axis)
        console.line("  {:<9}  {:.8g} to {:.8g}, from column {}", labels[path.geographic ? 1 : 0][axis],
                     extent.min[axis], extent.max[axis], path.coordinate_columns[axis]);
}

int run_path(const Arguments &arguments, Console &console) {
    const Path path = read_path(arguments.text("PATH"), path_options(arguments), console);
    if (!path.unplayable.empty()) console.warn(path.unplayable);
    if (arguments.has("--json"))
        print_path_json(path, console);
    else
        print_path_text(path, console);
    return 0;
}

} // namespace

Command path_command() {
    const Parameters own{{"PATH", "", "Delimited text, an engine's log, JSON, GeoJSON or GPX; - for standard input",
                          Parameter::required},
                         json_parameter()};
    return {"path", "Show how a recorded path is read", own + path_parameters(),
            "  owstream path walk.csv\n"
            "  owstream path log.txt --columns 1,2,4 --json",
            run_path};
}

} // namespace ows::tools
