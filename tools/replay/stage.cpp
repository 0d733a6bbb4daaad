#include "replay/stage.hpp"

#include <limits>

namespace ows::tools {
namespace {

constexpr double max_first_window_s = 3600;
constexpr double real_loading_step_s = 200e-6;
constexpr double route_reach_s = 120;
constexpr double route_renewal_s = 10;

// Where an observer is, and then its samples for the next while, no closer than a frame unless one is a teleport.
std::vector<ows_waypoint> route_from(Sample here, std::span<const Sample> ahead, double start_s,
                                     const ReplayOptions &options) {
    std::vector<ows_waypoint> route;
    const auto clock_s = [&](const Sample &sample) { return start_s + sample.time_s / options.speed; };
    const auto add = [&](const Sample &sample) {
        const auto [x, y, z] = sample.position;
        route.push_back(
            {{x, y, z}, clock_s(sample), sample.space, sample.teleport ? uint32_t{OWS_WAYPOINT_TELEPORT} : 0, {}});
    };
    here.teleport = false;
    add(here);
    for (size_t i = 0; i < ahead.size() && route.back().time_s < route.front().time_s + route_reach_s; ++i) {
        const bool needed = ahead[i].teleport || i + 1 == ahead.size() || ahead[i + 1].teleport;
        if (needed || clock_s(ahead[i + 1]) - route.back().time_s > 1 / options.fps) add(ahead[i]);
    }
    return route;
}

} // namespace

Stage::Stage(const PlacedTracks &placed, const ReplayOptions &options, ReplayResult &result)
    : placed_(placed), options_(options), result_(result), observers_(placed.tracks.size()),
      device_(make_device(options.device)), world_(options.files, world_desc()) {
    for (const Track &track : placed.tracks) actors_.push_back({TrackCursor(track)});
}

Stage::~Stage() {
    closing_ = true;
    device_->drain();
}

ows_world_desc Stage::world_desc() {
    auto desc = sized<ows_world_desc>();
    desc.budget_bytes = options_.budget_bytes;
    if (!options_.prefetch) desc.lookahead_s = OWS_NONE;
    if (!options_.save.empty()) desc.save = options_.save.c_str();
    desc.user = this;
    desc.on_event = [](void *user, ows_world *, const ows_event *event) {
        static_cast<Stage *>(user)->on_event(*event);
    };
    device_->attach(desc, [](void *user) { return static_cast<Stage *>(user)->device_->now_s(); });
    return desc;
}

void Stage::on_event(const ows_event &event) {
    if (closing_) return;
    events_.push_back(event);
    switch (event.kind) {
    case OWS_EVENT_LOAD:
    case OWS_EVENT_ASSET_LOAD: device_->spend(options_.callback_cost_s); break;
    case OWS_EVENT_FAIL:
        if (result_.first_failure.empty()) result_.first_failure = event.text;
        break;
    case OWS_EVENT_SAVED:
        if (event.status != OWS_OK) note_save_failure(event.text);
        break;
    case OWS_EVENT_LATE_WARNING: ++result_.late_warnings; break;
    default: break;
    }
}

void Stage::note_save_failure(const char *text) {
    if (result_.save_failures++ == 0) result_.first_save_failure = text;
}

ows_observer_desc Stage::observer_desc(const Sample &at, double required_radius) const {
    auto desc = sized<ows_observer_desc>();
    desc.space = at.space;
    std::copy(at.position.begin(), at.position.end(), desc.position);
    desc.radius = options_.radius;
    // To the library, a required radius of 0 means the whole window.
    if (required_radius < options_.radius)
        desc.required_radius = std::max(required_radius, std::numeric_limits<double>::min());
    desc.shape = options_.shape;
    desc.lod_count = options_.lod_count;
    return desc;
}

void Stage::add_observer(size_t index, double required_radius) {
    const ows_observer_desc desc = observer_desc(observers_[index].at, required_radius);
    check(ows_observer_add(world_.get(), &desc, &actors_[index].handle, &error_), error_);
    observers_[index].present = true;
    routes_start_s_.reset();
}

void Stage::load_first_window(Feedback &feedback) {
    for (size_t i = 0; i < actors_.size(); ++i) {
        observers_[i].at = actors_[i].cursor.at(0);
        if (placed_.tracks[i].is_present(0)) add_observer(i, options_.radius);
    }
    update_while_pending(feedback);
    if (options_.required_radius == options_.radius) return;
    for (size_t i = 0; i < actors_.size(); ++i) {
        const ows_observer_desc desc = observer_desc(observers_[i].at, options_.required_radius);
        if (observers_[i].present) check(ows_observer_set(world_.get(), actors_[i].handle, &desc, &error_), error_);
    }
    update_while_pending(feedback);
}

void Stage::finish_reading_ahead() {
    for (const double end_s = 2 * device_->now_s(); world_.stats().loading_chunks > 0 && device_->now_s() < end_s;
         update())
        device_->run_until(world_.get(), device_->now_s() + loading_step_s());
}

double Stage::loading_step_s() const { return options_.device ? 1 / options_.fps : real_loading_step_s; }

void Stage::update_while_pending(Feedback &feedback) {
    const auto is_pending = [&](const Actor &actor) { return readiness(actor) == OWS_READINESS_PENDING; };
    for (update(); std::any_of(actors_.begin(), actors_.end(), is_pending); update()) {
        feedback.progress("Loading the first window", events_.size(), 0);
        if (device_->now_s() > max_first_window_s)
            throw Failure(exit_failed,
                          "The first window has not loaded after an hour. " +
                              (result_.first_failure.empty() ? "Try a smaller --radius or a faster --device."
                                                             : result_.first_failure));
        device_->run_until(world_.get(), device_->now_s() + loading_step_s());
    }
}

void Stage::move_to(double path_s) {
    for (size_t i = 0; i < actors_.size(); ++i) {
        Actor &actor = actors_[i];
        const Sample before = std::exchange(observers_[i].at, actor.cursor.at(path_s));
        const Sample &to = observers_[i].at;
        const auto [x, y, z] = to.position;
        if (!placed_.tracks[i].is_present(path_s)) {
            if (std::exchange(observers_[i].present, false))
                check(ows_observer_remove(world_.get(), std::exchange(actor.handle, 0), nullptr));
        } else if (!observers_[i].present) {
            add_observer(i, options_.required_radius);
            actor.arriving = true;
        } else {
            if (to.position != before.position || to.teleport) actor.arriving = false;
            check(to.teleport ? ows_observer_teleport(world_.get(), actor.handle, to.space, x, y, z, &error_)
                              : ows_observer_move(world_.get(), actor.handle, x, y, z, &error_),
                  error_);
        }
    }
}

void Stage::give_routes(double start_s) {
    if (routes_start_s_ == start_s && device_->now_s() < routes_given_s_ + route_renewal_s) return;
    routes_start_s_ = start_s;
    routes_given_s_ = device_->now_s();
    for (size_t i = 0; i < actors_.size(); ++i) {
        if (!observers_[i].present) continue;
        const auto route = route_from(observers_[i].at, actors_[i].cursor.ahead(), start_s, options_);
        check(ows_observer_set_route(world_.get(), actors_[i].handle, route.data(), static_cast<uint32_t>(route.size()),
                                     &error_),
              error_);
    }
}

std::chrono::nanoseconds Stage::update() {
    const double time_s = device_->now_s();
    const auto start = std::chrono::steady_clock::now();
    const ows_status status = ows_world_update(world_.get(), time_s, &error_);
    const auto taken = std::chrono::steady_clock::now() - start;
    check(status, error_);
    return taken;
}

uint32_t Stage::readiness(const Actor &actor) const {
    if (actor.handle == 0) return OWS_READINESS_READY;
    auto info = sized<ows_observer_info>();
    check(ows_observer_get_info(world_.get(), actor.handle, &info, nullptr));
    return info.readiness;
}

bool Stage::may_be_late(size_t observer) {
    Actor &actor = actors_[observer];
    const uint32_t state = readiness(actor);
    if (state != OWS_READINESS_PENDING) actor.arriving = false;
    return state != OWS_READINESS_READY && !actor.arriving;
}

void Stage::flush() {
    device_->drain();
    if (ows_world_flush(world_.get(), 30, nullptr, &error_) != OWS_OK) note_save_failure(error_.message);
}

} // namespace ows::tools
