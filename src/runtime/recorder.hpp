#pragma once

#include "platform/file.hpp"
#include "runtime/parts.hpp"

namespace ows::runtime {

// Writes the observers' moves as delimited text. Lines are only ever appended, so a crash costs at most the last.
class Recorder {
public:
    explicit Recorder(Parts &parts) noexcept : parts_(parts) {}

    // Blocks while it makes the file. An empty path only ends the recording.
    void start(const std::string &path);
    // Once an update, before the windows are merged.
    void sample(double time_s);
    // Has the lines so far written, at the next make_jobs.
    void finish();

    void make_jobs(JobList &jobs);
    void collect(const Job &job);

private:
    class Append;
    struct Track {
        std::uint64_t number = 0;
        std::uint16_t space = 0;
        Vec3 position{};
        double time_s = 0;
    };

    void add_line(const Track &track, bool teleport);
    void hold_until(Track &track, double time_s);
    void seal();

    Parts &parts_;
    std::shared_ptr<platform::File> file_;
    std::uint64_t file_bytes_ = 0;
    std::string lines_;
    std::vector<std::unique_ptr<StrandTask>> sealed_;
    FlatMap<std::uint64_t, Track, NumberHash> tracks_;
    std::uint64_t observers_seen_ = 0;
    std::optional<double> start_s_;
    double last_frame_s_ = 0, sealed_at_s_ = 0;
    bool failed_ = false;
};

} // namespace ows::runtime
