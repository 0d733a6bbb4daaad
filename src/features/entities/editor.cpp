#include "features/entities/editor.hpp"

#include "base/prefetch.hpp"

namespace ows::entities {
namespace {

[[noreturn]] void refuse_inactive(std::uint64_t id) {
    throw Error(OWS_ERROR_ABSENT, "Entity " + std::to_string(id) + " is not active, so nothing was changed.");
}

[[noreturn]] void refuse_foreign(std::uint64_t id) {
    throw Error(OWS_ERROR_LOCKED, "Entity " + std::to_string(id) +
                                      " lies in a zone that this server does not hold, so nothing was changed.");
}

} // namespace

Slot Editor::slot_to_change(std::uint64_t id, Slot guess) const {
    const Slot slot = id != 0 && guess < table_.slot_limit() && table_[guess].id == id ? guess : table_.find(id);
    if (slot == no_slot || table_[slot].destroyed) refuse_inactive(id);
    if (table_[slot].is_foreign) refuse_foreign(id);
    edits_.check_editable(table_[slot].cell);
    return slot;
}

std::span<io::Payload *const> Editor::copy_data(std::span<const Given> entities, std::uint64_t other_bytes) {
    std::uint64_t bytes = other_bytes;
    for (const Given &entity : entities) bytes += entity.view.data.size();
    edits_.admit(bytes, entities.size() * changed_entity_bytes);
    copies_.assign(entities.size(), nullptr);
    for (std::size_t i = 0; i < entities.size(); ++i) {
        const std::span<const std::byte> data = entities[i].view.data;
        if (data.empty()) continue;
        const auto size = static_cast<std::uint32_t>(data.size());
        copies_[i] = payloads_.make(size);
        if (copies_[i] == nullptr) {
            drop_copies();
            throw Error(OWS_ERROR_NO_MEMORY, "The allocator has no memory for these entities.");
        }
        std::ranges::copy(data, copies_[i]->bytes().begin());
    }
    return copies_;
}

void Editor::drop_copies() noexcept {
    for (io::Payload *copy : copies_) payloads_.release(copy);
}

void Editor::place(Slot slot, std::uint16_t space, const Vec3 &position) {
    Record &record = table_[slot];
    record.position = position;
    bool on_map = false;
    const Key cell =
        map_.cell_at(map_.grid_for(space, record.cell.layer, record.bounds, record.distance), position, on_map);
    if (on_map || space != record.cell.space || cell.lod != record.cell.lod) move_to(slot, cell);
}

void Editor::move_to(Slot slot, const Key &cell) {
    Record &record = table_[slot];
    if (cell == record.cell) return;
    const bool has_needs = !record.look->numbers.empty();
    const bool crosses = journal_.ownership() != nullptr && !journal_.ownership()->is_same_zone(record.cell, cell);
    if (has_needs) needs_.note(record.cell);
    table_.move(slot, cell);
    if (has_needs) needs_.note(cell);
    // However seldom its layer saves positions: the zone that it has left may be given up.
    if (crosses) {
        journal_.note_change();
        records_.unsaved().note(slot, What::position);
        foreign_.note_arrival(slot);
    }
    records_.part_from_cell(record);
    appearances_.reconsider(slot);
}

void Editor::spawn(std::span<const Given> entities, std::uint64_t *ids) {
    for (const Given &entity : entities) edits_.check_layer(entity.layer);
    journal_.ids().check(entities.size());
    copy_data(entities);
    latch_.guard([&] { spawn_copied(entities, copies_, ids); });
}

void Editor::spawn_copied(std::span<const Given> entities, std::span<io::Payload *const> copies, std::uint64_t *ids) {
    journal_.note_change();
    const std::uint64_t first_id = first_spawned_id | journal_.ids().take(entities.size());
    for (std::size_t i = 0; i < entities.size(); ++i) {
        const auto &[view, space, layer, last_cell] = entities[i];
        bool on_map = false;
        const Slot slot = table_.add(
            first_id + i, map_.cell_at(map_.grid_for(space, layer, view.bounds, view.distance), view.position, on_map));
        Record &record = table_[slot];
        records_.take_copy(record, view, copies[i]);
        record.position = view.position;
        records_.note_change(slot, What::all);
        if (!record.look->numbers.empty()) needs_.note(record.cell);
        foreign_.note_arrival(slot);
        appearances_.reconsider(slot);
        if (ids != nullptr) ids[i] = record.id;
    }
}

void Editor::edit(std::span<const Given> entities) {
    slots_.clear();
    for (const Given &entity : entities) slots_.push_back(slot_to_change(entity.view.id));
    copy_data(entities);
    latch_.guard([&] { edit_copied(entities); });
}

// Theirs are the first of slots_ and copies_.
void Editor::edit_copied(std::span<const Given> entities) {
    journal_.note_change();
    for (std::size_t i = 0; i < entities.size(); ++i) {
        Record &record = table_[slots_[i]];
        const Look *before = record.look;
        records_.take_copy(record, Looks::with_missing_assets(entities[i].view, *before, names_), copies_[i]);
        if (record.look != before) needs_.note(record.cell);
        place(slots_[i], entities[i].space, entities[i].view.position);
        records_.note_change(slots_[i], What::all);
        appearances_.reconsider(slots_[i]);
    }
}

// A server's records are more than the cache holds.
inline void Editor::expect_moved(std::size_t place) const noexcept {
    constexpr std::size_t lead = 24;
    if (place + lead >= moved_.size() || moved_[place + lead] >= table_.slot_limit()) return;
    prefetch(&table_[moved_[place + lead]].id);
    prefetch(&table_[moved_[place + lead]].is_foreign);
}

void Editor::move(std::span<const std::uint64_t> ids, const double *positions) {
    moved_.resize(ids.size(), no_slot);
    for (std::size_t i = 0; i < ids.size(); ++i) {
        expect_moved(i);
        moved_[i] = slot_to_change(ids[i], moved_[i]);
    }
    edits_.keep_headroom();
    latch_.guard([&] { move_checked(positions); });
}

// Theirs are moved_.
void Editor::move_checked(const double *positions) {
    for (std::size_t i = 0; i < moved_.size(); ++i) {
        expect_moved(i);
        Record &record = table_[moved_[i]];
        const Vec3 position{positions[3 * i], positions[(3 * i) + 1], positions[(3 * i) + 2]};
        if (position == record.position) continue;
        const bool is_prompt = !records_.unsaved().is_seldom(record);
        if (is_prompt) journal_.note_change();
        if (record.cell.lod == 0 && well_inside(position, record.cell, map_.cell_size_of(record.cell))) {
            record.position = position;
        } else {
            // So that bytes which it takes along count as unsaved.
            if (is_prompt) records_.unsaved().note_move(moved_[i]);
            place(moved_[i], record.cell.space, position);
        }
        records_.note_move(moved_[i]);
        records_.unsaved().note_move(moved_[i]);
    }
}

void Editor::destroy(std::span<const std::uint64_t> ids) {
    for (const std::uint64_t id : ids) static_cast<void>(slot_to_change(id));
    edits_.keep_headroom();
    latch_.guard([&] { destroy_checked(ids); });
}

void Editor::destroy_checked(std::span<const std::uint64_t> ids) {
    for (const std::uint64_t id : ids) erase(id, false);
}

void Editor::erase(std::uint64_t id, bool reverts) {
    journal_.note_change();
    const Slot known = table_.find(id);
    const Slot slot = known != no_slot ? known : table_.add(id, nowhere);
    Record &record = table_[slot];
    if (known == no_slot) records_.describe(record, {}, nullptr, nullptr);
    // The record of one that has been reverted, and has not come back, does not say which cell has it.
    const bool is_anywhere = known == no_slot || record.awaits_chunk();
    record.destroyed = true;
    record.is_data_only = false;
    record.is_reverted = reverts && !is_spawned(id);
    // Any cell that has been read may take a reverted one for overridden.
    records_.note_change(slot, is_anywhere || record.is_reverted ? What::unseen : What::all);
    if (!record.look->numbers.empty()) needs_.note(record.cell);
    appearances_.reconsider(slot);
    // The zone that it came from decides whether it comes back.
    record.is_foreign = journal_.ownership() != nullptr;
    if (record.is_reverted && !record.is_foreign) cells_.await_revival(slot);
}

void Editor::apply(const Batch &batch, std::uint64_t other_bytes, const std::function<void()> &with) {
    const std::span<const Given> edited = batch.entities.first(batch.edit_count);
    slots_.clear();
    for (const Given &entity : edited) slots_.push_back(slot_to_change(entity.view.id));
    for (const std::uint64_t id : batch.destroyed) static_cast<void>(slot_to_change(id));
    for (const Given &entity : batch.entities.subspan(batch.edit_count)) edits_.check_layer(entity.layer);
    journal_.ids().check(batch.entities.size() - batch.edit_count);
    copy_data(batch.entities, other_bytes);
    try {
        with();
    } catch (...) {
        drop_copies();
        throw;
    }
    latch_.guard([&] {
        edit_copied(edited);
        spawn_copied(batch.entities.subspan(batch.edit_count), std::span(copies_).subspan(batch.edit_count), nullptr);
        destroy_checked(batch.destroyed);
    });
}

} // namespace ows::entities
