#include "replay/script/casting.hpp"

#include "common/file.hpp"
#include "common/stable_order.hpp"
#include "common/text.hpp"
#include "replay/script/observers_file.hpp"
#include "replay/script/recorded.hpp"

#include <cmath>
#include <utility>

namespace ows::tools {
namespace {

constexpr double default_radius_cells = 4;

// A track that no recording has given an observer.
struct Uncast {
    size_t track;
    std::string observer, file;

    [[nodiscard]] std::string name() const { return !observer.empty() ? observer : to_name(to_path(file).filename()); }
    [[nodiscard]] bool is_called(const std::string &called) const { return called == name() || called == file; }
};

void add_role(Play &play, const Uncast &uncast, std::string name, const ObserverSetup &setup, uint32_t source = 0) {
    Script &script = play.script;
    const Track &track = play.placed.tracks[uncast.track];
    const auto observer = static_cast<uint32_t>(script.cast.size());
    if (observer == OWS_MAX_OBSERVERS) refuse("That makes more than {} observers.", grouped(OWS_MAX_OBSERVERS));
    script.cast.push_back({std::move(name), uncast.track});
    script.steps.push_back({0, track.joins_s, step::Describe{observer, setup}, source});
    if (track.leaves_s) script.steps.push_back({0, std::nextafter(*track.leaves_s, INFINITY), step::Remove{observer}});
}

void cast_given(Play &play, const std::vector<Uncast> &tracks, const std::vector<GivenObserver> &given,
                const ObserverSetup &usual) {
    std::vector<std::string> names;
    names.reserve(tracks.size());
    for (const Uncast &track : tracks) names.push_back(excerpt(track.name()));
    for (const GivenObserver &one : given) {
        const auto is_its = [&](const Uncast &track) { return track.is_called(one.follows); };
        if (!one.follows.empty() && std::ranges::none_of(tracks, is_its))
            refuse("{}: it follows {}, and the paths have {}.", one.place, excerpt(one.follows), listed(names, 20));
    }
    for (const Uncast &track : tracks) {
        const auto follows_it = [&](const GivenObserver &one) { return track.is_called(one.follows); };
        const bool is_followed = std::ranges::any_of(given, follows_it);
        const size_t before = play.script.cast.size();
        for (const GivenObserver &one : given) {
            if (is_followed ? !follows_it(one) : !one.follows.empty()) continue;
            const bool is_unique = is_followed || tracks.size() == 1;
            add_role(play, track,
                     one.name.empty() ? track.name()
                     : is_unique      ? one.name
                                      : one.name + " " + track.name(),
                     one.setup, play.script.add_source(one.place));
        }
        if (play.script.cast.size() > before) continue;
        add_role(play, track, (to_integer(track.name()) ? "observer " : "") + track.name(), usual);
    }
}

// Whatever refers to an observer of the script, or to a place in the world as the game had it.
template <class... Actions>
void drop_steps(Script &script) {
    std::erase_if(script.steps, [](const Step &step) { return (std::holds_alternative<Actions>(step.action) || ...); });
}

// A recorded loading screen goes to each observer that now follows the same track.
void recast_screens(Script &script, const std::vector<Script::Role> &recorded) {
    std::multimap<size_t, uint32_t> followers;
    for (uint32_t observer = 0; observer < script.cast.size(); ++observer)
        followers.emplace(script.cast[observer].track, observer);
    std::vector<Step> screens;
    for (const Step &step : script.steps) {
        std::visit(
            [&]<class Action>(const Action &action) {
                if constexpr (std::is_same_v<Action, step::Wait> || std::is_same_v<Action, step::Arrive> ||
                              std::is_same_v<Action, step::Curtain>) {
                    const auto [first, end] = followers.equal_range(recorded[action.observer].track);
                    for (auto one = first; one != end; ++one)
                        screens.push_back({step.frame, step.path_s, Action{one->second}});
                }
            },
            step.action);
    }
    drop_steps<step::Wait, step::Arrive, step::Curtain>(script);
    script.steps.insert(script.steps.end(), screens.begin(), screens.end());
}

} // namespace

Play cast_paths(std::vector<Path> paths, const std::string &observers_file, World &world, const Placement &placement,
                Feedback &feedback) {
    Play play;
    Script &script = play.script;
    std::vector<Uncast> uncast;
    size_t tracks = 0;
    for (Path &path : paths) {
        if (!path.notes.empty() && path.unplayable.empty()) read_recorded_setup(path, tracks, world, script, feedback);
        for (size_t i = 0; i < path.tracks.size() && (path.notes.empty() || !observers_file.empty()); ++i)
            uncast.push_back({tracks + i, path.tracks[i].observer, path.file});
        tracks += path.tracks.size();
        path.notes = {};
    }
    script.layers.resize(world.layers().size());
    const bool is_one_recording = paths.size() == 1 && uncast.empty();
    play.placed = place_paths(std::move(paths), world, placement, feedback);
    if (placement.fit || !placement.scale.empty() || !placement.offset.empty())
        drop_steps<step::Velocity, step::View, step::Route, step::Portal, step::Outdated, step::Invalidate>(script);

    std::vector<GivenObserver> given;
    std::vector<Script::Role> recorded;
    if (!observers_file.empty()) {
        drop_steps<step::Describe, step::Remove, step::Velocity, step::View, step::Route>(script);
        recorded = std::exchange(script.cast, {});
        given = read_observers_file(observers_file, world, script);
    }
    const double radius = default_radius_cells * world.finest_cell();
    cast_given(play, uncast, given, uniform_setup(world, {radius, radius}, OWS_SHAPE_SPHERE));
    if (!recorded.empty()) recast_screens(script, recorded);
    script.has_one_window = !script.is_recorded && given.empty();
    if (is_one_recording) return play;
    script.frames.clear();
    script.world.is_warm = true;
    order_stably(script.steps, &Step::path_s);
    return play;
}

} // namespace ows::tools
