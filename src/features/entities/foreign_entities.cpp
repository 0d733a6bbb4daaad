#include "features/entities/foreign_entities.hpp"

namespace ows::entities {
namespace {

// What this server last did to it may be newer than any payload.
bool is_ahead_of_save(const Record &record) noexcept { return record.is_unsaved() || record.waits > 0; }

} // namespace

void ForeignEntities::follow(ChunkId id, const Key &cell, io::Payload &payload) {
    bool is_unsettled = false;
    table_.for_each_in(cell, [&](Slot slot) {
        Record &record = table_[slot];
        if (record.destroyed) return;
        if (record.is_foreign && !is_ahead_of_save(record)) {
            if (!std::exchange(record.is_missing, true)) missing_.push_back(slot);
            return;
        }
        is_unsettled = is_unsettled || record.is_foreign;
        // Its bytes must not keep an old payload in memory.
        if (!record.is_pristine()) records_.part_from_cell(record);
    });
    cells_.for_each_stored(cell, {payload, chunks_.slots().location(id)}, [&](const View &view, bool is_row) {
        const Slot slot = table_.find(view.id);
        if (slot == no_slot || !table_[slot].is_foreign) return;
        is_unsettled = is_unsettled || is_ahead_of_save(table_[slot]);
        if (!is_ahead_of_save(table_[slot])) take(slot, cell, payload, view, is_row);
    });
    if (is_unsettled) journal_.ownership()->read_again(cell);
}

void ForeignEntities::take(Slot slot, const Key &cell, io::Payload &payload, const View &view, bool is_row) {
    Record &record = table_[slot];
    if (record.destroyed) appearances_.withdraw(slot);
    set_foreign(slot, !journal_.owns(cell));
    const bool has_moved = std::exchange(record.position, view.position) != view.position || !(record.cell == cell);
    const bool is_edited = !record.is_same_as(view);
    move(slot, cell);
    records_.take_stored(record, payload, view, is_row);
    record.is_reverted = record.is_missing = record.has_changed = false;
    if (is_edited) {
        changes_.note_edit(slot);
        needs_.note(cell);
    }
    if (has_moved) changes_.note_move(slot);
    appearances_.reconsider(slot);
}

// Either of the two cells may be the one that is out of date, so the one that it leaves is read again.
void ForeignEntities::move(Slot slot, const Key &cell) {
    const Record &record = table_[slot];
    const Key left = record.cell;
    if (left == cell) return;
    if (!record.destroyed && !record.is_missing && table_.is_shown(left)) {
        const ChunkId id = table_.home(left)->shown;
        if (!chunks_.state(brick_of(id)).rare().outdated.has(slot_of(id))) journal_.ownership()->read_again(left);
    }
    table_.touch(left);
    needs_.note(left);
    table_.move(slot, cell);
}

void ForeignEntities::drop_missing() {
    for (const Slot slot : std::exchange(missing_, {})) {
        Record &record = table_[slot];
        if (record.id == 0 || !std::exchange(record.is_missing, false) || record.destroyed) continue;
        appearances_.withdraw(slot, 0);
        record.destroyed = true;
        needs_.note(record.cell);
        records_.release_if_done(slot);
    }
}

// The host hears of it in this update, or its next batch of moves would be refused.
void ForeignEntities::set_foreign(Slot slot, bool is_foreign) {
    Record &record = table_[slot];
    if (record.is_foreign == is_foreign) return;
    if (record.told) appearances_.withdraw(slot);
    record.is_foreign = is_foreign;
    appearances_.reconsider(slot);
}

void ForeignEntities::note_arrival(Slot slot) {
    const Key &cell = table_[slot].cell;
    set_foreign(slot, !journal_.owns(cell));
    if (table_[slot].is_foreign) journal_.ownership()->read_again(cell);
}

void ForeignEntities::disown(const std::function<bool(const Key &)> &is_given_up) {
    for (const Key &cell : table_.cells_where(is_given_up)) {
        table_.for_each_in(cell, [&](Slot slot) {
            if (table_[slot].is_adrift) records_.unsaved().note(slot, Records::What::position);
            set_foreign(slot, true);
        });
    }
}

} // namespace ows::entities
