#include "cli/verdict.hpp"

#include "common/text.hpp"

#include <fmt/ranges.h>

namespace ows::tools {
namespace {

std::string share_text(uint64_t part, uint64_t whole) {
    const double percent = 100 * static_cast<double>(part) / static_cast<double>(whole);
    return part > 0 && percent < 0.05 ? "under 0.1%" : fmt::format("{:.1f}%", percent);
}

// For frames that waited for a read to come back.
std::string remedy_for_latency(const ReplaySetup &setup) {
    const ReplayOptions &options = setup.options;
    const double margin = std::max(2 * (options.radius - options.required_radius), 2 * setup.world.finest_cell());
    const std::string wider =
        fmt::format("--radius {:.6g} --required {:.6g}", options.required_radius + margin, options.required_radius);
    if (!options.prefetch)
        return fmt::format("Prediction is off. Leave out --no-prefetch, or load before it is due: {}.", wider);
    if (options.route)
        return fmt::format("Reads began too late, as they do just after the start. Keep a margin loaded: {}.", wider);
    return fmt::format("Prediction cannot foresee sudden starts and turns. Keep a margin loaded: {}. Or, if the game "
                       "knows the way ahead, try --route.",
                       wider);
}

std::vector<std::string> remedies(const Verdict &verdict) {
    const ReplayResult &result = verdict.result;
    const ows_stats &stats = result.stats;
    std::vector<std::string> advice;
    if (stats.failures > 0) advice.emplace_back("Some chunks cannot be read. \"owstream verify\" names them all.");
    if (result.shortfall_bytes > 0) {
        const uint64_t needed = stats.budget_bytes + result.shortfall_bytes;
        advice.push_back(fmt::format("The required chunks need about {}, which is over the budget: try --budget {}KiB, "
                                     "or a smaller radius.",
                                     bytes_text(needed), (needed + needed / 2) / 1024 + 1));
    }
    if (!advice.empty()) return advice;

    const auto matters = [&](Cause cause) { return result.late_by_cause[cause] * 5 >= result.late_frames; };
    if (matters(cause_budget))
        advice.emplace_back("The budget is full, which leaves no room to read ahead: try a larger --budget.");
    if (matters(cause_bandwidth))
        advice.emplace_back(
            "The device cannot carry the bytes in time: try a smaller radius, a lower --speed or a faster --device.");
    if (matters(cause_callbacks))
        advice.emplace_back("Chunks are in memory, but their callbacks do not fit in the frame: move that work to the "
                            "prepare hook, or make --required less than --radius, so that they come early.");
    if (matters(cause_latency)) advice.push_back(remedy_for_latency(verdict.setup));
    if (verdict.setup.placed.teleports > 0 && !verdict.setup.options.route)
        advice.push_back(fmt::format("The path has {}. A portal in the world has the far side read ahead; otherwise a "
                                     "game needs a loading screen there.",
                                     counted(verdict.setup.placed.teleports, "teleport")));
    return advice;
}

void print_headline(const Verdict &verdict, Console &console) {
    const ReplayResult &result = verdict.result;
    const ReplayOptions &options = verdict.setup.options;
    if (result.late_frames > 0) {
        console.line("Late: in {} of {} ({}), a chunk within {:.6g} units had not arrived.",
                     grouped(result.late_frames), counted(result.frames, "frame"),
                     share_text(result.late_frames, result.frames), options.required_radius);
    } else if (verdict.doubt().empty()) {
        console.line("On time: in {} {}, every chunk within {:.6g} units was there.",
                     result.frames == 1 ? "its" : "all", counted(result.frames, "frame"), options.required_radius);
    } else {
        console.line("Not a fair test: no frame was late, but the path {}.",
                     result.stats.loads == 0 ? "came near no chunk" : "lies mostly outside the world");
    }
}

} // namespace

std::string places_json(std::span<const LateStretch> places, const World &world) {
    return json_array(places, [&](const LateStretch &late) {
        return fmt::format(R"({{"frame":{},"frames":{},"time_s":{},"position":{},"space":{},"cause":"{}"}})",
                           late.first_frame, late.frames, late.place.time_s, json_numbers(late.place.position),
                           json_string(world.spaces()[late.place.space].name), cause_names[late.cause()]);
    });
}

void print_places(std::span<const LateStretch> places, const ReplaySetup &setup, Console &console) {
    constexpr size_t most_shown = 5;
    for (const LateStretch &late : places.first(std::min(places.size(), most_shown))) {
        std::vector<std::string> parts;
        for (size_t axis = 0; axis < 3; ++axis)
            if (setup.world.is_sliced(axis))
                parts.push_back(fmt::format("{} {:.7g}", "xyz"[axis], late.place.position[axis]));
        if (setup.world.spaces().size() > 1)
            parts.push_back("in " + excerpt(setup.world.spaces()[late.place.space].name));
        console.line("  {} from {} into the path, at {}: {}", counted(late.frames, "frame"),
                     seconds_text(late.place.time_s), listed(parts), cause_names[late.cause()]);
    }
}

std::string Verdict::doubt() const {
    const World &world = setup.world;
    const PlacedTracks &placed = setup.placed;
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
    const ows_stats &stats = result.stats;
    const ReplayOptions &options = setup.options;
    print_headline(*this, console);
    console.line("");
    console.line("  played        {} at {} fps, {}{}",
                 seconds_text(static_cast<double>(result.frames - 1) / options.fps), options.fps,
                 counted(setup.placed.tracks.size(), "observer"),
                 setup.placement.fit ? fmt::format(", path scaled by {:.3g} to fit", setup.placed.fit_scale) : "");
    if (options.device)
        console.line("  device        {} (simulated: {} latency, {}/s, {} at once)",
                     setup.device_name.find('=') == std::string::npos ? setup.device_name : "your model",
                     seconds_text(options.device->latency_s),
                     bytes_text(static_cast<uint64_t>(options.device->bytes_per_s)),
                     counted(options.device->depth, "read"));
    else
        console.line("  device        this machine's disk, threads and clock");
    if (options.prefetch)
        console.line("  prediction    from {}; {}", options.route ? "the route" : "motion",
                     counted(result.late_warnings, "late warning"));
    else
        console.line("  prediction    off");
    console.line("  first window  {}", seconds_text(result.first_window_s));
    console.line("  chunks        {} loaded, {} evicted{}", grouped(stats.loads), grouped(stats.evictions),
                 stats.failures > 0 ? fmt::format(", {} failed", grouped(stats.failures)) : "");
    console.line("  reads         {}, of {} in all; {} wasted", grouped(stats.reads), bytes_text(stats.read_bytes),
                 bytes_text(stats.wasted_bytes));
    console.line("  memory        {} at most, of a budget of {}", bytes_text(stats.peak_bytes),
                 bytes_text(stats.budget_bytes));
    console.line("  update        {} us typically, {} us at p99, {} us at worst", result.update_p50_us,
                 result.update_p99_us, result.update_max_us);
    if (!options.save.empty())
        console.line("  save          {}, {}; {}", counted(stats.commits, "commit"),
                     counted(result.save_failures, "failure"), counted(result.entity_moves, "entity move"));
    if (!result.worst.empty()) console.line("\nWorst places:");
    print_places(result.worst, setup, console);
    print_remedies(console);
}

void Verdict::print_remedies(Console &console) const {
    if (result.late_frames == 0) return;
    console.line("\nWhat to try:");
    for (const std::string &remedy : remedies(*this)) console.line("  {}", remedy);
}

void Verdict::print_json(Console &console) const {
    const ows_stats &stats = result.stats;
    std::vector<std::string> causes;
    causes.reserve(cause_count);
    for (size_t cause = 0; cause < cause_count; ++cause)
        causes.push_back(fmt::format(R"("{}":{})", cause_names[cause], result.late_by_cause[cause]));
    console.line(R"({{"frames":{},"late_frames":{},"longest_late_frames":{},"outside_frames":{},"loads":{},)"
                 R"("evictions":{},"failures":{},"reads":{},"read_bytes":{},"wasted_bytes":{},"peak_bytes":{},)"
                 R"("budget_bytes":{},"shortfall_bytes":{},"radius":{},"required_radius":{},"first_window_ms":{:.3f},)"
                 R"("update_us":{{"p50":{},"p99":{},"max":{}}},"late_warnings":{},"commits":{},"save_failures":{},)"
                 R"("entity_moves":{},"late_causes":{{{}}},"worst_places":{}}})",
                 result.frames, result.late_frames, result.worst.empty() ? 0 : result.worst[0].frames,
                 result.outside_frames, stats.loads, stats.evictions, stats.failures, stats.reads, stats.read_bytes,
                 stats.wasted_bytes, stats.peak_bytes, stats.budget_bytes, result.shortfall_bytes, setup.options.radius,
                 setup.options.required_radius, result.first_window_s * 1000, result.update_p50_us,
                 result.update_p99_us, result.update_max_us, result.late_warnings, stats.commits, result.save_failures,
                 result.entity_moves, fmt::join(causes, ","), places_json(result.worst, setup.world));
}

} // namespace ows::tools
