#include "features/recording/recorder.hpp"

#include <charconv>

namespace ows::recording {
namespace {

constexpr std::string_view recording_header = "# owstream recording 1\ntime,observer,space,x,y,z,teleport\n";
constexpr double recording_period_s = 0.5;

// The shortest text that reads back as the same number, whatever the locale.
template <class Number>
void append_number(std::string &line, Number value) {
    std::array<char, 32> text{};
    line.append(text.data(), std::to_chars(text.data(), text.data() + text.size(), value).ptr);
    line += ',';
}

} // namespace

class Recorder::Append final : public exec::Job {
public:
    Append(Recorder &recorder, Text &&given) noexcept : text(std::move(given)), recorder_(recorder) {
        lane = exec::Lane::save;
    }

    bool run(exec::Executor &, bool) override {
        text.file->write(text.offset, std::as_bytes(std::span(text.lines)));
        return true;
    }
    void finish() override { recorder_.collect(*this); }

    Text text;

private:
    Recorder &recorder_;
};

void Recorder::start(const std::string &path) {
    std::shared_ptr<platform::File> file;
    if (!path.empty()) {
        if (platform::kind_of(path) == platform::PathKind::file) platform::try_remove(path);
        file = std::make_shared<platform::File>(path, platform::File::Mode::create, path);
        file->write(0, std::as_bytes(std::span(recording_header)));
    }
    wind_down();
    file_ = std::move(file);
    file_bytes_ = recording_header.size();
    tracks_ = {};
    observers_seen_ = 0;
    failed_ = false;
    start_s_.reset();
    last_frame_s_ = sealed_at_s_ = 0;
}

void Recorder::add_line(const Track &track, bool teleport) {
    append_number(lines_, track.time_s);
    append_number(lines_, track.number);
    lines_ += '"';
    for (const char letter : schema_.spaces[track.space].name) lines_.append(letter == '"' ? 2 : 1, letter);
    lines_ += "\",";
    for (const double coordinate : track.position) append_number(lines_, coordinate);
    lines_ += teleport ? "1\n" : "0\n";
}

// A path is read by interpolation, so a pause needs a sample at its end.
void Recorder::hold_until(Track &track, double time_s) {
    if (std::exchange(track.time_s, time_s) < time_s) add_line(track, false);
}

void Recorder::sample(const interest::Observer &observer, double now_s) {
    Track *known = tracks_.find(observer.handle);
    const interest::ObserverSpec &spec = observer.spec;
    if (observer.is_removed) {
        if (known != nullptr) hold_until(*known, now_s);
        tracks_.erase(observer.handle);
    } else if (known == nullptr) {
        add_line(tracks_[observer.handle] = {++observers_seen_, spec.space, spec.position, now_s}, false);
    } else if (known->space != spec.space || known->position != spec.position) {
        hold_until(*known, last_frame_s_);
        add_line(*known = {known->number, spec.space, spec.position, now_s}, observer.news.teleported);
    }
}

void Recorder::begin_update(double played_s) {
    if (file_ != nullptr && !start_s_) {
        start_s_ = played_s;
        observers_.for_each([this](const interest::Observer &observer) { sample(observer, 0); });
    }
    if (file_ != nullptr) {
        const double now_s = played_s - *start_s_;
        for (const interest::Observer *observer : observers_.dirty()) sample(*observer, now_s);
        last_frame_s_ = now_s;
    }
    if (last_frame_s_ - sealed_at_s_ >= recording_period_s || !sealed_.empty()) seal();
}

void Recorder::seal() {
    sealed_at_s_ = last_frame_s_;
    if (!lines_.empty()) sealed_.push_back({file_, std::exchange(file_bytes_, file_bytes_ + lines_.size()), lines_});
    lines_.clear();
    for (; !sealed_.empty(); sealed_.erase(sealed_.begin())) {
        auto *job = executor_.make<Append>(0, *this, std::move(sealed_.front()));
        if (job == nullptr) return;
        executor_.add(*job, false);
    }
}

void Recorder::wind_down() {
    if (file_ == nullptr) return;
    observers_.for_each([this](const interest::Observer &observer) {
        if (Track *known = tracks_.find(observer.handle)) hold_until(*known, last_frame_s_);
    });
    seal();
}

void Recorder::collect(const Append &job) {
    const bool is_current = job.text.file == file_;
    if (job.status == OWS_OK || (!is_current && failed_)) return;
    failed_ = true;
    notices_.push_back({.kind = OWS_EVENT_RECORDING_FAILED, .status = job.status, .text = job.failure});
    if (!is_current) return;
    file_.reset();
    lines_.clear();
}

} // namespace ows::recording
