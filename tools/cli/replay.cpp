#include "cli/shared_options.hpp"
#include "cli/verdict.hpp"
#include "common/file.hpp"
#include "common/text.hpp"
#include "common/units.hpp"
#include "replay/event_log.hpp"
#include "replay/report.hpp"
#include "replay/trace.hpp"

#include <system_error>

namespace ows::tools {
namespace {

void check_outputs(const Arguments &arguments) {
    std::map<std::filesystem::path, const char *> taken;
    for (const char *option : {"--save", "--events", "--trace", "--report"}) {
        if (!arguments.has(option)) continue;
        const std::string output = arguments.text(option);
        if (output.empty()) refuse("{} needs a file's name.", option);
        for (const char *inputs : {"WORLD", "--patch", "PATH"})
            for (const std::string &input : arguments.all(inputs)) protect_input(input, output);
        std::error_code unresolved; // As a pipe is.
        const auto path = std::filesystem::weakly_canonical(std::filesystem::absolute(to_path(output)), unresolved);
        if (const auto [other, added] = taken.emplace(path, option); !added && !unresolved)
            refuse("{} and {} both name {}. Give each a file of its own.", other->second, option, output);
    }
}

void read_save_options(const Arguments &arguments, ReplaySetup &setup) {
    setup.options.save = arguments.text("--save");
    setup.options.churn = parse_number("--churn", arguments.text("--churn", "0"));
    if (setup.options.churn < 0 || setup.options.churn > 1) refuse("--churn is a share, from 0 to 1.");
    bool has_entities = false;
    for (size_t layer = 0; layer < setup.world.layers().size(); ++layer)
        has_entities = has_entities || setup.world.holds_entities(layer);
    if (setup.options.churn > 0 && !has_entities)
        refuse("--churn moves entities, and {} has no layer of them.", setup.world.path());
}

// A save may have made and deleted chunks.
LatenessJudge judge_for(const ReplaySetup &setup, Console &console) {
    WorldFiles files = setup.options.files;
    files.save = setup.options.save;
    std::error_code absent;
    if (files.save.empty() || std::filesystem::file_size(to_path(files.save), absent) == 0 || absent)
        return {setup.world, console};
    return {World(files), console};
}

ReplayResult replay_with_outputs(const Arguments &arguments, const ReplaySetup &setup, Console &console) {
    LatenessJudge judge = judge_for(setup, console);
    std::optional<EventLog> log;
    std::optional<TraceWriter> trace;
    std::optional<Report> report;
    std::vector<ReplayListener *> listeners;
    if (arguments.has("--events")) listeners.push_back(&log.emplace(arguments.text("--events"), setup.world));
    if (arguments.has("--trace")) listeners.push_back(&trace.emplace(arguments.text("--trace"), setup.options));
    if (arguments.has("--report"))
        listeners.push_back(&report.emplace(arguments.text("--report"), setup.world, setup.placed, setup.options,
                                            setup.device_name, console));
    return replay(std::move(judge), setup.placed, setup.options, listeners, console);
}

int run_replay(const Arguments &arguments, Console &console) {
    const bool gated = arguments.has("--max-late");
    const auto max_late =
        static_cast<uint64_t>(parse_integer("--max-late", arguments.text("--max-late", "0"), 0, INT64_MAX));
    ReplaySetup setup(arguments, console);
    read_save_options(arguments, setup);
    check_outputs(arguments);

    const ReplayResult result = replay_with_outputs(arguments, setup, console);
    const Verdict verdict{setup, result};
    if (arguments.has("--json"))
        verdict.print_json(console);
    else
        verdict.print_text(console);
    console.flush();

    if (const std::string doubt = verdict.doubt(); !doubt.empty()) console.warn(doubt);
    if (!result.first_failure.empty()) throw Failure(exit_failed, result.first_failure);
    if (result.save_failures > 0) throw Failure(exit_failed, result.first_save_failure);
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
        {"--max-late", "N", "Exit with status 1 if more frames than this are late"},
        {"--save", "FILE", "The save to play on. It is made if it is not there"},
        {"--churn", "SHARE", "Each second, move this share of the loaded entities by up to a cell"},
        {"--report", "FILE.html", "Write a page with a map, a time slider, plots and the worst places"},
        {"--trace", "FILE.json", "Write Chrome trace events, for Perfetto"},
        {"--events", "FILE", "Write each load, evict and failure as JSON Lines"},
        json_parameter(),
    };
    return {"replay", "Stream a world along recorded paths, and count the late frames",
            replay_parameters() + own + path_parameters(),
            "  owstream replay world.ows walk.csv --fit --report report.html\n"
            "  owstream replay world.ows walk.csv --radius 400 --required 250 --device hdd --budget 64MiB --max-late 0",
            run_replay};
}

} // namespace ows::tools
