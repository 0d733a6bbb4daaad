#include "cli/shared_options.hpp"

#include "common/file.hpp"
#include "common/table/decimal_survey.hpp"
#include "common/table/names.hpp"
#include "common/text.hpp"
#include "common/units.hpp"

#include <fmt/ranges.h>

namespace ows::tools {
namespace {

std::vector<std::string> parse_columns(const std::string &text) {
    std::vector<std::string> columns;
    for (const std::string_view column : split(text, ',')) columns.emplace_back(trim(column));
    if (columns.size() == 2) columns.insert(columns.begin(), "none");
    const auto is_missing = [](const std::string &column) { return is_one_of(column, {"", "none", "-"}); };
    if (columns.size() < 3 || columns.size() > 4 || columns[0].empty() ||
        std::any_of(columns.begin() + 1, columns.end(), is_missing))
        refuse("--columns takes T,X,Y or T,X,Y,Z, with \"none\" for T if there are no times, not {}.", excerpt(text));
    return columns;
}

} // namespace

Parameters http_parameters() {
    Parameters parameters{
        {"--cache", "FOLDER", "Keep what is fetched here, for later runs and for when there is no network"},
        {"--cache-size", "SIZE", "The most that the cache holds. Default: 1GiB"},
        {"--header", "'NAME: VALUE'", "Send this to the URL's host. Repeat it for more", Parameter::repeated},
        {"--ca-file", "FILE", "Trust these certificates, in place of the system's"},
        {"--timeout", "TIME", "Give up a request that stalls, or keeps failing, for this long. Default: 15s"},
    };
    for (Parameter &parameter : parameters) parameter.group = "Fetching URLs";
    return parameters;
}

HttpOptions http_options(const Arguments &arguments) {
    HttpOptions http{arguments.all("--header"), arguments.text("--cache"), 0, arguments.text("--ca-file")};
    for (const char *option : {"--cache", "--ca-file"})
        if (arguments.has(option) && arguments.text(option).empty()) refuse("{} needs a path.", option);
    if (arguments.has("--cache-size")) {
        if (http.cache.empty()) refuse("--cache-size is the size of a cache. Give its folder with --cache.");
        http.cache_bytes = parse_bytes("--cache-size", arguments.text("--cache-size"));
        if (http.cache_bytes < 65536) refuse("--cache-size must be at least 64KiB.");
    }
    if (arguments.has("--timeout")) {
        http.timeout_s = parse_seconds("--timeout", arguments.text("--timeout"));
        if (http.timeout_s <= 0 || http.timeout_s > 3600) refuse("--timeout must be above 0, and at most an hour.");
    }
    return http;
}

Parameter patch_parameter() {
    return {"--patch", "FILE", "A pack to lay over the world. Repeat it for a stack; later ones win",
            Parameter::repeated};
}

Parameters world_parameters() {
    const Parameters own{
        {"WORLD", "", "A pack or a folder of slices, or the http or https URL of one", Parameter::required},
        patch_parameter(),
    };
    return own + http_parameters();
}

WorldFiles world_files(const Arguments &arguments) {
    return {arguments.text("WORLD"), arguments.all("--patch"), {}, http_options(arguments)};
}

Parameters saved_world_parameters() {
    Parameters parameters = world_parameters();
    parameters[0].use = Parameter::optional;
    parameters[0].help += "\nWith --save it may be left out";
    return parameters +
           Parameters{{"--save", "FILE", "A save to lay over the world, or its postgresql:// URL. It is only read"}};
}

World open_saved_world(const Arguments &arguments, Console &console, World::Damage damage) {
    WorldFiles files = world_files(arguments);
    files.save = arguments.text("--save");
    if (!arguments.has("WORLD") && files.save.empty()) refuse("Give a WORLD, or a save with --save, or both.");
    if (!arguments.has("WORLD") && !files.patches.empty()) refuse("--patch lies over a pack. Give that as WORLD.");
    // An old save is read through a temporary file.
    if (!files.save.empty()) Console::defer_signals();
    return {files, console, damage};
}

Parameters path_parameters() {
    Parameters parameters{
        {"--columns", "T,X,Y[,Z]", "Time and position, by name or by number from 1. T may be \"none\""},
        {"--pace", "SPEED", "Move at this many units a second, in place of the file's times"},
        {"--time-unit", "TIME", "What the times count, such as ms or 20ms. Default: as their name says, or s"},
        {"--time-format", "FORMAT", "How the times are written, as for strptime: '%d/%m/%Y %H:%M:%S'"},
        {"--coordinates", "degrees|units", "Whether X and Y are longitude and latitude. Default: as their names say"},
        {"--height-unit", "UNIT", "Of the heights beside degrees, such as ft. Default: as their name says, or m"},
        {"--decimal", "point|comma", "The decimal mark, where the numbers leave it open"},
        {"--observer-column", "COLUMN", "Tells several observers apart. \"none\" for one observer"},
        {"--space-column", "COLUMN", "Names each sample's space, or \"none\""},
        {"--teleport-column", "COLUMN", "Is 1 where the observer jumped to the sample, or \"none\""},
        {"--array", "NAME", "The array that holds the samples, in JSON that has several"},
        {"--lines", "TEXT", "Read the file as a log, and take the lines that have this text"},
    };
    for (Parameter &parameter : parameters) parameter.group = "Reading paths";
    return parameters;
}

PathOptions path_options(const Arguments &arguments) {
    PathOptions options;
    if (arguments.has("--columns")) options.columns = parse_columns(arguments.text("--columns"));
    if (arguments.has("--pace")) options.pace = parse_positive("--pace", arguments.text("--pace"));
    if (arguments.has("--time-unit")) {
        const std::string unit = arguments.text("--time-unit");
        options.time_unit_s = seconds_in(lower(unit));
        if (!options.time_unit_s) options.time_unit_s = parse_seconds("--time-unit", unit);
        if (options.time_unit_s == 0.0) refuse("--time-unit must be above 0.");
    }
    if (arguments.has("--coordinates")) {
        const std::string kind = arguments.text("--coordinates");
        if (!is_one_of(kind, {"degrees", "units"})) refuse("--coordinates is degrees or units, not {}.", excerpt(kind));
        options.degrees = kind == "degrees";
    }
    options.height_unit = lower(arguments.text("--height-unit"));
    if (arguments.has("--height-unit") && !metres_in(options.height_unit))
        refuse("--height-unit is m, ft, cm, mm, km, yd or mi, not {}.", excerpt(options.height_unit));
    options.time_format = arguments.text("--time-format");
    if (arguments.has("--time-format") && options.time_format.find('%') == std::string::npos)
        refuse("--time-format has fields such as %d/%m/%Y %H:%M:%S, and {} has none.", excerpt(options.time_format));
    if (!options.time_format.empty() && options.time_unit_s) refuse("Give --time-format or --time-unit, not both.");
    options.lines = arguments.text("--lines");
    options.decimal = decimal_option(arguments);
    options.observer_column = arguments.text("--observer-column");
    options.space_column = arguments.text("--space-column");
    options.teleport_column = arguments.text("--teleport-column");
    options.array = arguments.text("--array");
    return options;
}

Parameter json_parameter() { return {"--json", "", "Print one JSON object, for scripts", Parameter::flag}; }

std::string json_tile_grid(const World &world, size_t layer) {
    if (!world.holds_tiles(layer)) return {};
    const ows_tile_layer_desc grid = world.tile_layer(layer);
    return fmt::format(R"(,"tile_size":{},"chunk_tiles":[{}])", json_numbers(grid.tile_size),
                       fmt::join(grid.chunk_tiles, ","));
}

std::vector<double> cell_size_option(const Arguments &arguments) {
    if (!arguments.has("--cell-size")) return {};
    auto sizes = parse_numbers("--cell-size", arguments.text("--cell-size"), 1, 3);
    const auto [least, most] = std::minmax_element(sizes.begin(), sizes.end());
    if (*least < 0 || *most == 0) refuse("--cell-size must be above 0, or 0 for an axis that is not sliced.");
    return sizes;
}

Parameter compression_parameter() {
    return {"--compression", "LEVEL", "The zstd level, from 1 to 22, or 0 for none. Default: 9"};
}

int32_t compression_option(const Arguments &arguments) {
    if (!arguments.has("--compression")) return 0;
    const int64_t level = parse_integer("--compression", arguments.text("--compression"), 0, 22);
    return level == 0 ? OWS_NONE : static_cast<int32_t>(level);
}

Parameters output_parameters() {
    return {
        {"-o,--output", "OUT", "The pack to write (required). An old one stays until the new one is whole",
         Parameter::required},
        {"--name", "NAME", "The world's name, which is its identity"},
        {"--slice", "CELLS", "Write a folder of slices, each this many cells along an axis"},
        compression_parameter(),
        {"--base", "OLD",
         "An earlier version of the pack, which may be OUT. What is unchanged keeps its bytes,\n"
         "so packing is quick, and the two differ little"},
    };
}

PackOptions output_options(const Arguments &arguments, const std::string &default_name) {
    PackOptions options{arguments.text("--output"), arguments.text("--name", default_name)};
    if (arguments.has("--slice"))
        options.slice_cells = static_cast<uint32_t>(parse_integer("--slice", arguments.text("--slice"), 1, INT32_MAX));
    options.compression = compression_option(arguments);
    options.base = arguments.text("--base");
    if (arguments.has("--base") && options.base.empty()) refuse("--base needs a path.");
    return options;
}

void write_output(const Arguments &arguments, const std::string &default_name, Console &console,
                  const std::function<void(PackWriter &)> &fill) {
    const PackOptions options = output_options(arguments, default_name);
    Console::defer_signals();
    PackFile writer(options, console);
    fill(writer);
    writer.finish();
    const PackTotals &totals = writer.totals();
    std::string content = counted(totals.chunks, "chunk");
    if (totals.coarse_chunks > 0) content += " and " + counted(totals.coarse_chunks, "coarser one");
    if (totals.assets > 0) content += ", " + counted(totals.assets, "asset");
    std::vector<std::string> packed;
    if (totals.tiles > 0) packed.push_back(counted(totals.tiles, "tile"));
    if (totals.entities > 0)
        packed.push_back(grouped(totals.entities) + (totals.entities == 1 ? " entity" : " entities"));
    if (packed.empty()) packed.push_back(bytes_text(totals.raw_bytes));
    console.line("Wrote {}: {}, {} packed into {}.", options.path, content, fmt::join(packed, " and "),
                 bytes_text(bytes_on_disk(options.path)));
}

} // namespace ows::tools
