#include "save/sqlite/table_writer.hpp"

#include "format/checksum.hpp"
#include "format/entity_body.hpp"

#include <algorithm>

#include <chrono>

namespace ows::save {
namespace {

using entry::Kind;
using Bulk = Tables::Bulk;

// A save that is copied as a file keeps its identity, and the time tells the two apart.
std::uint64_t stamp_after(const entry::Head &head) noexcept {
    const auto now = static_cast<std::uint64_t>(std::chrono::system_clock::now().time_since_epoch().count());
    return mix_bits(mix_bits(head.identity + head.summary.frame) + now) | (std::uint64_t{1} << 63U);
}

} // namespace

TableWriter::TableWriter(Tables &tables) : tables_(tables), head_(tables.head()), stamp_(stamp_after(head_)) {
    ++head_.summary.frame;
    if (head_.summary.destroyed_stamp == 0) head_.summary.destroyed_stamp = stamp_;
}

std::vector<SavedBrick> TableWriter::apply(const Changes &changes) {
    if (changes.names == nullptr) own_names_ = tables_.names(head_);
    names_ = changes.names != nullptr ? changes.names : &own_names_;
    write_names(*names_, changes.regridded_layers);
    if (changes.over_changed) write_over_changed(*changes.over_changed);
    write_chunks(changes);
    write_entities(changes);
    replace_bases(changes.entity_bases);
    for (const Changes::Record &record : changes.records) write_record(record);
    head_.summary.next_id = std::max(head_.summary.next_id, changes.next_id);
    head_.summary.stack = changes.stack.value_or(head_.summary.stack);

    std::vector<SavedBrick> changed;
    for (auto &[key, brick] : std::exchange(bricks_, {})) {
        std::erase_if(brick.cells, [](const SavedCell &cell) {
            return cell.chunk == SavedCell::Chunk::none && cell.entity_count == 0;
        });
        brick.stamp = stamp_;
        set(entry::key(Kind::brick, key), brick.cells.empty() ? format::Bytes() : entry::encode(brick));
        if (!brick.cells.empty()) head_.summary.used_layers.set(key.layer);
        changed.push_back(std::move(brick));
    }
    return changed;
}

const entry::Head &TableWriter::finish() {
    head_.summary.written_s = wall_time_s();
    set(entry::head_key(), entry::encode(head_));
    return head_;
}

void TableWriter::set(const format::Bytes &key, const format::Bytes &value) {
    value.empty() ? tables_.index.erase(key) : tables_.index.put(key, value, head_.summary.frame);
}

BrickShape TableWriter::shape_of(const Key &key) const {
    if (!names_->has(key) || key.lod >= OWS_MAX_LODS) throw tables_.database.damage("a cell lies in no layer");
    return names_->shape_of(key);
}

SavedBrick &TableWriter::brick_of(const Key &cell) {
    const BrickShape shape = shape_of(cell);
    const Key key = shape.brick_of(cell);
    auto found = bricks_.find(key);
    if (found == bricks_.end()) found = bricks_.emplace(key, tables_.brick(key, shape)).first;
    if (found->second.number == 0) found->second.number = head_.next_number++;
    return found->second;
}

SavedCell &TableWriter::cell_in(SavedBrick &brick, std::uint32_t slot) {
    const auto found = std::ranges::lower_bound(brick.cells, slot, {}, &SavedCell::slot);
    if (found != brick.cells.end() && found->slot == slot) return *found;
    return *brick.cells.insert(found, {.slot = static_cast<std::uint8_t>(slot)});
}

void TableWriter::write_names(const SavedNames &names, const std::bitset<256> &regridded) {
    for (std::uint64_t layer = 0; layer < head_.layers; ++layer) {
        if (regridded[layer]) set(entry::key(Kind::layer, layer), entry::encode(names.layers.at(layer)));
    }
    for (; head_.layers < names.layers.size(); ++head_.layers)
        set(entry::key(Kind::layer, head_.layers), entry::encode(names.layers[head_.layers]));
    for (; head_.spaces < names.spaces.size(); ++head_.spaces) {
        tables_.index.put(entry::key(Kind::space, head_.spaces), std::as_bytes(std::span(names.spaces[head_.spaces])),
                          head_.summary.frame);
    }
}

void TableWriter::write_over_changed(const OverChanged &found) {
    std::vector<format::Bytes> old;
    const auto note = [&](format::ByteView key, format::ByteView) {
        old.emplace_back(key.begin(), key.end());
        return true;
    };
    for (const Kind kind : {Kind::over_changed, Kind::entity_over_changed})
        tables_.index.scan(entry::key(kind), note, [](bool) {});
    for (const format::Bytes &key : old) tables_.index.erase(key);
    for (const Key &key : found.chunks) tables_.index.put(entry::key(Kind::over_changed, key), {}, head_.summary.frame);
    for (const auto &[id, origin] : found.entities)
        set(entry::key(Kind::entity_over_changed, id), entry::key(Kind::over_changed, origin));
}

// ---- Chunks and records.

void TableWriter::write_chunks(const Changes &changes) {
    for (const Changes::Chunk *chunk : last_chunk_changes(changes, [this](const Key &key) { return shape_of(key); }))
        write_chunk(*chunk, changes);
}

void TableWriter::write_chunk(const Changes::Chunk &chunk, const Changes &changes) {
    SavedBrick &brick = brick_of(chunk.key);
    SavedCell &cell = cell_in(brick, brick.shape.slot_of(chunk.key));
    const bool had_chunk = cell.chunk != SavedCell::Chunk::none;
    const bool is_put = chunk.action == Action::put;
    const Blob old(brick.number, cell.slot, chunk.key, cell.size);
    const Blob blob(brick.number, cell.slot, chunk.key, is_put ? chunk.bytes.size() : 0);
    if (cell.asset_count > 0 || old.last_part() > blob.last_part())
        tables_.erase(Bulk::parts, old.row_of(0), old.last_row());
    if (had_chunk && (chunk.renews_base || chunk.action == Action::remove))
        tables_.index.erase(entry::key(Kind::over_changed, chunk.key));

    head_.summary.chunks += (chunk.action != Action::remove ? 1 : 0) - (had_chunk ? 1 : 0);
    cell.size = is_put ? chunk.lost_size.value_or(static_cast<std::uint32_t>(chunk.bytes.size())) : 0;
    cell.asset_count = static_cast<std::uint16_t>(chunk.assets.size());
    cell.chunk = is_put ? SavedCell::Chunk::present : SavedCell::Chunk::deleted;
    if (chunk.action == Action::remove) {
        cell.chunk = SavedCell::Chunk::none;
        return;
    }
    cell.written_s = cell.entity_count > 0 ? std::max(cell.written_s, chunk.written_s) : chunk.written_s;
    cell.generator_version = chunk.generator_version;
    if (!had_chunk || chunk.renews_base) cell.base = chunk.base ? *chunk.base : changes.base_of(chunk.key);
    if (is_put) write_bytes(blob, chunk);
}

void TableWriter::write_bytes(const Blob &blob, const Changes::Chunk &chunk) {
    if (!chunk.assets.empty()) {
        format::Bytes row(format::checksum_bytes);
        append_asset_names(chunk.assets, row);
        format::put(row.data(),
                    format::record_checksum(std::span(row).subspan(format::checksum_bytes), blob.seed_of(0)));
        tables_.put(Bulk::parts, blob.row_of(0), row);
    }
    if (!chunk.record.empty() && blob.last_part() == 1) return tables_.put(Bulk::parts, blob.row_of(1), chunk.record);
    tables_.put_blob(blob, chunk.bytes);
}

void TableWriter::write_record(const Changes::Record &record) {
    const std::optional<entry::Record> old = tables_.record(record.name);
    const bool is_put = record.action == Action::put;
    entry::Record saved{0, record.is_lost ? 1 : static_cast<std::uint32_t>(record.bytes.size())};
    if (record.is_lost || saved.size > entry::Record::most_inline_bytes) {
        saved.number = old && old->number != 0 ? old->number : head_.next_number++;
    } else {
        saved.bytes.assign(record.bytes.begin(), record.bytes.end());
    }
    const Blob blob(saved, record.name);
    if (old && old->number != 0 && (saved.number == 0 || Blob(*old, record.name).last_part() > blob.last_part()))
        tables_.erase(Bulk::parts, Blob(*old, record.name).row_of(0), Blob(*old, record.name).last_row());
    if (saved.number != 0 && !record.is_lost) tables_.put_blob(blob, record.bytes);
    head_.summary.records += (is_put ? 1 : 0) - (old ? 1 : 0);
    if (is_put && old && saved.number != 0 && old->number == saved.number && old->size == saved.size) return;
    set(entry::key(Kind::record, record.name), is_put ? entry::encode(saved) : format::Bytes());
}

// ---- Entities: first by id, and then by place, so that each page is visited once.

void TableWriter::write_entities(const Changes &changes) {
    const std::vector<EntityChange> merged = merge_entity_changes(changes);
    placements_.reserve(merged.size());
    for (auto next = merged.begin(); next != merged.end();) {
        const std::uint64_t bucket = entry::bucket_of(next->id());
        entry::Homes homes = tables_.homes(bucket);
        bool has_changed = false;
        for (; next != merged.end() && entry::bucket_of(next->id()) == bucket; ++next)
            has_changed = write_entity(*next, changes, homes) || has_changed;
        if (has_changed) set(entry::key(Kind::homes, bucket), homes.empty() ? format::Bytes() : entry::encode(homes));
    }

    std::ranges::sort(placements_, [](const Placement &a, const Placement &b) {
        return a.group == b.group ? a.member < b.member : a.group < b.group;
    });
    for (auto first = placements_.begin(); first != placements_.end();) {
        const auto last =
            std::find_if(first, placements_.end(), [&](const auto &p) { return !(p.group == first->group); });
        write_group({first, last});
        first = last;
    }
    placements_ = {};
}

bool TableWriter::write_entity(const EntityChange &change, const Changes &changes, entry::Homes &homes) {
    const auto place = std::ranges::lower_bound(homes, change.id(), {}, &EntityHome::id);
    const EntityHome *old = place != homes.end() && place->id == change.id() ? &*place : nullptr;
    const auto [next, is_settled] = next_home(change, old, changes);
    const bool was_destroyed = old != nullptr && old->is_destroyed, is_destroyed = next && next->is_destroyed;
    write_place_and_body(change, was_destroyed ? nullptr : old, next && !is_destroyed ? &*next : nullptr);
    if (is_settled) tables_.index.erase(entry::key(Kind::entity_over_changed, change.id()));
    if (was_destroyed != is_destroyed) head_.summary.destroyed_stamp = stamp_;
    const auto added = static_cast<std::uint64_t>((next ? 1 : 0) - (old != nullptr ? 1 : 0));
    head_.summary.entities += added;
    if (!entities::is_spawned(change.id())) head_.summary.overrides += added;

    if (old != nullptr && next) return std::exchange(*place, *next) != *next;
    if (old != nullptr) homes.erase(place);
    if (next) homes.insert(place, *next);
    return added != 0;
}

void TableWriter::write_place_and_body(const EntityChange &change, const EntityHome *old, const EntityHome *next) {
    const Changes::Entity &entity = *change.last;
    const std::int64_t old_bytes = old != nullptr ? old->body_bytes : 0;
    const bool keeps_cell = old != nullptr && next != nullptr && old->cell == entity.cell;
    if (old != nullptr && old->cell && !keeps_cell) place(*old->cell, entity, false, -old_bytes);
    if (old != nullptr && next == nullptr) tables_.erase(Bulk::entities, entity.id, entity.id);
    if (next == nullptr) return;
    if (!change.body.empty()) tables_.put(Bulk::entities, entity.id, body_row(entity.id, change.body));
    if (entity.cell) place(*entity.cell, entity, true, next->body_bytes - (keeps_cell ? old_bytes : 0));
}

void TableWriter::replace_bases(const EntityBases &bases) {
    for (auto next = bases.begin(); next != bases.end();) {
        const std::uint64_t bucket = entry::bucket_of(next->first);
        entry::Homes homes = tables_.homes(bucket);
        for (; next != bases.end() && entry::bucket_of(next->first) == bucket; ++next) {
            const auto home = std::ranges::find(homes, next->first, &EntityHome::id);
            if (home != homes.end() && home->origin && !home->is_data_only()) home->base = next->second;
        }
        if (!homes.empty()) set(entry::key(Kind::homes, bucket), entry::encode(homes));
    }
}

void TableWriter::place(const Key &cell, const Changes::Entity &entity, bool stays, std::int64_t added_bytes) {
    const BrickShape shape = shape_of(cell);
    placements_.push_back({entry::Group::key_of(cell, shape),
                           {static_cast<std::uint8_t>(shape.slot_of(cell)), entity.id},
                           stays ? &entity : nullptr,
                           added_bytes,
                           entity.written_s});
}

void TableWriter::write_group(std::span<const Placement> placements) {
    const Key key = placements.front().group;
    const entry::Group old = tables_.group(key);
    const std::vector<StoredPosition> old_positions = tables_.positions(old);
    SavedBrick &brick = brick_of(key);
    entry::Group group{old.number != 0 ? old.number : head_.next_number++, {}};
    std::vector<StoredPosition> positions;
    std::size_t next = 0;
    const auto keep_next = [&] {
        group.members.push_back(old.members[next]);
        positions.push_back(old_positions[next++]);
    };
    for (const Placement &placement : placements) {
        while (next < old.members.size() && old.members[next] < placement.member) keep_next();
        const bool was_there = next < old.members.size() && old.members[next] == placement.member;
        next += was_there ? 1 : 0;
        SavedCell &cell = cell_in(brick, placement.member.slot);
        cell.entity_count += (placement.put != nullptr ? 1 : 0) - (was_there && cell.entity_count > 0 ? 1 : 0);
        cell.entity_bytes += static_cast<std::uint64_t>(placement.added_bytes);
        cell.written_s = std::max(cell.written_s, placement.written_s);
        if (placement.put == nullptr) continue;
        group.members.push_back(placement.member);
        positions.push_back(store_position(placement.member.id, placement.put->position));
    }
    while (next < old.members.size()) keep_next();

    require(group.members.size() <= entry::Group::most_members,
            "Sixteen neighbouring cells can hold at most 6 million saved entities.");
    if (group.members != old.members)
        set(entry::key(Kind::group, key), group.members.empty() ? format::Bytes() : entry::encode(group));
    if (positions.empty()) return tables_.erase(Bulk::positions, group.number, group.number);
    tables_.put(Bulk::positions, group.number, std::as_bytes(std::span(positions)));
}

} // namespace ows::save
