#include "replay/replay.hpp"

#include "replay/churn.hpp"
#include "replay/director.hpp"
#include "replay/tally.hpp"

namespace ows::tools {
namespace {

class LiveCells final : public CellView {
public:
    explicit LiveCells(const World &world) : world_(world) {}

    [[nodiscard]] std::vector<ows_cell_entry> in_play() const override { return list_cells(world_, 0, 0); }
    [[nodiscard]] std::string reason(const ows_key &key) const override {
        auto info = sized<ows_chunk_info>();
        return ows_chunk_get_info(world_.get(), &key, &info, nullptr) == OWS_OK ? info.reason : "";
    }

private:
    const World &world_;
};

Cause guess_cause(Stage &stage, const Lateness &lateness, const ows_stats &stats) {
    const Device &device = stage.device();
    const Cause of_device = device.is_short_of_bandwidth(stats) ? cause_bandwidth
                            : device.is_saturated()             ? cause_saturation
                                                                : cause_latency;
    return guess_cause(lateness.missing,
                       {stats, of_device, [&](uint8_t layer) { return stage.stand_ins().fills(layer); }});
}

uint8_t named_layer(const Script &script, uint8_t layer) {
    return layer < script.layers.size() ? script.layers[layer].shadow_of.value_or(layer) : layer;
}

void count_by_layer(const Lateness &lateness, const Script &script, Replayed &replayed) {
    std::map<uint8_t, uint32_t> finest;
    uint32_t finest_of_all = lateness.count > 0 ? 0 : OWS_MAX_LODS;
    for (const auto &[layer, lod] : lateness.finest_lod) {
        uint32_t &known = finest.try_emplace(named_layer(script, layer), lod).first->second;
        known = std::min(known, lod);
        finest_of_all = std::min(finest_of_all, lod);
    }
    for (uint32_t lod = finest_of_all; lod < OWS_MAX_LODS; ++lod) ++replayed.late_by_level[lod];
    for (const auto &[layer, first] : finest)
        for (uint32_t lod = first; lod < OWS_MAX_LODS; ++lod) ++replayed.late_by_layer[layer][lod];
}

std::vector<Replayed::Pool> pools_of(const World &world) {
    std::vector<Replayed::Pool> pools;
    for (auto info = sized<ows_pool_info>();
         ows_pool_get_info(world.get(), static_cast<uint32_t>(pools.size()), &info, nullptr) == OWS_OK;)
        pools.push_back({info.name, info.budget_bytes < endless_bytes ? info.budget_bytes : 0, info.peak_bytes});
    return pools;
}

} // namespace

std::pair<double, double> Replayer::radius_and_required(const ReplayOptions &options) const {
    std::pair<double, double> largest;
    for (const Step &step : play_.script.steps) {
        const auto *described = std::get_if<step::Describe>(&step.action);
        if (described == nullptr) continue;
        const ObserverSetup setup = options.overridden(described->setup);
        largest = {std::max(largest.first, setup.radius()), std::max(largest.second, setup.required_radius())};
    }
    return largest;
}

Scene Replayer::scene(const ReplayOptions &options) const {
    const Schedule schedule(play_, options);
    Scene scene = Scene::of(catalogue_);
    for (const Script::Role &role : play_.script.cast) scene.observers.push_back(role.name);
    scene.visited = extents_by_space(play_.placed.tracks);
    scene.reach = radius_and_required(options).first;
    scene.frames = schedule.frames();
    scene.fps = schedule.fps();
    scene.speed = options.speed;
    scene.device = options.device;
    scene.packs = &catalogue_;
    return scene;
}

Replayed Replayer::replay(const ReplayOptions &options, Feedback &feedback, std::span<ReplayListener *const> listeners,
                          std::span<const LateFrame> causes) {
    Replayed replayed;
    ReplayResult &result = replayed.result;
    Stage stage(catalogue_, presence_, play_.script, options, result);
    Device &device = stage.device();
    Cast cast(play_, options, stage.world().get());
    Director director(play_, options, stage, cast, feedback, result);
    LatenessJudge judge(stage.world(), cast, play_.script.is_recorded ? nullptr : &presence_, options.last_judged_lod);
    Tally tally(result, play_.script.is_endless() ? nullptr : &catalogue_);
    const LiveCells cells(stage.world());
    Churn churn(options.churn);

    director.begin();
    result.first_window_s = director.loading_s();
    const Schedule &schedule = director.schedule();
    const uint64_t frames = std::min(schedule.frames() - 1, options.last_frame.value_or(UINT64_MAX)) + 1;
    bool is_loading = !play_.script.world.is_warm;
    double next_churn_s = schedule.at(0).clock_s + 1;
    for (uint64_t number = 0; number < frames && !(options.until_late && result.late_frames > 0); ++number) {
        feedback.progress("Replaying", number, frames);
        director.prepare(number);
        for (; options.churn > 0 && next_churn_s <= schedule.at(number).clock_s; next_churn_s += 1)
            result.entity_moves += churn.stir(stage.world());

        const double time_s = device.now_s();
        const std::chrono::nanoseconds taken = director.update(number);
        const double update_s = std::max(device.now_s() - time_s, std::chrono::duration<double>(taken).count());
        result.stats = stage.world().stats();
        const Lateness lateness = judge.judge();
        if (is_loading) result.first_window_s = time_s - director.first_time_s();
        is_loading = is_loading && (cast.any_is_arriving() || result.stats.observers == 0);
        count_by_layer(lateness, play_.script, replayed);
        Cause cause = cause_latency;
        if (lateness.count > 0) {
            cause = replayed.late.size() < causes.size() ? causes[replayed.late.size()].cause
                                                         : guess_cause(stage, lateness, result.stats);
            replayed.late.push_back({static_cast<uint32_t>(number), static_cast<uint32_t>(lateness.count), cause});
        }
        const std::vector<DeviceRead> reads = device.take_reads();
        const ReplayFrame frame{number,           time_s,
                                update_s,         schedule.at(number).path_s,
                                cast.observers(), lateness.missing,
                                lateness.count,   cause,
                                stage.events(),   reads,
                                result.stats,     cells};
        tally.add(frame, taken);
        for (ReplayListener *listener : listeners) listener->on_frame(frame);
        for (const ows_event &event : stage.events())
            if (event.kind == OWS_EVENT_LOAD) replayed.loaded_layers.set(named_layer(play_.script, event.key.layer));
        stage.events().clear();
    }
    tally.end();
    if (!options.save.empty()) stage.flush();
    result.stats.commits = stage.world().stats().commits;
    replayed.pools = pools_of(stage.world());
    return replayed;
}

} // namespace ows::tools
