#pragma once

#include "features/subscriptions/entity_news.hpp"
#include "features/subscriptions/outbox.hpp"
#include "features/subscriptions/parcels.hpp"

namespace ows::subscriptions {

// Puts what a client lacks into the outbox, as far as it fits, and notes that the client has it.
class CellSender {
public:
    enum class Result : std::uint8_t {
        done,
        partly,  // Some of it went, and the rest did not fit.
        blocked, // None of it fitted.
        waiting  // For a worker.
    };

    // `entities` is null in a world without any.
    CellSender(const Topics &topics, Parcels &parcels, const EntityNews *entities, Outbox &outbox) noexcept
        : topics_(topics), parcels_(parcels), entities_(entities), outbox_(outbox) {}

    // A hint that a cell is about to be sent.
    void expect(const Share &share, std::uint32_t slot) const noexcept {
        if (!share.topic->has_entities && share.topic->resident.has(slot)) parcels_.expect(*share.topic, slot);
    }
    // The cell is owed.
    Result send(Share &share, std::uint32_t slot);
    // The entities and the cells that have gone.
    void send_leaves(Subscriber &subscriber);
    // The moves in every cell that lacks nothing else, if together they take no more than `most_bytes`.
    void send_all_moves(const Subscriber &subscriber, std::size_t most_bytes);

private:
    struct Lacking {
        std::uint32_t known_revision, revision;
        const entities::Record *record;
    };

    Result send_chunk(Share &share, std::uint32_t slot);
    bool send_patch(Share &share, std::uint32_t slot, std::uint32_t change_kind);
    bool send_absence(Share &share, std::uint32_t slot);
    Result send_entities(Share &share, std::uint32_t slot);
    bool send_entity(Subscriber &subscriber, const Lacking &entity);
    bool send_departure(Subscriber &subscriber, std::uint64_t id);

    const Topics &topics_;
    Parcels &parcels_;
    const EntityNews *entities_;
    Outbox &outbox_;
    std::vector<Lacking> lacking_;
    std::vector<std::string_view> names_;
    format::Bytes body_;
    std::vector<std::span<const ows_move>> runs_;
};

} // namespace ows::subscriptions
