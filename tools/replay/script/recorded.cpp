#include "replay/script/recorded.hpp"

#include "common/stable_order.hpp"
#include "common/strict_json.hpp"
#include "common/text.hpp"
#include "replay/script/habit_reader.hpp"

#include <set>

namespace ows::tools {
namespace {

constexpr double usual_frame_s = 1.0 / 60;

// To the library, 0 means the default.
double none_for_zero(const nlohmann::json &value) {
    return value.get<double>() != 0 ? value.get<double>() : double{OWS_NONE};
}

WorldSetup read_world_setup(const Note &note) {
    check_setup_version(note);
    const nlohmann::json &json = note[2];
    const auto bytes = [&](const char *name) { return static_cast<uint64_t>(whole_in(json.at(name), 0, INT64_MAX)); };
    WorldSetup setup;
    setup.desc.total_limit_bytes = bytes("total_limit");
    setup.desc.write_headroom_bytes = bytes("write_headroom");
    setup.desc.index_cache_bytes = bytes("index_cache");
    setup.desc.frame_budget_s =
        json.at("frame_budget_s").is_null() ? INFINITY : json.at("frame_budget_s").get<double>();
    setup.desc.hysteresis_cells = none_for_zero(json.at("hysteresis_cells"));
    setup.desc.hysteresis_s = json.at("hysteresis_s").is_null() ? INFINITY : none_for_zero(json.at("hysteresis_s"));
    if (!json.at("lookahead_s").is_null()) setup.desc.lookahead_s = none_for_zero(json.at("lookahead_s"));
    setup.desc.max_requests = static_cast<uint32_t>(whole_in(json.at("max_requests"), 1, UINT32_MAX));
    setup.workers = static_cast<uint32_t>(whole_in(json.at("workers"), 0, 256));
    setup.polls = json.value("polls", false);
    setup.prepares = json.value("prepares", false);
    setup.has_own_clock = json.value("own_clock", false);
    setup.is_warm = json.value("warm", false);
    return setup;
}

class SetupReader {
public:
    SetupReader(const Path &path, size_t first_track, World &world, Script &script)
        : path_(path), first_track_(first_track), world_(world), script_(script), leads_(!script.is_recorded),
          naming_(world), habits_(script, naming_) {
        for (size_t i = 0; i < path.tracks.size(); ++i) tracks_[path.tracks[i].observer] = first_track + i;
    }

    void take(const Note &note) {
        const std::string &verb = note.verb();
        line_ = static_cast<uint32_t>(note.line());
        if (verb == "setup" && leads_) script_.world = read_world_setup(note);
        if (verb == "setup" && !leads_) check_setup_version(note);
        if (naming_.take(note) || habits_.take(note) || take_observer(note)) return;
        if (verb == "frame") take_frame(note);
        if (verb == "again" && !frames_.empty()) ++frames_.back().updates;
        if (verb == "layer") take_layer(note);
        if (verb == "pool") take_pool(note);
        if (verb == "mount" || verb == "restore") unplayed_.insert(verb);
        if (leads_) take_for_world(note);
    }

    void end(Feedback &feedback) {
        habits_.end();
        for (const auto &[fine, proxy] : proxies_)
            script_.layers[fine].proxy = at_place(path_.file, [&, &number = proxy] { return naming_.layer(number); });
        // The world was closing, or the recording was cut, before an update took these.
        script_.steps.erase(script_.steps.begin() + static_cast<std::ptrdiff_t>(untimed_), script_.steps.end());
        add_curtains();
        if (leads_) script_.set_up_by = path_.file;
        script_.frames = leads_ ? std::move(frames_) : std::vector<ScriptFrame>{};
        script_.is_recorded = true;
        for (const std::string &verb : unplayed_)
            feedback.warn(fmt::format("{} has a {}, which a replay leaves out.", path_.file, verb));
    }

private:
    void add(decltype(Step::action) action) {
        script_.steps.push_back({frames_.size(), path_s_, std::move(action), source_, line_});
    }

    // A wait is noted when it ends, so its curtain belongs among earlier steps.
    void add_curtains() {
        for (const auto &[time_s, observer] : curtains_) {
            const auto frame = std::ranges::lower_bound(frames_, time_s, {}, &ScriptFrame::path_s);
            if (frame == frames_.end() || frame->path_s > time_s) continue;
            script_.steps.push_back({static_cast<uint64_t>(frame - frames_.begin()), time_s, step::Curtain{observer}});
        }
        order_stably(std::span(script_.steps).subspan(first_step_), &Step::frame);
    }

    // The steps since the last update or wait belong to this one.
    void advance_to(double recorded_s) {
        path_s_ = recorded_s - path_.first_time_s;
        for (; untimed_ < script_.steps.size(); ++untimed_) script_.steps[untimed_].path_s = path_s_;
    }

