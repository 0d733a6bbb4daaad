#include "features/recording/recorder.hpp"

namespace ows::recording {
namespace {

constexpr std::string_view recording_header = "# owstream recording 1\ntime,observer,space,x,y,z,teleport\n";
constexpr double recording_period_s = 0.5;
// Moves that the host's clock does not part are still given times of their own, so that a replay keeps their order.
constexpr double least_step_s = 1e-6;
// A host may update several times in one frame.
constexpr double shortest_frame_s = 1e-3;
// A callback that is quicker than this is not worth a line.
constexpr double least_callback_s = 1e-6;

} // namespace

void Recorder::start(const std::string &path) {
    const auto output = path.empty() ? nullptr : TapeFile::create(path, recording_header);
    wind_down();
    file_.switch_to(output);
    tracks_ = {};
    observers_seen_ = named_spaces_ = 0;
    awaited_ = 0;
    named_assets_.clear();
    start_s_ = host_time_s_ = std::nullopt;
    last_frame_.reset();
    now_s_ = sealed_at_s_ = 0;
    has_headroom_ = false;
}

Tape &Recorder::tape() {
    for (; named_spaces_ < schema_.spaces.size(); ++named_spaces_)
        file_.tape().add("#[\"space\",@,$]\n", named_spaces_, schema_.spaces[named_spaces_].name);
    return file_.tape();
}

Tape &Recorder::tape_for(const Key &key) {
    if (key.layer != asset_layer) return tape();
    const auto asset = static_cast<std::size_t>(key.x);
    if (asset >= named_assets_.size()) named_assets_.resize(schema_.assets.size());
    if (!named_assets_[asset]) tape().add("#[\"asset\",@,$]\n", asset, schema_.assets[asset].name);
    named_assets_[asset] = true;
    return tape();
}

// ---- Observers.

Recorder::Track &Recorder::track_of(std::uint64_t observer) {
    Track &track = tracks_[observer];
    if (track.number == 0) track = {.number = ++observers_seen_, .is_arriving = true};
    return track;
}

void Recorder::add_sample(const Track &track, bool teleport) {
    file_.tape().add("%,@,&,%,%,%,@\n", track.time_s, track.number, schema_.spaces[track.space].name, track.position[0],
                     track.position[1], track.position[2], teleport);
}

// A path is read by interpolation, so a pause needs a sample at its end.
void Recorder::hold_until(Track &track, double time_s) {
    if (track.has_sample && std::exchange(track.time_s, time_s) < time_s) add_sample(track, false);
}

void Recorder::sample(const interest::Observer &observer, double now_s) {
    const interest::ObserverSpec &spec = observer.spec;
    if (observer.is_removed) {
        if (Track *known = tracks_.find(observer.handle)) {
            hold_until(*known, now_s);
            tape().add("#[\"remove\",@]\n", known->number);
        }
        return tracks_.erase(observer.handle);
    }
    Track &track = track_of(observer.handle);
    const bool is_new = !track.has_sample;
    if (!is_new && track.space == spec.space && track.position == spec.position) return;
    hold_until(track, now_s_);
    track = {track.number, true, track.is_arriving && is_new, spec.space, spec.position, now_s};
    add_sample(track, !is_new && observer.news.teleported);
}

void Recorder::note_ready(std::uint64_t observer) {
    Track *track = tracks_.find(observer);
    if (track == nullptr || !observers_.get(observer).is_merged()) return;
    if (awaited_ == observer) return note_wait(observer);
    if (!track->is_arriving) return;
    tape().add("#[\"ready\",@]\n", track->number);
    track->is_arriving = false;
}

void Recorder::note_wait(std::uint64_t observer) {
    tape().add("#[\"wait\",@,%]\n", number_of(observer), now_s_);
    track_of(observer).is_arriving = false;
    awaited_ = 0;
}

// ---- Updates.

void Recorder::begin_update(double played_s) {
    if (is_on()) {
        const bool is_first = !start_s_;
        if (is_first) start_s_ = played_s;
        const double step_s = !is_first && !observers_.dirty().empty() ? least_step_s : 0;
        const double now_s = played_s - *start_s_ > now_s_ ? played_s - *start_s_ : now_s_ + step_s;
        if (is_first) observers_.for_each([&](const interest::Observer &observer) { sample(observer, 0); });
        for (const interest::Observer *observer : observers_.dirty()) sample(*observer, now_s);
        now_s_ = now_s;
        if (host_time_s_) note_frame();
    }
    if (now_s_ - sealed_at_s_ < recording_period_s && !file_.is_stuck() && !file_.is_full()) return;
    sealed_at_s_ = now_s_;
    file_.seal();
}

void Recorder::note_frame() {
    if (budget_.headroom() > 0 && !std::exchange(has_headroom_, true)) tape().add("#[\"writes\"]\n");
    const Frame frame{now_s_, *std::exchange(host_time_s_, std::nullopt), clock_.now_s()};
    const bool is_same = last_frame_ && last_frame_->path_s == frame.path_s && last_frame_->host_s == frame.host_s &&
                         frame.clock_s - last_frame_->clock_s < shortest_frame_s;
    if (is_same) return tape().add("#[\"again\"]\n");
    tape().add("#[\"frame\",%,%,%]\n", frame.path_s, frame.host_s, frame.clock_s);
    last_frame_ = frame;
}

void Recorder::on_event(const ows_event &event, double took_s) {
    if (!is_on()) return;
    switch (event.kind) {
    case OWS_EVENT_LOAD:
    case OWS_EVENT_ASSET_LOAD: return tape_for(event.key).add("#[\"load\",^,@,~]\n", event.key, event.size, took_s);
    case OWS_EVENT_EVICT:
    case OWS_EVENT_ASSET_EVICT: return tape_for(event.key).add("#[\"evict\",^,@,~]\n", event.key, event.size, took_s);
    case OWS_EVENT_FAIL: return tape_for(event.key).add("#[\"fail\",^,@,$]\n", event.key, event.status, event.text);
    default:
        if (took_s >= least_callback_s || event.kind == OWS_EVENT_LATE_WARNING)
            tape_for(event.key).add("#[\"event\",^,@,~]\n", event.key, event.kind, took_s);
    }
}

void Recorder::note_job(content::LoadJob &job) {
    using Origin = content::LoadJob::Origin;
    if (job.prepare_s > 0)
        tape().add("#[\"prepared\",@,@,~]\n", job.brick_key.layer, job.items().size(), job.prepare_s);
    if (job.origin != Origin::source && job.origin != Origin::generator) return;
    const content::Item &item = job.items()[0];
    if (job.status == OWS_ERROR_ABSENT || item.status == OWS_ERROR_ABSENT) {
        tape().add("#[\"made\",^,null,%]\n", job.key_of(item), job.making_s);
    } else if (job.status == OWS_OK && (item.version.payload != nullptr || job.read.was_made)) {
        const std::uint64_t size = job.read.was_made ? job.read.read_bytes : item.version.payload->size;
        tape().add("#[\"made\",^,@,%]\n", job.key_of(item), size, job.making_s);
    }
}

void Recorder::wind_down() {
    if (!is_on()) return;
    observers_.for_each([this](const interest::Observer &observer) {
        if (Track *known = tracks_.find(observer.handle)) hold_until(*known, now_s_);
    });
    sealed_at_s_ = now_s_;
    file_.seal();
}

} // namespace ows::recording
