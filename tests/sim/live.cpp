// Mounts and restores. The model follows each from the moment at which a record shows it.

#include "sim/game.hpp"

namespace ows::test::sim {

void Game::start_live_change(std::uint32_t kind, ows_status status, std::uint64_t ticket) {
    expect(status == OWS_STARTED, "a change did not start:", error_.message);
    live_ = {kind, ticket};
    live_->has_had_room = has_room_for_all();
}

// The model does not know which chunks have been kept, nor from which ground the trees in memory were made.
void Game::mount() {
    if (live_ || closing_ || model_.patched || plan_.keeps || plan_.filled[trees]) return;
    trace.note("mount");
    std::uint64_t ticket = 0;
    const ows_status status = ows_world_mount(world_, plan_.land->patch_path.c_str(), &ticket, &error_);
    start_live_change(OWS_EVENT_MOUNTED, status, ticket);
}

void Game::restore() {
    const std::size_t slot = random_.below(slots_.size());
    const auto is_of_slot = [&](const auto &entry) { return entry.second.history == &slots_[slot]; };
    if (live_ || closing_ || ledger_.unpatched || !slots_[slot].any_confirmed() ||
        slots_[slot].possible().size() != 1 || std::ranges::any_of(tickets_, is_of_slot))
        return;
    trace.note("restore", slot);
    stamp();
    std::uint64_t ticket = 0;
    const ows_status status = ows_world_restore(world_, path_of(slot).c_str(), &ticket, &error_);
    start_live_change(OWS_EVENT_RESTORED, status, ticket);
    live_->slot = slot;
}

// Between a mount's taking the packs and its event, the host has the old entities, and the library's reads the new.
bool Game::suits_a_mount(void (Game::*make)()) const {
    constexpr std::array<void (Game::*)(), 11> on_entities{
        &Game::change_things, &Game::write_by_id, &Game::revert_cell, &Game::locate,     &Game::audit, &Game::lock,
        &Game::check_queries, &Game::run_kernel,  &Game::unlock,      &Game::edit_tiles, &Game::peek};
    constexpr std::array over_frames{&Game::wander, &Game::snapshot_beside_commits};
    if (!ledger_.unpatched && (!live_ || live_->kind != OWS_EVENT_MOUNTED)) return true;
    return std::ranges::count(over_frames, make) == 0 &&
           (!ledger_.unpatched || std::ranges::count(on_entities, make) == 0);
}

void Game::follow_live_change() {
    if (!live_ || live_->has_begun) return;
    const bool is_mount = live_->kind == OWS_EVENT_MOUNTED;
    const void *data = nullptr;
    std::uint64_t size = 0;
    const char *sign = is_mount ? patch_record_name : record_names.back();
    const bool is_there = ows_record_read(world_, sign, &data, &size, nullptr) == OWS_OK;
    if (is_mount ? !is_there : is_there && same_bytes(Content::of(data, size), model_.record(record_names.size() - 1)))
        return;
    live_->has_begun = true;
    const Model before = model_;
    if (is_mount) {
        dismiss_onlooker();
        ledger_.unpatched.emplace(before);
        model_.patched = true;
    } else {
        take_snapshot_state(slots_[live_->slot].possible().front());
    }
    for (const auto &[id, chunk] : ledger_.resident) {
        if (id.layer == things || id.layer == OWS_ASSET_LAYER) continue;
        // What goes back to a generator or a source comes when that has made it.
        const bool is_made = !model_.is_changed(id) && plan_.filled[id.layer] &&
                             plan_.land->origin(id, model_.patched) == Land::Origin::gap;
        if (!is_made && before.chunk(id) != model_.chunk(id)) live_->differing.emplace(id, model_.chunk(id));
    }
}

void Game::take_snapshot_state(const std::shared_ptr<const State> &state) {
    // One that is on its way out leaves whatever the snapshot has.
    for (const auto &[name, thing] : ledger_.active) {
        if (!ledger_.is_live(name)) ledger_.replaced.insert(name);
    }
    end_frame();
    model_.restore(state);
    end_frame();
    if (!ledger_.marked.empty()) trace.note("restore over marks");
    ledger_.marked.clear();
    switches_.jump();
    forget_lost_ids();
    for (const auto &[name, thing] : ledger_.active) {
        if (model_.thing(name) != thing) ledger_.replaced.insert(name);
    }
}

void Game::hear_live_change(const ows_event &event) {
    const bool is_mount = event.kind == OWS_EVENT_MOUNTED;
    trace.note(event.status != OWS_OK ? "event: failed change" : is_mount ? "event: mounted" : "event: restored");
    expect(live_ && live_->kind == event.kind && live_->ticket == event.handle, "a change ended twice");
    expect(live_->has_begun == (event.status == OWS_OK), "a change's event does not tell whether it took effect");
    const bool is_explained = event.status == OWS_OK || devices_.failures + devices_.corruptions > 0 ||
                              disk_has_failed_ || (event.status == OWS_ERROR_CANCELLED && has_begun_to_close_) ||
                              (event.status == OWS_ERROR_BUDGET && !live_->has_had_room) ||
                              (event.status == OWS_ERROR_MISMATCH && !is_mount && plan_.has_entity_keys);
    expect(is_explained, "a change failed with no fault:", event.text);
    expect(ledger_.replaced.empty(), "an entity that a restore has changed is still as it was");
    for (const auto &[id, content] : live_->differing) {
        const auto resident = ledger_.resident.find(id);
        if (resident == ledger_.resident.end() || model_.chunk(id) != content || ledger_.marked.contains(id)) continue;
        if (resident->second.content == content) trace.note(is_mount ? "chunk that a mount changes" : "restored chunk");
        const bool may_wait = !live_->has_had_room || switches_.state(id.layer) == OWS_LAYER_OFF;
        expect(resident->second.content == content || may_wait, "the change has ended, and left", id,
               info_of(id).reason);
    }
    // A cell that has failed, or has had no room, may stay as it was until the world is at rest.
    if (live_->has_had_room) ledger_.unpatched.reset();
    live_.reset();
}

} // namespace ows::test::sim
