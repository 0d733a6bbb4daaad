#include "features/entities/entities.hpp"

namespace ows::entities {

ows_entity Entities::to_host(const Record &record) const noexcept {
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
    bool on_map = record.cell.lod == 0 && well_inside(record.position, record.cell, cell_size_of(record.cell));
    if (!on_map) static_cast<void>(cell_at(record.cell, record.position, on_map));
    entity.flags = (record.destroyed ? uint32_t{OWS_ENTITY_DESTROYED} : 0U) |
                   (on_map ? 0U : uint32_t{OWS_ENTITY_OFF_MAP}) |
                   (record.look->misses_assets() ? uint32_t{OWS_ENTITY_MISSING_ASSETS} : 0U);
    return entity;
}

std::optional<ows_entity> Entities::find(std::uint64_t id) const {
    const Slot slot = table_.find(id);
    if (slot == no_slot || !table_[slot].told || table_[slot].destroyed) return std::nullopt;
    return to_host(table_[slot]);
}

std::uint32_t Entities::list(std::uint64_t &cursor, std::span<ows_entity> entities) const {
    std::uint32_t count = 0;
    for (; cursor < table_.slot_limit() && count < entities.size(); ++cursor) {
        const Record &record = table_[static_cast<Slot>(cursor)];
        if (record.told && !record.destroyed) entities[count++] = to_host(record);
    }
    return count;
}

ows_entity Entities::to_host(const Key &cell, const View &view) {
    Record record{.id = view.id, .cell = cell, .position = view.position};
    describe(record, view, nullptr, view.data.data());
    const ows_entity entity = to_host(record);
    retire(record);
    return entity;
}

std::optional<ows_entity> Entities::locate(std::uint64_t id, const std::function<std::optional<Row>()> &read,
                                           const std::function<content::StoredCell(const Key &)> &read_cell) {
    const auto look_in = [&](const Key cell) {
        std::optional<ows_entity> found;
        for_each_owned(cell, read_cell(cell), [&](const View &view, Slot, bool) {
            if (view.id == id) found = to_host(cell, view);
        });
        return found;
    };
    if (const Slot slot = table_.find(id); slot != no_slot) {
        const Record &record = table_[slot];
        if (!record.destroyed) return to_host(record);
        return record.is_data_only ? look_in(record.cell) : std::nullopt;
    }
    const std::optional<Row> row = read();
    if (!row) return std::nullopt;
    const View view = view_of_row(id, row->second);
    return view.is_data_only ? look_in(row->first) : to_host(row->first, view);
}

std::span<const ows_entity> Entities::read(const Key &cell, const content::StoredCell &stored, bool salvages) {
    for (const save::Damage &damage : damage_in(cell, stored)) {
        if (!salvages) throw Error(OWS_ERROR_CORRUPT, journal_.damage_text(damage));
        notices_.push_back(world::damage_notice(journal_, damage));
    }
    read_.clear();
    for_each_owned(cell, stored, [&](const View &view, Slot, bool) { read_.push_back(to_host(cell, view)); });
    for_each_in(cell, [&](const ows_entity &entity) { read_.push_back(entity); });
    std::ranges::sort(read_, {}, &ows_entity::id);
    return read_;
}

std::optional<Key> Entities::cell_of(std::uint64_t id) const noexcept {
    const Slot slot = table_.find(id);
    return slot != no_slot && !table_[slot].destroyed ? std::optional(table_[slot].cell) : std::nullopt;
}

void Entities::for_each_in(const Key &cell, const std::function<void(const ows_entity &)> &visit) const {
    table_.for_each_in(cell, [&](Slot slot) {
        if (!table_[slot].destroyed) visit(to_host(table_[slot]));
    });
}

void Entities::list_cells(std::vector<Key> &cells) const {
    for (Slot slot = 0; slot < table_.slot_limit() && unsaved_.count() > 0; ++slot) {
        const Record &record = table_[slot];
        if (record.is_unsaved() && (!record.destroyed || record.is_data_only)) cells.push_back(record.cell);
    }
}

} // namespace ows::entities
