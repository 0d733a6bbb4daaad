#include "replay/playback.hpp"

#include "common/strict_json.hpp"
#include "common/text.hpp"
#include "replay/key_map.hpp"
#include "replay/script/observer_setup.hpp"
#include "replay/script/recorded.hpp"
#include "replay/tally.hpp"

#include <utility>

namespace ows::tools {
namespace {

void read_stats(const nlohmann::json &json, ows_stats &stats) {
    const auto count = [&](const char *name) {
        return static_cast<uint64_t>(whole_in(json.at(name), INT64_MIN, INT64_MAX));
    };
    for (const auto &[name, field] : {std::pair("budget", &ows_stats::budget_bytes),
                                      {"used", &ows_stats::used_bytes},
                                      {"peak", &ows_stats::peak_bytes},
                                      {"resident", &ows_stats::resident_bytes},
                                      {"shortfall", &ows_stats::shortfall_bytes},
                                      {"cached", &ows_stats::cached_chunks},
                                      {"loading", &ows_stats::loading_chunks},
                                      {"chunks", &ows_stats::resident_chunks},
                                      {"jobs", &ows_stats::pending_jobs},
                                      {"reads", &ows_stats::reads},
                                      {"read", &ows_stats::read_bytes},
                                      {"wasted", &ows_stats::wasted_bytes}})
        stats.*field = count(name);
    stats.latency_s = json.at("latency_s").is_number() ? json.at("latency_s").get<double>() : 0;
    stats.bytes_per_s = json.at("bytes_per_s").is_number() ? json.at("bytes_per_s").get<double>() : 0;
}

} // namespace

// Gathers the notes of one frame at a time. A frame ends where the next begins.
class Playback::Frames final : public CellView {
public:
    Frames(const Playback &trace, std::span<ReplayListener *const> listeners)
        : trace_(trace), naming_(trace.naming_), listeners_(listeners), observers_(trace.cast_.size()),
          coming_(observers_), is_arriving_(observers_.size(), true) {
        std::vector<size_t> tracks(observers_.size());
        for (const auto &[number, role] : trace.cast_) tracks[role.observer] = role.track;
        for (const size_t track : tracks) cursors_.emplace_back(trace.placed_.tracks[track]);
    }

    [[nodiscard]] std::vector<ows_cell_entry> in_play() const override { return cells_; }
    [[nodiscard]] std::string reason(const ows_key &key) const override {
        const auto found = reasons_.find(key);
        return found != reasons_.end() ? found->second : "";
    }

    void take(const Note &note) {
        const std::string &verb = note.verb();
        if (verb == "frame") begin_frame(note);
        if (verb == "outcome") take_outcome(note);
        if (verb == "cells") cells_.clear();
        if (verb == "cell") cells_.push_back(cell_of(note));
        if (verb == "missing") reasons_[unclaimed_.emplace_back(cell_of(note)).key] = note.text(4);
        if (is_one_of(verb, {"load", "evict", "fail", "event"})) take_event(note);
        if (is_one_of(verb, {"observer", "remove", "late"}) && trace_.cast_.contains(note.whole(1)))
            take_observer(trace_.cast_.at(note.whole(1)).observer, note);
    }

    ReplayResult end() {
        end_frame();
        tally_.end();
        return result_;
    }

private:
    [[nodiscard]] ows_key key_of(const Note &note) const { return naming_.key(note[1]).value_or(ows_key{}); }
    [[nodiscard]] ows_cell_entry cell_of(const Note &note) const {
        return {key_of(note), static_cast<uint32_t>(note.whole(2, 255)),
                static_cast<uint32_t>(note.whole(3, UINT32_MAX)), 0};
    }

