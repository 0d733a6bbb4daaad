#include "predict/forecaster.hpp"

#include "base/prefetch.hpp"

namespace ows::predict {
namespace {

using interest::Observer;

// How often an observer is looked at for a stop, or for the next part of its route.
constexpr double visit_period_s = 0.1;
// On a quick device the rim covers any change of course, so the motion need not be sampled in every frame.
constexpr double quick_sample_period_s = 0.2;
constexpr double quiet_between_warnings_s = 1;

} // namespace

void Forecaster::add(std::uint64_t observer) {
    const std::size_t index = SlotMap<Observer>::index_of(observer);
    tracks_.grow_to(index + 1);
    tracks_[index].handle = observer;
}

void Forecaster::give_velocity(std::uint64_t observer, const std::optional<Vec3> &velocity) {
    Track &track = track_of(observers_.get(observer));
    track.motion.give_velocity(velocity);
    if (length(minus(track.motion.velocity(), track.velocity)) * slowest_.delay_s >= track.slack) make_due(track);
}

void Forecaster::set_route(std::uint64_t observer, Route route) {
    Track &track = track_of(observers_.get(observer));
    make_due(track);
    watch(track);
    track_bytes_ += route.bytes() - track.route.bytes();
    track.route = std::move(route);
}

Vec3 Forecaster::velocity_of(std::uint64_t observer) const {
    return tracks_[SlotMap<Observer>::index_of(observers_.get(observer).handle)].motion.velocity();
}

Forecaster::Given Forecaster::given_for(std::uint64_t observer) {
    const Track &track = track_of(observers_.get(observer));
    return {track.motion.given_velocity(), track.route};
}

std::uint64_t Forecaster::add_portal(const ows_portal &portal) {
    all_are_due_ = true;
    return portals_.add(portal);
}

bool Forecaster::remove_portal(std::uint64_t handle) {
    const bool removed = portals_.remove(handle);
    all_are_due_ = all_are_due_ || removed;
    return removed;
}

void Forecaster::make_due(Track &track) {
    if (!track.is_due) due_.push(track.handle);
    track.is_due = true;
}

void Forecaster::watch(Track &track) {
    if (!track.is_watched)
        visits_.push({track.handle, moment_.motion_s + (slowest_.lags() ? visit_period_s : quick_sample_period_s)});
    track.is_watched = true;
}

void Forecaster::withdraw(Track &track) {
    for (interest::Foothold &foothold : track.footholds) {
        bricks_.set_outlook(foothold.brick, foothold.claim, {});
        bricks_.release(foothold.brick);
    }
    track.footholds.clear();
}

// Those at rest have forecasts too, which a much slower device outdates.
void Forecaster::take_timings(std::span<const Timing> timings) {
    timings_.assign(timings.begin(), timings.end());
    slowest_ = timings.empty() ? Timing{} : *std::ranges::max_element(timings, {}, &Timing::delay_s);
    if (slowest_.lags() && (!planned_for_.lags() || slowest_.read_s > 2 * planned_for_.read_s)) {
        all_are_due_ = true;
        planned_for_ = slowest_;
    }
    if (std::exchange(all_are_due_, false) && slowest_.lookahead_s > 0)
        observers_.for_each([this](const Observer &observer) { make_due(track_of(observer)); });
}

void Forecaster::observe(const Moment &moment, std::span<const Timing> timings) {
    moment_ = moment;
    take_timings(timings);
    const std::span<Observer *const> dirty = observers_.dirty();
    for (std::size_t place = 0; place < dirty.size(); ++place) {
        if (place + 8 < dirty.size()) {
            prefetch(&dirty[place + 8]->handle);
            prefetch(&dirty[place + 8]->spec.position);
            prefetch(&track_of(*dirty[place + 4]).centre);
        }
        const Observer *observer = dirty[place];
        Track &track = track_of(*observer);
        if (observer->news.jumped) note_news(*observer, track);
        if (observer->is_removed || observer->news.teleported) continue;
        const Vec3 drift = minus(observer->spec.position, track.centre);
        const bool may_skip = !slowest_.lags() && !track.has_stopped && dot(drift, drift) <= track.slack * track.slack;
        if (!may_skip || moment.motion_s - track.sampled_at_s >= quick_sample_period_s) sample(*observer, track);
    }
    for (std::size_t count = visits_.size(); count > 0 && visits_.front().at_s <= moment.motion_s; --count)
        visit(visits_.pop().handle);
}

void Forecaster::note_news(const Observer &observer, Track &track) {
    if (observer.news.teleported || observer.is_removed) withdraw(track);
    if (observer.is_removed) {
        track_bytes_ -= bytes_of(track.footholds) + track.route.bytes();
        track = {};
        return;
    }
    make_due(track);
    if (!observer.news.teleported) return;
    track.motion.reset(observer.spec.position, moment_.motion_s);
    track.sampled_at_s = moment_.motion_s;
    track.has_stopped = true;
    track.is_settled = false;
    watch(track);
}

void Forecaster::sample(const Observer &observer, Track &track) {
    Motion &motion = track.motion;
    track.sampled_at_s = moment_.motion_s;
    const bool was_pacing = motion.pacing_box() != nullptr;
    const bool jumped = !motion.observe(observer.spec.position, moment_.motion_s, moment_.frame_s,
                                        observer.jump_distance, observer.shortest_side);
    const bool starts_or_stops = std::exchange(track.has_stopped, motion.has_stopped()) != motion.has_stopped();
    if (jumped) track.is_settled = false;
    if (jumped || !track.has_stopped) watch(track);
    if (was_pacing != (motion.pacing_box() != nullptr)) make_due(track);
    // A false course would displace the rim, which covers a real start for longer than this.
    if (slowest_.lags() && !moment_.is_roomy && motion.may_be_trembling(moment_.motion_s)) return;
    const double drift = length(minus(motion.centre(observer.spec.position), track.centre)) +
                         (length(minus(motion.velocity(), track.velocity)) * slowest_.delay_s);
    if (jumped || starts_or_stops || drift > track.slack || slowest_.lookahead_s > 1.5 * track.lookahead_s)
        make_due(track);
}

void Forecaster::visit(std::uint64_t handle) {
    const Observer *observer = observers_.find(handle);
    if (observer == nullptr) return;
    Track &track = track_of(*observer);
    track.is_watched = false;
    if (!observer->is_dirty) sample(*observer, track);
    const bool settles = !std::exchange(track.is_settled, true) && slowest_.lags();
    // A route can bring a jump nearer while the observer stands still.
    const bool is_under_way = !track.route.empty() || track.motion.velocity() != Vec3{};
    if (settles || !track.route.empty()) make_due(track);
    if (is_under_way || !track.has_stopped) watch(track);
}

Forecaster::Renewal Forecaster::renew_next() {
    const std::uint64_t handle = due_.pop();
    const Observer *observer = observers_.find(handle);
    if (observer == nullptr) return {handle, {}};
    Track &track = track_of(*observer);
    track.is_due = false;
    track.centre = Sweep::centre_for(*observer, track.motion, moment_, slowest_);
    track.velocity = track.motion.velocity();
    track.lookahead_s = slowest_.lookahead_s;
    track.slack = std::numeric_limits<double>::infinity();

    for (const interest::Foothold &foothold :
         std::span(track.footholds).first(std::min<std::size_t>(track.footholds.size(), 4)))
        bricks_.expect(foothold.brick);
    scratch_.sketch.clear();
    scratch_.contacts.clear();
    for (std::size_t layer = 0; layer < observer->spec.reach.size(); ++layer) {
        const interest::Reach &reach = observer->spec.reach[layer];
        if (reach.required < 0 || timings_[layer].lookahead_s <= 0) continue;
        for (std::uint32_t lod = 0; lod < reach.required_levels(); ++lod) {
            Sweep sweep(observer->spec, layer, lod, track.motion, track.centre, moment_, timings_[layer], scratch_);
            sweep.run(track.route, portals_, track.is_settled);
            track.slack = std::min(track.slack, sweep.slack());
        }
    }
    // Observers that set off together should not all need a new forecast in the same frame.
    if (observers_.count() > 16) track.slack *= 1 - (static_cast<double>(++renewals_ * 5 % 16) / 64);

    if (!moment_.is_full)
        scratch_.sketch.mark_early([this](const Key &brick) { return timings_[brick.layer].upload_s; });
    replace_outlooks(track);
    return {handle, scratch_.contacts};
}

// A forecast mostly has the bricks of the last one, and keeps its places there.
void Forecaster::replace_outlooks(Track &track) {
    const std::span<const Sketch::Sheet> sheets = scratch_.sketch.sheets();
    footholds_.assign(sheets.size(), {});
    std::erase_if(track.footholds, [this](const interest::Foothold &old) {
        const std::uint32_t place = scratch_.sketch.place_of(bricks_[old.brick].key);
        if (place != no_id) footholds_[place] = old;
        return place != no_id;
    });
    for (std::size_t place = 0; place < sheets.size(); ++place) {
        interest::Foothold &foothold = footholds_[place];
        if (foothold.brick == no_id) foothold.brick = bricks_.acquire(sheets[place].brick, sheets[place].shape);
        bricks_.set_outlook(foothold.brick, foothold.claim, sheets[place].outlook);
    }
    withdraw(track);
    track_bytes_ -= bytes_of(track.footholds);
    track.footholds = footholds_;
    track_bytes_ += bytes_of(track.footholds);
}

bool Forecaster::note_miss(std::uint64_t observer) {
    Track &track = track_of(observers_.get(observer));
    return moment_.motion_s - moment_.frame_s >=
           std::exchange(track.may_warn_at_s, moment_.motion_s + quiet_between_warnings_s);
}

std::size_t Forecaster::bytes() const noexcept {
    return tracks_.bytes() + track_bytes_ + portals_.bytes() + due_.bytes() + visits_.bytes() +
           scratch_.sketch.bytes() + bytes_of(scratch_.contacts);
}

} // namespace ows::predict
