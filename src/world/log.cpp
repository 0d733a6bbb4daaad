#include "world/log.hpp"

#include "base/messages.hpp"
#include "save/address.hpp"

#include <owstream/leases.h>

#include <algorithm>
#include <cmath>

namespace ows::world {
namespace {

constexpr std::uint64_t most_lines_a_second = 8;

} // namespace

// The catalog has each URL without its credentials.
void Log::note_opened(const pack::Catalog &catalog) const noexcept {
    write(OWS_LOG_INFO, [&] {
        std::string text =
            "Opened " + (settings_.packs.empty() ? "a world with no pack" : in_quotes(catalog.pack(0).path()));
        for (std::size_t patch = 1; patch < settings_.packs.size(); ++patch)
            text += ", patched by " + in_quotes(catalog.pack(patch).path());
        text += settings_.save.empty() ? ", with no save"
                                       : ", with the save " + in_quotes(save::shown_address(settings_.save));
        if (!settings_.snapshot.empty())
            text += ", from the snapshot " + in_quotes(save::shown_address(settings_.snapshot));
        return text + ". Budget: " + std::to_string(settings_.budget_bytes) +
               " bytes. Workers: " + std::to_string(settings_.workers) + ".";
    });
}

void Log::note_closed() noexcept {
    end_floods();
    write(OWS_LOG_INFO, [] { return "The world has closed."; });
}

// ---- Floods.

template <class MakeText>
bool Log::write_some(Flood &flood, std::uint32_t level, MakeText &&make_text) noexcept {
    if (++flood.count > most_lines_a_second) {
        flood.level = std::max(flood.level, level);
        return false;
    }
    write(level, make_text);
    return true;
}

void Log::end_floods() noexcept {
    for (Flood *flood : {&failures_, &damage_, &overrides_, &lateness_}) {
        if (flood->count > most_lines_a_second) {
            write(flood->level, [flood] {
                return flood->what + (" that are not listed: " + std::to_string(flood->count - most_lines_a_second)) +
                       ".";
            });
        }
        *flood = {flood->what};
    }
}

void Log::catch_up(double time_s) noexcept {
    if (time_s >= second_began_s_ + 1) {
        end_floods();
        second_began_s_ = time_s;
    }
    if (!is_short_ || scheduler_.shortfall() > 0) return;
    is_short_ = false;
    write(OWS_LOG_INFO, [] { return "The required chunks and the declared costs fit again."; });
}

// ---- Events.

void Log::note_failure(const ows_event &event) noexcept {
    const std::uint32_t level = event.status == OWS_ERROR_CORRUPT ? OWS_LOG_ERROR : OWS_LOG_WARNING;
    if (!write_some(failures_, level, [&] { return event.text; })) return;
    if (std::ranges::count(std::span(failed_).first(failed_count_), event.key) > 0) return;
    if (failed_count_ == failed_.size()) {
        std::shift_left(failed_.begin(), failed_.end(), 1);
        --failed_count_;
    }
    failed_[failed_count_++] = event.key;
}

void Log::note_arrival(const Key &key) noexcept {
    if (std::ranges::remove(std::span(failed_).first(failed_count_), key).empty()) return;
    --failed_count_;
    write(OWS_LOG_INFO, [&] { return "The " + schema_.describe(key) + " has loaded after all."; });
}

void Log::note_saved(const ows_event &event) const noexcept {
    if (event.handle != 0) return note_outcome("flush or snapshot", event);
    if (event.status == OWS_OK) return write(OWS_LOG_INFO, [] { return "Commits work again."; });
    write(OWS_LOG_WARNING, [&] {
        return std::string("Commits are failing. The changes are kept, and will be tried again. ") + event.text;
    });
}

void Log::note_outcome(const char *what, const ows_event &event) const noexcept {
    const bool is_ok = event.status == OWS_OK;
    write(is_ok ? OWS_LOG_INFO : OWS_LOG_ERROR, [&] {
        return std::string("The ") + what + " with ticket " + std::to_string(event.handle) +
               (is_ok ? " is done." : std::string(" has failed. ") + event.text);
    });
}

void Log::follow(const ows_event &event) noexcept {
    switch (event.kind) {
    case OWS_EVENT_LOAD:
    case OWS_EVENT_CHANGE:
    case OWS_EVENT_ASSET_LOAD:
    case OWS_EVENT_ASSET_CHANGE: return note_arrival(event.key);
    case OWS_EVENT_FAIL: return note_failure(event);
    case OWS_EVENT_OVER_BUDGET:
        is_short_ = true;
        return write(OWS_LOG_WARNING,
                     [&] { return "Memory is " + std::to_string(event.size) + " bytes short. " + event.text; });
    case OWS_EVENT_LATE_WARNING:
        write_some(lateness_, OWS_LOG_WARNING, [&] {
            std::string text = "If observer ";
            observers_.append_label(text, event.handle);
            return text + " keeps going, a chunk that it requires in " +
                   std::to_string(std::llround(1e3 * *static_cast<const double *>(event.data))) + " ms will be late.";
        });
        return;
    case OWS_EVENT_SAVED: return note_saved(event);
    case OWS_EVENT_SAVE_DAMAGED: write_some(damage_, OWS_LOG_ERROR, [&] { return event.text; }); return;
    case OWS_EVENT_SAVED_OVER_CHANGED:
    case OWS_EVENT_ENTITY_SAVED_OVER_CHANGED:
        write_some(overrides_, OWS_LOG_WARNING, [&] {
            const std::string entity = event.handle != 0 ? "entity " + std::to_string(event.handle) + " of " : "";
            return "The packs have changed under the saved " + entity + schema_.describe(event.key) +
                   ". The save still wins.";
        });
        return;
    case OWS_EVENT_LEASES_LOST: return write(OWS_LOG_ERROR, [&] { return event.text; });
    case OWS_EVENT_RECORDING_FAILED:
        return write(OWS_LOG_ERROR, [&] { return std::string("The recording has stopped. ") + event.text; });
    case OWS_EVENT_MOUNTED: return note_outcome("mount", event);
    case OWS_EVENT_RESTORED: return note_outcome("restore", event);
    case OWS_EVENT_SWITCHED: return note_outcome("switch", event);
    default: return;
    }
}

} // namespace ows::world
