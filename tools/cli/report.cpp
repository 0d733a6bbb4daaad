#include "replay/report/report.hpp"

#include "cli/figures.hpp"
#include "cli/shared_options.hpp"
#include "common/text.hpp"
#include "replay/playback.hpp"
#include "replay/report/trace.hpp"

namespace ows::tools {
namespace {

std::string trace_headline(const ReplayResult &result) {
    if (result.late_frames == 0)
        return fmt::format("On time: in all {}, every required chunk was there.", counted(result.frames, "frame"));
    return fmt::format("Late: in {} of {} ({}), a required chunk had not arrived.", grouped(result.late_frames),
                       counted(result.frames, "frame"), share_text(result.late_frames, result.frames));
}

int run_report(const Arguments &arguments, Console &console) {
    const std::string file = arguments.text("TRACE");
    const std::string page = arguments.text("--output", to_name(to_path(file).replace_extension(".html")));
    for (const std::string &output : {page, arguments.text("--trace", page)}) {
        if (output.empty()) refuse("--output and --trace each need a file's name.");
        protect_input(file, output);
    }
    if (arguments.text("--trace") == page)
        refuse("--output and --trace both name {}. Give each a file of its own.", page);

    const Playback trace(file, console);
    Report report(page, trace.scene(), console);
    std::optional<TraceWriter> chrome;
    std::vector<ReplayListener *> listeners{&report};
    if (arguments.has("--trace")) listeners.push_back(&chrome.emplace(arguments.text("--trace"), trace.scene()));
    const ReplayResult result = trace.play(listeners, console);
    Conclusion conclusion{trace_headline(result), result.first_failure, {}, {}};
    if (result.late_frames > 0)
        conclusion.advice.emplace_back("These causes are what the chunks were waiting for. \"owstream replay\" takes "
                                       "the trace too, and tries causes and remedies on a simulated device.");
    for (ReplayListener *listener : listeners) listener->on_end(result, conclusion);

    if (arguments.has("--json")) {
        console.line("{{{}}}", figures_json(result, trace.scene()));
    } else {
        console.line("{}\n", conclusion.headline);
        print_figures(result, console);
        if (!result.worst.empty()) console.line("\nWorst places:");
        print_places(result.worst, trace.scene(), console);
        console.line("\nWrote {}.", page);
    }
    console.flush();
    if (!conclusion.failure.empty()) throw Failure(exit_failed, conclusion.failure);
    return 0;
}

} // namespace

Command report_command() {
    return {"report",
            "Make a page of what really happened in a game, from its trace",
            {
                {"TRACE", "", "What the game wrote with ows_world_set_trace", Parameter::required},
                {"-o,--output", "FILE.html", "The page. Default: the trace's name, with .html"},
                {"--trace", "FILE.json", "Also write Chrome trace events, for Perfetto"},
                json_parameter(),
            },
            "  owstream report session.trace -o session.html",
            run_report};
}

} // namespace ows::tools
