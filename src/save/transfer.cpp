#include "save/transfer.hpp"

#include "base/messages.hpp"

#include <algorithm>
#include <map>

namespace ows::save {

void Transfer::take_from(Reader &from, const std::string &path, OnDamage on_damage) {
    from_ = &from;
    from_names_ = from.names();
    on_damage_ = std::move(on_damage);
    renumbering_ = Renumbering(from_names_, path, names_);
}

void Transfer::take_all(std::uint64_t total, const OnProgress &on_progress) {
    constexpr std::uint64_t things_between_reports = 4096;
    std::uint64_t done = 0, reported = 0;
    const auto advance = [&](std::uint64_t things) {
        done += things;
        if (on_progress && done >= reported + things_between_reports)
            on_progress(std::min(reported = done, total), total);
    };
    const auto take_brick = [&](const SavedBrick &brick) {
        const std::uint64_t before = taken_.chunks;
        take_chunks(brick);
        advance(taken_.chunks - before);
    };
    const auto take_home = [&](const EntityHome &home) {
        take_entity(home);
        advance(1);
    };
    from_->for_each_brick(take_brick, on_damage_);
    from_->for_each_home(take_home, on_damage_);
    take_the_rest();
    if (on_progress) on_progress(total, total);
}

void Transfer::take_chunks(const SavedBrick &brick) {
    for (const SavedCell &cell : brick.cells) {
        if (cell.chunk != SavedCell::Chunk::none) take_chunk(brick, cell);
    }
}

void Transfer::take_chunk(const SavedBrick &brick, const SavedCell &cell) {
    Changes::Chunk chunk{renumbered(brick.key_of(cell)), Action::tombstone};
    if (cell.chunk == SavedCell::Chunk::present) {
        format::Bytes bytes(cell.size);
        Reader::ChunkRead read{cell.slot, bytes};
        from_->read_chunks(brick, {&read, 1});
        chunk.action = Action::put;
        if (read.damage == nullptr) {
            chunk.bytes = batch_.keep(std::move(bytes));
            chunk.assets = std::move(read.assets);
        } else {
            on_damage_({OWS_DAMAGED_CHUNK, read.damage, brick.key_of(cell)});
            if (!keeps_damage_) return;
            chunk.lost_size = std::max(cell.size, 1U);
        }
    }
    ++taken_.chunks;
    chunk.written_s = cell.written_s;
    chunk.generator_version = cell.generator_version;
    chunk.renews_base = true;
    chunk.base = cell.base;
    batch_.chunks.push_back(std::move(chunk));
    // Its base may be of other packs.
    batch_.stack = 0;
    write_if_full();
}

std::int64_t Transfer::time_of(const Key &cell) {
    const BrickShape shape = from_names_.shape_of(cell);
    try {
        if (!brick_ || !(brick_->key == shape.brick_of(cell))) brick_ = from_->brick(shape.brick_of(cell), shape);
    } catch (const Error &error) {
        if (error.status() != OWS_ERROR_CORRUPT) throw;
        brick_.reset();
    }
    const SavedCell *saved = brick_ ? brick_->find(shape.slot_of(cell)) : nullptr;
    return saved != nullptr ? saved->written_s : wall_time_s();
}

Changes::Entity Transfer::read_entity(const EntityHome &home) {
    Changes::Entity entity{home.id, home.is_destroyed ? Action::tombstone : Action::put, true};
    entity.base = home.base;
    if (home.cell) entity.cell = renumbered(*home.cell);
    if (home.origin) entity.origin = renumbered(*home.origin);
    entity.written_s = home.destroyed_s;
    if (!home.is_destroyed && home.cell) {
        std::optional<std::int64_t> written_s;
        from_->read_entity(home, from_names_.shape_of(*home.cell), [&](const Reader::Entity &found) {
            written_s = found.written_s;
            if (found.damage != nullptr) return on_damage_({OWS_DAMAGED_ENTITY, found.damage, home.cell, home.id});
            entity.position = found.position;
            entity.body = batch_.keep({found.body.begin(), found.body.end()});
        });
        entity.written_s = written_s ? *written_s : time_of(*home.cell);
    }
    return entity;
}

void Transfer::put_entity(const Changes::Entity &entity) {
    batch_.entities.push_back(entity);
    // Its base may be of other packs.
    batch_.stack = 0;
    write_if_full();
}

void Transfer::take_entity(const EntityHome &home) {
    const Changes::Entity entity = read_entity(home);
    if (entity.action == Action::put && entity.body.empty() && !keeps_damage_) return;
    ++taken_.entities;
    put_entity(entity);
}

void Transfer::take_the_rest() {
    const auto take_record = [this](Changes::Record record) {
        ++taken_.records;
        batch_.records.push_back(std::move(record));
        write_if_full();
    };
    const auto take_sound = [&](std::string_view name, format::Bytes bytes) {
        take_record({std::string(name), Action::put, batch_.keep(std::move(bytes))});
    };
    from_->for_each_record(take_sound, [&](const Damage &damage) {
        on_damage_(damage);
        if (keeps_damage_ && damage.kind == OWS_DAMAGED_RECORD) take_record({.name = damage.record, .is_lost = true});
    });
    write();
    // Where things may be missing, the next opening checks the bases anew.
    if (!keeps_damage_) return;
    OverChanged &found = batch_.over_changed.emplace(from_->over_changed());
    for (Key &chunk : found.chunks) chunk = renumbered(chunk);
    for (auto &[id, origin] : found.entities) origin = renumbered(origin);
    batch_.stack = from_->outline().stack;
}

void Transfer::forget_chunk(const Key &key) {
    batch_.chunks.push_back({key, Action::remove});
    write_if_full();
}

void Transfer::forget_entity(std::uint64_t id) {
    batch_.entities.push_back({id, Action::remove});
    write_if_full();
}

void Transfer::regrid(std::uint8_t number, SavedNames::Layer layer) {
    write();
    names_.layers.at(number) = std::move(layer);
    batch_.regridded_layers.set(number);
}

void Transfer::write_if_full() {
    const std::size_t things = batch_.chunks.size() + batch_.entities.size() + batch_.records.size();
    if (things >= 50000 || batch_.kept_bytes >= 8U << 20U) write();
}

void Transfer::write() {
    batch_.names = &names_;
    if (writer_ != nullptr) writer_->apply(batch_);
    batch_ = {};
}

void Transfer::commit(std::uint64_t next_id) {
    batch_.next_id = next_id;
    write();
    if (writer_ != nullptr) std::exchange(writer_, nullptr)->commit();
}

} // namespace ows::save
