#pragma once

#include "world/settings.hpp"

#include <owstream/inspect.h>

namespace ows::world {

// One kind of work in an update: the name of its zone, and where its time is added up.
struct Phase {
    const char *zone;
    double ows_phase_times::*time_s;
};

namespace phase {
inline constexpr Phase collect{"owstream collect", &ows_phase_times::collect_s};
inline constexpr Phase chores{"owstream chores", &ows_phase_times::chores_s};
inline constexpr Phase save{"owstream save", &ows_phase_times::save_s};
inline constexpr Phase windows{"owstream windows", &ows_phase_times::windows_s};
inline constexpr Phase schedule{"owstream schedule", &ows_phase_times::schedule_s};
inline constexpr Phase events{"owstream events", &ows_phase_times::events_s};
} // namespace phase

// Follows one update from phase to phase, for the profiler and for the host's statistics.
class Phases {
public:
    // Without `is_timed` it never reads the clock.
    Phases(const Settings &settings, bool is_timed) noexcept
        : settings_(settings), is_timed_(is_timed), is_watched_(is_timed || settings.profiler.begin != nullptr) {}

    // Ends the phase before. A phase may come more than once.
    void enter(const Phase &phase) {
        if (is_watched_) [[unlikely]]
            change_to(&phase);
    }
    // Ends the last phase, and gives the times if they were taken.
    void finish(std::optional<ows_phase_times> &times) {
        if (!is_timed_) return;
        change_to(nullptr);
        times = times_;
    }

private:
    void change_to(const Phase *next);

    const Settings &settings_;
    const bool is_timed_, is_watched_;
    const Phase *current_ = nullptr;
    double since_s_ = 0;
    ows_phase_times times_{};
    std::optional<platform::Zone> zone_;
};

} // namespace ows::world
