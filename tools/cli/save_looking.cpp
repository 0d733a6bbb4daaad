// "owstream save info" and "verify".

#include "cli/save_options.hpp"
#include "cli/save_report.hpp"
#include "cli/shared_options.hpp"
#include "common/credentials.hpp"
#include "common/text.hpp"

#include <fmt/ranges.h>

namespace ows::tools {
namespace {

std::string json_saved_names(const std::optional<World> &world) {
    if (!world) return R"("layers":null,"spaces":null)";
    size_t number = 0;
    const auto layer_of = [&](const ows_layer_info &layer) {
        return fmt::format(R"({{"name":{},"format":{},"cell_size":{}{}}})", json_string(layer.name),
                           json_string(layer.format), json_numbers(layer.cell_size), json_tile_grid(*world, number++));
    };
    const auto space_of = [](const ows_space_info &space) { return R"({"name":)" + json_string(space.name) + "}"; };
    return fmt::format(R"("layers":{},"spaces":{})", json_array(world->layers(), layer_of),
                       json_array(world->spaces(), space_of));
}

void print_save_info(const ows_save_report &report, const std::optional<World> &world, Console &console) {
    console.line("Save{}: {}", report.world[0] != '\0' ? " of " + json_string(report.world) : "",
                 save_content_text(report));
    console.line("  format     {}", report.format);
    console.line("  size       {}, of which {} is free", bytes_text(report.file_bytes), bytes_text(report.free_bytes));
    if (report.written_s > 0)
        console.line("  written    {}, after {}", date_text(report.written_s), counted(report.frame, "commit"));
    if (!world) return;
    for (const ows_space_info &space : world->spaces()) console.line("Space {}", json_string(space.name));
    for (const ows_layer_info &layer : world->layers())
        console.line("Layer {}: cell size {}{}{}", json_string(layer.name), fmt::join(layer.cell_size, ","),
                     layer.format[0] != '\0' ? ", format " : "", layer.format);
}

int run_save_info(const Arguments &arguments, Console &console) {
    const std::string save = path_argument(arguments, "SAVE");
    SaveOutcome outcome = inspect_save(save, console);
    std::optional<World> world;
    try {
        // Opening a save of format 1 would convert all of it.
        if (outcome.report.format > 1) world.emplace(WorldFiles{.save = save}, console, World::Damage::is_noted);
    } catch (const Failure &failure) {
        if (failure.cause() != OWS_ERROR_CORRUPT) throw;
        outcome.damage.push_back({OWS_DAMAGED_OTHER, failure.what()});
    }
    if (arguments.has("--json")) {
        console.line("{{{},{}}}", json_save_members(outcome), json_saved_names(world));
    } else {
        print_save_info(outcome.report, world, console);
        print_save_damage(outcome, console);
    }
    return outcome.damage.empty() ? 0 : exit_failed;
}

int run_save_verify(const Arguments &arguments, Console &console) {
    const std::string save = path_argument(arguments, "SAVE");
    auto task = sized<ows_save_task>();
    task.kind = OWS_SAVE_TASK_VERIFY;
    task.save = save.c_str();
    Console::defer_signals();
    const SaveOutcome outcome = run_save_task(task, console, "Checking");
    if (arguments.has("--json"))
        console.line("{{{}}}", json_save_members(outcome));
    else if (outcome.damage.empty())
        console.line("{} is sound: {} checked.", without_credentials(save), save_content_text(outcome.report));
    else
        print_save_damage(outcome, console);
    if (outcome.damage.empty()) return 0;
    console.flush();
    if (outcome.report.format == 0) throw Failure(exit_failed, save + " cannot be read as a save.");
    throw Failure(exit_failed, fmt::format("{} has {}. \"owstream save repair\" copies the rest to a new save.", save,
                                           counted(outcome.damage.size(), "damaged part")));
}

} // namespace

Command save_info_command() {
    return {"info",
            "Show a save's world, size, layers and spaces",
            {save_parameter(), json_parameter()},
            "  owstream save info game.save",
            run_save_info};
}

Command save_verify_command() {
    return {"verify",
            "Check every part of a save, and name what is damaged",
            {save_parameter(), json_parameter()},
            "  owstream save verify game.save",
            run_save_verify};
}

} // namespace ows::tools
