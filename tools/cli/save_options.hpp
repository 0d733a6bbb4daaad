#pragma once

#include "cli/command.hpp"

#include <array>

// The parameters of "owstream save", each set with the function that reads it.
namespace ows::tools {

Parameter save_parameter();
// Refuses an empty path.
std::string path_argument(const Arguments &arguments, const std::string &key);

Parameter dry_run_parameter();

// --box, --space and --layer.
Parameters choice_parameters();

// As in ows_save_task. A box of two axes lies on the ground of the layers of `saves`, and has no top or bottom.
std::array<double, 6> box_option(const Arguments &arguments, const std::vector<std::string> &saves, Feedback &feedback);

// In seconds since 1970, and above 0.
int64_t older_than_option(const Arguments &arguments);

} // namespace ows::tools
