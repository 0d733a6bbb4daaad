// Changes that a mount or a restore makes. The host hears of each as a disappearance of what it had, and an appearance.
#include "features/entities/entities.hpp"

namespace ows::entities {
namespace {

// For a record that follows its chunk: true if the write would leave it just so.
bool follows_as_written(const Record &record, std::uint32_t kind, const View &view) noexcept {
    if (!record.is_data_only) return kind == OWS_ENTITY_REVERT;
    return kind == OWS_ENTITY_PUT && view.is_data_only &&
           std::ranges::equal(std::span(record.data, record.size), view.data);
}

} // namespace

bool Entities::is_same(const Record &record, const View &view) const noexcept {
    return record.position == view.position && record.bounds == view.bounds && record.distance == view.distance &&
           record.look->type == view.type && std::ranges::equal(record.look->given, view.assets) &&
           std::ranges::equal(std::span(record.data, record.size), view.data);
}

// The packs have moved it to this cell, from one that still shows what they had before.
bool Entities::is_left_behind(const Record &record, const Key &cell) const noexcept {
    if (!record.is_pristine() || record.cell == cell || !table_.is_shown(record.cell)) return false;
    const ChunkId id = table_.home(record.cell)->shown;
    return chunks_.state(brick_of(id)).rare().outdated.has(slot_of(id));
}

void Entities::withdraw(Slot slot) {
    Record &record = table_[slot];
    is_swapping_ = true;
    if (!record.told) return;
    ows_entity entity = to_host(record);
    entity.flags |= OWS_ENTITY_REPLACED;
    withdrawals_.add(entity, record);
    record.told = false;
    changes_.note(slot);
}

// Like a revert that is not saved: whichever chunk has the entity now brings it back.
void Entities::supersede(Slot slot) {
    withdraw(slot);
    Record &record = table_[slot];
    record.destroyed = record.is_reverted = true;
    note_needs(record.cell);
    keep_for_now(slot);
    if (!record.is_in_events()) return;
    reverted_.push_back(slot);
    ++record.waits;
}

void Entities::changed(ChunkId id, const Key &cell, io::Payload &payload) {
    const content::StoredCell stored(payload, chunks_.slots().location(id));
    std::set<Slot> gone;
    table_.for_each_in(cell, [&](Slot slot) {
        if (table_[slot].is_pristine()) gone.insert(slot);
    });
    const auto keep_if_same = [&](View view) {
        const Slot slot = table_.find(view.id);
        if (!gone.contains(slot)) return;
        view.data = table_[slot].own_data().value_or(view.data);
        if (!is_same(table_[slot], view)) return;
        gone.erase(slot);
        // Its bytes must not keep the old payload in memory.
        if (table_[slot].is_data_only) return part_from_cell(table_[slot]);
        if (!table_[slot].owns_payload && !view.data.empty())
            describe(table_[slot], view, io::Payloads::share(&payload), view.data.data());
    };
    if (!stored.chunk().empty())
        decode_cell(stored.chunk(), corner_of(cell, cell_size_of(cell)), names_, std::cref(keep_if_same));
    for (const Slot slot : gone) supersede(slot);
    shown(id, cell, payload);
    is_swapping_ = has_news();
}

void Entities::on_mount(std::span<const pack::AssetChange> assets) {
    const bool has_other_looks = !assets.empty() && looks_.renumber();
    for (Slot slot = 0; slot < table_.slot_limit(); ++slot) {
        if (table_[slot].id == 0) continue;
        table_[slot].predates_mount = true;
        if (!has_other_looks || table_[slot].destroyed) continue;
        note_needs(table_[slot].cell);
        reconsider(slot);
    }
}

void Entities::list_unsaved(std::set<std::uint64_t> &ids) const {
    for (Slot slot = 0; slot < table_.slot_limit() && unsaved_.count() > 0; ++slot) {
        if (table_[slot].is_unsaved()) ids.insert(table_[slot].id);
    }
}

void Entities::list_assets_to_revert(const std::set<std::uint64_t> &ids, std::set<std::uint32_t> &assets) {
    if (ids.empty() || schema_.assets.empty()) return;
    const std::vector<Key> touched = table_.touched_cells();
    std::set<Key> cells(touched.begin(), touched.end());
    for (const std::uint64_t id : ids) {
        if (const Slot slot = table_.find(id); slot != no_slot && table_.is_shown(table_[slot].cell))
            cells.insert(table_[slot].cell);
    }
    const auto add = [&](const View &view) {
        for (const std::string_view name : ids.contains(view.id) ? view.assets : view.assets.first(0)) {
            if (const std::optional<std::uint32_t> asset = schema_.find_asset(name)) assets.insert(*asset);
        }
    };
    for (const Key &cell : cells) {
        if (const format::ByteView chunk = shown_cell(cell).chunk(); !chunk.empty())
            decode_cell(chunk, {}, names_, std::cref(add));
    }
}

void Entities::replace(const ById &writes) {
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
                                  is_same(*record, entity.view) && record->cell == entity.last_cell;
        if (is_unchanged && record->has_row) continue;
        kinds.push_back(writes.kinds[i]);
        entities.push_back(entity);
        if (slot != no_slot && !is_unchanged) replaced.push_back(slot);
    }
    if (kinds.empty()) return;
    copy_data(entities);
    for (const Slot slot : replaced) withdraw(slot);
    apply_copied({kinds, entities});
    while (revive_some()) {
    }
    is_swapping_ = has_news();
}

} // namespace ows::entities
