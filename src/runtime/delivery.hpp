#pragma once

#include "runtime/origin.hpp"
#include "runtime/parts.hpp"

#include <deque>

namespace ows::runtime {

// Gives the core's events to the host, and keeps what they point to alive for as long as was promised.
class Delivery {
public:
    explicit Delivery(Parts &parts) : parts_(parts), retained_(parts.next_salt()), acquired_(parts.next_salt()) {}
    Delivery(const Delivery &) = delete;
    Delivery &operator=(const Delivery &) = delete;
    ~Delivery();

    // Runs callbacks until no event is left, or they have taken `budget_s`. Returns how many ran.
    std::size_t call_back(double budget_s);
    std::uint32_t poll(std::span<ows_event> events);
    // Lets go of what the events so far point to.
    void expire();
    [[nodiscard]] bool has_event();

    // For a stopped world: lists, once, the events that take back all that the host has.
    void list_farewells();
    [[nodiscard]] bool has_farewell() const noexcept { return farewells_ && !farewells_->empty(); }
    [[nodiscard]] bool next_farewell(ows_event &event) noexcept;

    // The chunk whose callback is running, or no_id.
    [[nodiscard]] core::ChunkId delivering() const noexcept { return delivering_; }

    std::uint64_t retain(const Key &key);
    std::uint64_t acquire(std::uint32_t asset);
    // False for a stale handle.
    bool release(std::uint64_t handle);
    void set_cost(const Key &key, std::uint32_t bytes, bool drop_bytes);

    // Throws unless the chunk is resident.
    [[nodiscard]] core::ChunkId delivered_chunk(const Key &key) const;
    void release_assets();

    [[nodiscard]] Origin &origin() noexcept { return origin_; }
    [[nodiscard]] const Origin &origin() const noexcept { return origin_; }
    [[nodiscard]] void *prepared_of(core::ChunkId id) const noexcept;
    [[nodiscard]] std::uint64_t resident_bytes() const noexcept { return resident_bytes_; }
    [[nodiscard]] std::uint64_t retained_bytes() const noexcept { return retained_bytes_; }

private:
    // What an evict or a change has taken from the host.
    struct Outgoing {
        Key key;
        Payload *payload;
        void *prepared;
    };

    static void point_at(ows_event &event, Payload *payload) noexcept {
        if (payload == nullptr) return;
        event.data = payload->bytes().data();
        event.size = payload->host_size();
    }

    void let_go();
    [[nodiscard]] bool next(ows_event &event);
    [[nodiscard]] bool next_any(ows_event &event);
    [[nodiscard]] bool has_notice() const noexcept;
    [[nodiscard]] bool next_notice(ows_event &event);
    void describe(const core::Event &news, ows_event &event);
    [[nodiscard]] bool pass_to_rows(const core::Event &news, ows_event &event);
    [[nodiscard]] bool pass_to_detail(const ows_event &event);
    [[nodiscard]] bool in_swap();
    void warm_evicts() const noexcept;
    [[nodiscard]] bool next_swap(ows_event &event);
    void show(core::ChunkId id, ows_event &event);
    Outgoing &hide(core::ChunkId id, const Key &key);

    Parts &parts_;
    FlatMap<core::ChunkId, void *, NumberHash> prepared_; // Of delivered chunks.
    std::vector<Outgoing> outgoing_;
    // With each Held::shown, these tell what the host has, whatever state the core is in.
    FlatMap<core::ChunkId, bool, NumberHash> dropped_; // Delivered, and without bytes.
    FlatMap<Key, bool, KeyHash> drawn_;                // Between their show and their hide.
    core::ChunkId untold_ = core::no_id;               // Memory ran out on the way to its load event.
    std::optional<std::deque<ows_event>> farewells_;
    std::deque<std::string> texts_;
    std::deque<double> numbers_;
    SlotMap<Payload *> retained_;
    SlotMap<std::uint32_t> acquired_;
    Origin origin_;
    // Copying this is several times quicker than the string instruction that compilers zero a struct with.
    ows_event blank_{0, OWS_OK, {}, nullptr, 0, nullptr, "", 0, 0, {}};
    std::optional<ows_event> held_evict_; // Follows its hide, or the events of the rows that leave with it.
    core::ChunkId delivering_ = core::no_id;
    bool direct_ = false; // The latest event took the short cut.
    std::uint64_t resident_bytes_ = 0;
    std::uint64_t retained_bytes_ = 0;
};

} // namespace ows::runtime
