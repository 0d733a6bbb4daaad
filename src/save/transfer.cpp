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

bool Transfer::take_chunk(const SavedBrick &brick, const SavedCell &cell) {
    Changes::Chunk chunk{renumbered(brick.key_of(cell)), Action::tombstone};
    if (cell.chunk == SavedCell::Chunk::present) {
        format::Bytes bytes(cell.size);
        Reader::ChunkRead read{cell.slot, bytes};
        from_->read_chunks(brick, {&read, 1});
        if (read.damage != nullptr) {
            on_damage_({OWS_DAMAGED_CHUNK, read.damage, brick.key_of(cell)});
            return false;
        }
        chunk = {chunk.key, Action::put, batch_.keep(std::move(bytes)), std::move(read.assets)};
    }
    chunk.written_s = cell.written_s;
    chunk.generator_version = cell.generator_version;
    chunk.renews_base = true;
    chunk.base = cell.base;
    batch_.chunks.push_back(std::move(chunk));
    // Its base may be of other packs.
    batch_.stack = 0;
    write_if_full();
    return true;
}

Changes::Entity Transfer::read_entity(const EntityHome &home) {
    Changes::Entity entity{home.id, home.is_destroyed ? Action::tombstone : Action::put, true};
    entity.base = home.base;
    if (home.cell) entity.cell = renumbered(*home.cell);
    if (home.origin) entity.origin = renumbered(*home.origin);
    entity.written_s = home.destroyed_s;
    if (!home.is_destroyed && home.cell) {
        const BrickShape shape = from_names_.shape_of(*home.cell);
        from_->read_entity(home, shape, [&](const Reader::Entity &found) {
            if (found.damage != nullptr) return on_damage_({OWS_DAMAGED_ENTITY, found.damage, home.cell, home.id});
            entity.position = found.position;
            entity.body = batch_.keep({found.body.begin(), found.body.end()});
        });
        try {
            if (!brick_ || !(brick_->key == shape.brick_of(*home.cell)))
                brick_ = from_->brick(shape.brick_of(*home.cell), shape);
        } catch (const Error &error) {
            if (error.status() != OWS_ERROR_CORRUPT) throw;
            brick_.reset();
        }
        const SavedCell *cell = brick_ ? brick_->find(shape.slot_of(*home.cell)) : nullptr;
        entity.written_s = cell != nullptr ? cell->written_s : wall_time_s();
    }
    return entity;
}

void Transfer::put_entity(const Changes::Entity &entity) {
    batch_.entities.push_back(entity);
    // Its base may be of other packs.
    batch_.stack = 0;
    write_if_full();
}

bool Transfer::take_entity(const EntityHome &home) {
    const Changes::Entity entity = read_entity(home);
    if (entity.action == Action::put && entity.body.empty()) return false;
    put_entity(entity);
    return true;
}

void Transfer::take_record(std::string_view name, format::Bytes bytes) {
    batch_.records.push_back({std::string(name), Action::put, batch_.keep(std::move(bytes))});
    write_if_full();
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
