#pragma once

#include "interest/observers.hpp"
#include "pack/schema.hpp"
#include "residency/scheduler.hpp"
#include "world/settings.hpp"

namespace ows::world {

// Tells the host's console what is notable, mostly by watching the events that the host is given.
//
// Nothing here throws: a line that cannot be made is dropped. A device that is unplugged fails thousands of loads at
// once, so of each kind that can flood only a few lines a second are written, and then a count of the rest.
class Log {
public:
    Log(const Settings &settings, const pack::Schema &schema, const interest::Observers &observers,
        const residency::Scheduler &scheduler) noexcept
        : settings_(settings), schema_(schema), observers_(observers), scheduler_(scheduler) {}

    // Calls make_text() only if there is a log.
    template <class MakeText>
    void write(std::uint32_t level, MakeText &&make_text) const noexcept {
        if (settings_.on_log == nullptr) return;
        try {
            settings_.on_log(settings_.user, level, std::string(make_text()).c_str());
        } catch (...) { // NOLINT(bugprone-empty-catch): looking on must change nothing.
        }
    }

    void note_opened() const noexcept;
    void note_event(const ows_event &event) noexcept {
        if (settings_.on_log != nullptr) [[unlikely]]
            follow(event);
    }
    // In each update, at a time that never goes back.
    void tick(double time_s) noexcept {
        if (settings_.on_log != nullptr) [[unlikely]]
            catch_up(time_s);
    }
    void note_closed() noexcept;

private:
    // The lines of one kind in the present second.
    struct Flood {
        const char *what;
        std::uint64_t count = 0;
        std::uint32_t level = 0; // The highest of those that were left out.
    };

    void follow(const ows_event &event) noexcept;
    void catch_up(double time_s) noexcept;
    // False if the line is one too many.
    template <class MakeText>
    bool write_some(Flood &flood, std::uint32_t level, MakeText &&make_text) noexcept;
    void end_floods() noexcept;
    void note_failure(const ows_event &event) noexcept;
    void note_arrival(const Key &key) noexcept;
    void note_saved(const ows_event &event) const noexcept;
    void note_outcome(const char *what, const ows_event &event) const noexcept;

    const Settings &settings_;
    const pack::Schema &schema_;
    const interest::Observers &observers_;
    const residency::Scheduler &scheduler_;

    Flood failures_{"Failed loads"}, damage_{"Damaged parts of the save"},
        overrides_{"Saved things over changed packs"}, lateness_{"Warnings of late chunks"};
    double second_began_s_ = 0;
    // The latest keys that the log has named as failed, oldest first, until they load.
    std::array<Key, 32> failed_{};
    std::size_t failed_count_ = 0;
    bool is_short_ = false;
};

} // namespace ows::world
