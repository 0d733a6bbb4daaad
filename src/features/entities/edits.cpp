#include "features/entities/entities.hpp"

namespace ows::entities {

namespace {

constexpr std::uint64_t changed_entity_bytes =
    sizeof(Record) + sizeof(Change) + sizeof(Change::Detail) + sizeof(save::Changes::Entity);

[[noreturn]] void refuse_inactive(std::uint64_t id) {
    throw Error(OWS_ERROR_ABSENT, "Entity " + std::to_string(id) + " is not active, so nothing was changed.");
}

} // namespace

Slot Entities::slot_to_change(std::uint64_t id, Slot guess) const {
    const Slot slot = id != 0 && guess < table_.slot_limit() && table_[guess].id == id ? guess : table_.find(id);
    if (slot == no_slot || table_[slot].destroyed) refuse_inactive(id);
    edits_.check_unlocked(table_[slot].cell);
    return slot;
}

// Fills copies_ with each entity's bytes, or null for one with none.
void Entities::copy_data(std::span<const Given> entities, std::uint64_t other_bytes) {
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
}

void Entities::drop_copies() noexcept {
    for (io::Payload *copy : copies_) payloads_.release(copy);
}

void Entities::take_copy(Record &record, const View &view, io::Payload *copy) {
    describe(record, view, copy, copy != nullptr ? copy->bytes().data() : nullptr);
    record.owns_payload = true;
    count_as_unsaved(record, true);
}

void Entities::count_as_unsaved(Record &record, bool counts) noexcept {
    if (std::exchange(record.counts_as_unsaved, counts) == counts) return;
    budget_.set_unsaved(counts ? budget_.unsaved() + record.size : budget_.unsaved() - record.size);
}

// The host's pointers into the record's bytes stay good until the events so far are over.
void Entities::retire(Record &record) {
    count_as_unsaved(record, false);
    if (record.payload != nullptr) retired_.push_back(std::exchange(record.payload, nullptr));
    if (record.look != nullptr) --std::exchange(record.look, nullptr)->users;
}

// Takes over the reference to `payload`.
void Entities::describe(Record &record, const View &view, io::Payload *payload, const std::byte *data) {
    Look *look = looks_.use(view);
    retire(record);
    record.look = look;
    record.bounds = view.bounds;
    record.distance = view.distance;
    record.payload = payload;
    record.data = data;
    record.size = static_cast<std::uint32_t>(view.data.size());
}

// A few bytes must not keep a whole cell in memory. Without room for a copy, they do until they are saved.
void Entities::part_from_cell(Record &record) {
    if (record.payload == nullptr || record.owns_payload) return;
    io::Payload *own = budget_.fits_write(record.size) ? payloads_.make(record.size) : nullptr;
    pins_a_cell_ = pins_a_cell_ || (own == nullptr && record.change != nullptr);
    if (own == nullptr) return;
    std::copy_n(record.data, record.size, own->bytes().begin());
    retired_.push_back(std::exchange(record.payload, own));
    record.data = own->bytes().data();
    record.owns_payload = true;
    count_as_unsaved(record, record.change != nullptr);
    unsaved_.follow_bytes(record);
}

void Entities::note_change(Slot slot, What what) {
    changes_.note(slot);
    unsaved_.note(slot, what);
}

void Entities::place(Slot slot, std::uint16_t space, const Vec3 &position) {
    Record &record = table_[slot];
    record.position = position;
    bool on_map = false;
    const Key cell = cell_at(grid_for(space, record.cell.layer, record.bounds, record.distance), position, on_map);
    if (on_map || space != record.cell.space || cell.lod != record.cell.lod) move_to(slot, cell);
}

void Entities::move_to(Slot slot, const Key &cell) {
    Record &record = table_[slot];
    if (cell == record.cell) return;
    const bool has_needs = !record.look->numbers.empty();
    if (has_needs) note_needs(record.cell);
    table_.move(slot, cell);
    if (has_needs) note_needs(cell);
    part_from_cell(record);
    reconsider(slot);
}

void Entities::spawn(std::span<const Given> entities, std::uint64_t *ids) {
    copy_data(entities);
    latch_.guard([&] { spawn_copied(entities, copies_, ids); });
}

void Entities::spawn_copied(std::span<const Given> entities, std::span<io::Payload *const> copies, std::uint64_t *ids) {
    journal_.note_change();
    const std::uint64_t first_id = first_spawned_id | journal_.take_ids(entities.size());
    for (std::size_t i = 0; i < entities.size(); ++i) {
        const auto &[view, space, layer, last_cell] = entities[i];
        bool on_map = false;
        const Slot slot = table_.add(
            first_id + i, cell_at(grid_for(space, layer, view.bounds, view.distance), view.position, on_map));
        Record &record = table_[slot];
        take_copy(record, view, copies[i]);
        record.position = view.position;
        note_change(slot, What::all);
        if (!record.look->numbers.empty()) note_needs(record.cell);
        reconsider(slot);
        if (ids != nullptr) ids[i] = record.id;
    }
}

void Entities::edit(std::span<const Given> entities) {
    slots_.clear();
    for (const Given &entity : entities) slots_.push_back(slot_to_change(entity.view.id));
    copy_data(entities);
    latch_.guard([&] { edit_copied(entities); });
}

// Theirs are the first of slots_ and copies_.
void Entities::edit_copied(std::span<const Given> entities) {
    journal_.note_change();
    for (std::size_t i = 0; i < entities.size(); ++i) {
        Record &record = table_[slots_[i]];
        const Look *before = record.look;
        take_copy(record, Looks::with_missing_assets(entities[i].view, *before, names_), copies_[i]);
        if (record.look != before) note_needs(record.cell);
        place(slots_[i], entities[i].space, entities[i].view.position);
        note_change(slots_[i], What::all);
        reconsider(slots_[i]);
    }
}

void Entities::move(std::span<const std::uint64_t> ids, const double *positions) {
    moved_.resize(ids.size(), no_slot);
    for (std::size_t i = 0; i < ids.size(); ++i) moved_[i] = slot_to_change(ids[i], moved_[i]);
    edits_.keep_headroom();
    latch_.guard([&] { move_checked(positions); });
}

// Theirs are moved_.
void Entities::move_checked(const double *positions) {
    for (std::size_t i = 0; i < moved_.size(); ++i) {
        Record &record = table_[moved_[i]];
        const Vec3 position{positions[3 * i], positions[(3 * i) + 1], positions[(3 * i) + 2]};
        if (position == record.position) continue;
        const bool is_prompt = !unsaved_.is_seldom(record);
        if (is_prompt) journal_.note_change();
        if (record.cell.lod == 0 && well_inside(position, record.cell, cell_size_of(record.cell))) {
            record.position = position;
        } else {
            // So that bytes which it takes along count as unsaved.
            if (is_prompt) unsaved_.note_move(moved_[i]);
            place(moved_[i], record.cell.space, position);
        }
        changes_.note(moved_[i]);
        unsaved_.note_move(moved_[i]);
    }
}

void Entities::destroy(std::span<const std::uint64_t> ids) {
    for (const std::uint64_t id : ids) static_cast<void>(slot_to_change(id));
    edits_.keep_headroom();
    latch_.guard([&] { destroy_checked(ids); });
}

void Entities::apply(const Batch &batch, std::uint64_t other_bytes, const std::function<void()> &with) {
    const std::span<const Given> edited = batch.entities.first(batch.edit_count);
    slots_.clear();
    for (const Given &entity : edited) slots_.push_back(slot_to_change(entity.view.id));
    for (const std::uint64_t id : batch.destroyed) static_cast<void>(slot_to_change(id));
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

void Entities::destroy_checked(std::span<const std::uint64_t> ids) {
    for (const std::uint64_t id : ids) erase(id, false);
}

std::unique_ptr<save::SealedEntities> Entities::seal() {
    pins_a_cell_ = false;
    return unsaved_.seal();
}

bool Entities::tidy() {
    return unsaved_.tidy([this](Slot slot) {
        weights_are_stale_ = weights_are_stale_ || table_[slot].counts_as_unsaved;
        count_as_unsaved(table_[slot], false);
        // Not here: a flush commits in mid-frame, where the host may still use one that it has just spawned.
        if (!table_[slot].told) keep_for_now(slot);
    });
}

residency::Weight Entities::held_until_saved() const noexcept {
    return {pins_a_cell_ ? 1 : 0, static_cast<std::int64_t>(unsaved_.count() * changed_entity_bytes)};
}

} // namespace ows::entities
