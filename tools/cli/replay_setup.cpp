#include "cli/replay_setup.hpp"

#include "cli/shared_options.hpp"
#include "common/text.hpp"
#include "common/units.hpp"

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
    const double usual =
        std::max(default_radius_cells * world.finest_cell(), radius_option(arguments, "--required", 0));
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
    options.lod_count = std::max(lods_option(arguments), 1U);
    options.prefetch = !arguments.has("--no-prefetch");
    options.route = arguments.has("--route");
    if (options.route && !options.prefetch)
        refuse("--route is for reading ahead, which --no-prefetch turns off. Leave out one.");
    options.callback_cost_s = parse_seconds("--callback-cost", arguments.text("--callback-cost", "0"));
    if (options.callback_cost_s > 1)
        refuse("--callback-cost is for each chunk, and may be up to 1 s. Give a unit, as in 500us.");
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

} // namespace

Parameters replay_parameters() {
    const Parameters own{
        {"PATH", "", "Recorded paths, one observer each: recordings, delimited text, JSON or GPX",
         Parameter::one_or_more},
        {"--radius", "UNITS", "Load the chunks this near. Default: 4 cells"},
        {"--required", "UNITS", "A frame is late if a chunk this near is missing. Default: the radius"},
        {"--shape", "sphere|box", "The window's shape. Default: sphere"},
        {"--lods", "N", "The levels of detail to stream. Only level 0 can be late. Default: 1"},
        {"--budget", "SIZE", "The memory for chunks. Default: 256MiB"},
        {"--device", "DEVICE",
         "Simulated: nvme (the default), sata, hdd, sdcard, broadband, or a model such as\n"
         "latency=250ms,bandwidth=960KiB,depth=64. Or real: this machine, in real time"},
        {"--no-prefetch", "", "Turn prediction off: read nothing ahead of the window", Parameter::flag},
        {"--route", "", "Tell the library the path ahead", Parameter::flag},
        {"--callback-cost", "TIME", "What the game spends on each chunk that arrives. Default: 0"},
        {"--fit", "", "Scale and move the paths into the world", Parameter::flag},
        {"--scale", "S|X,Y[,Z]", "Multiply the paths' positions by this..."},
        {"--offset", "X,Y[,Z]", "...and then add this"},
        {"--speed", "FACTOR", "Play the paths this many times as fast. Default: 1"},
        {"--duration", "TIME", "Stop after this much play"},
        {"--fps", "N", "Frames a second. Default: 60"},
    };
    return world_parameters() + own;
}

ReplaySetup::ReplaySetup(const Arguments &arguments, Console &console)
    : placement(placement_options(arguments)), world(world_files(arguments)), options(replay_options(arguments, world)),
      device_name(arguments.text("--device", "nvme")) {
    std::vector<Path> paths;
    for (const std::string &file : arguments.all("PATH"))
        paths.push_back(read_path(file, path_options(arguments), console));
    placed = place_paths(std::move(paths), world, placement, console);
}

} // namespace ows::tools
