#include "save/sqlite/copier.hpp"

#include "format/entity_cell.hpp"
#include "save/sqlite/table_reader.hpp"

namespace ows::save {
namespace {

using entry::Kind;
using Bulk = Tables::Bulk;

// In the order of their keys.
constexpr std::array copied_kinds = {Kind::brick, Kind::homes,        Kind::group,
                                     Kind::head,  Kind::layer,        Kind::record,
                                     Kind::space, Kind::over_changed, Kind::entity_over_changed};
constexpr std::uint64_t most_step_bytes = 1U << 20U;
// What a row costs beside its bytes, in bytes that would take as long.
constexpr std::uint64_t row_cost_bytes = 512;

} // namespace

Copier::Copier(Tables &from, Tables *to, OnDamage on_damage)
    : from_(from), to_(to), on_damage_(std::move(on_damage)), old_(from.head()), head_(old_), names_(from.names(old_)) {
    head_.next_number = 1;
    head_.known_damage = 0;
    head_.summary.chunks = head_.summary.entities = head_.summary.overrides = head_.summary.records = 0;
}

bool Copier::step() {
    step_bytes_ = 0;
    for (; phase_ < copied_kinds.size(); ++phase_, after_.clear(), has_told_flaw_ = false) {
        const Kind kind = copied_kinds[phase_];
        const auto each = [&](format::ByteView key, format::ByteView value) {
            try {
                const format::Bytes copy = copy_entry(kind, key, value);
                if (to_ != nullptr) to_->index.put(key, copy, head_.summary.frame);
            } catch (const format::Malformed &fault) {
                report({.cause = fault.what()});
            }
            after_.assign(key.begin(), key.end());
            return (step_bytes_ += row_cost_bytes + value.size()) < most_step_bytes;
        };
        const auto on_flaw = [&](bool is_lost) {
            if (is_lost || !std::exchange(has_told_flaw_, true)) report(index_damage(kind, is_lost));
        };

        if (!from_.index.scan(after_.empty() ? entry::key(kind) : format::Bytes(after_), each, on_flaw)) return false;
        if (phase_ + 1 == copied_kinds.size()) check_counts();
    }
    return true;
}

std::pair<std::uint64_t, std::uint64_t> Copier::progress() const noexcept {
    const std::uint64_t total = old_.summary.things();
    return {phase_ == copied_kinds.size() ? total : std::min(head_.summary.things(), total), total};
}

void Copier::run(const OnProgress &on_progress) {
    for (bool is_done = false; !is_done;) {
        is_done = step();
        if (on_progress) on_progress(progress().first, progress().second);
    }
}

void Copier::report(const Damage &damage) {
    if (damage.kind == OWS_DAMAGED_ENTITY && !damaged_entities_.insert(damage.entity).second) return;
    if (damage.kind != OWS_DAMAGED_OTHER) ++head_.known_damage;
    has_lost_index_ = has_lost_index_ || (damage.kind == OWS_DAMAGED_OTHER && !damage.is_harmless);
    on_damage_(damage);
}

void Copier::check_counts() {
    const auto check = [this](std::uint64_t found, std::uint64_t expected, const char *what) {
        if (found != expected)
            report({.cause = "it has " + std::to_string(found) + " of its " + std::to_string(expected) + what});
    };
    check(head_.summary.chunks, old_.summary.chunks, " chunks");
    check(head_.summary.entities, old_.summary.entities, " entities");
    check(head_.summary.records, old_.summary.records, " records");
}

format::Bytes Copier::copy_entry(Kind kind, format::ByteView key, format::ByteView value) {
    switch (kind) {
    case Kind::brick: {
        SavedBrick brick = entry::decode_brick(entry::cell_in(key), value);
        copy_brick(brick);
        return entry::encode(brick);
    }
    case Kind::group: {
        entry::Group group = entry::decode_group(value);
        copy_group(entry::cell_in(key), group);
        return entry::encode(group);
    }
    case Kind::record: {
        entry::Record record = entry::decode_record(value);
        copy_record(entry::checked_record_name(entry::name_in(key)), record);
        return entry::encode(record);
    }
    case Kind::homes: copy_homes(entry::decode_homes(entry::number_in(key), value)); [[fallthrough]];
    default: return {value.begin(), value.end()};
    }
}

void Copier::put(Bulk table, std::uint64_t row, format::ByteView bytes) {
    step_bytes_ += row_cost_bytes + bytes.size();
    if (to_ != nullptr) to_->put(table, row, bytes);
}

const char *Copier::copy_parts(const Blob &from, const Blob &to, std::uint32_t first_part) {
    const char *damage = nullptr;
    for (std::uint32_t part = first_part; part <= from.last_part() && damage == nullptr; ++part) {
        damage = from_.read(Bulk::parts, from.row_of(part), [&](format::ByteView row) -> const char * {
            if (!RowCodec::is_sound(from.seed_of(part), row)) return "its checksum is wrong";
            put(Bulk::parts, to.row_of(part), row);
            return nullptr;
        });
    }
    return damage;
}

void Copier::copy_brick(SavedBrick &brick) {
    format::expect(names_.has(brick.key), "a brick fits no layer");
    const std::uint64_t old_number = std::exchange(brick.number, head_.next_number++);
    for (const SavedCell &cell : brick.cells) {
        head_.summary.chunks += cell.chunk != SavedCell::Chunk::none ? 1 : 0;
        if (cell.chunk != SavedCell::Chunk::present) continue;
        const Key key = brick.key_of(cell);
        if (const char *damage = copy_parts({old_number, cell.slot, key, cell.size},
                                            {brick.number, cell.slot, key, cell.size}, cell.asset_count > 0 ? 0 : 1))
            report({OWS_DAMAGED_CHUNK, damage, key});
    }
}

void Copier::copy_group(const Key &key, entry::Group &group) {
    format::expect(names_.has(key), "an entity lies in no layer");
    const std::vector<StoredPosition> positions = from_.positions(group);
    const BrickShape shape = names_.shape_of(key);
    for (std::size_t at = 0; at < positions.size(); ++at) {
        const auto [slot, id] = group.members[at];
        if (!load_position(id, positions[at]))
            report({OWS_DAMAGED_ENTITY, "its position is wrong", shape.cell_at(shape.brick_of(key), slot), id});
    }
    group.number = head_.next_number++;
    put(Bulk::positions, group.number, std::as_bytes(std::span(positions)));
}

void Copier::copy_homes(const entry::Homes &homes) {
    for (const EntityHome &home : homes) {
        ++head_.summary.entities;
        head_.summary.overrides += entities::is_spawned(home.id) ? 0 : 1;
        if (home.is_destroyed) continue;
        const char *damage = from_.read(Bulk::entities, home.id, [&](format::ByteView row) -> const char * {
            if (body_in(home.id, row).empty()) return "its checksum is wrong";
            put(Bulk::entities, home.id, row);
            return nullptr;
        });
        if (damage != nullptr) report({OWS_DAMAGED_ENTITY, damage, home.cell, home.id});
    }
}

void Copier::copy_record(const std::string &name, entry::Record &record) {
    ++head_.summary.records;
    if (record.number == 0) return;
    const Blob old(record, name);
    record.number = head_.next_number++;
    if (const char *damage = copy_parts(old, {record, name}, 1))
        report({.kind = OWS_DAMAGED_RECORD, .cause = damage, .record = name});
}

} // namespace ows::save
