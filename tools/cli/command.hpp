#pragma once

#include "cli/console.hpp"
#include "common/arguments.hpp"

#include <string>
#include <vector>

namespace ows::tools {

struct Command {
    std::string name;
    std::string summary;
    Parameters parameters;
    std::string examples;
    // Returns the exit status, or throws a Failure. Null for a command that only groups others.
    int (*run)(const Arguments &arguments, Console &console);
    std::vector<Command> commands{};
};

Command generate_command();
Command pack_command();
Command diff_command();
Command info_command();
Command verify_command();
Command cat_command();
Command dump_command();
Command path_command();
Command replay_command();
Command tune_command();
Command report_command();

Command save_info_command();
Command save_verify_command();
Command save_repair_command();
Command save_compact_command();
Command save_revert_command();
Command save_restore_command();
Command save_copy_command();
Command save_export_command();

} // namespace ows::tools