    void take_frame(const Note &note) {
        advance_to(note.number(1));
        const double clock_s = note.number(3);
        if (std::exchange(has_waited_, false) && !frames_.empty())
            waited_s_ = std::max(waited_s_, clock_s - frames_.back().clock_s - usual_frame_s);
        frames_.push_back({path_s_, note.number(2), clock_s - waited_s_});
        // A test that calls update in a tight loop means its frames to be as far apart as the times that it gives.
        const double least_s = frames_[0].clock_s + path_s_ - frames_[0].path_s;
        if (frames_.back().clock_s < least_s - 1e-3) frames_.back().clock_s = least_s;
        habits_.begin_frame(frames_.back().clock_s);
        for (const size_t index : std::exchange(timed_routes_, {})) {
            if (index >= script_.steps.size()) continue;
            for (ows_waypoint &point : std::get<step::Route>(script_.steps[index].action).waypoints)
                point.time_s -= frames_.back().host_s;
        }
    }

    void take_layer(const Note &note) {
        const nlohmann::json &json = note[2];
        const uint8_t layer = naming_.layer(note[1]);
        script_.layers.resize(world_.layers().size());
        if (!leads_ && layer < layers_known_) return;
        LayerSetup setup;
        const std::string filler = json.value("filled_by", "");
        setup.is_packed = json.value("packed", false);
        setup.filler = filler == "source" ? LayerSetup::Filler::source
                       : filler.empty()   ? LayerSetup::Filler::none
                                          : LayerSetup::Filler::generator;
        if (!filler.empty())
            setup.max_chunk_bytes = static_cast<uint32_t>(whole_in(json.at("max_chunk_bytes"), 1, OWS_MAX_CHUNK_BYTES));
        setup.holds_entities = json.value("format", "") == entities_format;
        setup.keeps = json.value("keeps", false);
        setup.uploads = json.value("uploads", false);
        setup.state = static_cast<uint32_t>(whole_in(json.at("state"), OWS_LAYER_ON, OWS_LAYER_OFF));
        if (json.contains("proxy")) proxies_[layer] = whole_in(json.at("proxy"), 0, OWS_MAX_LAYERS - 1);
        script_.layers[layer] = setup;
        if (!filler.empty() && (world_.holds_entities(layer) || world_.holds_tiles(layer))) add_shadow(layer);
    }

    void add_shadow(uint8_t layer) {
        const ows_layer_info info = world_.layers()[layer];
        const uint8_t shadow =
            world_.add_layer(fmt::format("{} (generated)", info.name), std::to_array(info.cell_size), 1);
        script_.layers.resize(world_.layers().size());
        script_.layers[shadow] = script_.layers[layer];
        script_.layers[shadow].is_packed = false;
        script_.layers[shadow].shadow_of = layer;
        script_.layers[layer].shadow = shadow;
        script_.layers[layer].filler = LayerSetup::Filler::none;
    }

    void take_pool(const Note &note) {
        const auto known = std::ranges::find(script_.pools, note.text(2));
        habits_.pools[note.whole(1)] = static_cast<uint32_t>(known - script_.pools.begin());
        if (known == script_.pools.end()) script_.pools.push_back(note.text(2));
        if (leads_) add(step::Pool{note.text(2), note.whole(3, INT64_MAX)});
    }

    void take_for_world(const Note &note) {
        const std::string &verb = note.verb();
        if (verb == "budget") add(step::Budget{note.whole(1)});
        if (verb == "writes") add(step::Writes{});
        if (verb == "asset uploads") script_.world.asset_uploads = true;
        if (verb == "invalidate") take_invalidation(note);
        if (const std::optional<ows_key> key = verb == "outdated" ? naming_.key(note[1]) : std::nullopt)
            add(step::Outdated{*key});
        if (verb == "release") add(step::Release{note.whole(1)});
        if (verb == "switch")
            take_switch({naming_.layer(note[1]), static_cast<uint32_t>(note.whole(2, OWS_LAYER_OFF))});
        if (verb == "request") {
            const auto priority =
                note[3].is_null() ? std::nullopt : std::optional(static_cast<int32_t>(whole_in(note[3], -100, 100)));
            add(step::Request{note.whole(1), naming_.asset_name(note[2]), priority});
        }
        if (verb != "portal") return;
        ows_portal portal{{}, {}, naming_.space(note[2]), naming_.space(note[4]), note.number(6), {}};
        std::ranges::copy(note[3].get<Vec3>(), portal.from);
        std::ranges::copy(note[5].get<Vec3>(), portal.to);
        add(step::Portal{note.whole(1), portal});
    }

    // The box may reach past the game's layers and spaces, and this world may number them in another order.
    void take_invalidation(const Note &note) {
        const auto low = note[1].get<std::array<int32_t, 6>>(), high = note[2].get<std::array<int32_t, 6>>();
        const auto level = [](int32_t lod) { return static_cast<uint8_t>(std::clamp(lod, 0, 255)); };
        for (const uint8_t layer : naming_.layers_between(low[0], high[0]))
            for (const uint16_t space : naming_.spaces_between(low[1], high[1]))
                add(step::Invalidate{{low[3], low[4], low[5], space, layer, level(low[2])},
                                     {high[3], high[4], high[5], space, layer, level(high[2])}});
    }

