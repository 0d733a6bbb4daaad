#include "features/subscriptions/cell_sender.hpp"

namespace ows::subscriptions {
namespace {

using packet::Kind;

std::uint32_t change_kind_of(const Share &share, std::uint32_t slot) noexcept {
    return share.sent.has(slot) ? OWS_CHANGE_CELL_EDIT : OWS_CHANGE_CELL_ENTER;
}

Mask lacks_only_moves(const Share &share) noexcept {
    return share.topic->has_entities ? share.stale - share.whole : Mask{};
}

ows_move move_of(const entities::Record &record) noexcept {
    return {record.id, {record.position[0], record.position[1], record.position[2]}};
}

} // namespace

CellSender::Result CellSender::send(Share &share, std::uint32_t slot) {
    if (share.topic->has_entities) return send_entities(share, slot);
    if (share.topic->resident.has(slot)) return send_chunk(share, slot);
    return send_absence(share, slot) ? Result::done : Result::blocked;
}

// ---- Chunks.

bool CellSender::send_absence(Share &share, std::uint32_t slot) {
    if (!outbox_.add({Kind::absent, share.topic->cell_at(slot)}, change_kind_of(share, slot), OWS_CHANGED_TO_ABSENT))
        return false;
    share.sent.add(slot);
    share.whole.remove(slot);
    return true;
}

bool CellSender::send_patch(Share &share, std::uint32_t slot, std::uint32_t change_kind) {
    const format::ByteView patch = parcels_.patch(*share.topic, slot, share.since);
    if (!patch.empty() &&
        !outbox_.add({Kind::tiles, share.topic->cell_at(slot), 0, patch}, change_kind, OWS_CHANGED_TILES))
        return false;
    share.stale.remove(slot);
    return true;
}

CellSender::Result CellSender::send_chunk(Share &share, std::uint32_t slot) {
    Topic &topic = *share.topic;
    if (!parcels_.has_bytes(topic, slot)) {
        // Its next change offers it again.
        share.seen.remove(slot);
        share.forget(Mask::of(slot) - share.sent);
        return Result::done;
    }
    if (!share.whole.has(slot)) return send_patch(share, slot, OWS_CHANGE_CELL_EDIT) ? Result::done : Result::blocked;

    Parcel &parcel = parcels_.request(topic, slot);
    if (parcel.body.empty() || share.has_body.has(slot)) return Result::waiting;
    if (!outbox_.add({Kind::chunk, topic.cell_at(slot), 0, parcel.body}, change_kind_of(share, slot)))
        return Result::blocked;
    share.sent.add(slot);
    if (!parcel.is_complete()) {
        share.has_body.add(slot);
        parcel.was_sent_outdated = true;
        return Result::done;
    }
    share.whole.remove(slot);
    if (parcel.body_stamp == parcel.changed) return Result::done;
    share.add_stale(Mask::of(slot), parcel.body_stamp);
    return send_patch(share, slot, 0) ? Result::done : Result::partly;
}

// ---- Entities.

bool CellSender::send_entity(Subscriber &subscriber, const Lacking &entity) {
    const entities::Record &record = *entity.record;
    names_.assign(record.look->given.begin(), record.look->given.end());
    packet::write_entity({record.id,
                          record.position,
                          record.bounds,
                          record.look->type,
                          names_,
                          {record.data, record.size},
                          record.distance},
                         body_);
    const std::uint32_t kind = entity.known_revision == 0 ? OWS_CHANGE_ENTITY_ENTER : OWS_CHANGE_ENTITY_EDIT;
    if (!outbox_.add({Kind::entity, record.cell, record.id, body_}, kind)) return false;
    subscriber.entities[record.id].revision = entity.revision;
    return true;
}

CellSender::Result CellSender::send_entities(Share &share, std::uint32_t slot) {
    Subscriber &subscriber = *share.subscriber;
    const std::size_t size_before = outbox_.size();
    const auto stopped = [&] { return outbox_.size() > size_before ? Result::partly : Result::blocked; };
    if (share.whole.has(slot)) {
        lacking_.clear();
        entities_->for_each_in(share.topic->cell_at(slot), [&](const entities::Record &record, std::uint32_t revision) {
            const Subscriber::Known *known = subscriber.entities.find(record.id);
            if (known == nullptr || known->revision != revision)
                lacking_.push_back({known != nullptr ? known->revision : 0, revision, &record});
        });
        // The most outdated go first, so that those which change all the time keep no other waiting.
        std::ranges::sort(lacking_, {}, [](const Lacking &one) { return std::pair(one.known_revision, one.revision); });
        for (const Lacking &entity : lacking_) {
            if (!send_entity(subscriber, entity)) return stopped();
        }
        if (!share.sent.has(slot) && !send_absence(share, slot)) return stopped();
        share.whole.remove(slot);
    }
    if (share.stale.has(slot) && !outbox_.add(share.topic->moves.table(share.since).in_cells(slot, slot + 1)))
        return stopped();
    share.stale.remove(slot);
    return Result::done;
}

void CellSender::send_all_moves(const Subscriber &subscriber, std::size_t most_bytes) {
    runs_.clear();
    std::size_t bytes = 0;
    for (const Share *share : subscriber.pending) {
        const Mask cells = lacks_only_moves(*share);
        if (cells.none()) continue;
        const MoveLog::Table &table = share->topic->moves.table(share->since);
        // Cells in which nothing has moved join the runs on either side of them.
        (cells | table.without_moves).for_each_run([&](std::uint32_t first, std::uint32_t end) {
            if (table.starts[first] != table.starts[end])
                bytes += runs_.emplace_back(table.in_cells(first, end)).size_bytes();
        });
        if (bytes > most_bytes) return;
    }
    for (const std::span<const ows_move> run : runs_) outbox_.add(run);
    for (Share *share : subscriber.pending) share->stale -= lacks_only_moves(*share);
}

// ---- What has gone.

bool CellSender::send_departure(Subscriber &subscriber, std::uint64_t id) {
    Subscriber::Known &known = *subscriber.entities.find(id);
    if (const entities::Record *record = entities_->find(id);
        record != nullptr && topics_.sees(subscriber, record->cell)) {
        if (!outbox_.add_crossing(record->cell, move_of(*record))) return false;
        known = {known.revision};
        return true;
    }
    const packet::Message message{known.is_destroyed ? Kind::entity_destroyed : Kind::entity_leave, {}, id};
    if (!outbox_.add(message, OWS_CHANGE_ENTITY_LEAVE, known.is_destroyed ? OWS_CHANGED_TO_DESTROYED : 0)) return false;
    subscriber.entities.erase(id);
    return true;
}

void CellSender::send_leaves(Subscriber &subscriber) {
    for (; !subscriber.departures.empty(); subscriber.departures.pop()) {
        if (!send_departure(subscriber, subscriber.departures.front())) return;
    }
    for (Share *share : subscriber.pending) {
        for (Mask cells = share->leaving(); cells.any(); cells = share->leaving()) {
            if (!outbox_.add({Kind::leave, share->topic->cell_at(cells.first())}, OWS_CHANGE_CELL_LEAVE)) return;
            share->forget(Mask::of(cells.first()));
        }
    }
}

} // namespace ows::subscriptions