    void take_event(const Note &note) {
        ows_event &event = events_.emplace_back();
        event.key = key_of(note);
        event.text = "";
        const bool is_asset = event.key.layer == OWS_ASSET_LAYER;
        if (note.verb() == "event") {
            // Any other kind would be counted as the load or the evict that it is not.
            event.kind = note[2] == int{OWS_EVENT_LATE_WARNING} ? uint32_t{OWS_EVENT_LATE_WARNING} : 0;
        } else if (note.verb() == "fail") {
            event.kind = OWS_EVENT_FAIL;
            if (result_.stats.failures++ == 0) result_.first_failure = note.text(3);
        } else if (event.size = note.whole(2, UINT32_MAX); note.verb() == "load") {
            event.kind = is_asset ? OWS_EVENT_ASSET_LOAD : OWS_EVENT_LOAD;
            result_.stats.loads += is_asset ? 0 : 1;
        } else {
            event.kind = is_asset ? OWS_EVENT_ASSET_EVICT : OWS_EVENT_EVICT;
            result_.stats.evictions += is_asset ? 0 : 1;
        }
    }

    void take_observer(uint32_t observer, const Note &note) {
        if (note.verb() == "late") {
            lacks_[observer] = note.whole(2, INT64_MAX);
            for (const ows_cell_entry &cell : std::exchange(unclaimed_, {})) missing_.push_back({cell, observer});
        } else if (note.verb() == "remove") {
            coming_[observer].present = false;
        } else {
            const ObserverSetup setup = read_observer_setup({note[2], note.place()}, trace_.world_, {"name"});
            coming_[observer] = {{}, true, false, setup.radius(), setup.required_radius(), setup.shape};
        }
    }

    // A later one, after a poll, replaces the update's own.
    void take_outcome(const Note &note) {
        if (!note[1].is_null()) update_s_ = note.seconds(1);
        read_stats(note[2], result_.stats);
        missing_.clear();
        lacks_.clear();
        reasons_.clear();
    }

    void begin_frame(const Note &note) {
        end_frame();
        has_frame_ = true;
        path_s_ = note.number(1) - trace_.first_time_s_;
        time_s_ = note.number(3) - trace_.first_clock_s_;
        for (size_t i = 0; i < observers_.size(); ++i) {
            const ReplayObserver before = std::exchange(observers_[i], coming_[i]);
            const Sample &at = observers_[i].at = cursors_[i].at(path_s_);
            if (before.present && (at.teleport || at.position != before.at.position)) is_arriving_[i] = false;
            if (trace_.curtains_.contains({path_s_, i}) && at.teleport) is_arriving_[i] = true;
        }
    }

    // Returns how many cells are missing.
    uint64_t judge() {
        uint64_t most = 0;
        bool is_loading = false;
        for (uint32_t i = 0; i < observers_.size(); ++i) {
            if (observers_[i].present && !lacks_.contains(i)) is_arriving_[i] = false;
            observers_[i].late = observers_[i].present && lacks_.contains(i) && !is_arriving_[i];
            if (observers_[i].late) most = std::max({most, lacks_[i], uint64_t{1}});
            is_loading = is_loading || (observers_[i].present && is_arriving_[i]);
        }
        if (std::exchange(is_loading_, is_loading_ && is_loading)) result_.first_window_s = time_s_;
        std::erase_if(missing_, [this](const Missing &one) { return !observers_[one.observer].late; });
        KeySet distinct;
        for (const Missing &one : missing_) distinct.insert(one.cell.key);
        return std::max<uint64_t>(most, distinct.size());
    }

    void end_frame() {
        if (!has_frame_) return;
        const uint64_t count = judge();
        const ows_stats &stats = result_.stats;
        const Cause cause =
            guess_cause(missing_, {stats, seems_short_of_bandwidth(stats) ? cause_bandwidth : cause_latency,
                                   [this](uint8_t layer) { return trace_.is_generated_[layer]; }});
        const ReplayFrame frame{result_.frames, time_s_, update_s_, path_s_, observers_, missing_,
                                count,          cause,   events_,   {},      stats,      *this};
        tally_.add(frame, std::chrono::nanoseconds(static_cast<int64_t>(update_s_ * 1e9)));
        for (ReplayListener *listener : listeners_) listener->on_frame(frame);
        events_.clear();
        missing_.clear();
        lacks_.clear();
    }

