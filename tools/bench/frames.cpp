#include "frames.hpp"

#include <algorithm>
#include <ctime>

namespace ows::bench {
namespace {

double thread_cpu_s() {
    timespec now{};
    expect(::clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now) == 0, "the thread's CPU time can be read");
    return static_cast<double>(now.tv_sec) + (1e-9 * static_cast<double>(now.tv_nsec));
}

double cpu_seconds_of(const std::function<void()> &work) {
    const double start_s = thread_cpu_s();
    work();
    return thread_cpu_s() - start_s;
}

} // namespace

void Frames::call(const std::function<void()> &work) { worst_call_s = std::max(worst_call_s, cpu_seconds_of(work)); }

double Frames::play(const std::function<void()> &moves) {
    const double moves_s = moves ? cpu_seconds_of(moves) : 0;
    const double update_s = cpu_seconds_of([&] { world_.update(++frame_ * frame_s); });
    worst_update_s = std::max(worst_update_s, update_s);
    rest();
    return moves_s + update_s;
}

void Frames::fill() {
    play_until_quiet_for(20);
    worst_update_s = worst_call_s = 0;
}

void Frames::play_until_quiet_for(int frames) {
    const int last_frame = frame_ + 20000;
    std::uint64_t work_done = 0;
    for (int quiet = 0; quiet < frames;) {
        expect(frame_ < last_frame, "a world in which nothing moves goes quiet");
        play();
        const ows_stats stats = world_.stats();
        const std::uint64_t before = work_done;
        work_done = stats.reads + stats.commits + world_.loads + world_.evictions + world_.other_events;
        const bool is_saved = stats.unsaved_bytes == 0 && stats.unsaved_entities == 0;
        quiet = stats.pending_jobs == 0 && is_saved && work_done == before ? quiet + 1 : 0;
    }
}

} // namespace ows::bench
