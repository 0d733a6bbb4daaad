#include "cli/shared_options.hpp"
#include "cli/verdict.hpp"
#include "common/file.hpp"
#include "common/text.hpp"
#include "common/units.hpp"
#include "replay/event_log.hpp"

namespace ows::tools {
namespace {

constexpr double default_radius_cells = 4;

double radius_option(const Arguments &arguments, const std::string &option, double otherwise) {
    if (!arguments.has(option)) return otherwise;
    const double radius = parse_number(option, arguments.text(option));
    if (radius < 0) refuse("{} must not be negative.", option);
    return radius;
}

ReplayOptions replay_options(const Arguments &arguments, const World &world) {
    ReplayOptions options;
    options.files = world_files(arguments);
    options.device = parse_device(arguments.text("--device", "nvme"));
    const double usual = std::max(default_radius_cells * world.finest_cell(), radius_option(arguments, "--required", 0));
    options.radius = radius_option(arguments, "--radius", usual);
    options.required_radius = radius_option(arguments, "--required", options.radius);
    if (options.required_radius > options.radius)
        refuse("--required {} is more than --radius {}, of which it is a part.", options.required_radius,
               options.radius);
    const std::string shape = arguments.text("--shape", "sphere");
    if (!is_one_of(shape, {"sphere", "box"})) refuse("--shape is sphere or box, not {}.", excerpt(shape));
    options.shape = shape == "box" ? OWS_SHAPE_BOX : OWS_SHAPE_SPHERE;
    if (arguments.has("--budget")) options.budget_bytes = parse_bytes("--budget", arguments.text("--budget"));
    options.fps = parse_number("--fps", arguments.text("--fps", "60"));
    if (options.fps < 0.01 || options.fps > 10000) refuse("--fps must be from 0.01 to 10000.");
    options.speed = parse_positive("--speed", arguments.text("--speed", "1"));
    if (arguments.has("--duration")) options.duration_s = parse_seconds("--duration", arguments.text("--duration"));
    return options;
}

Placement placement_options(const Arguments &arguments) {
    Placement placement;
    placement.fit = arguments.has("--fit");
    if (arguments.has("--scale")) placement.scale = parse_numbers("--scale", arguments.text("--scale"), 1, 3);
    if (arguments.has("--offset")) placement.offset = parse_numbers("--offset", arguments.text("--offset"), 2, 3);
    if (placement.fit && (!placement.scale.empty() || !placement.offset.empty()))
        refuse("--fit chooses the scale and the offset itself. Leave out either it, or --scale and --offset.");
    return placement;
}

ReplayResult replay_with_log(const Arguments &arguments, const World &world, const PlacedTracks &placed,
                             const ReplayOptions &options, Console &console) {
    if (!arguments.has("--events")) return replay(world, placed, options, {}, console);
    for (const char *inputs : {"WORLD", "--patch", "PATH"})
        for (const std::string &input : arguments.all(inputs)) protect_input(input, arguments.text("--events"));
    EventLog log(arguments.text("--events"), world);
    const std::array<ReplayListener *, 1> listeners{&log};
    ReplayResult result = replay(world, placed, options, listeners, console);
    log.finish();
    return result;
}

int run_replay(const Arguments &arguments, Console &console) {
    const bool gated = arguments.has("--max-late");
    const auto max_late =
        static_cast<uint64_t>(parse_integer("--max-late", arguments.text("--max-late", "0"), 0, INT64_MAX));
    const Placement placement = placement_options(arguments);
    const World world(world_files(arguments));
    const ReplayOptions options = replay_options(arguments, world);
    std::vector<Path> paths;
    for (const std::string &file : arguments.all("PATH"))
        paths.push_back(read_path(file, path_options(arguments), console));
    const PlacedTracks placed = place_paths(std::move(paths), world, placement, console);

    const ReplayResult result = replay_with_log(arguments, world, placed, options, console);
    const std::string device = arguments.text("--device", "nvme");
    const Verdict verdict{
        world, placed, options, result, device.find('=') == std::string::npos ? device : "your model", placement.fit};
    if (arguments.has("--json"))
        verdict.print_json(console);
    else
        verdict.print_text(console);
    console.flush();

    if (const std::string doubt = verdict.doubt(); !doubt.empty()) console.warn(doubt);
    if (!result.first_failure.empty()) throw Failure(exit_failed, result.first_failure);
    if (gated && result.late_frames > max_late)
        throw Failure(exit_failed, fmt::format("{}, and --max-late allows {}.",
                                               counted(result.late_frames, "late frame"), max_late));
    if (gated && result.stats.loads == 0)
        throw Failure(exit_failed, "No chunk was loaded, so --max-late has checked nothing.");
    return 0;
}

} // namespace

Command replay_command() {
    const Parameters own{
        {"PATH", "", "Recorded paths, one observer each: delimited text, JSON or GPX", Parameter::one_or_more},
        {"--radius", "UNITS", "Load the chunks this near. Default: 4 cells"},
        {"--required", "UNITS", "A frame is late if a chunk this near is missing. Default: the radius"},
        {"--shape", "sphere|box", "The window's shape. Default: sphere"},
        {"--budget", "SIZE", "The memory for chunks. Default: 256MiB"},
        {"--device", "DEVICE",
         "Simulated: nvme (the default), sata, hdd, sdcard, broadband, or a model such as\n"
         "latency=250ms,bandwidth=960KiB,depth=64. Or real: this machine, in real time"},
        {"--fit", "", "Scale and move the paths into the world", Parameter::flag},
        {"--scale", "S|X,Y[,Z]", "Multiply the paths' positions by this..."},
        {"--offset", "X,Y[,Z]", "...and then add this"},
        {"--speed", "FACTOR", "Play the paths this many times as fast. Default: 1"},
        {"--duration", "TIME", "Stop after this much play"},
        {"--fps", "N", "Frames a second. Default: 60"},
        {"--max-late", "N", "Exit with status 1 if more frames than this are late"},
        {"--events", "FILE", "Write each load, evict and failure as JSON Lines"},
        json_parameter(),
    };
    return {"replay", "Stream a world along recorded paths, and count the late frames",
            world_parameters() + own + path_parameters(),
            "  owstream replay world.ows walk.csv --fit\n"
            "  owstream replay world.ows walk.csv --radius 400 --required 250 --device hdd --budget 64MiB --max-late 0",
            run_replay};
}

} // namespace ows::tools
