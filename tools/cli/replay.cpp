#include "cli/gates.hpp"
#include "cli/shared_options.hpp"
#include "cli/verdict.hpp"
#include "common/credentials.hpp"
#include "common/file.hpp"
#include "common/text.hpp"
#include "common/units.hpp"
#include "replay/report/event_log.hpp"
#include "replay/report/report.hpp"
#include "replay/report/trace.hpp"
#include "replay/tuning/trials.hpp"

#include <system_error>

namespace ows::tools {
namespace {

void check_outputs(const Arguments &arguments) {
    std::map<std::filesystem::path, const char *> taken;
    for (const char *option : {"--save", "--events", "--trace", "--report"}) {
        if (!arguments.has(option)) continue;
        const std::string output = arguments.text(option);
        if (output.empty()) refuse("{} needs a file's name.", option);
        for (const char *inputs : {"WORLD", "--patch", "PATH", "--observers"})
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

// The files that follow a replay.
class Outputs {
public:
    Outputs(const Arguments &arguments, const Scene &scene, Console &console)
        : arguments_(arguments), scene_(scene), console_(console) {
        if (arguments.has("--events")) log_.emplace(arguments.text("--events"), scene);
        if (arguments.has("--trace")) trace_.emplace(arguments.text("--trace"), scene);
        if (arguments.has("--report")) report_.emplace(arguments.text("--report"), scene, console);
    }

    [[nodiscard]] std::vector<ReplayListener *> all() {
        std::vector<ReplayListener *> listeners;
        if (log_) listeners.push_back(&*log_);
        if (trace_) listeners.push_back(&*trace_);
        if (report_) listeners.push_back(&*report_);
        return listeners;
    }

    // Begins again those that tell causes. What has gone into a pipe cannot be taken back.
    [[nodiscard]] std::vector<ReplayListener *> anew() {
        std::vector<ReplayListener *> listeners;
        if (std::error_code unknown; trace_ && is_regular_file(to_path(arguments_.text("--trace")), unknown))
            listeners.push_back(&trace_.emplace(arguments_.text("--trace"), scene_));
        if (report_) listeners.push_back(&report_.emplace(arguments_.text("--report"), scene_, console_));
        return listeners;
    }

private:
    const Arguments &arguments_;
    const Scene &scene_;
    Console &console_;
    std::optional<EventLog> log_;
    std::optional<TraceWriter> trace_;
    std::optional<Report> report_;
};

Conclusion conclude(const Verdict &verdict, const Gates &gates) {
    const ReplayResult &result = verdict.replayed.result;
    Conclusion conclusion{verdict.headline(), {}, {}, {}};
    conclusion.failure = !result.first_failure.empty() ? result.first_failure
                         : result.save_failures > 0    ? result.first_save_failure
                                                       : gates.failure(verdict.replayed);
    if (const std::string doubt = verdict.doubt(); !doubt.empty()) conclusion.warnings.push_back(doubt);
    for (const Advice &advice : verdict.advice) conclusion.advice.push_back(advice.sentence());
    return conclusion;
}

int run_replay(const Arguments &arguments, Console &console) {
    ReplaySetup setup(arguments, console);
    const Gates gates(arguments.all("--max-late"), setup.world);
    setup.options.last_judged_lod = gates.last_lod();
    read_save_options(arguments, setup);
    check_outputs(arguments);

    const ReplayOptions &options = setup.options;
    Replayer replayer(setup.world, setup.play, options);
    Scene scene = replayer.scene(options);
    scene.device_name = setup.device_name;
    Outputs outputs(arguments, scene, console);
    Replayed replayed = replayer.replay(options, console, outputs.all());
    const bool tries = can_be_tried(options) && !arguments.has("--no-trials");
    if (const auto causes = tries ? try_causes(replayer, options, replayed, console) : replayed.late;
        causes != replayed.late)
        replayed = replayer.replay(options, console, outputs.anew(), causes);
    const Verdict verdict{setup, replayer, scene, replayed, advise(replayer, options, replayed, tries, console)};
    const Conclusion conclusion = conclude(verdict, gates);
    for (ReplayListener *listener : outputs.all()) listener->on_end(replayed.result, conclusion);

    arguments.has("--json") ? verdict.print_json(console) : verdict.print_text(console);
    console.flush();
    for (const std::string &warning : conclusion.warnings) console.warn(warning);
    if (!conclusion.failure.empty()) throw Failure(exit_failed, conclusion.failure);
    return 0;
}

} // namespace

Command replay_command() {
    const Parameters own{
        {"--max-late", "[LAYER=]N",
         "Exit with status 1 if more frames than this are late. Repeat it for several layers.\n"
         "LAYER@2=N also counts levels of detail 1 and 2",
         Parameter::repeated},
        {"--no-trials", "", "Replay once: guess the causes, and give advice without trying it", Parameter::flag},
        {"--save", "FILE", "The save to play on, or its postgresql:// URL. It is made if it is not there"},
        {"--churn", "SHARE", "Each second, move this share of the loaded entities by up to a cell"},
        {"--report", "FILE.html", "Write a page with a map, a time slider, plots and the worst places"},
        {"--trace", "FILE.json", "Write Chrome trace events, for Perfetto"},
        {"--events", "FILE", "Write each load, evict and failure as JSON Lines"},
        json_parameter(),
    };
    return {"replay", "Stream a world along recorded paths, and count the late frames",
            replay_parameters() + own + path_parameters(),
            "  owstream replay world.ows walk.csv --device hdd --max-late 0\n"
            "  owstream replay world.ows walk.csv --fit --report report.html\n"
            "  owstream replay world.ows walk.csv --radius 400 --required 250 --device hdd --budget 64MiB --max-late 0",
            run_replay};
}

} // namespace ows::tools
