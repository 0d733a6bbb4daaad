#include "features/entities/by_id_editor.hpp"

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

// For a record that follows its chunk: true if the write would leave it just so.
bool follows_as_written(const Record &record, std::uint32_t kind, const View &view) noexcept {
    if (!record.is_data_only) return kind == OWS_ENTITY_REVERT;
    return kind == OWS_ENTITY_PUT && view.is_data_only &&
           std::ranges::equal(std::span(record.data, record.size), view.data);
}

} // namespace

// Among several servers, only an entity that is in memory is known to be this one's.
void ByIdEditor::apply(const ById &writes) {
    for (const Given &entity : journal_.ownership() != nullptr ? writes.entities : writes.entities.first(0))
        static_cast<void>(editor_.slot_to_change(entity.view.id));
    apply_owned(writes);
}

void ByIdEditor::apply_owned(const ById &writes) {
    check_data_writes(writes, [this](std::uint64_t id) { static_cast<void>(editor_.slot_to_change(id)); });
    for (std::size_t i = 0; i < writes.kinds.size(); ++i) {
        if (writes.kinds[i] == OWS_ENTITY_PUT) edits_.check_layer(writes.entities[i].layer);
        const Slot slot = table_.find(writes.entities[i].view.id);
        if (slot != no_slot && !table_[slot].destroyed) edits_.check_editable(table_[slot].cell);
    }
    const auto copies = editor_.copy_data(writes.entities);
    latch_.guard([&] { apply_copied(writes, copies); });
}

void ByIdEditor::apply_copied(const ById &writes, std::span<io::Payload *const> copies) {
    for (std::size_t i = 0; i < writes.kinds.size(); ++i) {
        if (writes.kinds[i] == OWS_ENTITY_PUT_DATA) {
            put_data(writes.entities[i].view, copies[i]);
        } else if (writes.kinds[i] == OWS_ENTITY_PUT && writes.entities[i].view.is_data_only) {
            put_data_unseen(writes.entities[i], copies[i]);
        } else if (writes.kinds[i] == OWS_ENTITY_PUT) {
            put(writes.entities[i], copies[i]);
        } else {
            editor_.erase(writes.entities[i].view.id, writes.kinds[i] == OWS_ENTITY_REVERT);
        }
    }
}

ByIdEditor::Taken ByIdEditor::take(const Given &entity, const std::optional<Key> &last_cell, io::Payload *copy) {
    const View &view = entity.view;
    journal_.note_change();
    bool on_map = false;
    const Key nearest =
        map_.cell_at(map_.grid_for(entity.space, entity.layer, view.bounds, view.distance), view.position, on_map);
    const Key cell = on_map ? nearest : last_cell.value_or(nearest);
    const Slot known = table_.find(view.id);
    const Slot slot = known != no_slot ? known : table_.add(view.id, cell);
    needs_.note(table_[slot].cell);
    records_.take_copy(table_[slot], view, copy);
    table_[slot].position = view.position;
    return {slot, cell, known != no_slot && !table_[slot].awaits_chunk()};
}

void ByIdEditor::put(const Given &entity, io::Payload *copy) {
    const auto [slot, cell, was_known] = take(entity, entity.last_cell, copy);
    if (is_spawned(entity.view.id)) journal_.ids().pass(entity.view.id - first_spawned_id);
    table_[slot].destroyed = false;
    editor_.move_to(slot, cell);
    records_.note_change(slot, was_known ? What::all : What::unseen);
    needs_.note(cell);
    appearances_.reconsider(slot);
}

void ByIdEditor::put_data(const View &view, io::Payload *copy) {
    journal_.note_change();
    const Slot slot = table_.find(view.id);
    Record &record = table_[slot];
    records_.take_data(record, view, copy);
    record.is_data_only = record.is_pristine();
    records_.note_change(slot, What::data);
}

// For a restore. It is a revert, but for the bytes.
void ByIdEditor::put_data_unseen(const Given &entity, io::Payload *copy) {
    const Taken taken = take(entity, std::nullopt, copy);
    table_.move(taken.slot, taken.cell);
    Record &record = table_[taken.slot];
    record.destroyed = record.is_reverted = record.is_data_only = true;
    record.is_from_chunk = false;
    records_.note_change(taken.slot, What::unseen);
    appearances_.reconsider(taken.slot);
    cells_.await_revival(taken.slot);
}

// A destroyed entity belongs to the zone that it came from, which is the one that is being reverted.
bool ByIdEditor::may_revert(std::uint64_t id, const FindSaved &find_saved) const {
    const Slot slot = table_.find(id);
    if (slot != no_slot && !table_[slot].destroyed) return !table_[slot].is_foreign;
    if (slot != no_slot && table_[slot].is_unsaved()) return !table_[slot].is_reverted;
    const std::optional<Key> cell = find_saved(id);
    return cell && journal_.owns(*cell);
}

void ByIdEditor::revert_cell(const Key &cell, const std::function<content::StoredCell()> &read,
                             const FindSaved &find_saved) {
    edits_.check_editable(cell);
    edits_.check_held(cell);
    const bool is_at_hand = table_.is_shown(cell) && cells_.damage_in(cell, cells_.shown_cell(cell)).empty();
    const content::StoredCell stored = is_at_hand ? cells_.shown_cell(cell) : read();
    std::set<std::uint64_t> ids;
    if (!stored.chunk().empty())
        decode_cell(stored.chunk(), {}, names_, [&](const View &view) { ids.insert(view.id); });
    stored.for_each_row([&](std::uint64_t id, format::ByteView) {
        if (!is_at_hand && table_.find(id) == no_slot) ids.insert(id);
    });
    table_.for_each_in(cell, [&](Slot slot) {
        if (!table_[slot].destroyed) ids.insert(table_[slot].id);
    });

    if (journal_.ownership() != nullptr)
        std::erase_if(ids, [&](std::uint64_t id) { return !may_revert(id, find_saved); });

    std::vector<Given> entities;
    entities.reserve(ids.size());
    for (const std::uint64_t id : ids) entities.emplace_back().view.id = id;
    apply_owned({std::vector<std::uint32_t>(ids.size(), OWS_ENTITY_REVERT), entities});
}

void ByIdEditor::replace(const ById &writes) {
    std::vector<std::uint32_t> kinds;
    std::vector<Given> entities;
    std::vector<Slot> replaced;
    for (std::size_t i = 0; i < writes.kinds.size(); ++i) {
        const Given &entity = writes.entities[i];
        const Slot slot = table_.find(entity.view.id);
        const Record *record = slot != no_slot && !table_[slot].destroyed ? &table_[slot] : nullptr;
        if (record != nullptr && record->is_pristine() && follows_as_written(*record, writes.kinds[i], entity.view))
            continue;
        const bool is_unchanged = record != nullptr && writes.kinds[i] == OWS_ENTITY_PUT && !entity.view.is_data_only &&
                                  record->is_same_as(entity.view) && record->cell == entity.last_cell;
        if (is_unchanged && record->has_row) continue;
        kinds.push_back(writes.kinds[i]);
        entities.push_back(entity);
        if (slot != no_slot && !is_unchanged) replaced.push_back(slot);
    }
    if (kinds.empty()) return;
    const auto copies = editor_.copy_data(entities);
    for (const Slot slot : replaced) appearances_.withdraw(slot);
    apply_copied({kinds, entities}, copies);
    while (cells_.revive_some()) {
    }
    appearances_.swap_now();
}

} // namespace ows::entities
