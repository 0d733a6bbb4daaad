#pragma once

#include "world/chunks.hpp"
#include "world/feature.hpp"
#include "world/log.hpp"
#include "world/out_of_memory_latch.hpp"
#include "world/settings.hpp"
#include "world/world_lock.hpp"

namespace ows::world {

// Gives the host its events, shows each transition to the features, and keeps what events point to alive for as long as
// was promised.
class EventQueue {
public:
    EventQueue(const Settings &settings, ows_world *world, Chunks &chunks, residency::Arrivals &arrivals,
               content::Slots &slots, content::Trash &trash, const Features &features, Notices &notices,
               WorldLock &lock, OutOfMemoryLatch &latch, Log &log)
        : settings_(settings), world_(world), chunks_(chunks), arrivals_(arrivals), slots_(slots), trash_(trash),
          features_(features), notices_(notices), lock_(lock), latch_(latch), log_(log) {}
    EventQueue(const EventQueue &) = delete;
    EventQueue &operator=(const EventQueue &) = delete;
    ~EventQueue();

    // Runs callbacks until no event is left, or they have taken `budget_s`. False if there was nothing to do.
    bool call_back(double budget_s);
    std::uint32_t poll(std::span<ows_event> events);
    // Lets go of what the events so far point to. The bytes go to the trash.
    void expire();
    [[nodiscard]] bool has_event();

    // For a stopped world: lists, once, the events that take back all that the host has.
    void list_shutdown_events();
    [[nodiscard]] bool has_shutdown_event() const noexcept { return shutdown_events_ && !shutdown_events_->empty(); }
    [[nodiscard]] bool next_shutdown_event(ows_event &event) noexcept;

    // The chunk whose callback is running, or no_id.
    [[nodiscard]] ChunkId delivering() const noexcept { return delivering_; }
    // What the latest evict or change of a key took from the host, while that event lasts. Null if there is none.
    [[nodiscard]] const content::Version *find_outgoing(const Key &key) const noexcept;

    struct Totals {
        std::uint64_t loads = 0, evictions = 0, failures = 0;
    };
    [[nodiscard]] const Totals &totals(std::size_t layer) const noexcept { return totals_[layer]; }
    [[nodiscard]] std::size_t bytes() const noexcept { return bytes_of(outgoing_); }

private:
    enum class Step : std::uint8_t { event, work, none };
    struct Outgoing {
        Key key;
        content::Version version;
    };

    [[nodiscard]] Step next(ows_event &event);
    [[nodiscard]] Step take_news(ows_event &event);
    void take_notice(ows_event &event);
    [[nodiscard]] bool change_turn();
    [[nodiscard]] Step take_transition(const residency::Event &news, ows_event &event);
    void describe(Transition &transition, ows_event &event);
    void describe_failure(ChunkId id, ows_event &event);
    void tell(const ows_event &event);
    void tell_listeners(const ows_event &event, double took_s);
    [[nodiscard]] ows_event plain_evict() const noexcept;
    void count(const ows_event &event) noexcept;
    [[nodiscard]] bool must_go_on();
    void end_events();

    const Settings &settings_;
    ows_world *const world_;
    Chunks &chunks_;
    residency::Arrivals &arrivals_;
    content::Slots &slots_;
    content::Trash &trash_;
    const Features &features_;
    Notices &notices_;
    WorldLock &lock_;
    OutOfMemoryLatch &latch_;
    Log &log_;

    std::vector<Outgoing> outgoing_;
    std::deque<std::string> texts_;
    std::deque<double> numbers_;
    // It follows the events that the features have made of it. Its version is the last of the outgoing.
    std::optional<ows_event> held_evict_;
    bool held_evict_ends_swap_ = false;
    std::optional<std::deque<ows_event>> shutdown_events_;
    ChunkId delivering_ = no_id;
    // False while nothing has happened since the last event but the steps of a turn, so that no feature need be asked.
    bool has_news_ = true;
    std::uint32_t eventless_updates_ = 0; // In a row, in which the time was up before any event was ready.
    std::array<Totals, 256> totals_{};    // By layer.
    // Copying this is several times quicker than the string instruction that compilers zero a struct with.
    ows_event blank_ = blank_event;
};

} // namespace ows::world
