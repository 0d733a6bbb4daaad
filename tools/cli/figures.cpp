#include "cli/figures.hpp"

#include "common/text.hpp"

#include <fmt/ranges.h>

namespace ows::tools {

std::string share_text(uint64_t part, uint64_t whole) {
    const double percent = 100 * static_cast<double>(part) / static_cast<double>(whole);
    return part > 0 && percent < 0.05 ? "under 0.1%" : fmt::format("{:.1f}%", percent);
}

std::string places_json(std::span<const LateStretch> places, const Scene &scene) {
    return json_array(places, [&](const LateStretch &late) {
        return fmt::format(R"({{"frame":{},"frames":{},"time_s":{},"position":{},"space":{},"cause":"{}"}})",
                           late.first_frame, late.frames, late.place.time_s, json_numbers(late.place.position),
                           json_string(scene.spaces[late.place.space]), cause_names[late.cause()]);
    });
}

std::string figures_json(const ReplayResult &result, const Scene &scene) {
    const ows_stats &stats = result.stats;
    std::vector<std::string> causes;
    causes.reserve(cause_count);
    for (size_t cause = 0; cause < cause_count; ++cause)
        causes.push_back(fmt::format(R"("{}":{})", cause_names[cause], result.late_by_cause[cause]));
    return fmt::format(
        R"("frames":{},"late_frames":{},"longest_late_frames":{},"loads":{},"evictions":{},"failures":{},)"
        R"("asset_loads":{},"asset_evictions":{},"asset_bytes":{},"reads":{},"read_bytes":{},)"
        R"("wasted_bytes":{},"peak_bytes":{},"budget_bytes":{},"shortfall_bytes":{},"first_window_ms":{:.3f},)"
        R"("update_us":{{"p50":{},"p99":{},"max":{}}},"late_warnings":{},"late_causes":{{{}}},"worst_places":{})",
        result.frames, result.late_frames, result.worst.empty() ? 0 : result.worst[0].frames, stats.loads,
        stats.evictions, stats.failures, result.asset_loads, result.asset_evictions, result.asset_bytes, stats.reads,
        stats.read_bytes, stats.wasted_bytes, stats.peak_bytes, stats.budget_bytes, result.shortfall_bytes,
        result.first_window_s * 1000, result.update_p50_us, result.update_p99_us, result.update_max_us,
        result.late_warnings, fmt::join(causes, ","), places_json(result.worst, scene));
}

void print_figures(const ReplayResult &result, Console &console) {
    const ows_stats &stats = result.stats;
    console.line("  first window  {}", seconds_text(result.first_window_s));
    console.line("  chunks        {} loaded, {} evicted{}", grouped(stats.loads), grouped(stats.evictions),
                 stats.failures > 0 ? fmt::format(", {} failed", grouped(stats.failures)) : "");
    if (result.asset_loads > 0)
        console.line("  assets        {} loaded, of {} in all; {} evicted", grouped(result.asset_loads),
                     bytes_text(result.asset_bytes), grouped(result.asset_evictions));
    console.line("  reads         {}, of {} in all; {} wasted", grouped(stats.reads), bytes_text(stats.read_bytes),
                 bytes_text(stats.wasted_bytes));
    console.line("  memory        {} at most, of a budget of {}", bytes_text(stats.peak_bytes),
                 bytes_text(stats.budget_bytes));
    console.line("  update        {} us typically, {} us at p99, {} us at worst", result.update_p50_us,
                 result.update_p99_us, result.update_max_us);
}

void print_places(std::span<const LateStretch> places, const Scene &scene, Console &console) {
    constexpr size_t most_shown = 5;
    for (const LateStretch &late : places.first(std::min(places.size(), most_shown))) {
        std::vector<std::string> parts;
        for (size_t axis = 0; axis < 3; ++axis)
            if (std::ranges::any_of(scene.layers, [&](const Scene::Layer &layer) { return layer.cell_size[axis] > 0; }))
                parts.push_back(fmt::format("{} {:.7g}", "xyz"[axis], late.place.position[axis]));
        if (scene.spaces.size() > 1) parts.push_back("in " + excerpt(scene.spaces[late.place.space]));
        console.line("  {} from {} into the path, at {}: {}", counted(late.frames, "frame"),
                     seconds_text(late.place.time_s), listed(parts), cause_names[late.cause()]);
    }
}

} // namespace ows::tools
