#include "sim/slow_machine.hpp"

#include <sys/syscall.h>
#include <unistd.h>

#include <cmath>
#include <ctime>

namespace ows::test::sim {
namespace {

SlowMachine *slow_machine = nullptr;

} // namespace

SlowMachine::SlowMachine(const double &game_time_s) noexcept : game_time_s_(game_time_s) { slow_machine = this; }

SlowMachine::~SlowMachine() { slow_machine = nullptr; }

// It takes the place of the C library's, for the whole process.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" [[gnu::visibility("default")]] int clock_gettime(clockid_t clock, timespec *time) noexcept {
    if (slow_machine == nullptr || clock != CLOCK_MONOTONIC)
        return static_cast<int>(syscall(SYS_clock_gettime, clock, time));
    double seconds = 0;
    time->tv_nsec = static_cast<long>(std::modf(slow_machine->read_s(), &seconds) * 1e9);
    time->tv_sec = static_cast<time_t>(seconds);
    return 0;
}

} // namespace ows::test::sim
