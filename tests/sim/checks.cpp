// What must hold after any step, and what must hold at rest.

#include "sim/game.hpp"

namespace ows::test::sim {

void Game::check_step() {
    check_budget();
    check_inspection();
    if (ledger_.unpatched) return;
    check_active();
    if (!observers_.empty() && random_.chance(0.15)) check_readiness(*random_.among(observers_));
}

// The library lists once, and as last edited, each entity that has appeared and is not destroyed.
void Game::check_active() {
    std::array<ows_entity, 16> page;
    std::vector<Name> listed;
    std::uint64_t cursor = 0;
    for (std::uint32_t count = 1; count > 0;) {
        ok(ows_entity_list(world_, &cursor, page.data(), page.size(), &count, nullptr));
        for (std::uint32_t at = 0; at < count; ++at) {
            const Thing thing = Thing::of(page[at]);
            const auto known = ledger_.active.find(thing.name);
            expect(known != ledger_.active.end() && known->second == thing && ledger_.is_live(thing.name), thing,
                   "is listed, and is not active as that");
            listed.push_back(thing.name);
        }
    }
    std::ranges::sort(listed);
    expect(std::ranges::adjacent_find(listed) == listed.end(), "an entity is listed twice");
    if (listed.size() == ledger_.active.size()) return;
    for (const auto &[name, thing] : ledger_.active)
        expect(std::ranges::binary_search(listed, name) == ledger_.is_live(name), thing,
               "is wrongly listed or left out");
}

// False if they are not loaded.
bool Game::check_tiles(const Id &cell) {
    const ows_tile_box box = tile_box(cell);
    TileIds ids{};
    ok(ows_tile_copy(world_, &box, OWS_PLANE_ID, 0, ids.data(), &error_));
    if (ids[0] == OWS_TILE_NOT_LOADED) return false;
    expect(tile_tag(ids) == model_.chunk(cell).value_or(Content{}).tag, "the tiles of", cell,
           "are older than their last edit");
    return true;
}

void Game::check_rest() {
    const ows_stats now = stats();
    expect(tickets_.empty(), "a flush or a snapshot never ends");
    if (switches_.is_under_way()) expect(false, "a switch never ends:", explain());
    if (ledger_.marked.empty()) {
        expect(now.unsaved_bytes == 0 && now.unsaved_entities == 0 && now.unsaved_age_s == 0 && commits_ == OWS_OK,
               "commits have stopped, with", now.unsaved_bytes, "bytes unsaved");
        model_.fix_positions();
        if (!plan_.is_soak) save_.confirm(save_.add(model_.frozen()));
    } else {
        trace.note("marks that cannot fit");
        std::uint64_t largest = 0;
        for (const Id &id : ledger_.marked)
            largest = std::max<std::uint64_t>(largest, model_.chunk(id).value().size + 16);
        expect(now.used_bytes - now.cached_bytes - evictable_bytes() + largest > sure_room_bytes(),
               "marked chunks that could fit are never written");
        expect(commits_ != OWS_OK, "the host was not told that commits have stopped");
    }
    swaps_.check(true);
    for (const auto &[id, chunk] : ledger_.resident) {
        ledger_.check_bytes(id, chunk);
        if (id.layer == OWS_ASSET_LAYER) continue;
        check_delivered(id, false);
        if (id.layer != things) check_peek(id, chunk.data != nullptr && devices_.corruptions == 0);
    }
    for (const Retained &kept : retained_) ledger_.check_bytes(kept.id, kept.chunk);
    expect(now.observers == observers_.size() && (now.retained_bytes == 0 || !retained_.empty()),
           "a released handle lives on");
    const bool cannot_shed = ledger_.marked.empty() ? now.used_bytes <= pinned_bytes() : evictable_bytes() == 0;
    expect(now.used_bytes <= budget_bytes_ || cannot_shed, now.used_bytes, "bytes stay in a budget of", budget_bytes_);
    // What the host can pin is far less than any total limit.
    expect(plan_.total_limit_bytes == 0 || now.total_bytes <= plan_.total_limit_bytes, now.total_bytes,
           "bytes stay under a total limit of", plan_.total_limit_bytes);

    pools_.check_rest();
    check_observers();
    if (has_room_for_all()) check_windows();
}

bool Game::has_room_for_all() const {
    return sure_room_bytes() == ample_bytes && pools_.are_ample() && devices_.corruptions == 0;
}

// After a refusal, updates make room for a write that the budget can hold.
void Game::check_room_is_made() {
    const Content content{random_.next(), 8 + random_.below(most_written_bytes - 8)};
    if (!ledger_.marked.empty() || pinned_bytes() + content.size > budget_bytes_) return;
    const Id id = near(ground);
    GivenWrites given;
    given.add(OWS_WRITE_CHUNK, id, content);
    for (int frames = 0; !accepted(ows_world_write(world_, given.data(), 1, &error_), content.size, false); ++frames) {
        expect(frames < 400, "no room is made for a write:", error_.message);
        update(0.01);
        poll_all();
        ok(ows_world_run_jobs(world_, 0, nullptr, nullptr));
    }
    trace.note("insist on a write", id, content);
    model_.write(id, content);
}

} // namespace ows::test::sim
