#pragma once

#include "exec/executor.hpp"
#include "interest/observers.hpp"
#include "pack/schema.hpp"
#include "platform/file.hpp"
#include "world/feature.hpp"

namespace ows::recording {

// Writes the observers' moves as delimited text. Lines are only ever appended, so a crash costs at most the last.
class Recorder final : public world::Feature {
public:
    Recorder(interest::Observers &observers, const pack::Schema &schema, exec::Executor &executor,
             world::Notices &notices) noexcept
        : observers_(observers), schema_(schema), executor_(executor), notices_(notices) {}

    // Blocks while it makes the file. An empty path only ends the recording.
    void start(const std::string &path);

    void begin_update(double played_s) override;
    // Has the lines so far written.
    void wind_down() override;
    [[nodiscard]] world::MemoryUse memory() const noexcept override { return {tracks_.bytes() + lines_.capacity()}; }

private:
    class Append;
    struct Track {
        std::uint64_t number = 0;
        std::uint16_t space = 0;
        Vec3 position{};
        double time_s = 0;
    };

    struct Text {
        std::shared_ptr<platform::File> file;
        std::uint64_t offset = 0;
        std::string lines;
    };

    void sample(const interest::Observer &observer, double now_s);
    void collect(const Append &job);
    void add_line(const Track &track, bool teleport);
    void hold_until(Track &track, double time_s);
    void seal();

    interest::Observers &observers_;
    const pack::Schema &schema_;
    exec::Executor &executor_;
    world::Notices &notices_;
    std::shared_ptr<platform::File> file_;
    std::uint64_t file_bytes_ = 0;
    std::string lines_;
    std::vector<Text> sealed_; // Still without a job.
    FlatMap<std::uint64_t, Track, NumberHash> tracks_;
    std::uint64_t observers_seen_ = 0;
    std::optional<double> start_s_;
    double last_frame_s_ = 0, sealed_at_s_ = 0;
    bool failed_ = false;
};

} // namespace ows::recording