    void take_switch(const ows_layer_state &state) {
        if (untimed_ == script_.steps.size() || !std::holds_alternative<step::Switch>(script_.steps.back().action))
            add(step::Switch{});
        std::get<step::Switch>(script_.steps.back().action).states.push_back(state);
    }

    bool take_observer(const Note &note) {
        const std::string &verb = note.verb();
        if (!is_one_of(verb, {"observer", "remove", "ready", "wait", "velocity", "view", "route"})) return false;
        const std::string number = std::to_string(note.whole(1));
        // One that was removed before any update has no track.
        if (!tracks_.contains(number)) return true;
        if (verb == "observer" && cast_.emplace(number, script_.cast.size()).second)
            script_.cast.push_back({"observer " + number, tracks_.at(number)});
        if (!cast_.contains(number)) refuse("no line before it describes observer {}.", number);
        const auto observer = static_cast<uint32_t>(cast_.at(number));
        if (verb == "observer") take_description(observer, note);
        if (verb == "remove") add(step::Remove{observer});
        if (verb == "velocity")
            add(step::Velocity{observer, note[2].is_null() ? std::nullopt : std::optional(note[2].get<Vec3>())});
        if (verb == "route") take_route(observer, note[2]);
        if (verb == "view") {
            const auto planes = note[2].is_null() ? std::array<double, 24>{} : note[2].get<std::array<double, 24>>();
            add(step::View{observer, {planes.begin(), note[2].is_null() ? planes.begin() : planes.end()}});
        }
        if (verb != "ready" && verb != "wait") return true;
        const Track &track = path_.tracks[tracks_.at(number) - first_track_];
        verb == "ready" && track.joins_s > 0 ? add(step::Arrive{observer}) : add(step::Wait{observer});
        has_waited_ = has_waited_ || verb == "wait";
        advance_to(verb == "wait" ? note.number(2) : path_s_ + path_.first_time_s);
        if (const std::optional<double> since_s =
                verb == "wait" ? standing_since_teleport(track, path_s_) : std::nullopt)
            curtains_.emplace(*since_s, observer);
        return true;
    }

    void take_description(uint32_t observer, const Note &note) {
        if (const std::string name = note[2].value("name", ""); !name.empty()) script_.cast[observer].name = name;
        add(step::Describe{observer, read_observer_setup({note[2], note.place()}, world_, {"name"})});
    }

    void take_route(uint32_t observer, const nlohmann::json &points) {
        step::Route route{observer, {}};
        for (const nlohmann::json &point : points) {
            route.is_timed = !point.at(3).is_null();
            route.waypoints.push_back(
                {{point.at(0).get<double>(), point.at(1).get<double>(), point.at(2).get<double>()},
                 route.is_timed ? point.at(3).get<double>() : 0,
                 naming_.space(point.at(4)),
                 static_cast<uint32_t>(whole_in(point.at(5), 0, OWS_WAYPOINT_TELEPORT)),
                 {}});
        }
        if (route.is_timed) timed_routes_.push_back(script_.steps.size());
        add(std::move(route));
    }

    const Path &path_;
    const size_t first_track_;
    World &world_;
    Script &script_;
    const bool leads_;
    const size_t layers_known_ = script_.layers.size();
    Naming naming_;
    HabitReader habits_;
    std::map<std::string, size_t> tracks_, cast_; // By the observer's number in the recording.
    std::map<uint8_t, nlohmann::json> proxies_;
    std::set<std::string> unplayed_;
    std::vector<ScriptFrame> frames_;
    std::vector<size_t> timed_routes_;
    std::set<std::pair<double, uint32_t>> curtains_; // When each goes up, and for which observer.
    const uint32_t source_ = script_.add_source(path_.file);
    uint32_t line_ = 0;
    const size_t first_step_ = script_.steps.size();
    size_t untimed_ = script_.steps.size(); // The first step that no update has followed yet.
    double path_s_ = 0, waited_s_ = 0;
    bool has_waited_ = false;
};

} // namespace

std::optional<double> standing_since_teleport(const Track &track, double time_s) {
    const auto end = std::ranges::upper_bound(track.samples, time_s, {}, &Sample::time_s);
    if (end == track.samples.begin()) return std::nullopt;
    // A pause has a sample at each end, and none between.
    const auto last = std::prev(end);
    if (last->teleport) return last->time_s;
    if (last == track.samples.begin()) return std::nullopt;
    const Sample &before = *std::prev(last);
    return before.teleport && before.position == last->position ? std::optional(before.time_s) : std::nullopt;
}

void read_recorded_setup(const Path &path, size_t first_track, World &world, Script &script, Feedback &feedback) {
    SetupReader reader(path, first_track, world, script);
    for_each_note(path.file, path.notes, feedback, [&](const Note &note) { reader.take(note); });
    reader.end(feedback);
}

} // namespace ows::tools
