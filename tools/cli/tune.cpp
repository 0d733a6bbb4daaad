#include "replay/tuning/tune.hpp"

#include "cli/figures.hpp"
#include "cli/shared_options.hpp"
#include "cli/verdict.hpp"
#include "common/text.hpp"

#include <fmt/ranges.h>

namespace ows::tools {
namespace {

void print_tuning_json(const Tuning &tuning, const Verdict &verdict, Console &console) {
    const auto or_null = [](const auto &value) { return value ? fmt::format("{}", *value) : "null"; };
    std::vector<std::string> pools;
    pools.reserve(tuning.min_pool_bytes.size());
    for (const auto &[name, bytes] : tuning.min_pool_bytes) pools.push_back(json_string(name) + ":" + or_null(bytes));
    const ReplayResult &given = tuning.given.result;
    console.line(
        R"({{"min_budget_bytes":{},"min_pool_bytes":{{{}}},"max_speed":{},"speed_unbounded":{},"frames":{},"late_frames":{},)"
        R"("worst_places":{},"worst_places_speed":{},"replays":{},"advice":{}}})",
        or_null(tuning.min_budget_bytes), fmt::join(pools, ","), or_null(tuning.max_speed), tuning.speed_unbounded,
        given.frames, given.late_frames, places_json(tuning.worst, verdict.scene), tuning.worst_speed, tuning.replays,
        verdict.advice_json());
}

void print_tuning_text(const Tuning &tuning, const Verdict &verdict, Console &console) {
    const ReplayOptions &options = verdict.setup.options;
    const std::string budget = bytes_text(tuning.given.result.stats.budget_bytes);
    if (const auto bytes = tuning.min_budget_bytes)
        console.line("Smallest budget: {} (--budget {}), at speed {} on {}.", bytes_text(*bytes), size_option(*bytes),
                     options.speed, verdict.setup.device_name);
    else
        console.line("No budget is enough at speed {} on {}: frames are late however much memory there is.",
                     options.speed, verdict.setup.device_name);
    for (const auto &[name, bytes] : tuning.min_pool_bytes) {
        if (bytes)
            console.line("Smallest pool {}: {} (--pool {}={}).", excerpt(name), bytes_text(*bytes), name,
                         size_option(*bytes));
        else
            console.line("No budget for the pool {} is enough by itself.", excerpt(name));
    }
    if (tuning.speed_unbounded)
        console.line(
            "Highest speed: no limit found. With a budget of {}, it is on time at every speed tried, up to {}.", budget,
            *tuning.max_speed);
    else if (tuning.max_speed)
        console.line("Highest speed: {0} times the path's own (--speed {0}), with a budget of {1}.", *tuning.max_speed,
                     budget);
    else
        console.line("No speed is slow enough with a budget of {}: frames are late even at --speed {}.", budget,
                     options.speed * tune_slowest_share);
    if (!tuning.worst.empty()) {
        console.line("\nWorst places, at speed {}:", tuning.worst_speed);
        print_places(tuning.worst, verdict.scene, console);
    }
    verdict.print_advice(console);
}

int run_tune(const Arguments &arguments, Console &console) {
    const ReplaySetup setup(arguments, console);
    if (!setup.options.device)
        refuse("tune replays the path many times, and each must repeat exactly. Give a simulated --device.");
    Replayer replayer(setup.world, setup.play, setup.options);
    const Scene scene = replayer.scene(setup.options);
    const Tuning tuning = tune(replayer, setup.options, console);
    const ReplayResult &given = tuning.given.result;
    if (!given.first_failure.empty()) throw Failure(exit_failed, given.first_failure);
    const Verdict verdict{setup, replayer, scene, tuning.given,
                          advise(replayer, setup.options, tuning.given, true, console)};
    if (given.stats.loads == 0 && given.late_frames == 0) throw Failure(exit_failed, verdict.doubt());
    if (arguments.has("--json"))
        print_tuning_json(tuning, verdict, console);
    else
        print_tuning_text(tuning, verdict, console);
    console.flush();
    if (const std::string doubt = verdict.doubt(); !doubt.empty()) console.warn(doubt);
    return 0;
}

} // namespace

Command tune_command() {
    return {"tune", "Find the smallest budgets and the highest speed with no late frame",
            replay_parameters() + Parameters{json_parameter()} + path_parameters(),
            "  owstream tune world.ows walk.csv --radius 400 --required 250 --device hdd", run_tune};
}

} // namespace ows::tools
