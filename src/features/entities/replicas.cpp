#include "features/entities/replicas.hpp"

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
    if (all_.find(entity.id) == nullptr) {
        const Slot former = table_.find(entity.id);
        const Slot added = former != no_slot ? former : table_.add(entity.id, cell);
        ++table_[all_[entity.id] = added].waits;
    }
    const Slot slot = *all_.find(entity.id);
    Record &record = table_[slot];
    records_.describe(record, entity, data, data != nullptr ? data->bytes().data() : nullptr);
    record.position = entity.position;
    record.destroyed = false;
    // No chunk has a say in it.
    record.has_row = true;
    changes_.note_edit(slot);
    move_to(entity.id, cell);
}

void Replicas::move(std::uint64_t id, const Vec3 &position) {
    const Slot *slot = all_.find(id);
    if (slot != nullptr && std::exchange(table_[*slot].position, position) != position) changes_.note_move(*slot);
}

void Replicas::move_to(std::uint64_t id, const Key &cell) {
    const Slot *slot = all_.find(id);
    if (slot == nullptr) return;
    needs_.note(table_[*slot].cell);
    table_.move(*slot, cell);
    needs_.note(cell);
    records_.note_move(*slot);
    appearances_.reconsider(*slot);
}

void Replicas::remove(std::uint64_t id, bool is_destroyed) {
    if (all_.find(id) == nullptr) return;
    const Slot slot = *all_.find(id);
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
    all_.for_each([&](std::uint64_t id, Slot) { ids.push_back(id); });
    std::ranges::sort(ids);
    for (const std::uint64_t id : ids) remove(id, false);
}

} // namespace ows::entities
