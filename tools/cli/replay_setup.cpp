#include "cli/replay_setup.hpp"

#include "cli/shared_options.hpp"
#include "common/file.hpp"
#include "common/text.hpp"
#include "common/units.hpp"

namespace ows::tools {
namespace {

std::optional<double> distance_option(const Arguments &arguments, const std::string &option) {
    if (!arguments.has(option)) return std::nullopt;
    const double distance = parse_number(option, arguments.text(option));
    if (distance < 0) refuse("{} must not be negative.", option);
    return distance;
}

void read_window_options(const Arguments &arguments, ReplayOptions &options) {
    options.radius = distance_option(arguments, "--radius");
    options.required_radius = distance_option(arguments, "--required");
    options.widening = distance_option(arguments, "--widen").value_or(0);
    if (options.radius && options.required_radius > options.radius)
        refuse("--required {} is more than --radius {}, of which it is a part.", *options.required_radius,
               *options.radius);
    const std::string shape = arguments.text("--shape", "sphere");
    if (!is_one_of(shape, {"sphere", "box"})) refuse("--shape is sphere or box, not {}.", excerpt(shape));
    if (arguments.has("--shape")) options.shape = shape == "box" ? OWS_SHAPE_BOX : OWS_SHAPE_SPHERE;
    if (arguments.has("--lods")) options.lod_count = std::max(lods_option(arguments), 1U);
    // So that advice can be added to the options that it was given for.
    if (arguments.has("--no-prefetch") || arguments.has("--prefetch")) options.prefetch = arguments.has("--prefetch");
    options.route = arguments.has("--route");
    if (options.route && options.prefetch == false)
        refuse("--route is for reading ahead, which --no-prefetch turns off. Leave out one.");
    if (options.route) options.prefetch = true;
}

void read_cost_options(const Arguments &arguments, ReplayOptions &options) {
    if (arguments.has("--budget")) options.budget_bytes = parse_bytes("--budget", arguments.text("--budget"));
    for (const std::string &pool : arguments.all("--pool")) {
        const size_t equals = pool.rfind('=');
        if (equals == std::string::npos) refuse("--pool takes NAME=SIZE, such as video=512MiB, not {}.", excerpt(pool));
        options.pool_bytes[pool.substr(0, equals)] = parse_bytes("--pool", pool.substr(equals + 1));
    }
    if (arguments.has("--callback-cost"))
        options.callback_cost_s = parse_seconds("--callback-cost", arguments.text("--callback-cost"));
    if (options.callback_cost_s > 1)
        refuse("--callback-cost is for each chunk, and may be up to 1 s. Give a unit, as in 500us.");
    for (const auto &[option, speed] :
         {std::pair("--upload-speed", &options.upload_speed), {"--generator-speed", &options.generator_speed}}) {
        *speed = parse_number(option, arguments.text(option, "1"));
        if (*speed < 1e-3) refuse("{} must be at least 0.001.", option);
    }
}

ReplayOptions replay_options(const Arguments &arguments) {
    ReplayOptions options;
    options.files = world_files(arguments);
    if (std::error_code unknown; options.files.path == "none" && !std::filesystem::exists("none", unknown))
        options.files.path.clear();
    options.device = parse_device(arguments.text("--device", "nvme"));
    read_window_options(arguments, options);
    read_cost_options(arguments, options);
    if (arguments.has("--fps")) options.fps = parse_number("--fps", arguments.text("--fps"));
    if (options.fps && (options.fps < 0.01 || options.fps > 10000)) refuse("--fps must be from 0.01 to 10000.");
    options.speed = parse_positive("--speed", arguments.text("--speed", "1"));
    if (arguments.has("--duration")) options.duration_s = parse_seconds("--duration", arguments.text("--duration"));
    return options;
}

void check_pools(const ReplaySetup &setup) {
    std::vector<std::string> names = setup.world.pool_names();
    for (const std::string &name : setup.play.script.pools)
        if (std::ranges::count(names, name) == 0) names.push_back(name);
    for (const auto &[name, bytes] : setup.options.pool_bytes)
        if (std::ranges::count(names, name) == 0)
            refuse("--pool: there is no pool named {}. {}", excerpt(name),
                   names.empty() ? "Neither the world nor the set-up has any." : "There is: " + listed(names) + ".");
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
        {"--observers", "FILE", "A JSON file of the observers and the set-up to play the paths with"},
        {"--radius", "UNITS", "Load the chunks this near. Default: as recorded, or 4 cells"},
        {"--required", "UNITS", "A frame is late if a chunk this near is missing. Default: the radius"},
        {"--widen", "UNITS", "Add this to every radius, and leave the required parts as they are"},
        {"--shape", "sphere|box", "The window's shape. Default: sphere"},
        {"--lods", "N", "The levels of detail to stream. Default: 1"},
        {"--budget", "SIZE", "The memory for chunks. Default: 256MiB"},
        {"--pool", "NAME=SIZE", "A pool's budget. Repeat it for more", Parameter::repeated},
        {"--device", "DEVICE",
         "Simulated: nvme (the default), sata, hdd, sdcard, broadband, or a model such as\n"
         "latency=250ms,bandwidth=960KiB,depth=64. Or real: this machine, in real time"},
        {"--no-prefetch", "", "Turn prediction off: read nothing ahead of the window", Parameter::flag},
        {"--prefetch", "", "Turn it on, whatever else says", Parameter::flag},
        {"--route", "", "Tell the library the path ahead", Parameter::flag},
        {"--callback-cost", "TIME", "What the game spends on each chunk that arrives. Default: 0"},
        {"--upload-speed", "FACTOR", "Uploads are this many times as fast as recorded. Default: 1"},
        {"--generator-speed", "FACTOR", "The same for generators and sources. Default: 1"},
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
    : placement(placement_options(arguments)), options(replay_options(arguments)), world(options.files),
      device_name(arguments.text("--device", "nvme")) {
    if (arguments.has("--observers") && arguments.text("--observers").empty())
        refuse("--observers needs a file's name.");
    std::vector<Path> paths;
    for (const std::string &file : arguments.all("PATH"))
        paths.push_back(read_path(file, path_options(arguments), console));
    play = cast_paths(std::move(paths), arguments.text("--observers"), world, placement, console);
    if (options.files.path.empty() && !play.script.is_recorded)
        refuse("\"none\" stands for the world of a game that has no pack, and takes that game's recording.");
    check_pools(*this);
}

} // namespace ows::tools
