#include "features/entities/replicas.hpp"

#include <owstream/clients.h>

namespace ows::entities {

// The record of a replica that has been taken back may stay until its events are over.
void Replicas::check_id(std::uint64_t id) const {
    const Slot slot = table_.find(id);
    if (slot == no_slot || (origins_.layer(table_[slot].cell.layer).feed != nullptr && !table_[slot].is_unsaved()))
        return;
    throw Error(OWS_ERROR_MISMATCH, "The server has sent entity " + std::to_string(id) +
                                        ", and this world has one of its own with that id.");
}

void Replicas::put(const View &entity, const Key &cell, io::Payload *data) {
    Replica &replica = all_[entity.id];
    if (replica.slot == no_slot) {
        const Slot former = table_.find(entity.id);
        replica.slot = former != no_slot ? former : table_.add(entity.id, cell);
        ++table_[replica.slot].waits;
    }
    Record &record = table_[replica.slot];
    records_.describe(record, entity, data, data != nullptr ? data->bytes().data() : nullptr);
    record.position = entity.position;
    record.destroyed = false;
    // No chunk has a say in it.
    record.has_row = true;
    records_.note_edit(replica.slot);
    if (record.told && !std::exchange(replica.is_edited, true)) edited_.push(entity.id);
    move_to(entity.id, cell);
}

void Replicas::move(std::uint64_t id, const Vec3 &position) {
    Replica *replica = all_.find(id);
    if (replica == nullptr || std::exchange(table_[replica->slot].position, position) == position) return;
    records_.note_move(replica->slot);
    if (table_[replica->slot].told && !std::exchange(replica->is_moved, true)) moved_.push(id);
}

void Replicas::move_to(std::uint64_t id, const Key &cell) {
    const Replica *replica = all_.find(id);
    if (replica == nullptr) return;
    needs_.note(table_[replica->slot].cell);
    table_.move(replica->slot, cell);
    needs_.note(cell);
    records_.note_move(replica->slot);
    appearances_.reconsider(replica->slot);
}

void Replicas::remove(std::uint64_t id, bool is_destroyed) {
    const Replica *replica = all_.find(id);
    if (replica == nullptr) return;
    const Slot slot = replica->slot;
    appearances_.withdraw(slot, is_destroyed ? OWS_ENTITY_DESTROYED : 0);
    all_.erase(id);
    table_[slot].destroyed = true;
    --table_[slot].waits;
    needs_.note(table_[slot].cell);
    records_.release_if_done(slot);
}

void Replicas::clear() {
    std::vector<std::uint64_t> ids;
    ids.reserve(all_.size());
    all_.for_each([&](std::uint64_t id, const Replica &) { ids.push_back(id); });
    std::ranges::sort(ids);
    for (const std::uint64_t id : ids) remove(id, false);
}

bool Replicas::next_event(ows_event &event) {
    return next_event(event, OWS_EVENT_ENTITIES_EDIT, edited_, &Replica::is_edited) ||
           next_event(event, OWS_EVENT_ENTITIES_MOVE, moved_, &Replica::is_moved);
}

bool Replicas::next_event(ows_event &event, std::uint32_t kind, Ring<std::uint64_t> &ids, bool Replica::*is_listed) {
    return !ids.empty() && appearances_.make_event(event, kind, [&](std::vector<ows_entity> &batch, std::size_t most) {
        while (!ids.empty() && batch.size() < most) {
            Replica *replica = all_.find(ids.pop());
            if (replica != nullptr && std::exchange(replica->*is_listed, false) && table_[replica->slot].told)
                batch.push_back(records_.to_host(table_[replica->slot]));
        }
    });
}

} // namespace ows::entities
