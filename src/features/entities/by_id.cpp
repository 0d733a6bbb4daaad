// Changes to entities that may not be loaded. Nothing is read: a record is made, which hides whatever is stored.

#include "features/entities/entities.hpp"

namespace ows::entities {
namespace {

// Calls check(id) for each write of data whose entity the batch has not put before it, and refuses one that the batch
// has destroyed or reverted.
void check_data_writes(const ById &writes, const std::function<void(std::uint64_t)> &check) {
    if (std::ranges::count(writes.kinds, std::uint32_t{OWS_ENTITY_PUT_DATA}) == 0) return;
    std::unordered_map<std::uint64_t, bool> is_put;
    for (std::size_t i = 0; i < writes.kinds.size(); ++i) {
        const std::uint64_t id = writes.entities[i].view.id;
        if (writes.kinds[i] != OWS_ENTITY_PUT_DATA) {
            is_put[id] = writes.kinds[i] == OWS_ENTITY_PUT;
        } else if (!is_put.contains(id)) {
            check(id);
        } else if (!is_put[id]) {
            throw Error(OWS_ERROR_ABSENT, "The batch destroys or reverts entity " + std::to_string(id) +
                                              " before it puts its data, so nothing was changed.");
        }
    }
}

} // namespace

void Entities::apply(const ById &writes) {
    check_data_writes(writes, [this](std::uint64_t id) { static_cast<void>(slot_to_change(id)); });
    for (const Given &entity : writes.entities) {
        const Slot slot = table_.find(entity.view.id);
        if (slot != no_slot && !table_[slot].destroyed) edits_.check_unlocked(table_[slot].cell);
    }
    copy_data(writes.entities);
    latch_.guard([&] { apply_copied(writes); });
}

void Entities::apply_copied(const ById &writes) {
    for (std::size_t i = 0; i < writes.kinds.size(); ++i) {
        if (writes.kinds[i] == OWS_ENTITY_PUT_DATA) {
            put_data(writes.entities[i].view, copies_[i]);
        } else if (writes.kinds[i] == OWS_ENTITY_PUT && writes.entities[i].view.is_data_only) {
            put_data_unseen(writes.entities[i], copies_[i]);
        } else if (writes.kinds[i] == OWS_ENTITY_PUT) {
            put(writes.entities[i], copies_[i]);
        } else {
            erase(writes.entities[i].view.id, writes.kinds[i] == OWS_ENTITY_REVERT);
        }
    }
}

void Entities::put(const Given &entity, io::Payload *copy) {
    const auto &[view, space, layer, last_cell] = entity;
    journal_.note_change();
    if (is_spawned(view.id)) journal_.use_id(view.id - first_spawned_id);
    bool on_map = false;
    const Key nearest = cell_at(grid_for(space, layer, view.bounds, view.distance), view.position, on_map);
    const Key cell = on_map ? nearest : last_cell.value_or(nearest);
    const Slot known = table_.find(view.id);
    const Slot slot = known != no_slot ? known : table_.add(view.id, cell);
    Record &record = table_[slot];
    note_needs(record.cell);
    take_copy(record, view, copy);
    record.position = view.position;
    record.destroyed = false;
    move_to(slot, cell);
    note_change(slot, known != no_slot ? What::all : What::unseen);
    note_needs(cell);
    reconsider(slot);
}

void Entities::put_data(const View &view, io::Payload *copy) {
    journal_.note_change();
    const Slot slot = table_.find(view.id);
    Record &record = table_[slot];
    if (record.payload != nullptr) retired_.push_back(record.payload);
    count_as_unsaved(record, false);
    record.payload = copy;
    record.data = copy != nullptr ? copy->bytes().data() : nullptr;
    record.size = static_cast<std::uint32_t>(view.data.size());
    record.owns_payload = true;
    count_as_unsaved(record, true);
    record.is_data_only = record.is_pristine();
    note_change(slot, What::data);
}

// For a restore. It is a revert, but for the bytes.
void Entities::put_data_unseen(const Given &entity, io::Payload *copy) {
    const auto &[view, space, layer, last_cell] = entity;
    journal_.note_change();
    bool on_map = false;
    const Key cell = cell_at(grid_for(space, layer, view.bounds, view.distance), view.position, on_map);
    const Slot known = table_.find(view.id);
    const Slot slot = known != no_slot ? known : table_.add(view.id, cell);
    Record &record = table_[slot];
    note_needs(record.cell);
    take_copy(record, view, copy);
    table_.move(slot, cell);
    record.position = view.position;
    record.destroyed = record.is_reverted = record.is_data_only = true;
    record.is_from_chunk = false;
    note_change(slot, What::unseen);
    reconsider(slot);
    reverted_.push_back(slot);
    ++record.waits;
}

void Entities::erase(std::uint64_t id, bool reverts) {
    journal_.note_change();
    const Slot known = table_.find(id);
    const Slot slot = known != no_slot ? known : table_.add(id, nowhere);
    Record &record = table_[slot];
    if (known == no_slot) describe(record, {}, nullptr, nullptr);
    record.destroyed = true;
    record.is_data_only = false;
    record.is_reverted = reverts && !is_spawned(id);
    // Any cell that has been read may take a reverted one for overridden.
    note_change(slot, known == no_slot || record.is_reverted ? What::unseen : What::all);
    if (!record.look->numbers.empty()) note_needs(record.cell);
    reconsider(slot);
    if (!record.is_reverted) return;
    reverted_.push_back(slot);
    ++record.waits;
}

void Entities::revert_cell(const Key &cell, const std::function<content::StoredCell()> &read) {
    edits_.check_unlocked(cell);
    const bool is_at_hand = table_.is_shown(cell) && damage_in(cell, shown_cell(cell)).empty();
    const content::StoredCell stored = is_at_hand ? shown_cell(cell) : read();
    std::set<std::uint64_t> ids;
    if (!stored.chunk().empty())
        decode_cell(stored.chunk(), {}, names_, [&](const View &view) { ids.insert(view.id); });
    stored.for_each_row([&](std::uint64_t id, format::ByteView) {
        if (!is_at_hand && table_.find(id) == no_slot) ids.insert(id);
    });
    table_.for_each_in(cell, [&](Slot slot) {
        if (!table_[slot].destroyed) ids.insert(table_[slot].id);
    });

    std::vector<Given> entities;
    entities.reserve(ids.size());
    for (const std::uint64_t id : ids) entities.emplace_back().view.id = id;
    apply({std::vector<std::uint32_t>(ids.size(), OWS_ENTITY_REVERT), entities});
}

// A reverted entity comes back from a resident cell once it has disappeared. Only a touched cell can have it.
bool Entities::revive_some() {
    if (reviving_.empty()) {
        const auto gone = std::ranges::partition(
            reverted_, [this](Slot slot) { return table_[slot].destroyed && table_[slot].is_in_events(); });
        if (gone.empty()) return false;
        reviving_.assign(gone.begin(), gone.end());
        reverted_.erase(gone.begin(), gone.end());
        cells_to_search_ = table_.touched_cells();
    } else if (!cells_to_search_.empty()) {
        const Key cell = cells_to_search_.back();
        cells_to_search_.pop_back();
        if (!table_.is_shown(cell)) return true;
        const ChunkId id = table_.home(cell)->shown;
        for_each_owned(cell, shown_cell(cell), [&](const View &view, Slot reverted, bool) {
            if (reverted == no_slot) return;
            activate(cell, *chunks_.slots().shown(id).payload, view, reverted, false);
            note_needs(cell);
        });
    } else {
        for (const Slot slot : std::exchange(reviving_, {})) {
            if (--table_[slot].waits == 0) keep_for_now(slot);
        }
    }
    return true;
}

} // namespace ows::entities
