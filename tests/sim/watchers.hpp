#pragma once

#include "sim/trace.hpp"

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
    // Between the host's calls.
    void check() const {
        expect(zones_.empty(), zones_.size(), "zones never end");
        expect(outcomes_ == 0, "the log tells of the end of a ticket that has had no event");
    }

private:
    using Zone = std::pair<const char *, std::uint64_t>;

    bool is_watching_;
    std::vector<Zone> zones_;
    std::uint64_t last_token_ = 0;
    int outcomes_ = 0; // Of tickets: those that the log has told, less those that events have.
};

} // namespace ows::test::sim
