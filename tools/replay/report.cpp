#include "replay/report.hpp"

#include "common/text.hpp"
#include "replay/heat_map.hpp"
#include "report_page.hpp"

#include <cmath>
#include <map>

namespace ows::tools {
namespace {

constexpr uint64_t report_steps = 500;
constexpr uint64_t report_trail_points = 20000;
constexpr size_t report_observers = 256;
constexpr size_t report_runs = 1000; // Of cells in a row, for each state in one step.
constexpr double report_bins_across = 512;

enum TrailFlag : uint32_t { trail_late = 1, trail_jump = 2 };

// Space, layer, level, row, first column and length of each run of cells; or null if there are too many.
std::string runs_json(const std::set<std::array<int32_t, 6>> &columns) {
    std::vector<std::array<int32_t, 6>> runs;
    for (const auto &column : columns) {
        const bool same_row = !runs.empty() && std::equal(column.begin(), column.begin() + 4, runs.back().begin());
        if (same_row && int64_t{column[4]} - runs.back()[4] <= runs.back()[5])
            runs.back()[5] = column[4] - runs.back()[4] + 1;
        else if (runs.size() == report_runs)
            return "null";
        else
            runs.push_back({column[0], column[1], column[2], column[3], column[4], 1});
    }
    return json_array(runs, [](const auto &run) { return json_numbers(run); });
}

bool is_on_its_way(uint32_t state) {
    return state == OWS_CHUNK_QUEUED || state == OWS_CHUNK_LOADING || state == OWS_CHUNK_UNDELIVERED ||
           state == OWS_CHUNK_NEEDS_ASSETS;
}

} // namespace

Report::Report(std::string file, const Scene &scene, Feedback &feedback)
    : file_(std::move(file)), scene_(scene), feedback_(feedback), axes_(scene.ground_axes()), frames_(scene.frames),
      step_frames_((frames_ - 1) / report_steps + 1),
      trail_frames_(frames_ * std::min(scene.observers.size(), report_observers) / report_trail_points + 1),
      trails_(std::min(scene.observers.size(), report_observers)) {}

Report::Column Report::column_of(const ows_key &key) const {
    const std::array cell{key.x, key.y, key.z};
    return {key.space, key.layer, key.lod, cell[axes_[1]], cell[axes_[0]], cell[axes_[2]]};
}

std::string Report::place_json(const Sample &at) const {
    const double cell = scene_.finest_cell();
    const int decimals = cell > 0 ? static_cast<int>(std::clamp(std::ceil(2 - std::log10(cell)), 0.0, 12.0)) : 2;
    return fmt::format("{:.{}f},{:.{}f},{}", at.position[axes_[0]], decimals, at.position[axes_[1]], decimals,
                       at.space);
}

std::string Report::picture_of(const ReplayFrame &frame) const {
    std::vector<std::string> observers;
    for (const ReplayObserver &observer : frame.observers.first(trails_.size())) {
        if (!observer.present) continue;
        observers.push_back(fmt::format("[{},{}]", place_json(observer.at), observer.late));
    }
    std::set<Column> loading;
    std::set<Column> cached;
    std::set<Column> missing;
    for (const auto &[key, state, size, reserved] : frame.cells.in_play()) {
        if (key.layer == OWS_ASSET_LAYER || key.lod != 0) continue;
        if (is_on_its_way(state)) loading.insert(column_of(key));
        if (state == OWS_CHUNK_CACHED) cached.insert(column_of(key));
    }
    for (const Missing &one : frame.missing)
        if (one.cell.key.layer != OWS_ASSET_LAYER) missing.insert(column_of(one.cell.key));
    return fmt::format(R"("observers":{},"resident":{},"loading":{},"cached":{},"missing":{},"cause":"{}",)"
                       R"("counts":{{"resident":{},"loading":{},"cached":{},"missing":{}}})",
                       json_array(observers, std::identity{}), runs_json(resident_), runs_json(loading),
                       runs_json(cached), runs_json(missing), frame.late() ? cause_names[frame.cause] : "",
                       frame.stats.resident_chunks, std::max<uint64_t>(frame.stats.loading_chunks, loading.size()),
                       frame.stats.cached_chunks, missing.size());
}

void Report::extend_trails(const ReplayFrame &frame) {
    for (size_t i = 0; i < trails_.size(); ++i) {
        const ReplayObserver &observer = frame.observers[i];
        Trail &trail = trails_[i];
        if (!observer.present) continue;
        if (observer.late) trail.flags |= trail_late;
        if (observer.at.teleport) trail.flags |= trail_jump;
        if (frame.number % trail_frames_ == 0 || frame.number + 1 == frames_)
            trail.points += fmt::format("{}{},{}", trail.points.empty() ? "" : ",", place_json(observer.at),
                                        std::exchange(trail.flags, 0));
    }
}

void Report::on_frame(const ReplayFrame &frame) {
    for (const ows_event &event : frame.events) {
        if (event.kind == OWS_EVENT_LOAD) resident_.insert(column_of(event.key));
        if (event.kind == OWS_EVENT_EVICT) resident_.erase(column_of(event.key));
    }
    extend_trails(frame);
    if (frame.number % step_frames_ == 0) steps_.emplace_back();
    Step &step = steps_.back();
    // Only a frame that is twice as bad is drawn again, so a step takes few pictures.
    if (step.picture.empty() || frame.missing.size() > 2 * step.missing) {
        step.frame = frame.number;
        step.missing = frame.missing.size();
        step.picture = picture_of(frame);
    }
    if (frame.number == 0) before_ = frame.stats;
    if (!first_.present) first_ = frame.observers[0];
    step.late_frames += frame.late() ? 1 : 0;
    step.used_bytes = std::max(step.used_bytes, frame.stats.used_bytes);
    step.resident_bytes = std::max(step.resident_bytes, frame.stats.resident_bytes);
    step.read_bytes += frame.stats.read_bytes - before_.read_bytes;
    step.reads += frame.stats.reads - before_.reads;
    before_ = frame.stats;
}

std::string Report::maps_json() const {
    if (scene_.packs == nullptr) return "[]";
    const auto &visited = scene_.visited;
    const double across = std::max(report_bins_across / std::sqrt(static_cast<double>(visited.size())), 4.0);
    std::map<uint16_t, HeatMap> maps;
    for (const auto &[space, extent] : visited)
        maps.try_emplace(space, *scene_.packs, space, extent, 2 * scene_.reach, static_cast<size_t>(across));
    uint64_t count = 0;
    scene_.packs->for_each_chunk([&](const ows_chunk_entry &entry) {
        feedback_.progress("Drawing the map", count++, 0);
        if (const auto found = maps.find(entry.key.space); found != maps.end() && entry.key.lod == 0)
            found->second.add(entry);
    });
    return json_array(maps, [](const auto &item) { return item.second.to_json(); });
}

std::string Report::data_json(const ReplayResult &result) const {
    const auto step_json = [](const Step &step) {
        return fmt::format(R"({{"frame":{},"late":{},"used":{},"held":{},"bytes":{},"reads":{},{}}})", step.frame,
                           step.late_frames, step.used_bytes, step.resident_bytes, step.read_bytes, step.reads,
                           step.picture);
    };
    const auto stretch_json = [&](const LateStretch &stretch) {
        return fmt::format(R"({{"frame":{},"frames":{},"place":[{}],"cause":"{}"}})", stretch.first_frame,
                           stretch.frames, place_json(stretch.place), cause_names[stretch.cause()]);
    };
    const auto layer_json = [&](const Scene::Layer &layer) {
        return json_numbers(std::array{layer.cell_size[axes_[0]], layer.cell_size[axes_[1]]});
    };
    const ows_stats &stats = result.stats;
    return fmt::format(
        R"({{"world":{},"device":{},"axes":"{}{}","fps":{},"speed":{},"radius":{},"required":{},"box":{},"prefetch":{},)"
        R"("route":{},"frames":{},"lateFrames":{},"outsideFrames":{},"loads":{},"reads":{},"readBytes":{},"peakBytes":{},)"
        R"("budgetBytes":{},"firstWindow":{},"stepFrames":{},"spaces":{},"cellSizes":{},"worst":{},"maps":{},"trails":{},"steps":{}}})",
        json_string(scene_.world_name), json_string(scene_.device_name), "xyz"[axes_[0]], "xyz"[axes_[1]], scene_.fps,
        scene_.speed, first_.radius, first_.required_radius, first_.shape == OWS_SHAPE_BOX, true, false, result.frames,
        result.late_frames, result.outside_frames, stats.loads, stats.reads, stats.read_bytes, stats.peak_bytes,
        stats.budget_bytes, result.first_window_s, step_frames_, json_array(scene_.spaces, json_string),
        json_array(scene_.layers, layer_json), json_array(result.worst, stretch_json), maps_json(),
        json_array(trails_, [](const Trail &trail) { return "[" + trail.points + "]"; }),
        json_array(steps_, step_json));
}

void Report::on_end(const ReplayResult &result, const Conclusion &) {
    // Without "<", no name can end the script that holds the data.
    const std::string data = replace_all(data_json(result), "<", "\\u003c");
    file_.write(fmt::format("{}<style>\n{}</style>\n<script id=\"data\" type=\"application/json\">{}</script>\n"
                            "<script>\n{}{}</script>\n",
                            report_markup, report_style, data, report_map_script, report_script));
    file_.close();
}

} // namespace ows::tools
