#pragma once

#include "platform/page_heap.hpp"
#include "world/event_queue.hpp"
#include "world/phases.hpp"
#include "world/saver.hpp"
#include "world/streamer.hpp"

namespace ows::world {

// Runs a world forward. It keeps the engine's time, shares an update out among the parts, and repeats updates for the
// calls that block.
class Driver {
public:
    Driver(const Settings &settings, ows_world *handle, Streamer &streamer, EventQueue &events, Saver &saver,
           Edits &edits, save::Journal &journal, exec::Executor &executor, io::WorldFiles &files,
           const residency::Budget &budget, platform::PageHeap &heap, const Features &features, WorldLock &lock,
           OutOfMemoryLatch &latch, Log &log)
        : settings_(settings), handle_(handle), streamer_(streamer), events_(events), saver_(saver), edits_(edits),
          journal_(journal), executor_(executor), files_(files), budget_(budget), heap_(heap), features_(features),
          lock_(lock), latch_(latch), log_(log) {}

    // The time must be finite.
    void update(double host_time_s);
    std::uint32_t poll(std::span<ows_event> events);
    // These throw unless they succeed. After `close`, the world may be destroyed.
    void wait(std::uint64_t observer, double timeout_s);
    void close(double timeout_s);
    // With a time-out of 0 these only start. `ticket` is set before they can time out.
    void flush(double timeout_s, std::uint64_t &ticket);
    void snapshot(const std::string &path, double timeout_s, std::uint64_t &ticket);
    void abandon(std::function<void()> free_world);
    // For other work that blocks, and delivers no event. `name` is that of the host's call.
    struct Blocking {
        std::function<void(const std::function<bool()> &is_done)> wait_until; // Lets jobs run and come back.
        std::function<void()> commit;
    };
    void block(const char *name, const std::function<void(const Blocking &)> &body);

    // Seen from one of the host's calls, true if that has come from a callback.
    [[nodiscard]] bool is_in_call() const noexcept { return is_in_call_; }
    void refuse_in_callback(const char *call) const;
    void refuse_while_closing(const char *what) const;
    [[nodiscard]] residency::Readiness readiness(std::uint64_t observer, bool is_state_only = false) const {
        return streamer_.readiness(observer, events_.delivering(), is_state_only);
    }
    // Of the last update. Updates are timed from the first call on.
    [[nodiscard]] const ows_phase_times &phase_times() noexcept {
        return phase_times_ ? *phase_times_ : phase_times_.emplace(ows_phase_times{});
    }

private:
    class Call;

    // One update. True if it delivered anything.
    bool step(exec::WakePolicy policy, double frame_budget_s, Phases &phases);
    // The same for a call that blocks, which has no frame budget.
    bool step(exec::WakePolicy policy);
    [[nodiscard]] double do_chores(double most_s);
    void idle(const platform::Deadline &deadline);
    void wait_for_ticket(std::uint64_t ticket, const platform::Deadline &deadline);
    void await_or_start(std::uint64_t ticket, double timeout_s);
    void wind_down(const platform::Deadline &deadline);
    void wind_down_stopped();
    void refuse_while_locked() const;
    [[noreturn]] void refuse_wait(const residency::Readiness &readiness) const;

    const Settings &settings_;
    ows_world *const handle_;
    Streamer &streamer_;
    EventQueue &events_;
    Saver &saver_;
    Edits &edits_;
    save::Journal &journal_;
    exec::Executor &executor_;
    io::WorldFiles &files_;
    const residency::Budget &budget_;
    platform::PageHeap &heap_;
    const Features &features_;
    WorldLock &lock_;
    OutOfMemoryLatch &latch_;
    Log &log_;

    double time_s_ = 0; // The engine's: the host's steps forward, and the time spent waiting.
    std::optional<double> host_time_s_;
    double played_s_ = 0; // The host's steps forward alone.
    double step_s_ = 0;
    std::optional<ows_phase_times> phase_times_; // Empty until the host has asked for them.
    bool is_in_call_ = false;
    bool is_closing_ = false;
};

} // namespace ows::world
