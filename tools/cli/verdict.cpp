#include "cli/verdict.hpp"

#include "common/text.hpp"

#include <cmath>

namespace ows::tools {
namespace {

std::string share_text(uint64_t part, uint64_t whole) {
    const double percent = 100 * static_cast<double>(part) / static_cast<double>(whole);
    return part > 0 && percent < 0.05 ? "under 0.1%" : fmt::format("{:.1f}%", percent);
}

// The least time that these reads can take: the pipe or the slots set it.
double busy_seconds(const DeviceModel &device, const ows_stats &stats) {
    const double pipe_s = static_cast<double>(stats.read_bytes) / device.bytes_per_s;
    return std::max(pipe_s, (pipe_s + static_cast<double>(stats.reads) * device.latency_s) / device.depth);
}

std::vector<std::string> remedies(const Verdict &verdict) {
    const ReplayResult &result = verdict.result;
    const ReplayOptions &options = verdict.options;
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

    const double busy_s = options.device ? busy_seconds(*options.device, stats) : 0;
    if (busy_s > 0.8 * (result.first_window_s + static_cast<double>(result.frames) / options.fps)) {
        advice.emplace_back(
            "The device is reading flat out: try a smaller radius, a lower --speed or a faster --device.");
    } else if (stats.peak_bytes > stats.budget_bytes / 10 * 9 && options.required_radius < options.radius) {
        advice.emplace_back("The budget is full, which may leave no room to load ahead: try a larger --budget.");
    } else {
        if (options.required_radius == options.radius)
            advice.emplace_back("The whole window is required, so each chunk is due in the frame that asks for it.");
        const double margin = std::max(2 * (options.radius - options.required_radius), 2 * verdict.world.finest_cell());
        advice.push_back(fmt::format("Load chunks before they are needed: --radius {:.6g} --required {:.6g}.",
                                     options.required_radius + margin, options.required_radius));
    }
    if (verdict.placed.teleports > 0)
        advice.push_back(fmt::format("The path has {}; a game hides those behind a loading screen, or preloads the far "
                                     "side with a second observer.",
                                     counted(verdict.placed.teleports, "teleport")));
    return advice;
}

void print_headline(const Verdict &verdict, Console &console) {
    const ReplayResult &result = verdict.result;
    const ReplayOptions &options = verdict.options;
    if (result.late_frames > 0) {
        console.line("Late: in {} of {} ({}), a chunk within {:.6g} units had not arrived.",
                     grouped(result.late_frames), counted(result.frames, "frame"),
                     share_text(result.late_frames, result.frames), options.required_radius);
        console.line("The longest wait was {}, at {} into the path.",
                     seconds_text(static_cast<double>(result.longest_late_frames) / options.fps),
                     seconds_text(static_cast<double>(result.longest_late_start) / options.fps * options.speed));
    } else if (verdict.doubt().empty()) {
        console.line("On time: in {} {}, every chunk within {:.6g} units was there.",
                     result.frames == 1 ? "its" : "all", counted(result.frames, "frame"), options.required_radius);
    } else {
        console.line("Not a fair test: no frame was late, but the path {}.",
                     result.stats.loads == 0 ? "came near no chunk" : "lies mostly outside the world");
    }
}

} // namespace

std::string Verdict::doubt() const {
    const bool mostly_outside = result.outside_frames * 2 > result.frames;
    if (!mostly_outside && (result.stats.loads > 0 || result.late_frames > 0)) return {};
    return fmt::format("{} It spans {}; the world spans {}. {}",
                       mostly_outside ? fmt::format("The path is outside the world in {} of the frames.",
                                                    share_text(result.outside_frames, result.frames))
                                      : "The path comes near no chunk.",
                       describe_extent(world, placed.tracks),
                       describe_extent(world, world.spaces()[placed.tracks[0].samples[0].space]),
                       fitted ? "Try a larger --radius." : "Use --fit, or place it with --offset and --scale.");
}

void Verdict::print_text(Console &console) const {
    const ows_stats &stats = result.stats;
    print_headline(*this, console);
    console.line("");
    console.line("  played        {} at {} fps, {}{}",
                 seconds_text(static_cast<double>(result.frames - 1) / options.fps), options.fps,
                 counted(placed.tracks.size(), "observer"),
                 fitted ? fmt::format(", path scaled by {:.3g} to fit", placed.fit_scale) : "");
    if (options.device)
        console.line("  device        {} (simulated: {} latency, {}/s, {} at once)", device_name,
                     seconds_text(options.device->latency_s),
                     bytes_text(static_cast<uint64_t>(options.device->bytes_per_s)),
                     counted(options.device->depth, "read"));
    else
        console.line("  device        this machine's disk, threads and clock");
    console.line("  first window  {}", seconds_text(result.first_window_s));
    console.line("  chunks        {} loaded, {} evicted{}", grouped(stats.loads), grouped(stats.evictions),
                 stats.failures > 0 ? fmt::format(", {} failed", grouped(stats.failures)) : "");
    console.line("  reads         {}, of {} in all; {} wasted", grouped(stats.reads), bytes_text(stats.read_bytes),
                 bytes_text(stats.wasted_bytes));
    console.line("  memory        {} at most, of a budget of {}", bytes_text(stats.peak_bytes),
                 bytes_text(stats.budget_bytes));
    console.line("  update        {} us typically, {} us at p99, {} us at worst", result.update_p50_us,
                 result.update_p99_us, result.update_max_us);
    if (result.late_frames == 0) return;
    console.line("\nWhat to try:");
    for (const std::string &remedy : remedies(*this)) console.line("  {}", remedy);
}

void Verdict::print_json(Console &console) const {
    const ows_stats &stats = result.stats;
    console.line(R"({{"frames":{},"late_frames":{},"longest_late_frames":{},"outside_frames":{},"loads":{},)"
                 R"("evictions":{},"failures":{},"reads":{},"read_bytes":{},"wasted_bytes":{},"peak_bytes":{},)"
                 R"("budget_bytes":{},"shortfall_bytes":{},"radius":{},"required_radius":{},"first_window_ms":{:.3f},)"
                 R"("update_us":{{"p50":{},"p99":{},"max":{}}}}})",
                 result.frames, result.late_frames, result.longest_late_frames, result.outside_frames, stats.loads,
                 stats.evictions, stats.failures, stats.reads, stats.read_bytes, stats.wasted_bytes, stats.peak_bytes,
                 stats.budget_bytes, result.shortfall_bytes, options.radius, options.required_radius,
                 result.first_window_s * 1000, result.update_p50_us, result.update_p99_us, result.update_max_us);
}

} // namespace ows::tools
