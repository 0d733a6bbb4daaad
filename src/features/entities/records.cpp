#include "features/entities/records.hpp"

namespace ows::entities {

void Records::take_copy(Record &record, const View &view, io::Payload *copy) {
    describe(record, view, copy, copy != nullptr ? copy->bytes().data() : nullptr);
    record.owns_payload = true;
    count_as_unsaved(record, true);
}

void Records::count_as_unsaved(Record &record, bool counts) noexcept {
    if (std::exchange(record.counts_as_unsaved, counts) == counts) return;
    budget_.set_unsaved(counts ? budget_.unsaved() + record.size : budget_.unsaved() - record.size);
}

// The host's pointers into the record's bytes stay good until the events so far are over.
void Records::retire(Record &record) {
    count_as_unsaved(record, false);
    if (record.payload != nullptr) retired_.push_back(std::exchange(record.payload, nullptr));
    if (record.look != nullptr) --std::exchange(record.look, nullptr)->users;
}

// Takes over the reference to `payload`.
void Records::describe(Record &record, const View &view, io::Payload *payload, const std::byte *data) {
    Look *look = looks_.use(view);
    retire(record);
    record.look = look;
    record.bounds = view.bounds;
    record.distance = view.distance;
    record.payload = payload;
    record.data = data;
    record.size = static_cast<std::uint32_t>(view.data.size());
}

void Records::take_stored(Record &record, io::Payload &payload, const View &view, bool is_row, bool keeps_data) {
    if (keeps_data) {
        --std::exchange(record.look, looks_.use(view))->users;
        record.bounds = view.bounds;
        record.distance = view.distance;
        part_from_cell(record);
    } else {
        const bool has_data = !view.data.empty();
        describe(record, view, has_data ? io::Payloads::share(&payload) : nullptr,
                 has_data ? view.data.data() : nullptr);
        record.owns_payload = false;
    }
    record.position = view.position;
    record.stored_cell = record.cell;
    record.has_row = is_row;
    record.is_from_chunk = !is_row;
    record.is_data_only = view.is_data_only;
    record.destroyed = false;
}

// A few bytes must not keep a whole cell in memory. Without room for a copy, they do until they are saved.
void Records::part_from_cell(Record &record) {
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

void Records::note_change(Slot slot, What what) {
    note_edit(slot);
    unsaved_.note(slot, what);
}

ows_entity Records::to_host(const Record &record) const noexcept {
    ows_entity entity{};
    entity.id = record.id;
    entity.cell = record.cell;
    std::ranges::copy(record.position, entity.position);
    std::copy_n(record.bounds.begin(), 3, entity.bounds_min);
    std::copy_n(record.bounds.begin() + 3, 3, entity.bounds_max);
    entity.type = record.look->type.c_str();
    entity.assets = record.look->names.data();
    entity.asset_count = static_cast<std::uint32_t>(record.look->names.size());
    entity.data = record.data;
    entity.size = record.size;
    entity.distance = record.distance;
    bool on_map = record.cell.lod == 0 && well_inside(record.position, record.cell, map_.cell_size_of(record.cell));
    if (!on_map) static_cast<void>(map_.cell_at(record.cell, record.position, on_map));
    entity.flags = (record.destroyed ? uint32_t{OWS_ENTITY_DESTROYED} : 0U) |
                   (record.is_foreign && !record.destroyed ? uint32_t{OWS_ENTITY_FOREIGN} : 0U) |
                   (on_map ? 0U : uint32_t{OWS_ENTITY_OFF_MAP}) |
                   (record.look->misses_assets() ? uint32_t{OWS_ENTITY_MISSING_ASSETS} : 0U);
    return entity;
}

ows_entity Records::to_host(const Key &cell, const View &view) {
    Record record{.id = view.id, .cell = cell, .position = view.position};
    describe(record, view, nullptr, view.data.data());
    const ows_entity entity = to_host(record);
    retire(record);
    return entity;
}

void Records::release_if_done(Slot slot) {
    Record &record = table_[slot];
    if (record.id == 0 || record.is_in_events()) return;
    if (record.is_adrift) unsaved_.note(slot, What::position);
    // The packs may change before its cell comes again, so only bytes that play has saved are of use.
    if (record.is_pristine() && !table_.is_shown(record.cell)) record.destroyed = record.is_reverted = true;
    if (record.change != nullptr || record.waits > 0) return;
    if (!record.destroyed && table_.is_shown(record.cell)) return;
    // What is known or loaded of its cell may lack its row.
    const ChunkId id = !record.destroyed && record.has_changed ? chunks_.find(record.cell) : no_id;
    if (id != no_id) {
        const residency::BrickState &state = chunks_.state(brick_of(id));
        if ((chunks_.bricks()[brick_of(id)].wanted & (state.loading | state.loaded)).has(slot_of(id))) {
            part_from_cell(record);
            keep_for_now(slot);
            return;
        }
        if ((state.located - state.rare().corrupt).has(slot_of(id))) chunks_.invalidate(id);
    }
    retire(record);
    table_.remove(slot);
}

void Records::keep_for_now(Slot slot) {
    if (!std::exchange(table_[slot].is_kept, true)) kept_.push(slot);
}

// An entity that was spawned or edited has bytes of its own, which the engine must know of to give its cell up for
// them.
void Records::weigh_cells() {
    std::map<ChunkId, std::uint64_t> own_bytes;
    for (Slot slot = 0; slot < table_.slot_limit(); ++slot) {
        const Record &record = table_[slot];
        if (record.id == 0 || record.counts_as_unsaved || !record.owns_payload || record.size == 0) continue;
        if (table_.is_shown(record.cell)) own_bytes[table_.home(record.cell)->shown] += record.size;
    }
    for (const auto &[id, bytes] : own_bytes) {
        const std::uint64_t all = chunks_.slots().shown(id).payload->size + bytes;
        chunks_.set_resident_size(id, static_cast<std::uint32_t>(std::min<std::uint64_t>(all, OWS_MAX_CHUNK_BYTES)));
    }
}

std::unique_ptr<save::SealedEntities> Records::seal() {
    pins_a_cell_ = false;
    return unsaved_.seal();
}

bool Records::tidy() {
    return unsaved_.tidy([this](Slot slot) {
        weights_are_stale_ = weights_are_stale_ || table_[slot].counts_as_unsaved;
        count_as_unsaved(table_[slot], false);
        // Not here: a flush commits in mid-frame, where the host may still use one that it has just spawned.
        if (!table_[slot].told) keep_for_now(slot);
    });
}

residency::Weight Records::held_until_saved() const noexcept {
    return {pins_a_cell_ ? 1 : 0, static_cast<std::int64_t>(unsaved_.count() * changed_entity_bytes)};
}

void Records::take_data(Record &record, const View &view, io::Payload *copy) {
    if (record.payload != nullptr) retired_.push_back(record.payload);
    count_as_unsaved(record, false);
    record.payload = copy;
    record.data = copy != nullptr ? copy->bytes().data() : nullptr;
    record.size = static_cast<std::uint32_t>(view.data.size());
    record.owns_payload = true;
    count_as_unsaved(record, true);
}

void Records::release_retired() noexcept {
    for (io::Payload *payload : retired_) payloads_.release(payload);
    retired_.clear();
}

void Records::begin_update() {
    const bool room_is_short =
        chunks_.scheduler().waits_for_room() || (residency::Weight{} - budget_.room()).is_positive();
    if (room_is_short && std::exchange(weights_are_stale_, false)) weigh_cells();
    looks_.sweep();
    stale_.look_again([this](Slot slot) { keep_for_now(slot); });
    kept_due_ = kept_.size();
}

bool Records::release_some() {
    constexpr std::size_t most_records = 64;
    if (kept_due_ == 0) return false;
    for (std::size_t count = 0; count < most_records && kept_due_ > 0; ++count, --kept_due_) {
        const Slot slot = kept_.pop();
        if (table_[slot].id == 0) continue;
        table_[slot].is_kept = false;
        release_if_done(slot);
    }
    return true;
}

} // namespace ows::entities
