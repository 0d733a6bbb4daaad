#pragma once

// What the server keeps of its clients: a Subscriber for each, a Topic for each brick that any of them has a part of,
// and a Share for each such part. Changes only set bits in shares, so those of a slow client merge.

#include "base/flat_map.hpp"
#include "base/ring.hpp"
#include "features/subscriptions/move_log.hpp"
#include "format/bytes.hpp"
#include "interest/bricks.hpp"

#include <bitset>
#include <memory>

namespace ows::subscriptions {

struct Subscriber;
struct Topic;

struct Share {
    Share(Subscriber &of_subscriber, Topic &of_topic, std::uint64_t of_observer) noexcept
        : subscriber(&of_subscriber), topic(&of_topic), observer(of_observer) {}

    Subscriber *subscriber;
    Topic *topic;
    std::uint64_t observer;              // Its subscriber's.
    std::uint32_t pending_place = no_id; // In its subscriber's list.
    Mask window;                         // Scratch.
    Mask seen;                           // The cells that the client should have.
    Mask sent;                           // Those that it has.
    Mask stale;                          // It lacks some of their moves, or of their tiles' edits.
    Mask whole;                          // It lacks the chunk, or some of the entities.
    Stamp since = 0;                     // The stale cells have all changes up to this one.
    std::uint64_t round = 0;
    Mask served;   // These have had their turn in `round`.
    Mask has_body; // It has had the body that their parcel has now, though that is outdated.

    [[nodiscard]] Mask owed() const noexcept { return (whole | stale) & seen; }
    [[nodiscard]] Mask leaving() const noexcept { return sent - seen; }
    [[nodiscard]] bool is_pending() const noexcept { return (owed() | leaving()).any(); }
    // The client has these cells as of `as_of`, and they have changed since.
    void add_stale(const Mask &cells, Stamp as_of) noexcept {
        since = stale.any() ? std::min(since, as_of) : as_of;
        stale |= cells;
    }
    void forget(const Mask &cells) noexcept {
        for (Mask *mask : {&sent, &stale, &whole, &has_body}) *mask -= cells;
    }
};

// A resident chunk, as all clients get it.
struct Parcel {
    struct TileEdit {
        std::uint32_t position;
        Stamp stamp;
    };

    Stamp changed = 0;
    Stamp edits_since = 0;       // `edits` has all that has changed after this.
    std::vector<TileEdit> edits; // By position.
    format::Bytes body;          // Compressed. Empty while there is none.
    Stamp body_stamp = 0;
    std::uint64_t body_poll = 0;    // How many polls there had been when the body came.
    std::uint64_t request = 0;      // That of the next body, or 0.
    bool was_sent_outdated = false; // Some share has it in `has_body`.

    // True if the body and the edits together are the chunk as it is now.
    [[nodiscard]] bool is_complete() const noexcept { return !body.empty() && body_stamp >= edits_since; }
    [[nodiscard]] std::size_t bytes() const noexcept { return sizeof(Parcel) + 32 + bytes_of(edits) + bytes_of(body); }
};

struct Topic {
    Key key{};
    BrickShape shape;
    bool has_entities = false;
    bool is_touched = false; // In the round of entities' changes that is under way.
    BrickId brick = no_id;
    std::vector<Share *> shares;
    std::vector<Share *> by_claim; // For each of the brick's claims, null or the share that it last belonged to.
    Mask resident;                 // As the server's host has been told.
    Mask with_body;                // Their parcels have one.
    Mask awaited;                  // Theirs have none, and a worker is making it.
    std::vector<std::unique_ptr<Parcel>> parcels; // By slot, once there has been one.
    MoveLog moves;
    Mask arrivals; // Entities have come into these cells in the round that is under way, or have been edited.
    std::size_t counted_bytes = 0;

    [[nodiscard]] Key cell_at(std::uint32_t slot) const noexcept { return shape.cell_at(key, slot); }
    // Null if it has none.
    [[nodiscard]] Parcel *parcel(std::uint32_t slot) const noexcept {
        return parcels.empty() ? nullptr : parcels[slot].get();
    }
};

struct Subscriber {
    // An entity that the client has. It lies in a cell that is seen, or else it is in `departures`.
    struct Known {
        std::uint32_t revision = 0;
        bool has_departed = false;
        bool is_destroyed = false;
    };

    std::uint64_t observer = 0;
    std::bitset<256> layers;
    FlatMap<Key, std::unique_ptr<Share>, KeyHash> shares;
    std::vector<Share *> pending;
    FlatMap<std::uint64_t, Known, NumberHash> entities;
    Ring<std::uint64_t> departures; // Of entities that have left a cell that was seen.
    std::vector<bool> named_spaces;
    std::uint32_t sequence = 0; // Of the next packet.
    std::uint64_t round = 1;
    bool is_starved = false; // The last packet had no room for the cell whose turn it was.
    std::size_t counted_bytes = 0;

    void list_if_pending(Share &share) {
        if (share.pending_place != no_id || !share.is_pending()) return;
        pending.push_back(&share);
        share.pending_place = static_cast<std::uint32_t>(pending.size() - 1);
    }
    void unlist(Share &share) noexcept {
        if (share.pending_place == no_id) return;
        pending.back()->pending_place = share.pending_place;
        pending[std::exchange(share.pending_place, no_id)] = pending.back();
        pending.pop_back();
    }
    void note_departure(std::uint64_t id, bool is_destroyed) {
        Known *known = entities.find(id);
        if (known == nullptr) return;
        if (!known->has_departed) departures.push(id);
        *known = {known->revision, true, is_destroyed};
    }
};

} // namespace ows::subscriptions
