#pragma once

// All that a game brings to a world, with a ledger of what it has been given.

#include "faults/stories.hpp"

#include <atomic>
#include <functional>
#include <map>
#include <mutex>
#include <set>

namespace ows::faults {

class Host {
public:
    // With callbacks, the allocator and perhaps the file reader, all for this host.
    ows_world_desc describe(bool polls, bool reads_files);
    static void answer_source(void *user, const ows_request *request);

    void take(const ows_event &event);
    // Polls until nothing is left.
    void drain(ows_world *world);
    // Once the world is gone. An abandoned one owes no events.
    void check_balance(bool abandoned) const;

    [[nodiscard]] bool has(const std::string &thing) const { return held_.contains(thing); }

    std::function<void(const ows_event &)> on_event;
    std::function<void()> on_marked;
    bool prepares = true;
    std::set<std::string> written; // Bytes that a load may have, besides the packed ones.

private:
    void hold(const std::string &thing, bool holds);
    void check_bytes(const ows_event &event);

    ows_allocator allocator_{};
    ows_file_reader reader_{};
    std::set<std::string> held_;
    std::atomic<std::int64_t> allocated_bytes_ = 0, open_files_ = 0;
    std::mutex mutex_;
    std::map<void *, std::string> prepared_;
    std::uintptr_t last_prepared_ = 0;
};

// Makes each call of inspect.h that only looks, in a world with assets and this one observer.
void look_inside(ows_world *world, ows_observer observer);
// Returns once the world is gone.
void abandon(ows_world *world);

} // namespace ows::faults
