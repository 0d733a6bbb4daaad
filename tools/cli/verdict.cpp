#include "cli/verdict.hpp"

#include "cli/figures.hpp"
#include "common/text.hpp"

#include <fmt/ranges.h>

namespace ows::tools {
namespace {

uint64_t late_in(const Replayed &replayed, size_t layer, uint32_t lod = 0) {
    const auto found = replayed.late_by_layer.find(static_cast<uint8_t>(layer));
    return found != replayed.late_by_layer.end() ? found->second[lod] : 0;
}

void print_conditions(const Verdict &verdict, Console &console) {
    const ReplaySetup &setup = verdict.setup;
    const ReplayOptions &options = setup.options;
    const ReplayResult &result = verdict.replayed.result;
    const Script &script = setup.play.script;
    console.line("  played        {} at {:.4g} fps, {}{}{}",
                 seconds_text(static_cast<double>(result.frames - 1) / verdict.scene.fps), verdict.scene.fps,
                 counted(script.cast.size(), "observer"), script.is_recorded ? ", with the recorded set-up" : "",
                 setup.placement.fit ? fmt::format(", path scaled by {:.3g} to fit", setup.play.placed.fit_scale) : "");
    if (options.device)
        console.line("  device        {} (simulated: {} latency, {}/s, {} at once)",
                     setup.device_name.find('=') == std::string::npos ? setup.device_name : "your model",
                     seconds_text(options.device->latency_s),
                     bytes_text(static_cast<uint64_t>(options.device->bytes_per_s)),
                     counted(options.device->depth, "read"));
    else
        console.line("  device        this machine's disk, threads and clock");
    if (options.prefetch.value_or(script.world.desc.lookahead_s >= 0))
        console.line("  prediction    from {}; {}", options.route ? "the route" : "motion",
                     counted(result.late_warnings, "late warning"));
    else
        console.line("  prediction    off");
}

} // namespace

std::string Verdict::headline() const {
    const ReplayResult &result = replayed.result;
    const std::string chunk =
        setup.play.script.has_one_window
            ? fmt::format("chunk within {:.6g} units", replayer.radius_and_required(setup.options).second)
            : "required chunk";
    if (result.late_frames > 0)
        return fmt::format("Late: in {} of {} ({}), a {} had not arrived.", grouped(result.late_frames),
                           counted(result.frames, "frame"), share_text(result.late_frames, result.frames), chunk);
    if (doubt().empty())
        return fmt::format("On time: in {} {}, every {} was there.", result.frames == 1 ? "its" : "all",
                           counted(result.frames, "frame"), chunk);
    return fmt::format("Not a fair test: no frame was late, but the path {}.",
                       result.stats.loads == 0 ? "came near no chunk" : "lies mostly outside the world");
}

std::string Verdict::doubt() const {
    const ReplayResult &result = replayed.result;
    const World &world = setup.world;
    const PlacedTracks &placed = setup.play.placed;
    const bool mostly_outside = result.outside_frames * 2 > result.frames;
    if (!mostly_outside && (result.stats.loads > 0 || result.late_frames > 0)) return {};
    return fmt::format("{} It spans {}; the world spans {}. {}",
                       mostly_outside ? fmt::format("The path is outside the world in {} of the frames.",
                                                    share_text(result.outside_frames, result.frames))
                                      : "The path comes near no chunk.",
                       describe_extent(world, placed.tracks),
                       describe_extent(world, world.spaces()[placed.tracks[0].samples[0].space]),
                       setup.placement.fit ? "Try a larger --radius."
                                           : "Use --fit, or place it with --offset and --scale.");
}

void Verdict::print_text(Console &console) const {
    const ReplayResult &result = replayed.result;
    console.line("{}\n", headline());
    print_conditions(*this, console);
    print_figures(result, console);
    for (const Replayed::Pool &pool : replayed.pools)
        console.line("  pool          {}: {} at most{}", excerpt(pool.name), bytes_text(pool.peak_bytes),
                     pool.budget_bytes > 0 ? ", of a budget of " + bytes_text(pool.budget_bytes) : "");
    if (!setup.options.save.empty())
        console.line("  save          {}, {}; {}", counted(result.stats.commits, "commit"),
                     counted(result.save_failures, "failure"), counted(result.entity_moves, "entity move"));
    std::vector<std::string> layers;
    for (size_t layer = 0; layer < scene.layers.size() && scene.layers.size() > 1; ++layer)
        if (late_in(replayed, layer) > 0)
            layers.push_back(
                fmt::format("{} in {}", grouped(late_in(replayed, layer)), excerpt(scene.layers[layer].name)));
    if (!layers.empty()) console.line("  late frames   {}", listed(layers, 8));
    if (!result.worst.empty()) console.line("\nWorst places:");
    print_places(result.worst, scene, console);
    print_advice(console);
}

void Verdict::print_advice(Console &console) const {
    if (!advice.empty()) console.line("\nWhat to try:");
    for (const Advice &one : advice) console.line("  {}", one.sentence());
}

std::string Verdict::advice_json() const {
    return json_array(advice, [](const Advice &one) {
        return fmt::format(R"({{"text":{},"options":{},"late_frames":{}}})", json_string(one.text),
                           json_array(one.options, json_string),
                           one.late_frames ? std::to_string(*one.late_frames) : "null");
    });
}

void Verdict::print_json(Console &console) const {
    const ReplayResult &result = replayed.result;
    std::vector<std::string> layers, pools;
    for (size_t layer = 0; layer < scene.layers.size(); ++layer) {
        std::vector<uint64_t> by_level;
        for (uint32_t lod = 0; lod <= setup.options.last_judged_lod; ++lod)
            by_level.push_back(late_in(replayed, layer, lod));
        if (!setup.play.script.layers[layer].shadow_of)
            layers.push_back(json_string(scene.layers[layer].name) + ":" + json_numbers(by_level));
    }
    for (const Replayed::Pool &pool : replayed.pools)
        pools.push_back(fmt::format(R"({}:{{"budget_bytes":{},"peak_bytes":{}}})", json_string(pool.name),
                                    pool.budget_bytes, pool.peak_bytes));
    const auto [radius, required] = replayer.radius_and_required(setup.options);
    console.line(R"({{{},"outside_frames":{},"radius":{},"required_radius":{},"commits":{},"save_failures":{},)"
                 R"("entity_moves":{},"late_by_layer":{{{}}},"pools":{{{}}},"advice":{}}})",
                 figures_json(result, scene), result.outside_frames, radius, required, result.stats.commits,
                 result.save_failures, result.entity_moves, fmt::join(layers, ","), fmt::join(pools, ","),
                 advice_json());
}

} // namespace ows::tools