    const Playback &trace_;
    const Naming &naming_;
    const std::span<ReplayListener *const> listeners_;
    ReplayResult result_;
    Tally tally_{result_, nullptr};
    std::vector<TrackCursor> cursors_;
    std::vector<ReplayObserver> observers_, coming_;
    std::vector<bool> is_arriving_;
    std::vector<ows_cell_entry> cells_, unclaimed_;
    std::vector<ows_event> events_;
    std::vector<Missing> missing_;
    std::map<uint32_t, uint64_t> lacks_; // By observer.
    KeyMap<std::string> reasons_;
    double time_s_ = 0, path_s_ = 0, update_s_ = 0;
    bool has_frame_ = false, is_loading_ = true;
};

Playback::Playback(const std::string &file, Feedback &feedback) : file_(file), is_generated_(256) {
    std::vector<Path> paths{read_path(file, {}, feedback)};
    text_ = std::move(paths[0].notes);
    first_time_s_ = paths[0].first_time_s;
    std::map<std::string, size_t> tracks;
    for (const Track &track : paths[0].tracks) tracks.emplace(track.observer, tracks.size());
    for_each_note(file, text_, feedback, [&](const Note &note) {
        survey(note, tracks);
        if (note.verb() != "wait" || !cast_.contains(note.whole(1))) return;
        const Role &role = cast_.at(note.whole(1));
        if (const auto since_s = standing_since_teleport(paths[0].tracks[role.track], note.number(2) - first_time_s_))
            curtains_.emplace(*since_s, role.observer);
    });
    if (!is_trace_)
        refuse(
            "{} is not a trace, which a game writes with ows_world_set_trace. For a page of a path or a recording, use "
            "\"owstream replay WORLD PATH --report FILE.html\".",
            file);
    if (scene_.frames == 0 || cast_.empty())
        refuse("{} has no frame: the game made no update while it was traced.", file);
    paths[0].unplayable.clear();
    placed_ = place_paths(std::move(paths), world_, {}, feedback);
    const Scene named = Scene::of(world_);
    scene_.layers = named.layers;
    scene_.spaces = named.spaces;
    scene_.assets = assets_;
    scene_.visited = extents_by_space(placed_.tracks);
    scene_.device_name = "the game's own";
    if (last_clock_s_ > first_clock_s_)
        scene_.fps = std::clamp(static_cast<double>(scene_.frames - 1) / (last_clock_s_ - first_clock_s_), 0.01, 1e4);
}

void Playback::survey(const Note &note, const std::map<std::string, size_t> &tracks) {
    naming_.take(note);
    const std::string &verb = note.verb();
    if (verb == "setup") {
        check_setup_version(note);
        is_trace_ = note[2].value("trace", false);
        scene_.world_name = note[2].at("world").get<std::string>();
    } else if (verb == "layer") {
        is_generated_[naming_.layer(note[1])] = note[2].contains("filled_by");
    } else if (verb == "frame") {
        last_clock_s_ = note.number(3);
        if (scene_.frames++ == 0) first_clock_s_ = last_clock_s_;
    } else if (verb == "observer" && tracks.contains(std::to_string(note.whole(1)))) {
        const Role role{static_cast<uint32_t>(cast_.size()), tracks.at(std::to_string(note.whole(1)))};
        if (cast_.emplace(note.whole(1), role).second)
            scene_.observers.push_back(fmt::format("observer {}", note.whole(1)));
        if (const std::string name = note[2].value("name", ""); !name.empty())
            scene_.observers[cast_.at(note.whole(1)).observer] = name;
        scene_.reach = std::max(scene_.reach, read_observer_setup({note[2], note.place()}, world_, {"name"}).radius());
    }
}

ReplayResult Playback::play(std::span<ReplayListener *const> listeners, Feedback &feedback) const {
    Frames frames(*this, listeners);
    for_each_note(file_, text_, feedback, [&](const Note &note) { frames.take(note); });
    return frames.end();
}

} // namespace ows::tools
