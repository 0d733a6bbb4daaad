#pragma once

#include "sim/trace.hpp"

#include <owstream/inspect.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <string_view>
#include <vector>

namespace ows::test::sim {

// The host's profiler and console in one session.
class Watchers {
public:
    explicit Watchers(bool is_watching = false) : is_watching_(is_watching) {}

    std::uint64_t begin_zone(const char *name) {
        zones_.emplace_back(name, ++last_token_);
        return last_token_;
    }
    void end_zone(const char *name, std::uint64_t token) {
        expect(!zones_.empty() && zones_.back() == Zone(name, token), "the zone", name, "ends out of turn");
        zones_.pop_back();
        if (zones_.size() >= 2) trace.note("zone within zones");
    }
    void log(std::uint32_t level, std::string_view text) {
        expect(level >= OWS_LOG_INFO && level <= OWS_LOG_ERROR && text.ends_with('.'), "the log has", level, text);
        trace.note(std::array{"log: info", "log: warning", "log: error"}.at(level - 1));
        outcomes_ +=
            text.ends_with("is done.") || (level == OWS_LOG_ERROR && text.find("with ticket") != text.npos) ? 1 : 0;
    }
    // The log has had its line before the host has the event.
    void hear(const ows_event &event) {
        const bool is_live = event.kind >= OWS_EVENT_MOUNTED && event.kind <= OWS_EVENT_SWITCHED;
        outcomes_ -= is_watching_ && (is_live || (event.kind == OWS_EVENT_SAVED && event.handle != 0)) ? 1 : 0;
        expect(outcomes_ >= 0, "the log lacks the end of ticket", event.handle);
    }
    // After an update. Only its callbacks move the game's clock, but a slow machine's moves at every reading.
    void check_phases(ows_world *world, double callbacks_s, bool is_machine_slow) {
        if (!is_watching_) return;
        auto times = sized<ows_phase_times>();
        expect(ows_world_get_phase_times(world, &times, nullptr) == OWS_OK, "the times of the phases are refused");
        const std::array phases_s{times.collect_s, times.chores_s,   times.save_s,
                                  times.windows_s, times.schedule_s, times.events_s};
        const double sum_s = std::accumulate(phases_s.begin(), phases_s.end(), 0.0);
        expect(std::ranges::min(phases_s) >= 0 && std::abs(times.update_s - sum_s) < 1e-9, "the phases took", sum_s,
               "s of", times.update_s);
        if (!std::exchange(has_timed_phases_, true)) return expect(sum_s == 0, "the first times are not zeros");
        expect(is_machine_slow ? sum_s > callbacks_s : std::abs(times.events_s - callbacks_s) < 1e-9, "callbacks took",
               callbacks_s, "s, and their phase", times.events_s, "of", sum_s);
        if (sum_s > 0) trace.note("phases that took time");
    }
    // Between the host's calls.
    void check() const {
        expect(zones_.empty(), zones_.size(), "zones never end");
        expect(outcomes_ == 0, "the log tells of the end of a ticket that has had no event");
    }

private:
    using Zone = std::pair<const char *, std::uint64_t>;

    bool is_watching_;
    bool has_timed_phases_ = false;
    std::vector<Zone> zones_;
    std::uint64_t last_token_ = 0;
    int outcomes_ = 0; // Of tickets: those that the log has told, less those that events have.
};

} // namespace ows::test::sim
