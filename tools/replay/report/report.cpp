#include "replay/report/report.hpp"

#include "common/text.hpp"
#include "report_page.hpp"

#include <fmt/ranges.h>

namespace ows::tools {
namespace {

constexpr uint64_t report_steps = 500;
constexpr uint64_t report_trail_points = 20000;

// The steps' cells have an allowance, in bytes of the page: some at the start, and the rest as the run goes on. Looking
// at cells is paid from it too, so it limits time as well as size. A step that finds it spent is brief.
constexpr double report_first_allowance = 1e6;
constexpr double report_later_allowance = 7e6;
constexpr uint64_t cells_looked_at_per_byte = 2;

enum TrailFlag : uint32_t { trail_late = 1, trail_jump = 2 };

std::string report_device_json(const Scene &scene) {
    const std::string limits =
        scene.device ? fmt::format(R"(,"bytesPerS":{},"depth":{})", scene.device->bytes_per_s, scene.device->depth)
                     : "";
    return fmt::format(R"({{"name":{}{}}})", json_string(scene.device_name), limits);
}

std::string report_space_json(const Scene &scene, uint16_t space, const Extent &visited) {
    std::string bounds;
    if (scene.packs != nullptr && space < scene.packs->spaces().size()) {
        const ows_space_info &info = scene.packs->spaces()[space];
        if (!std::equal(std::begin(info.min), std::end(info.min), std::begin(info.max)))
            bounds = fmt::format(R"(,"bounds":[{},{}])", json_numbers(info.min), json_numbers(info.max));
    }
    return fmt::format(R"({{"name":{},"visited":[{},{}]{}}})", json_string(scene.spaces[space]),
                       json_numbers(visited.min), json_numbers(visited.max), bounds);
}

std::string report_scene_fields(const Scene &scene) {
    const auto layer_json = [](const Scene::Layer &layer) {
        return fmt::format(R"({{"name":{},"cellSize":{}}})", json_string(layer.name), json_numbers(layer.cell_size));
    };
    const auto space_member = [&](const auto &item) {
        return fmt::format(R"("{}":{})", item.first, report_space_json(scene, item.first, item.second));
    };
    return fmt::format(
        R"("world":{},"device":{},"fps":{},"speed":{},"reach":{},"observerCount":{},"layers":{},"spaces":{})",
        json_string(scene.world_name), report_device_json(scene), scene.fps, scene.speed, std::min(scene.reach, 1e18),
        scene.observers.size(), json_array(scene.layers, layer_json), json_object(scene.visited, space_member));
}

std::string report_result_fields(const ReplayResult &result, const Conclusion &conclusion) {
    size_t cause = 0;
    const auto cause_member = [&](uint64_t frames) { return fmt::format(R"("{}":{})", cause_names[cause++], frames); };
    const ows_stats &stats = result.stats;
    return fmt::format(R"("headline":{},"failure":{},"warnings":{},"advice":{},"lateFrames":{},"lateByCause":{},)"
                       R"("loads":{},"assetLoads":{},"failures":{},"readBytes":{},"peakBytes":{},"firstWindow":{})",
                       json_string(conclusion.headline), json_string(conclusion.failure),
                       json_array(conclusion.warnings, json_string), json_array(conclusion.advice, json_string),
                       result.late_frames, json_object(result.late_by_cause, cause_member), stats.loads,
                       result.asset_loads, stats.failures, stats.read_bytes, stats.peak_bytes, result.first_window_s);
}

} // namespace

Report::Report(std::string file, const Scene &scene, Feedback &feedback)
    : file_(std::move(file)), scene_(scene), feedback_(feedback),
      step_frames_((std::max<uint64_t>(scene.frames, 1) - 1) / report_steps + 1),
      trail_frames_(scene.frames * std::min(scene.observers.size(), report_observers) / report_trail_points + 1),
      taker_(scene), worst_(taker_), meter_(scene.device), tables_(scene),
      trails_(std::min(scene.observers.size(), report_observers)) {}

void Report::on_frame(const ReplayFrame &frame) {
    taker_.follow(frame);
    worst_.on_frame(frame);
    extend_trails(frame);
    add_to_step(frame);
    if (step_.frames == step_frames_) end_step();
    end_path_s_ = frame.path_s;
}

bool Report::has_allowance() const {
    const double progress =
        static_cast<double>(steps_.size() * step_frames_) / static_cast<double>(std::max<uint64_t>(scene_.frames, 1));
    return static_cast<double>(tables_.bytes() + looking_cost_) <
           report_first_allowance + report_later_allowance * progress;
}

void Report::add_to_step(const ReplayFrame &frame) {
    if (step_.frames++ == 0) step_.first_frame = frame.number;
    if (step_.frames == 1 || is_much_worse(frame, step_.snapshot)) {
        // A step that has had a full snapshot takes another, or what was paid for the first would be lost.
        const bool is_full = step_.snapshot.detail == Snapshot::Detail::full || has_allowance();
        step_.snapshot = taker_.take(frame, is_full ? Snapshot::Detail::full : Snapshot::Detail::brief);
        looking_cost_ += step_.snapshot.cells.size() / cells_looked_at_per_byte;
    }
    step_.late_frames += frame.late() ? 1 : 0;
    for (size_t i = 0; i < trails_.size(); ++i)
        if (frame.observers[i].late) step_.late_observers.insert(i);
    step_.used_bytes = std::max(step_.used_bytes, frame.stats.used_bytes);
    step_.resident_bytes = std::max(step_.resident_bytes, frame.stats.resident_bytes);
    step_.budget_bytes = std::max(step_.budget_bytes, frame.stats.budget_bytes);
    step_.latency_s = frame.stats.latency_s;
    meter_.measure(frame, step_.device);
}

void Report::end_step() {
    const Step step = std::exchange(step_, {});
    // A brief step stays out of the chain of changes, so that the next full one need not repeat every cell.
    const std::string moment = step.snapshot.detail == Snapshot::Detail::full ? tables_.next_moment_json(step.snapshot)
                                                                              : tables_.lone_moment_json(step.snapshot);
    steps_.push_back(fmt::format(
        R"({{"first":{},"frames":{},"late":{},"lateObservers":{},"used":{},"resident":{},"budget":{},"latency":{:.3g},)"
        R"("seconds":{:.9g},"bytes":{:.9g},"slotSeconds":{:.9g},"reads":{},"moment":{}}})",
        step.first_frame, step.frames, step.late_frames, json_numbers(step.late_observers), step.used_bytes,
        step.resident_bytes, step.budget_bytes, step.latency_s, step.device.seconds, step.device.bytes,
        step.device.slot_seconds, step.device.reads, moment));
}

void Report::extend_trails(const ReplayFrame &frame) {
    for (size_t i = 0; i < trails_.size(); ++i) {
        const ReplayObserver &observer = frame.observers[i];
        Trail &trail = trails_[i];
        if (!observer.present || observer.at.teleport) trail.flags |= trail_jump;
        if (!observer.present) continue;
        if (observer.late) trail.flags |= trail_late;
        if (frame.number % trail_frames_ == 0 || frame.number + 1 == scene_.frames)
            trail.points +=
                fmt::format("{}{},{},{}", trail.points.empty() ? "" : ",", tables_.position_json(observer.at.position),
                            observer.at.space, std::exchange(trail.flags, 0));
    }
}

std::string Report::worst_json(const ReplayResult &result) {
    worst_.end_stretch();
    std::vector<std::string> places;
    for (const LateStretch &stretch : result.worst)
        if (const Snapshot *snapshot = worst_.find(stretch))
            places.push_back(fmt::format(
                R"({{"frame":{},"frames":{},"time":{:.3f},"position":[{}],"space":{},"cause":"{}","moment":{}}})",
                stretch.first_frame, stretch.frames, stretch.place.time_s,
                tables_.position_json(stretch.place.position), stretch.place.space, cause_names[stretch.cause()],
                tables_.lone_moment_json(*snapshot)));
    return json_array(places, std::identity{});
}

void Report::on_end(const ReplayResult &result, const Conclusion &conclusion) {
    if (step_.frames > 0 || steps_.empty()) end_step();
    feedback_.progress("Writing the report", 0, 0);
    const std::string worst = worst_json(result);
    const bool has_all_chunks = tables_.add_small_world();
    const std::string data = fmt::format(
        R"({{{},{},{},"hasAllChunks":{},"endTime":{:.3f},"worst":{},"trails":{},"steps":{}}})",
        report_scene_fields(scene_), report_result_fields(result, conclusion), tables_.fields_json(), has_all_chunks,
        end_path_s_, worst, json_array(trails_, [](const Trail &trail) { return "[" + trail.points + "]"; }),
        json_array(steps_, std::identity{}));
    // Without "<", no name can end the script that holds the data.
    file_.write(fmt::format("{}<style>\n{}</style>\n<script id=\"data\" type=\"application/json\">{}</script>\n"
                            "<script>\n\"use strict\";\n{}</script>\n",
                            report_markup, report_style, replace_all(data, "<", "\\u003c"),
                            fmt::join(report_scripts, "\n")));
    file_.close();
}

} // namespace ows::tools
