#pragma once

#include "replay/cast.hpp"
#include "replay/stage.hpp"

namespace ows::tools {

// When each frame is. A recording has its own frames, unless the options change the pace or the routes.
class Schedule {
public:
    Schedule(const Play &play, const ReplayOptions &options);

    [[nodiscard]] bool is_recorded() const { return !recorded_.empty(); }
    [[nodiscard]] uint64_t frames() const { return frames_; }
    [[nodiscard]] double fps() const { return fps_; }
    [[nodiscard]] ScriptFrame at(uint64_t frame) const;

private:
    std::span<const ScriptFrame> recorded_;
    double fps_ = 60, speed_;
    uint64_t frames_ = 0;
};

// Runs a script on a stage: it keeps the time, plays the steps as they come due, and holds the loading screens.
class Director {
public:
    Director(const Play &play, const ReplayOptions &options, Stage &stage, Cast &cast, Feedback &feedback,
             const ReplayResult &result);

    [[nodiscard]] const Schedule &schedule() const { return schedule_; }
    // Brings the stage to where the first frame can begin.
    void begin();
    // Does all that comes before a frame's update.
    void prepare(uint64_t frame);
    // Returns the real time that it took.
    std::chrono::nanoseconds update(uint64_t frame);
    // How long the windows of a warm start took.
    [[nodiscard]] double loading_s() const { return loading_s_; }
    // The device's time when the game began.
    [[nodiscard]] double first_time_s() const { return first_time_s_; }

private:
    void play_due_steps(uint64_t frame);
    void play(const Step &step, uint64_t frame);
    [[nodiscard]] double update_time_s(uint64_t frame) const;
    void load_first_windows();
    // Updates while that holds. The game's own frames come that much later.
    void hold(const std::function<bool()> &goes_on);
    void update_loading();
    [[nodiscard]] bool lacks_coarse_cells() const;

    const Script &script_;
    const ReplayOptions &options_;
    Stage &stage_;
    Cast &cast_;
    Device &device_;
    Feedback &feedback_;
    const ReplayResult &result_;
    const Schedule schedule_;
    size_t next_step_ = 0;
    double clock_shift_s_ = 0; // From the schedule's clock to the device's.
    double host_shift_s_ = 0;  // What loading screens have added to the recorded host's time.
    uint64_t last_frame_ = 0;
    double loading_s_ = 0, first_time_s_ = 0;
};

} // namespace ows::tools
