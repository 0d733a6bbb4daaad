#pragma once

#include "content/trash.hpp"
#include "residency/arrivals.hpp"
#include "save/journal.hpp"

#include <algorithm>
#include <deque>

namespace ows::world {

// Memory that is held beside the pool.
struct MemoryUse {
    std::uint64_t bytes = 0;
    std::uint64_t reusable_bytes = 0; // Of those: free places, which the next things of their kind will take.
};

// A step in a chunk's life that the host is about to hear of.
struct Transition {
    using Kind = residency::Event::Kind;
    Kind kind = Kind::none;
    ChunkId id = no_id;
    io::Payload *payload = nullptr; // For a load or a change.
    io::Payload *former = nullptr;  // For a change, unless the host has had its bytes dropped.
    bool is_hidden = false;         // A feature may keep it from the host.
    bool has_sequel = false;        // A feature sets this if its events or its work must come before the next chunk.
};

// An optional part of a world, which the engine knows only by these hooks. All are called inside the world lock.
class Feature {
public:
    Feature() = default;
    Feature(const Feature &) = delete;
    Feature &operator=(const Feature &) = delete;
    virtual ~Feature() = default;

    // ---- Work.
    // Before the windows are merged. `played_s` is the sum of the host's steps forward.
    virtual void begin_update(double /*played_s*/) {}
    // Again and again while a call blocks. It may add jobs, but changes nothing that the host can see.
    virtual void keep_alive() {}
    // Does a few microseconds of what it has put off. False if there was nothing. The engine lets it catch up before it
    // gives up any chunk, before each brick's turn of events, and after a callback that has called the world.
    virtual bool catch_up() { return false; }
    [[nodiscard]] virtual bool has_work() { return false; }
    // The same for work that no chunk waits for.
    virtual bool do_chore() { return false; }
    virtual void on_invalidate() {}
    // The world has other packs now. The chunks that differ are invalidated next.
    virtual void on_mount(std::span<const pack::AssetChange> /*assets*/) {}
    // The host can use a resident chunk that it could not before.
    virtual void on_usable(ChunkId /*id*/) {}

    // ---- Events.
    // It may change the event. An evict then waits behind the events that this gives rise to, and a load goes first.
    virtual void on_transition(Transition & /*transition*/, ows_event & /*event*/) {}
    // Its own events go ahead of the engine's.
    [[nodiscard]] virtual bool has_event() { return false; }
    virtual bool next_event(ows_event & /*event*/) { return false; }
    // True if its next event must come in this update, whatever the frame budget.
    [[nodiscard]] virtual bool is_mid_swap() { return false; }
    // One that gives true here is told of each event that the host has had, and of the time that this took of the
    // frame.
    [[nodiscard]] virtual bool hears_events() const noexcept { return false; }
    virtual void on_event(const ows_event & /*event*/, double /*took_s*/) {}
    // The events so far are over.
    virtual void expire() {}

    // ---- Readiness.
    [[nodiscard]] virtual bool holds_up_readiness() const noexcept { return false; }
    // True while it has something under way that a loading screen should cover.
    [[nodiscard]] virtual bool holds_up_waits() const noexcept { return false; }
    // Chunks that every observer waits for.
    [[nodiscard]] virtual std::span<const ChunkId> required_chunks() const noexcept { return {}; }

    // ---- The end.
    // Close has begun. If that fails the world lives on, and `resume` comes with the next observer.
    virtual void wind_down() {}
    virtual void resume() {}
    // For a stopped world: `events` has an evict for each resident chunk, which it turns into what the host expects.
    virtual void revise_shutdown_events(std::deque<ows_event> & /*events*/) {}

    [[nodiscard]] virtual MemoryUse memory() const noexcept { return {}; }
    virtual void add_statistics(ows_stats & /*stats*/) const noexcept {}
};

// The features of one world, in the order in which they are called.
class Features {
public:
    // A feature is called after those of an earlier turn, and after those of its own turn that were added before.
    enum class Turn : std::uint8_t { first, early, usual, last };

    template <class Kind>
    Kind &add(std::unique_ptr<Kind> feature, Turn turn = Turn::usual) {
        Kind &added = *feature;
        turns_.reserve(turns_.size() + 1);
        listeners_.reserve(listeners_.size() + 1);
        const auto place = std::ranges::upper_bound(turns_, turn);
        all_.insert(all_.begin() + (place - turns_.begin()), std::move(feature));
        turns_.insert(place, turn);
        if (added.hears_events()) listeners_.push_back(&added);
        return added;
    }

    [[nodiscard]] auto begin() const noexcept { return all_.begin(); }
    [[nodiscard]] auto end() const noexcept { return all_.end(); }

    [[nodiscard]] std::span<Feature *const> listeners() const noexcept { return listeners_; }

    // Calls the hook on each, until one gives true.
    template <class Hook, class... Arguments>
    bool any(Hook hook, Arguments &...arguments) const {
        for (const std::unique_ptr<Feature> &feature : all_) {
            if (((*feature).*hook)(arguments...)) return true;
        }
        return false;
    }
    template <class Hook, class... Arguments>
    void each(Hook hook, Arguments &...arguments) const {
        for (const std::unique_ptr<Feature> &feature : all_) ((*feature).*hook)(arguments...);
    }

private:
    std::vector<std::unique_ptr<Feature>> all_;
    std::vector<Turn> turns_;
    std::vector<Feature *> listeners_;
};

// An event with nothing in it.
constexpr ows_event blank_event{0, OWS_OK, {}, nullptr, 0, nullptr, "", 0, 0, 0, {}};

// An event that concerns no chunk's life cycle.
struct Notice {
    std::uint32_t kind = 0;
    ows_status status = OWS_OK;
    Key key{};
    std::uint64_t handle = 0;
    std::string text{};
    std::optional<double> number{}; // Its `data`.
    std::uint64_t size = 0;
};
using Notices = std::deque<Notice>;

[[nodiscard]] inline Notice damage_notice(const save::Journal &journal, const save::Damage &damage) {
    const std::optional<Key> cell = damage.cell ? journal.numbering().to_world(*damage.cell) : std::nullopt;
    return {OWS_EVENT_SAVE_DAMAGED, OWS_ERROR_CORRUPT, cell.value_or(Key{}), damage.entity,
            journal.damage_text(damage)};
}

} // namespace ows::world
