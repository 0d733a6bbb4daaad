#pragma once

#include "cli/command.hpp"
#include "common/world.hpp"
#include "import/pack_file.hpp"
#include "replay/paths/path.hpp"

// The parameters that several commands share, each set with the function that reads it.
namespace ows::tools {

Parameters http_parameters();
HttpOptions http_options(const Arguments &arguments);

Parameter patch_parameter();

// WORLD, with those above.
Parameters world_parameters();
WorldFiles world_files(const Arguments &arguments);

// The same, with --save, which can stand alone.
Parameters saved_world_parameters();
World open_saved_world(const Arguments &arguments, Console &console, World::Damage damage);

Parameters path_parameters();
PathOptions path_options(const Arguments &arguments);

Parameter json_parameter();
// The further members of a tile layer's object, each after a comma.
std::string json_tile_grid(const World &world, size_t layer);

// Empty if --cell-size was not given.
std::vector<double> cell_size_option(const Arguments &arguments);

Parameter compression_parameter();
// As in ows_pack_desc.
int32_t compression_option(const Arguments &arguments);

Parameters output_parameters();
PackOptions output_options(const Arguments &arguments, const std::string &default_name);

// Has `fill` add to a pack, writes it safely against Ctrl-C, and reports it.
void write_output(const Arguments &arguments, const std::string &default_name, Console &console,
                  const std::function<void(PackWriter &)> &fill);

} // namespace ows::tools
