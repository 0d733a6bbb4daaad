#include "faults/game.hpp"

#include <array>

namespace ows::faults {
namespace {

ows_write chunk_write(const ows_key &key, const std::string &bytes) {
    return {OWS_WRITE_CHUNK, 0, key, nullptr, bytes.data(), bytes.size(), nullptr, {}};
}

ows_entity entity_at(double x, const std::string &data) {
    ows_entity entity{};
    entity.cell.layer = things;
    entity.position[0] = x;
    entity.type = "a crate with a long name";
    entity.data = data.data();
    entity.size = static_cast<std::uint32_t>(data.size());
    return entity;
}

std::string entity_text(const std::string &data, double x) { return data + " at " + std::to_string(x); }

std::string tile_name(int x, int y) { return "tile " + std::to_string(x) + "," + std::to_string(y); }

} // namespace

const std::string &Game::new_bytes(const char *what, int turn) {
    return *host_.written.insert(what + std::to_string(turn) + std::string(turn == 1 ? 300 : 20, '!')).first;
}

void Game::write_chunks(int turn) {
    const std::string &bytes = new_bytes("written", turn);
    const std::string record = "a record with a long name " + std::to_string(turn);
    const ows_key near{turn % 2, turn / 2, 0, 0, ground, 0};
    const ows_key far{20 * turn, 99, 0, 0, ground, 0};
    const ows_key gone{turn + 2, 1, 0, 0, ground, 0};
    const std::array<ows_write, 4> writes{
        {chunk_write(near, bytes),
         {OWS_WRITE_RECORD, 0, {}, record.c_str(), bytes.data(), bytes.size(), nullptr, {}},
         chunk_write(far, bytes),
         {OWS_WRITE_DELETE_CHUNK, 0, gone, nullptr, nullptr, 0, nullptr, {}}}};
    if (OWS_DOES(ows_world_write, world_, writes.data(), 4U)) {
        state_[text_of(near)] = state_[text_of(far)] = state_["record " + record] = bytes;
        state_.erase(text_of(gone));
    }
    const std::array<ows_tile_edit, 2> tiles{
        {{turn, 1, 0, OWS_TILE_REPLACE, {50, 0, {}, 0, 0}, 0}, {4 + turn, 1, 0, OWS_TILE_PUSH, {50, 0, {}, 0, 0}, 0}}};
    if (OWS_DOES(ows_tile_set, world_, 0U, std::uint32_t{walls}, tiles.data(), 2U))
        state_[tile_name(turn, 1)] = state_[tile_name(4 + turn, 1)] = "50";

    const ows_key marked{1, turn % 2, 0, 0, sourced, 0};
    if (OWS_DOES(ows_chunk_mark, world_, &marked))
        state_[text_of(marked)] = marked_[marked.y] = new_bytes("marked", turn);
}

void Game::write_marked() {
    std::vector<ows_write> writes;
    writes.reserve(marked_.size());
    for (const auto &[y, bytes] : marked_) writes.push_back(chunk_write({1, y, 0, 0, sourced, 0}, bytes));
    if (OWS_DOES(ows_world_write, world_, writes.data(), static_cast<std::uint32_t>(writes.size()))) marked_.clear();
}

void Game::edit_entities(int turn) {
    const std::string &kept = new_bytes("kept", turn);
    const std::string &sent = new_bytes("sent", turn);
    const std::array spawned{entity_at(1, kept), entity_at(2, sent)};
    std::array<std::uint64_t, 2> ids{};
    if (OWS_DOES(ows_entity_spawn, world_, spawned.data(), 2U, ids.data())) {
        state_["entity " + kept] = entity_text(kept, 1);
        state_["entity " + sent] = entity_text(sent, 2);
        const std::array<double, 6> positions{9, 0, 0, 30, 0, 0};
        if (OWS_DOES(ows_entity_move, world_, ids.data(), positions.data(), 2U)) {
            state_["entity " + kept] = entity_text(kept, 9);
            state_["entity " + sent] = entity_text(sent, 30);
        }
    }
    ows_entity edited = entity_at(3, kept);
    edited.id = 1;
    if (turn == 0 && OWS_DOES(ows_entity_edit, world_, &edited, 1U)) state_["entity 1"] = entity_text(kept, 3);
    const std::uint64_t doomed = 2;
    if (turn == 1 && OWS_DOES(ows_entity_destroy, world_, &doomed, 1U)) state_.erase("entity 2");
}

void Game::edit_under_lock(int turn) {
    const ows_region region{1, 1, 0, 0};
    auto lock = sized<ows_lock_desc>();
    lock.regions = &region;
    lock.region_count = 1;
    lock.writes = 7;
    ows_scope *scope = nullptr;
    if (!OWS_DOES(ows_region_lock, world_, &lock, 0.0, &scope)) return;
    State staged = state_;
    const std::string &bytes = new_bytes("locked", turn);
    const ows_write write = chunk_write({1, 1, 0, 0, ground, 0}, bytes);
    if (OWS_DOES(ows_scope_write, scope, &write, 1U)) staged[text_of(write.key)] = bytes;
    ows_entity entity = entity_at(12, bytes);
    if (OWS_DOES(ows_scope_spawn_entities, scope, &entity, 1U)) staged["entity " + bytes] = entity_text(bytes, 12);
    const ows_key cell{1, 1, 0, 0, things, 0};
    const ows_entity *found = nullptr;
    std::uint32_t count = 0;
    OWS_CALL(ows_scope_read_entities, scope, &cell, &found, &count);
    entity.id = 12;
    entity.position[1] = 12;
    if (OWS_DOES(ows_scope_edit_entities, scope, &entity, 1U)) staged["entity 12"] = entity_text(bytes, 12);
    if (OWS_DOES(ows_region_unlock, scope, 0U)) {
        state_ = staged;
    } else if (!OWS_DOES(ows_region_unlock, scope, std::uint32_t{OWS_UNLOCK_DISCARD})) {
        complain("a lock cannot be dropped");
    }
}

void Game::run_kernel(int turn) {
    struct Work {
        int turn;
        std::mutex mutex{};
        State changes{};
    } work{turn};
    auto run = sized<ows_run_desc>();
    run.writes = 2;
    run.user = &work;
    run.kernel = [](void *user, ows_scope *scope, const ows_region *region) -> ows_status {
        const Running running(Running::test);
        Work &mine = *static_cast<Work *>(user);
        if (region->x < 0 || region->y < 0) return OWS_OK;
        const ows_tile_edit edit{
            (4 * region->x) + mine.turn, (4 * region->y) + 3, 0, OWS_TILE_REPLACE, {60, 0, {}, 0, 0}, 0};
        const ows_status status = OWS_CALL(ows_scope_set_tiles, scope, 0U, std::uint32_t{walls}, &edit, 1U);
        const std::scoped_lock lock(mine.mutex);
        mine.changes[tile_name(edit.x, edit.y)] = "60";
        return status;
    };
    if (!OWS_DOES(ows_region_run, world_, &run, 0.0, nullptr)) return;
    for (const auto &[name, value] : work.changes) state_[name] = value;
}

void Game::edit(int turn) {
    write_chunks(turn);
    edit_entities(turn);
    if (turn == 0) edit_under_lock(turn);
    if (turn == 1) run_kernel(turn);
}

} // namespace ows::faults
