#include "runtime/recorder.hpp"

#include <charconv>

namespace ows::runtime {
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

class Recorder::Append final : public StrandTask {
public:
    Append(std::shared_ptr<platform::File> file, std::uint64_t offset, std::string text)
        : file_(std::move(file)), offset_(offset), text_(std::move(text)) {}

    bool run(Job &) override {
        file_->write(offset_, std::as_bytes(std::span(text_)));
        return true;
    }
    [[nodiscard]] const platform::File *file() const noexcept { return file_.get(); }

private:
    std::shared_ptr<platform::File> file_;
    std::uint64_t offset_;
    std::string text_;
};

void Recorder::start(const std::string &path) {
    std::shared_ptr<platform::File> file;
    if (!path.empty()) {
        const Settings &settings = parts_.settings;
        const auto is_it = [&](const std::string &other) { return !other.empty() && platform::same_file(other, path); };
        require(std::ranges::none_of(settings.packs, is_it) && !is_it(settings.save) && !is_it(settings.snapshot),
                "The recording would replace one of the world's own files.");
        if (platform::kind_of(path) == platform::PathKind::file) platform::try_remove(path);
        file = std::make_shared<platform::File>(path, platform::File::Mode::create, path);
        file->write(0, std::as_bytes(std::span(recording_header)));
    }
    finish();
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
    for (const char letter : parts_.catalog.schema().spaces[track.space].name)
        lines_.append(letter == '"' ? 2 : 1, letter);
    lines_ += "\",";
    for (const double coordinate : track.position) append_number(lines_, coordinate);
    lines_ += teleport ? "1\n" : "0\n";
}

// A path is read by interpolation, so a pause needs a sample at its end.
void Recorder::hold_until(Track &track, double time_s) {
    if (std::exchange(track.time_s, time_s) < time_s) add_line(track, false);
}

void Recorder::sample(double time_s) {
    if (file_ == nullptr) return;
    if (!start_s_) start_s_ = time_s;
    const double now_s = time_s - *start_s_;
    parts_.core.interest().for_each_with_handle([&](std::uint64_t handle, const core::Observer &observer) {
        Track *known = tracks_.find(handle);
        const core::ObserverSpec &spec = observer.spec;
        if (observer.removed) {
            if (known != nullptr) hold_until(*known, now_s);
            tracks_.erase(handle);
        } else if (known == nullptr) {
            add_line(tracks_[handle] = {++observers_seen_, spec.space, spec.position, now_s}, false);
        } else if (known->space != spec.space || known->position != spec.position) {
            hold_until(*known, last_frame_s_);
            add_line(*known = {known->number, spec.space, spec.position, now_s}, observer.teleported);
        }
    });
    last_frame_s_ = now_s;
    if (now_s - sealed_at_s_ >= recording_period_s) seal();
}

void Recorder::seal() {
    sealed_at_s_ = last_frame_s_;
    if (lines_.empty()) return;
    sealed_.push_back(std::make_unique<Append>(file_, file_bytes_, lines_));
    file_bytes_ += lines_.size();
    lines_.clear();
}

void Recorder::finish() {
    if (file_ == nullptr) return;
    parts_.core.interest().for_each_with_handle([&](std::uint64_t handle, const core::Observer &) {
        if (Track *known = tracks_.find(handle)) hold_until(*known, last_frame_s_);
    });
    seal();
}

void Recorder::make_jobs(JobList &jobs) {
    std::size_t made = 0;
    for (Job *job = nullptr; made < sealed_.size() && (job = parts_.jobs.make(Job::Kind::recording, {}, 0)) != nullptr;
         ++made) {
        job->task = std::move(sealed_[made]);
        job->on_strand = true;
        jobs.push(job);
    }
    sealed_.erase(sealed_.begin(), sealed_.begin() + static_cast<std::ptrdiff_t>(made));
}

void Recorder::collect(const Job &job) {
    const bool is_current = static_cast<const Append &>(*job.task).file() == file_.get();
    if (job.status == OWS_OK || (!is_current && failed_)) return;
    failed_ = true;
    parts_.notices.push_back({.kind = OWS_EVENT_RECORDING_FAILED, .status = job.status, .text = job.failure});
    if (!is_current) return;
    file_.reset();
    lines_.clear();
}

} // namespace ows::runtime
