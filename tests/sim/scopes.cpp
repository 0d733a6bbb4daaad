// Locks and kernels. Bit i of a mask is layer i.

#include "sim/game.hpp"

namespace ows::test::sim {
namespace {

// No batch of a scope is larger.
constexpr std::uint64_t most_batch_bytes = ample_bytes / 2;

} // namespace

Id Game::region_of(const Id &id) const {
    const int shift = plan_.region_cells - 1;
    return {id.x >> shift, id.y >> shift, 0, 0, id.space};
}

bool Game::is_locked(const Id &id) const {
    return id.lod == 0 && std::ranges::any_of(locks_, [&](const Lock &lock) {
               return lock.region == region_of(id) && (((lock.reads | lock.writes) >> id.layer) & 1U) != 0;
           });
}

// Mostly of layers that are streamed, since a kernel runs only where all of its layers are resident.
std::uint64_t Game::any_mask() {
    std::uint64_t mask = 0;
    for (const int layer : {ground, things, tiles})
        mask |= random_.chance(plan_.streamed[layer] ? 0.6 : 0.05) ? 1U << layer : 0;
    return mask;
}

void Game::lock() {
    if (plan_.region_cells == 0 || closing_ || locks_.size() >= 3) return;
    Lock lock{nullptr, region_of(near(things)), any_mask(), any_mask()};
    const bool conflicts = std::ranges::any_of(locks_, [&](const Lock &other) {
        return other.region == lock.region &&
               ((other.writes & (lock.reads | lock.writes)) | (lock.writes & other.reads)) != 0;
    });
    const ows_region region{lock.region.x, lock.region.y, 0, static_cast<std::uint32_t>(lock.region.space)};
    const ows_lock_desc desc{sizeof(desc), 1, &region, lock.reads, lock.writes};
    if ((lock.reads | lock.writes) == 0) return;
    const ows_status status = ows_region_lock(world_, &desc, 0, &lock.scope, &error_);
    trace.note(conflicts ? "refusal: lock" : "lock", lock.region, lock.reads, lock.writes);
    if (conflicts) return expect(status == OWS_ERROR_LOCKED, "two locks that conflict were granted");
    ok(status);
    if (random_.chance(0.5)) work(lock.scope, lock.region, lock.reads, lock.writes, lock.batch.emplace(Batch{}));
    locks_.push_back(std::move(lock));
}

void Game::unlock() {
    if (locks_.empty()) return;
    const auto lock = random_.among(locks_);
    if (!lock->batch) work(lock->scope, lock->region, lock->reads, lock->writes, lock->batch.emplace(Batch{}));
    const bool discards = random_.chance(0.15);
    trace.note(discards ? "discard" : "unlock", lock->region);
    if (!accepted(ows_region_unlock(lock->scope, discards ? OWS_UNLOCK_DISCARD : 0, &error_), most_batch_bytes, false))
        return;
    if (!discards) apply(*lock->batch);
    locks_.erase(lock);
}

void Game::discard_locks() {
    for (const Lock &lock : locks_) ok(ows_region_unlock(lock.scope, OWS_UNLOCK_DISCARD, &error_));
    locks_.clear();
}

void Game::run_kernel() {
    if (plan_.region_cells == 0) return;
    struct Run {
        Game &game;
        std::uint64_t reads, writes;
        double fails;
        Batch batch{};
    } run{*this, any_mask(), any_mask(), random_.pick({0.0, 0.0, 0.2})};
    if ((run.reads | run.writes) == 0) return;
    auto desc = sized<ows_run_desc>();
    desc.user = &run;
    desc.reads = run.reads;
    desc.writes = run.writes;

    desc.kernel = [](void *user, ows_scope *scope, const ows_region *at) -> ows_status {
        auto &[game, reads, writes, fails, batch] = *static_cast<Run *>(user);
        const Id region{at->x, at->y, 0, 0, static_cast<int>(at->space)};
        trace.note("kernel", region);
        // A neighbour's edits are seen if its pass came first.
        const int across = game.plan_.region_cells;
        if (((reads | writes) & 1U) != 0)
            game.work_on_ground(scope, {(region.x * across) - 1, region.y * across, 0, ground, region.space}, false,
                                batch);
        game.work(scope, region, reads, writes, batch);
        return game.random_.chance(fails) ? OWS_ERROR_CANCELLED : OWS_OK;
    };
    const ows_status status = ows_region_run(world_, &desc, 0, nullptr, &error_);
    if (status == OWS_ERROR_CANCELLED) return trace.note("fault: kernel");
    if (accepted(status, most_batch_bytes, status == OWS_ERROR_LOCKED && !locks_.empty())) apply(run.batch);
}

// Checks all that the scope sees of a region, and edits some of it.
void Game::work(ows_scope *scope, const Id &region, std::uint64_t reads, std::uint64_t writes, Batch &batch) {
    const int across = plan_.region_cells;
    constexpr std::array workers{&Game::work_on_ground, &Game::work_on_things, &Game::work_on_tiles};
    for (const int layer : {ground, things, tiles}) {
        for (int at = 0; (((reads | writes) >> layer) & 1U) != 0 && at < across * across; ++at) {
            const Id id{(region.x * across) + (at % across), (region.y * across) + (at / across), 0, layer,
                        region.space};
            (this->*workers[layer])(scope, id, ((writes >> layer) & 1U) != 0 && may_edit(id) && random_.chance(0.5),
                                    batch);
        }
    }
}

void Game::work_on_ground(ows_scope *scope, const Id &id, bool writes, Batch &batch) {
    const ows_key key = id.key();
    const void *data = nullptr;
    std::uint64_t size = 0;
    const ows_status status = ows_scope_read(scope, &key, &data, &size, &error_);
    if (status != OWS_ERROR_NOT_LOADED) {
        if (status != OWS_ERROR_ABSENT) ok(status);
        const Content read = Content::of(data, size);
        const MaybeContent newest = batch.chunks.contains(id) ? batch.chunks[id] : model_.chunk(id);
        expect(newest ? status == OWS_OK && read.same_bytes(*newest) : status != OWS_OK, "a scope read", id, "as", read,
               "and not", or_nothing(newest));
    }
    if (!writes) return;
    const MaybeContent content = batch.chunks[id] = random_.chance(0.3) ? std::nullopt : MaybeContent(any_content());
    GivenWrites given;
    given.add(content ? OWS_WRITE_CHUNK : OWS_WRITE_DELETE_CHUNK, id, content.value_or(Content{}));
    ok(ows_scope_write(scope, given.data(), 1, &error_));
}

void Game::work_on_things(ows_scope *scope, const Id &cell, bool writes, Batch &batch) {
    const ows_key key = cell.key();
    const ows_entity *entities = nullptr;
    std::uint32_t count = 0;
    const ows_status status = ows_scope_read_entities(scope, &key, &entities, &count, &error_);
    if (status == OWS_ERROR_NOT_LOADED) return;
    ok(status);
    for (std::uint32_t at = 0; at < count; ++at) ledger_.check(entities[at]);
    const Things listed = things_of(entities, count);
    Things expected = model_.things_in(cell);
    // One that has been reverted comes back over the next updates.
    std::erase_if(expected, [&](const Thing &thing) {
        return ledger_.reverted.contains(thing.name) && std::ranges::count(listed, thing) == 0;
    });
    expect(listed == expected, "a scope lists", count, "entities in", cell, "and not", expected.size());
    if (!writes) return;
    for (const Thing &thing : listed) {
        if (!may_edit(thing) || random_.chance(0.5)) continue;
        const std::uint64_t id = ledger_.id_of.at(thing.name);
        if (random_.chance(0.25)) {
            batch.destroyed.push_back(thing.name);
            ok(ows_scope_destroy_entities(scope, &id, 1, &error_));
            continue;
        }
        GivenThings given;
        given.add(batch.put.emplace_back(altered(thing)), id);
        ok(ows_scope_edit_entities(scope, given.data(), 1, &error_));
    }
    if (!may_spawn() || random_.chance(0.5)) return;
    GivenThings given;
    given.add(batch.put.emplace_back(new_thing()));
    ok(ows_scope_spawn_entities(scope, given.data(), 1, &error_));
}

void Game::work_on_tiles(ows_scope *scope, const Id &cell, bool writes, Batch &batch) {
    const ows_tile_box box = tile_box(cell);
    TileIds ids{};
    ok(ows_scope_copy_tiles(scope, &box, OWS_PLANE_ID, 0, ids.data(), &error_));
    if (ids[0] == OWS_TILE_NOT_LOADED) return;
    Content content = model_.chunk(cell).value_or(Content{});
    expect(tile_tag(ids) == content.tag, "a scope read old tiles in", cell);
    if (!writes) return;
    content.tag = random_.next();
    batch.chunks[cell] = content;
    ok(ows_scope_fill_tiles(scope, &box, tile_ids(content.tag).data(), nullptr, &error_));
}

} // namespace ows::test::sim
