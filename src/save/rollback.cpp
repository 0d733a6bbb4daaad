#include "save/rollback.hpp"

#include "base/messages.hpp"
#include "format/entity_cell.hpp"
#include "save/address.hpp"
#include "save/regrid.hpp"

#include <set>

namespace ows::save {
namespace {

// What a change takes beside its bytes, here and in the journal.
constexpr std::uint64_t change_bytes = 128;

// Empty if it is damaged.
std::optional<Rollback::Chunk> saved_chunk(Reader &reader, const SavedBrick &brick, std::uint32_t slot,
                                           const char *&damage) {
    const SavedCell *cell = brick.find(slot);
    if (cell == nullptr || cell->chunk == SavedCell::Chunk::none) return Rollback::Chunk{};
    if (cell->chunk == SavedCell::Chunk::deleted) return Rollback::Chunk{Action::tombstone};
    Rollback::Chunk chunk{Action::put, format::Bytes(cell->size)};
    Reader::ChunkRead read{cell->slot, chunk.bytes};
    reader.read_chunks(brick, {&read, 1});
    damage = read.damage;
    chunk.assets = std::move(read.assets);
    return damage == nullptr ? std::optional(std::move(chunk)) : std::nullopt;
}

bool has_entities(const SavedBrick &brick, std::uint32_t slot) noexcept {
    return brick.find(slot) != nullptr && brick.find(slot)->entity_count > 0;
}

std::unique_ptr<Store> open_regridded(const std::string &path, const std::string &world_name,
                                      std::span<const SavedNames::Layer> layers) {
    std::unique_ptr<Store> store = open_store({.path = path, .world_name = world_name, .is_read_only = true});
    const Regrid regrid(*store->read(), layers);
    if (!regrid.is_needed()) return store;
    store = store->scratch_copy(nullptr);
    regrid.run(*store, {}, nullptr);
    return store;
}

} // namespace

Rollback::Rollback(const std::string &path, const std::string &world_name, std::span<const SavedNames::Layer> layers,
                   std::uint64_t most_bytes)
    : path_(shown_address(path)), most_bytes_(most_bytes), store_(open_regridded(path, world_name, layers)),
      then_(store_->read()), summary_(then_->summary()), own_names_(then_->names()), names_(own_names_) {
    then_->for_each_record(
        [this](std::string_view name, format::Bytes bytes) { records_.emplace(name, std::move(bytes)); },
        [this](const Damage &damage) {
            if (!damage.is_harmless) refuse(damage);
        });
}

void Rollback::refuse(const Damage &damage) const {
    throw Error(OWS_ERROR_CORRUPT, damage_text(damage, own_names_, path_) + " Nothing was restored.");
}

void Rollback::count(std::uint64_t bytes) {
    bytes_ += change_bytes + bytes;
    if (bytes_ <= most_bytes_) return;
    throw Error(OWS_ERROR_BUDGET,
                in_quotes(path_) + " differs from the world by more than the budget of " + std::to_string(most_bytes_) +
                    " bytes, so nothing was restored. Open the world again, with that as its snapshot.");
}

const SavedBrick &Rollback::brick_of(const Key &cell) {
    const BrickShape shape = names_.shape_of(cell);
    const Key key = shape.brick_of(cell);
    if (brick_ && brick_->key == key) return *brick_;
    return brick_.emplace(own_names_.has(key) ? then_->brick(key, shape) : SavedBrick{key, shape});
}

Rollback::Chunk Rollback::read_chunk(const Key &key) {
    const SavedBrick &brick = brick_of(key);
    const char *damage = nullptr;
    std::optional<Chunk> chunk = saved_chunk(*then_, brick, brick.shape.slot_of(key), damage);
    if (!chunk) refuse({OWS_DAMAGED_CHUNK, damage, key});
    return std::move(*chunk);
}

void Rollback::add(const Key &chunk) {
    if (!chunks_.contains(chunk)) count(chunks_.emplace(chunk, read_chunk(chunk)).first->second.bytes.size());
}

bool Rollback::is_newer(std::uint64_t entity) const noexcept {
    return entities::is_spawned(entity) && entity - entities::first_spawned_id >= summary_.next_id;
}

void Rollback::add(std::uint64_t entity) {
    if (entities_.contains(entity)) return;
    const std::optional<EntityHome> home = is_newer(entity) ? std::nullopt : then_->home_of(entity);
    Entity then{home ? Action::tombstone : Action::remove};
    if (home && !home->is_destroyed && home->cell) {
        if (!own_names_.has(*home->cell)) refuse({OWS_DAMAGED_ENTITY, "it lies in no layer", {}, entity});
        then_->read_entity(*home, own_names_.shape_of(*home->cell), [&](const Reader::Entity &saved) {
            if (saved.damage != nullptr) refuse({OWS_DAMAGED_ENTITY, saved.damage, home->cell, entity});
            then = {Action::put, *home->cell, saved.position, {saved.body.begin(), saved.body.end()}};
        });
    }
    count(then.body.size());
    entities_.emplace(entity, std::move(then));
}

void Rollback::compare_chunk(Reader &now, const SavedBrick &theirs, std::uint32_t slot, const Key &key) {
    const char *damage = nullptr;
    const std::optional<Chunk> their = saved_chunk(now, theirs, slot, damage);
    Chunk own = read_chunk(key);
    if (their && their->action == own.action && their->bytes == own.bytes && their->assets == own.assets) return;
    count(own.bytes.size());
    chunks_[key] = std::move(own);
}

void Rollback::compare_entities(Reader &now, const SavedBrick &theirs, std::uint32_t slot, const Key &key) {
    std::map<std::uint64_t, std::pair<Vec3, format::Bytes>> rows;
    std::vector<std::uint64_t> differing;
    if (has_entities(theirs, slot)) {
        now.read_entities(theirs.shape.cell_at(theirs.key, slot), theirs.shape, [&](const Reader::Entity &entity) {
            rows[entity.id] = {entity.position, {entity.body.begin(), entity.body.end()}};
        });
    }
    if (has_entities(brick_of(key), slot)) {
        then_->read_entities(key, theirs.shape, [&](const Reader::Entity &entity) {
            const auto row = rows.extract(entity.id);
            const bool is_same = row && entity.damage == nullptr && row.mapped().first == entity.position &&
                                 std::ranges::equal(row.mapped().second, entity.body);
            if (!is_same) differing.push_back(entity.id);
        });
    }
    for (const auto &row : rows) differing.push_back(row.first);
    for (const std::uint64_t id : differing) add(id);
}

void Rollback::compare_brick(Reader &now, const SavedBrick &theirs, const Key &brick) {
    const SavedBrick own = brick_of(brick);
    if (own.stamp != 0 && own.stamp == theirs.stamp) return;
    // A chunk in a layer of entities is one that its generator makes again.
    const bool has_chunks = names_.layers[brick.layer].format != entities::layer_format;
    for (std::uint32_t slot = 0; slot < brick_cells; ++slot) {
        if (own.find(slot) == nullptr && theirs.find(slot) == nullptr) continue;
        const Key key = own.shape.cell_at(brick, slot);
        has_chunks ? compare_chunk(now, theirs, slot, key) : compare_entities(now, theirs, slot, key);
    }
}

// One that is destroyed is in no brick.
void Rollback::compare_destroyed(Reader &now) {
    if (summary_.destroyed_stamp != 0 && summary_.destroyed_stamp == now.summary().destroyed_stamp) return;
    std::map<std::uint64_t, int> sides;
    for (Reader *reader : {&now, then_.get()}) {
        if (!reader->outline().has_overrides) continue;
        reader->for_each_home(
            [&](const EntityHome &home) {
                if (home.is_destroyed) ++sides[home.id];
            },
            nullptr);
    }
    for (const auto &[id, count] : sides) {
        if (count == 1) add(id);
    }
}

void Rollback::compare_with(Reader &now) {
    const SavedNames their_names = now.names();
    const Renumbering to_own = numbering_from(their_names);
    std::set<Key> seen;
    for (const Key &key : now.brick_keys()) {
        if (their_names.has(key))
            compare_brick(now, now.brick(key, their_names.shape_of(key)), *seen.insert(to_own(key)).first);
    }
    for (const Key &key : then_->brick_keys()) {
        if (own_names_.has(key) && !seen.contains(key)) compare_brick(now, {key, own_names_.shape_of(key)}, key);
    }
    compare_destroyed(now);
}

} // namespace ows::save
