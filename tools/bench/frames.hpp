#pragma once

#include "bench.hpp"

namespace ows::bench {

// The default of ows_world_desc.frame_budget_s.
constexpr double frame_budget_s = 0.002;

// Plays a world at 60 frames a second of its clock, and measures in the CPU time of the calling thread, which leaves
// out the time that the thread spends waiting for a core.
class Frames {
public:
    explicit Frames(World &world) noexcept : world_(world) {}

    // Measures one call to the library.
    void call(const std::function<void()> &work);
    // Measures one update and then rests. Returns the seconds of that update and of `moves`, which runs before it.
    double play(const std::function<void()> &moves = {});
    // Plays until nothing has been read, delivered or committed for longer than the default hysteresis.
    void play_until_quiet() { play_until_quiet_for(130); }
    // Plays until the windows are as full as they will be, and forgets what was measured.
    void fill();

    double worst_update_s = 0, worst_call_s = 0;

private:
    void play_until_quiet_for(int frames);

    World &world_;
    int frame_ = 0;
};

} // namespace ows::bench
