#pragma once

#include "features/recording/tape_file.hpp"
#include "interest/observers.hpp"
#include "pack/schema.hpp"
#include "world/chunks.hpp"

namespace ows::recording {

// Writes down what a host does, so that a replay can do it again: its observers' moves as delimited text, and between
// those, as comments, its updates, its other calls, and what became of each chunk. docs/recordings.md has the format.
class Recorder final : public world::Feature {
public:
    Recorder(interest::Observers &observers, const pack::Schema &schema, const residency::Budget &budget,
             platform::Clock clock, exec::Executor &executor, world::Notices &notices) noexcept
        : observers_(observers), schema_(schema), budget_(budget), clock_(clock), file_(executor, notices) {}

    // Blocks while it makes the file. An empty path only ends the recording.
    void start(const std::string &path);
    [[nodiscard]] bool is_on() const noexcept { return file_.is_open(); }
    // For a line that needs nothing but the names of the spaces, which are on it by then.
    [[nodiscard]] Tape &tape();
    // The same, with the name of the key's asset if it has one.
    [[nodiscard]] Tape &tape_for(const Key &key);

    // Observers are numbered from 1, as they are first mentioned.
    [[nodiscard]] std::uint64_t number_of(std::uint64_t observer) { return track_of(observer).number; }
    [[nodiscard]] bool has_observers() const noexcept { return observers_seen_ > 0; }
    // The next `begin_update` is that of the host's update, and not of a wait.
    void expect_update(double host_time_s) noexcept {
        host_time_s_ = host_time_s;
        awaited_ = 0;
    }
    // A wait may break off for a poll or an upload, after which the host finds by asking that the observer is ready.
    void expect_wait(std::uint64_t observer) noexcept { awaited_ = observer; }
    // The host has learnt that an observer is ready, by asking or by a wait. Either may be the end of a loading screen.
    void note_ready(std::uint64_t observer);
    void note_wait(std::uint64_t observer);
    void note_job(content::LoadJob &job);

    void begin_update(double played_s) override;
    [[nodiscard]] bool hears_events() const noexcept override { return true; }
    void on_event(const ows_event &event, double took_s) override;
    // Has the lines so far written.
    void wind_down() override;
    [[nodiscard]] world::MemoryUse memory() const noexcept override {
        return {tracks_.bytes() + file_.bytes() + (named_assets_.capacity() / 8)};
    }
    // It writes in every half second, and a host may wait for the world to have no job.
    void add_statistics(ows_stats &stats) const noexcept override { stats.pending_jobs -= file_.is_writing() ? 1 : 0; }

private:
    struct Track {
        std::uint64_t number = 0;
        bool has_sample = false;
        bool is_arriving = false; // It has not moved yet, and the host has not seen it ready.
        std::uint16_t space = 0;
        Vec3 position{};
        double time_s = 0;
    };

    struct Frame {
        double path_s, host_s, clock_s;
    };

    [[nodiscard]] Track &track_of(std::uint64_t observer);
    void sample(const interest::Observer &observer, double now_s);
    void add_sample(const Track &track, bool teleport);
    void hold_until(Track &track, double time_s);
    void note_frame();

    interest::Observers &observers_;
    const pack::Schema &schema_;
    const residency::Budget &budget_;
    const platform::Clock clock_;
    TapeFile file_;

    FlatMap<std::uint64_t, Track, NumberHash> tracks_;
    std::uint64_t observers_seen_ = 0;
    std::optional<double> start_s_, host_time_s_;
    std::optional<Frame> last_frame_;
    double now_s_ = 0, sealed_at_s_ = 0;
    std::uint64_t awaited_ = 0; // The observer of a wait that has broken off since the last update, or 0.
    bool has_headroom_ = false;
    std::size_t named_spaces_ = 0;
    std::vector<bool> named_assets_;
};

} // namespace ows::recording
