#include "cli/shared_options.hpp"
#include "common/text.hpp"
#include "common/units.hpp"

namespace ows::tools {
namespace {

uint8_t chosen_layer(const World &world, const Arguments &arguments) {
    if (arguments.has("--layer")) return world.find_layer(arguments.text("--layer"));
    if (world.layers().size() == 1) return 0;
    std::vector<std::string> names;
    for (const ows_layer_info &layer : world.layers()) names.push_back(excerpt(layer.name));
    if (names.empty()) refuse("{} has no layers.", world.path());
    refuse("{} has several layers: {}. Choose with --layer.", world.path(), listed(names, 20));
}

// Two numbers are for the layer's two sliced axes.
std::array<int32_t, 3> chosen_cell(const ows_layer_info &layer, const std::string &text) {
    const auto numbers = parse_integers("--cell", text, 2, 3, INT32_MIN);
    if (numbers.size() == 3) return {numbers[0], numbers[1], numbers[2]};
    const auto axes = sliced_axes_first({layer.cell_size[0] > 0, layer.cell_size[1] > 0, layer.cell_size[2] > 0});
    if (layer.cell_size[axes[2]] > 0) refuse("The layer {} has three axes: give --cell X,Y,Z.", excerpt(layer.name));
    std::array<int32_t, 3> cell{};
    cell[axes[0]] = numbers[0];
    cell[axes[1]] = numbers[1];
    return cell;
}

ows_key chosen_asset(const World &world, const Arguments &arguments) {
    for (const char *option : {"--cell", "--layer", "--space", "--lod"})
        if (arguments.has(option)) refuse("An asset is found by its name alone: leave out {} or --asset.", option);
    ows_key key{};
    ows_error error{};
    check(ows_asset_find(world.get(), arguments.text("--asset").c_str(), &key, &error), error);
    return key;
}

ows_key chosen_chunk(const World &world, const Arguments &arguments) {
    if (!arguments.has("--cell")) refuse("Say what to write, with --cell X,Y[,Z] or --asset NAME.");
    const uint8_t layer = chosen_layer(world, arguments);
    const auto [x, y, z] = chosen_cell(world.layers()[layer], arguments.text("--cell"));
    const auto lod = static_cast<uint8_t>(parse_integer("--lod", arguments.text("--lod", "0"), 0, OWS_MAX_LODS - 1));
    return {x, y, z, world.find_space(arguments.text("--space", "main")), layer, lod};
}

int run_cat(const Arguments &arguments, Console &console) {
    const World world = open_saved_world(arguments, console, World::Damage::refuses);
    const auto bytes =
        world.read(arguments.has("--asset") ? chosen_asset(world, arguments) : chosen_chunk(world, arguments));
    console.write({reinterpret_cast<const char *>(bytes.data()), bytes.size()});
    return 0;
}

} // namespace

Command cat_command() {
    const Parameters own{
        {"--cell", "X,Y[,Z]", "The chunk's cell"},
        {"--layer", "NAME", "Its layer, if the world has several"},
        {"--space", "NAME", "Its space. Default: main"},
        {"--lod", "N", "Its level of detail. Default: 0"},
        {"--asset", "NAME", "An asset, in place of a chunk"},
    };
    return {"cat", "Write one chunk's or asset's bytes to standard output", saved_world_parameters() + own,
            "  owstream cat world.ows --cell 3,-4 --layer props > chunk.bin", run_cat};
}

} // namespace ows::tools
